package catalog

import (
	"bytes"
	"database/sql"
	"database/sql/driver"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// through stores a value, and reads it into another.
func through(from driver.Valuer, to sql.Scanner) error {
	stored, err := from.Value()
	if err != nil {
		return err
	}
	return to.Scan(stored)
}

func TestTurnsSurviveTheirEncodingAndACutIsNoticed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		turns := Turns(rapid.SliceOfN(rapid.Make[Turn](), 1, 20).Draw(t, "turns"))
		read := seconds(1, 2)
		if err := through(turns, &read); err != nil || !slices.Equal(read, turns) {
			t.Fatalf("read %v, %v", read, err)
		}
		stored := first(turns.Value()).([]byte)
		if err := read.Scan(stored[:len(stored)-1]); !errors.Is(err, errGarbled) {
			t.Fatalf("without the last byte: %v", err)
		}
	})
}

func TestTextsSurviveTheirEncodingEvenIfTheyAreNotUTF8(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.Map(rapid.SliceOf(rapid.ByteMin(1)), func(data []byte) string { return string(data) })
		list, read := texts(rapid.SliceOf(text).Draw(t, "texts")), texts{"old"}
		if err := through(list, &read); err != nil || !slices.Equal(read, list) {
			t.Fatalf("read %q, %v", read, err)
		}
	})
}

// Any bytes give either errGarbled, or a value that can be stored again. They never cause a panic.
func FuzzGarbledValues(f *testing.F) {
	random := rand.NewChaCha8([32]byte{})
	for size := range 40 {
		data := make([]byte, size)
		_, _ = random.Read(data)
		f.Add(data)
	}
	f.Add(bytes.Repeat([]byte{0xff}, 50))
	f.Add([]byte("a.wav\x00b.w"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var turns, again Turns
		err := turns.Scan(data)
		equal(t, "the error for spans", new(spans).Scan(data), err)
		if !errors.Is(err, errGarbled) {
			check(t, errors.Join(err, through(turns, &again)))
			equal(t, "turns", again, turns)
		}
		var list texts
		if err := list.Scan(data); !errors.Is(err, errGarbled) {
			check(t, err)
			equal(t, "texts", string(first(list.Value()).([]byte)), string(data))
		}
	})
}

func TestAGarbledRowFailsItsTransaction(t *testing.T) {
	r := newRig(t)
	r.update(func(tx *Tx) {
		addOneOfEach(tx)
		tx.PutAiring(Airing{Recording: 1, Paths: []string{"a.wav"}})
		tx.exec("UPDATE voices SET turns = x'80'")
		tx.exec("UPDATE airings SET paths = substr(paths, 1, 3)")
	})
	for what, read := range map[string]func(*Tx){"voices": func(tx *Tx) { tx.Voices(1) }, "airings": func(tx *Tx) { tx.Airings(1) }} {
		equal(t, what+" are garbled", errors.Is(r.View(t.Context(), read), errGarbled), true)
	}
}
