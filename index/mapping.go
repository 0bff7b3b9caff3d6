package index

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/analyzer/custom"
	"github.com/blevesearch/bleve/v2/analysis/tokenizer/whitespace"
	"github.com/blevesearch/bleve/v2/mapping"

	"indexd/internal/names"
)

// mappingVersion changes with the fields or the form of the ID. An index of another version is rebuilt.
const mappingVersion = "4"

// The fields that a document is found by.
const (
	fieldAiring  = "airing"
	fieldSpeaker = "speaker"
	fieldMonth   = "month"
	fieldStation = "station"
	fieldFolder  = "folder"
	fieldWord    = "word"

	fieldNamed     = "named"
	fieldConfirmed = "confirmed"
	fieldVague     = "vague"
	fieldGone      = "gone"

	// These three are of Speech, and all others of entries.
	fieldSaid      = "said"
	fieldSayer     = "sayer"
	fieldRecording = "recording"
)

// noMonth is the month of an airing with no date. It sorts before every month.
const noMonth = "-"

// newMapping indexes the fields for filtering only: nothing is stored, scored or sorted by Bleve.
func newMapping() (mapping.IndexMapping, error) {
	document := bleve.NewDocumentStaticMapping()
	add := func(name string, field *mapping.FieldMapping) {
		field.Store, field.DocValues, field.IncludeInAll, field.IncludeTermVectors = false, false, false, false
		field.SkipFreqNorm = true
		document.AddFieldMappingsAt(name, field)
	}
	for _, name := range []string{fieldAiring, fieldSpeaker, fieldMonth, fieldStation, fieldFolder, fieldWord, fieldSayer, fieldRecording} {
		add(name, bleve.NewKeywordFieldMapping())
	}
	for _, name := range []string{fieldNamed, fieldConfirmed, fieldVague, fieldGone} {
		add(name, bleve.NewBooleanFieldMapping())
	}
	document.AddSubDocumentMapping("_all", bleve.NewDocumentDisabledMapping())
	// The text comes as terms with spaces between them. A phrase needs their positions.
	said := bleve.NewTextFieldMapping()
	add(fieldSaid, said)
	said.Analyzer, said.IncludeTermVectors, said.SkipFreqNorm = "spaces", true, false
	index := bleve.NewIndexMapping()
	index.DefaultMapping = document
	return index, index.AddCustomAnalyzer(said.Analyzer, map[string]any{"type": custom.Name, "tokenizer": whitespace.Name})
}

// placeFields gives the fields that all documents of an airing share.
func placeFields(p *Place) map[string]any {
	var folders []string
	text := p.Title
	for _, path := range p.Paths {
		text += " " + filepath.Base(path)
		for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
			folders = append(folders, names.PathKey(dir))
		}
	}
	return map[string]any{
		fieldStation: stationTerm(p.Station),
		fieldFolder:  folders,
		fieldWord:    slices.Compact(slices.Sorted(slices.Values(names.Words(text)))),
		fieldGone:    p.Gone,
	}
}

// setEntryFields sets the fields that come from the entry.
func setEntryFields(fields map[string]any, e Entry) {
	fields[fieldAiring] = idTerm(e.Airing)
	fields[fieldSpeaker] = idTerm(e.Speaker)
	fields[fieldMonth] = noMonth
	if e.Clock.Dated {
		fields[fieldMonth] = MonthName(e.Clock.Start)
	}
	fields[fieldNamed] = e.Speaker != Unnamed
	fields[fieldConfirmed] = e.Confirmed > 0
	fields[fieldVague] = e.Clock.Vague()
}

func idTerm(id int64) string { return strconv.FormatInt(id, 10) }

// stationTerm has a prefix because a term cannot be empty.
func stationTerm(station string) string { return "=" + names.Spelling(station) }
