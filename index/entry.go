package index

import (
	"encoding/binary"
	"hash/crc32"
	"strconv"
	"strings"

	"indexd/internal/span"
)

// Unnamed is the Speaker of the entry that every airing has. It holds the speech with no name,
// and its Stretch is the whole recording.
const Unnamed = 0

// Entry is one speaker's appearance in one airing. Times are in milliseconds.
type Entry struct {
	Airing, Recording, Speaker int64
	Clock                      Clock
	// Stretch runs from the start of the first turn to the end of the last.
	Stretch         span.Span
	Talk, Confirmed int32
	// Transcribed is the part of Talk that has words.
	Transcribed int32
	// Confidence is in ten-thousandths.
	Confidence int16
	// Named is when the entry came to be, in Unix milliseconds.
	Named   int64
	Overlap Overlap
}

// Overlap is the part of an entry that earlier airings of its station hold too.
type Overlap struct {
	// With is the earlier airing, or Several. It is 0 if there is no overlap.
	With                   int64
	Audio, Talk, Confirmed int32
}

// Several stands for more than one airing.
const Several = -1

// Place holds the station, title and files of an airing, by which a Filter finds it.
type Place struct {
	Station, Title string
	Paths          []string
	Gone           bool
}

// Document is an entry with its place.
type Document struct {
	Entry
	Place *Place
}

// id encodes the whole entry as a document ID, followed by a checksum of the place. So equal IDs
// mean equal documents, and a search needs nothing but the IDs of its matches.
//
// Fields would be the usual place, but Bleve reads them too slowly for the targets in docs/speed.md,
// which allow 50 ms over 100,000 hours. Over only 10,000 hours, reading the entries of the tenth
// commonest speaker takes this much CPU time:
//
//	13 stored fields       39 ms
//	13 doc values          37 ms
//	one stored field       23 ms
//	one doc value           9 ms
//	the ID                0.6 ms
func (d Document) id() string {
	var flags int64
	if d.Clock.Dated {
		flags |= flagDated
	}
	if d.Clock.Guessed {
		flags |= flagGuessed
	}
	id := make([]byte, 0, 64)
	for _, value := range [numbersPerID]int64{
		d.Airing, d.Recording, flags, d.Clock.Start, int64(d.Clock.Days), int64(d.Clock.ShiftMinutes), int64(d.Clock.ShiftAt),
		d.Speaker, d.Stretch.Start, d.Stretch.End, int64(d.Talk), int64(d.Confirmed), int64(d.Confidence),
		d.Named, d.Overlap.With, int64(d.Overlap.Audio), int64(d.Overlap.Talk), int64(d.Overlap.Confirmed), int64(d.Transcribed),
	} {
		id = binary.AppendVarint(id, value)
	}
	place := strings.Join(append([]string{d.Place.Station, d.Place.Title, strconv.FormatBool(d.Place.Gone)}, d.Place.Paths...), "\x00")
	return string(binary.BigEndian.AppendUint32(id, crc32.ChecksumIEEE([]byte(place))))
}

const (
	numbersPerID = 19
	flagDated    = 1
	flagGuessed  = 2
)

// parseID sets the entry from a document ID. It reads the varints itself, which is faster than a call
// of binary.Varint for each.
func (e *Entry) parseID(id string) error {
	var v [numbersPerID]int64
	at := 0
	for i := range v {
		var value uint64
		for shift := uint(0); ; shift += 7 {
			if at >= len(id) {
				return ErrDamaged
			}
			b := id[at]
			if at, value = at+1, value|uint64(b&0x7f)<<(shift&63); b < 0x80 {
				break
			}
		}
		v[i] = int64(value>>1) ^ -int64(value&1)
	}
	if at != len(id)-crc32.Size {
		return ErrDamaged
	}
	*e = Entry{
		Airing: v[0], Recording: v[1],
		Clock: Clock{
			Dated: v[2]&flagDated != 0, Guessed: v[2]&flagGuessed != 0,
			Start: v[3], Days: int16(v[4]), ShiftMinutes: int16(v[5]), ShiftAt: int32(v[6]),
		},
		Speaker: v[7], Stretch: span.Span{Start: v[8], End: v[9]},
		Talk: int32(v[10]), Confirmed: int32(v[11]), Confidence: int16(v[12]),
		Named: v[13], Overlap: Overlap{With: v[14], Audio: int32(v[15]), Talk: int32(v[16]), Confirmed: int32(v[17])},
		Transcribed: int32(v[18]),
	}
	return nil
}
