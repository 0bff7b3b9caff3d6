package catalog

import (
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"strings"
	"time"

	"indexd/internal/span"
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
