package catalog

import (
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"strings"
	"time"

	"indexd/internal/span"
	"indexd/internal/transcript"
)

var errGarbled = errors.New("a stored value is garbled: restore a backup")

func bit(set bool, value int64) int64 {
	if set {
		return value
	}
	return 0
}

// Value writes each number as its difference from the turn before.
func (turns Turns) Value() (driver.Value, error) {
	data := []byte{}
	var last Turn
	for _, t := range turns {
		flags := bit(t.Narrow, 1) | bit(t.MusicBed, 2) | bit(t.Confirmed, 4)
		for _, n := range [...]int64{t.Start - last.End, t.Length(), flags, t.Voice - last.Voice, t.Confidence - last.Confidence} {
			data = binary.AppendVarint(data, n)
		}
		last = t
	}
	return data, nil
}

// Scan reads what Value wrote.
func (turns *Turns) Scan(stored any) error {
	data, _ := stored.([]byte)
	*turns = nil
	var last Turn
	for len(data) > 0 {
		var n [5]int64
		for i := range n {
			var size int
			if n[i], size = binary.Varint(data); size <= 0 {
				return errGarbled
			}
			data = data[size:]
		}
		start := last.End + n[0]
		last = Turn{span.Span{Start: start, End: start + n[1]}, n[2]&1 != 0, n[2]&2 != 0, n[2]&4 != 0, last.Voice + n[3], last.Confidence + n[4]}
		*turns = append(*turns, last)
	}
	return nil
}

// spans stores a span.Set as plain turns.
type spans span.Set

func (set spans) Value() (driver.Value, error) {
	turns := make(Turns, len(set))
	for i, s := range set {
		turns[i].Span = s
	}
	return turns.Value()
}

func (set *spans) Scan(stored any) error {
	var turns Turns
	err := turns.Scan(stored)
	*set = spans(turns.Spans())
	return err
}

// words stores their number, three numbers for each, and then all their text.
type words []transcript.Word

func (list words) Value() (driver.Value, error) {
	if len(list) == 0 {
		return []byte{}, nil
	}
	data, end := binary.AppendVarint(nil, int64(len(list))), int64(0)
	for _, w := range list {
		for _, n := range [...]int64{w.Start - end, w.Length(), int64(len(w.Text))<<1 | bit(w.Last, 1)} {
			data = binary.AppendVarint(data, n)
		}
		end = w.End
	}
	for _, w := range list {
		data = append(data, w.Text...)
	}
	return data, nil
}

func (list *words) Scan(stored any) error {
	data, _ := stored.([]byte)
	*list = nil
	count, at := binary.Varint(data)
	if at < 0 || count < 0 || count > int64(len(data)) {
		return errGarbled
	}
	read, sizes, end := make(words, count), make([]int64, count), int64(0)
	for i := range read {
		var n [3]int64
		for j := range n {
			var size int
			if n[j], size = binary.Varint(data[at:]); size <= 0 {
				return errGarbled
			}
			at += size
		}
		w := &read[i]
		w.Start, w.End, w.Last, sizes[i] = end+n[0], end+n[0]+n[1], n[2]&1 != 0, n[2]>>1
		end = w.End
	}
	text := string(data[at:])
	for i, size := range sizes {
		if size < 0 || size > int64(len(text)) {
			return errGarbled
		}
		read[i].Text, text = text[:size], text[size:]
	}
	if count > 0 {
		*list = read
	}
	return nil
}

// texts stores strings with a zero byte after each. JSON would spoil a path that is not UTF-8.
type texts []string

func (list texts) Value() (driver.Value, error) {
	data := []byte{}
	for _, text := range list {
		data = append(append(data, text...), 0)
	}
	return data, nil
}

func (list *texts) Scan(stored any) error {
	data, _ := stored.([]byte)
	parts := strings.Split(string(data), "\x00")
	if parts[len(parts)-1] != "" {
		return errGarbled
	}
	*list = parts[:len(parts)-1]
	return nil
}

// blob keeps a nil slice from becoming NULL.
func blob(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}

// Moment converts a stored moment for output. It is nil for 0.
func Moment(millis int64) *time.Time {
	if millis == 0 {
		return nil
	}
	return new(time.UnixMilli(millis))
}
