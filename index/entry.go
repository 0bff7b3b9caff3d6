package index

import (
	"encoding/binary"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/blevesearch/bleve/v2/document"
	bleveindex "github.com/blevesearch/bleve_index_api"

	"indexd/internal/names"
	"indexd/internal/span"
)

// mappingVersion changes with the fields or the key. An index of another version is rebuilt.
const mappingVersion = "1"

// Every field holds keywords, which are made here and not by an analyzer.
const (
	fieldRecording = "recording"
	fieldSpeaker   = "speaker"
	fieldMonth     = "month"
	fieldStation   = "station"
	fieldFolder    = "folder"
	fieldWord      = "word"
	fieldFlag      = "flag"

	flagNamed     = "named"
	flagVague     = "vague"
	flagGone      = "gone"
	flagConfirmed = "confirmed"

	// noMonth sorts before every month.
	noMonth = "-"
)

// Unnamed is the Speaker of the entry that every airing has. It holds the speech with no name,
// and its Stretch is the whole recording.
const Unnamed = 0

// Entry is one speaker's appearance in one airing. Times are in milliseconds.
//
// The whole entry is its document's ID, which Bleve reads many times faster than a stored field or
// a sort value. So a search can filter, sort and add up a hundred thousand matches at once.
type Entry struct {
	Airing, Recording, Speaker int64
	Clock                      Clock
	// Stretch runs from the start of the first turn to the end of the last.
	Stretch         span.Span
	Talk, Confirmed int32
	// Confidence is in ten-thousandths.
	Confidence int16
}

// Place holds what an airing is found by.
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

// key spells the entry, after a checksum of the place: equal keys mean equal documents.
func (d Document) key() string {
	place := strings.Join(append([]string{d.Place.Station, d.Place.Title, strconv.FormatBool(d.Place.Gone)}, d.Place.Paths...), "\x00")
	key := binary.BigEndian.AppendUint32(make([]byte, 0, 48), crc32.ChecksumIEEE([]byte(place)))
	var flags int64
	if d.Clock.Dated {
		flags |= 1
	}
	if d.Clock.Guessed {
		flags |= 2
	}
	for _, value := range [...]int64{
		d.Airing, d.Recording, flags, d.Clock.Start, int64(d.Clock.Days), int64(d.Clock.ShiftMinutes), int64(d.Clock.ShiftAt),
		d.Speaker, d.Stretch.Start, d.Stretch.End, int64(d.Talk), int64(d.Confirmed), int64(d.Confidence),
	} {
		key = binary.AppendVarint(key, value)
	}
	return string(key)
}

// parseKey undoes key. One loop over all its varints is faster than a call of binary.Varint for each.
func (e *Entry) parseKey(key []byte) error {
	var v [13]int64
	var value uint64
	count, shift := 0, uint(0)
	for _, b := range key[min(len(key), crc32.Size):] {
		value, shift = value|uint64(b&0x7f)<<(shift&63), shift+7
		if b < 0x80 && count < len(v) {
			v[count] = int64(value>>1) ^ -int64(value&1)
			value, shift, count = 0, 0, count+1
		}
	}
	if count < len(v) || shift > 0 {
		return ErrDamaged
	}
	*e = Entry{
		Airing: v[0], Recording: v[1],
		Clock:   Clock{Dated: v[2]&1 != 0, Guessed: v[2]&2 != 0, Start: v[3], Days: int16(v[4]), ShiftMinutes: int16(v[5]), ShiftAt: int32(v[6])},
		Speaker: v[7], Stretch: span.Span{Start: v[8], End: v[9]},
		Talk: int32(v[10]), Confirmed: int32(v[11]), Confidence: int16(v[12]),
	}
	return nil
}

type term struct{ field, text string }

func (p *Place) terms() []term {
	terms := []term{{fieldStation, stationTerm(p.Station)}}
	text := p.Title
	for _, path := range p.Paths {
		text += " " + filepath.Base(path)
		for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
			terms = append(terms, term{fieldFolder, names.PathKey(dir)})
		}
	}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(names.Words(text)))) {
		terms = append(terms, term{fieldWord, word})
	}
	if p.Gone {
		terms = append(terms, term{fieldFlag, flagGone})
	}
	return terms
}

func (d Document) build(key string, placeTerms []term) *document.Document {
	terms := []term{{fieldRecording, idTerm(d.Recording)}, {fieldSpeaker, idTerm(d.Speaker)}, {fieldMonth, noMonth}}
	if d.Clock.Dated {
		terms[2].text = MonthName(d.Clock.Start)
	}
	if d.Speaker != Unnamed {
		terms = append(terms, term{fieldFlag, flagNamed})
	}
	if d.Confirmed > 0 {
		terms = append(terms, term{fieldFlag, flagConfirmed})
	}
	if d.Clock.Vague() {
		terms = append(terms, term{fieldFlag, flagVague})
	}
	doc := document.NewDocument(key)
	for _, t := range append(terms, placeTerms...) {
		doc.AddField(document.NewTextFieldWithIndexingOptions(t.field, nil, []byte(t.text), bleveindex.IndexField|bleveindex.SkipFreqNorm))
	}
	return doc
}

func idTerm(id int64) string { return strconv.FormatInt(id, 36) }

// stationTerm has a prefix because a term cannot be empty.
func stationTerm(station string) string { return "=" + names.Spelling(station) }
