package index

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"indexd/internal/span"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newIndex(t *testing.T) *Index {
	x, err := Create(filepath.Join(t.TempDir(), "index"))
	check(t, err)
	t.Cleanup(func() { x.Close() })
	return x
}

func byRecording(a, b Entry) int { return cmp.Compare(a.Recording, b.Recording) }

// found gives the entries that pass a filter, by recording, and checks that Count agrees.
func found(t *testing.T, x *Index, filter Filter) (entries []Entry) {
	t.Helper()
	check(t, x.Each(t.Context(), filter, func(entry Entry) { entries = append(entries, entry) }))
	if count, err := x.Count(t.Context(), filter); err != nil || count != len(entries) {
		t.Fatalf("%+v: Count gives %d and %v for %d entries", filter, count, err, len(entries))
	}
	slices.SortFunc(entries, byRecording)
	return entries
}

func TestFiltersSelectByEveryField(t *testing.T) {
	x, root := newIndex(t), t.TempDir()
	clock := func(aired string) Clock { return NewClock(aired, false, time.UTC, 1000) }
	news := &Place{Station: "P1", Paths: []string{filepath.Join(root, "news", "2019", "Evening News.wav")}}
	tape := &Place{Title: "The Debate", Paths: []string{filepath.Join(root, "tapes", "17.wav")}, Gone: true}
	recordings := map[int64][]Document{}
	for _, doc := range []Document{
		{Entry{Recording: 1, Speaker: 7, Clock: clock("2019-03-05T07:00:00Z")}, news},
		{Entry{Recording: 2, Speaker: 8, Clock: clock("2020-06-01T07:00:00Z"), Confirmed: 1}, news},
		{Entry{Recording: 3, Speaker: 7}, tape},
		{Entry{Recording: 4, Speaker: Unnamed}, tape},
	} {
		doc.Airing = doc.Recording
		recordings[doc.Airing] = []Document{doc}
	}
	check(t, x.Replace(t.Context(), Contents{Airings: recordings}, "", ""))
	year, err := ParseWindow("2020", "2020", "", "")
	check(t, err)
	for _, c := range []struct {
		filter Filter
		want   []int64
	}{
		{Filter{}, []int64{1, 2, 3}},
		{Filter{Speakers: []int64{7}}, []int64{1, 3}},
		{Filter{Speakers: []int64{8, Unnamed}}, []int64{2, 4}},
		{Filter{Speakers: []int64{7}, Station: "p1"}, []int64{1}},
		{Filter{Folder: filepath.Join(root, "news")}, []int64{1, 2}},
		{Filter{Text: "news EVEN"}, []int64{1, 2}},
		{Filter{Text: "the deb"}, []int64{3}},
		{Filter{Text: "?"}, nil},
		{Filter{GoneOnly: true}, []int64{3}},
		{Filter{ConfirmedOnly: true}, []int64{2}},
		{Filter{Month: "2019-03"}, []int64{1}},
		{Filter{Month: noMonth}, []int64{3}},
		{Filter{Window: &year}, []int64{2, 3}},
	} {
		var got []int64
		for _, entry := range found(t, x, c.filter) {
			got = append(got, entry.Recording)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v finds %v, want %v", c.filter, got, c.want)
		}
	}
	if months, err := x.Months(true); err != nil || !slices.Equal(months, []string{"2020-06", "2019-03", noMonth}) {
		t.Errorf("the months are %v, %v", months, err)
	}

	recordings[1][0].Place, recordings[2] = tape, nil
	if differing, err := x.Differing(t.Context(), Contents{Airings: recordings}); err != nil || differing != 2 {
		t.Errorf("after a move and a deletion %d airings differ, %v", differing, err)
	}
}

func TestEachGivesTheCurrentEntriesWhileRecordingsAreReplaced(t *testing.T) {
	x := newIndex(t)
	// Meanwhile other searches fill the cache, and checks meet files that are half written.
	ctx, stop := context.WithCancel(t.Context())
	var others sync.WaitGroup
	defer others.Wait()
	defer stop()
	others.Go(func() {
		for ctx.Err() == nil {
			if err := errors.Join(x.Each(t.Context(), Filter{Speakers: []int64{1}}, func(Entry) {}), x.Verify()); err != nil {
				t.Error(err)
				return
			}
		}
	})
	random, current := rand.New(rand.NewPCG(1, 2)), map[int64]Entry{}
	for round := range 30 {
		batch := map[int64][]Document{}
		// Most batches of one only add an entry. The larger ones remove entries too.
		for range []int{300, 1, 1, 20, 1}[round%5] {
			id := 1 + random.Int64N(3000)
			current[id] = Entry{
				Airing: id, Recording: id, Named: random.Int64(), Overlap: Overlap{Several, random.Int32(), random.Int32(), random.Int32()},
				Speaker: 1 + random.Int64N(2), Stretch: span.Span{Start: random.Int64(), End: random.Int64()},
				Talk: random.Int32(), Confirmed: random.Int32(), Confidence: int16(random.IntN(10_000)),
				Clock: Clock{
					Dated: id%2 == 0, Guessed: id%3 == 0, Start: -random.Int64N(1e12),
					Days: int16(random.IntN(366)), ShiftMinutes: -60, ShiftAt: random.Int32(),
				},
			}
			batch[id] = []Document{{current[id], &Place{}}}
		}
		check(t, x.Replace(t.Context(), Contents{Airings: batch}, "", ""))
		for _, speakers := range [][]int64{{1}, {2}, nil} {
			var want []Entry
			for _, entry := range current {
				if speakers == nil || entry.Speaker == speakers[0] {
					want = append(want, entry)
				}
			}
			slices.SortFunc(want, byRecording)
			if got := found(t, x, Filter{Speakers: speakers}); !slices.Equal(got, want) {
				t.Fatalf("round %d, speakers %v: the %d entries are not the %d that were put", round, speakers, len(got), len(want))
			}
		}
	}
}

func TestVerifyFindsAChangedByteAndSkipsUnfinishedFiles(t *testing.T) {
	x := newIndex(t)
	check(t, x.Replace(t.Context(), Contents{Airings: map[int64][]Document{1: {{Entry{Recording: 1}, &Place{}}}}}, "", ""))
	paths, err := filepath.Glob(filepath.Join(x.dir, "store", "*.zap"))
	check(t, err)
	segment, err := os.ReadFile(paths[0])
	check(t, err)
	changed := slices.Clone(segment)
	changed[10] ^= 1
	// The files are in a folder of their own, because Bleve deletes those that it does not know.
	copied := &Index{dir: t.TempDir()}
	check(t, os.Mkdir(filepath.Join(copied.dir, "store"), 0o700))
	for name, c := range map[string]struct {
		content []byte
		want    error
	}{"whole": {segment, nil}, "empty": {nil, nil}, "unfinished": {segment[:len(segment)/2], nil}, "changed": {changed, ErrDamaged}} {
		check(t, os.WriteFile(filepath.Join(copied.dir, "store", "1.zap"), c.content, 0o600))
		if err := copied.Verify(); !errors.Is(err, c.want) {
			t.Errorf("%s: %v, want %v", name, err, c.want)
		}
	}
}

func TestTheCacheKeepsTheLongestListsThatFit(t *testing.T) {
	var c cache
	kept := func() (speakers []int64) {
		for speaker := range int64(4) {
			if _, found := c.get(speaker); found {
				speakers = append(speakers, speaker)
			}
		}
		return speakers
	}
	for speaker, size := range []int{1, maxCachedEntries - 2, 2, maxCachedEntries + 1} {
		c.put(int64(speaker), make([]Entry, size))
	}
	if got := kept(); !slices.Equal(got, []int64{1, 2}) {
		t.Errorf("the lists of %v are kept", got)
	}
	c.update([]Entry{{Speaker: 1}}, nil)
	if got := kept(); !slices.Equal(got, []int64{1}) {
		t.Errorf("after one more entry the lists of %v are kept", got)
	}
}
