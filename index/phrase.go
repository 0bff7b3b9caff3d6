package index

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/search"
	"github.com/blevesearch/bleve/v2/search/query"
	bleveindex "github.com/blevesearch/bleve_index_api"

	"indexd/internal/lists"
	"indexd/internal/transcript"
)

// Bleve finds the speech that has all of a query's terms, and this file checks their order. Bleve's own phrase query
// compares every position of one term with every position of the next, and also does so for speakers who are not asked
// for. For two common words in half an hour of talk, it takes 0.7 ms.

// Sayers finds who says all of a query. If no speakers are given it finds anyone, and a phrase may spill as
// transcript.Finder describes.
func (x *Index) Sayers(ctx context.Context, said transcript.Query, speakers []int64) (map[Sayer]bool, error) {
	sayers, spills := map[Sayer]bool{}, len(speakers) == 0
	return sayers, x.search(ctx, termsQuery(said, speakers), func(reader bleveindex.IndexReader, candidates search.Searcher) error {
		var phrases []phraseReader
		for _, phrase := range said {
			if len(phrase.Terms) > 1 {
				opened, err := openPhrase(ctx, reader, phrase, spills)
				defer opened.close()
				if phrases = append(phrases, opened); err != nil {
					return err
				}
			}
		}
		return eachMatch(ctx, candidates, func(document bleveindex.IndexInternalID) error {
			for _, phrase := range phrases {
				if found, err := phrase.occursIn(document); !found {
					return err
				}
			}
			id, err := reader.ExternalID(document)
			recording, size := binary.Varint([]byte(id))
			if err != nil || size <= 0 {
				return ErrDamaged
			}
			speaker, _ := binary.Varint([]byte(id[size:]))
			sayers[Sayer{recording, speaker}] = true
			return nil
		})
	})
}

// spellings are the terms that may stand at one place of a phrase.
func spellings(phrase transcript.Phrase, place int, spills bool) []string {
	if spills && place > 0 {
		return []string{phrase.Terms[place], transcript.Others + phrase.Terms[place]}
	}
	return phrase.Terms[place : place+1]
}

func termsQuery(said transcript.Query, speakers []int64) query.Query {
	var all []query.Query
	if len(speakers) > 0 {
		all = append(all, anyOf(fieldSayer, speakers))
	}
	for _, phrase := range said {
		for place, term := range phrase.Terms {
			switch terms := spellings(phrase, place, len(speakers) == 0); {
			case phrase.Prefix:
				prefix := bleve.NewPrefixQuery(term)
				prefix.SetField(fieldSaid)
				all = append(all, prefix)
			case len(terms) == 1:
				all = append(all, termQuery(fieldSaid, term))
			default:
				all = append(all, query.NewDisjunctionQuery(lists.Map(terms, func(term string) query.Query { return termQuery(fieldSaid, term) })))
			}
		}
	}
	return bleve.NewConjunctionQuery(all...)
}

// phraseReader has the places of a phrase, with the rarest term first.
type phraseReader []*placeReader

// placeReader reads where the terms of one place of a phrase occur, in one document after another.
type placeReader struct {
	place     uint64
	terms     []*termReader
	documents uint64
	// starts are the positions at which the phrase would start in the present document, in order.
	starts []uint64
}

type termReader struct {
	bleveindex.TermFieldReader
	// next is the first document with the term that has not been passed.
	next  bleveindex.TermFieldDoc
	ended bool
}

func openPhrase(ctx context.Context, reader bleveindex.IndexReader, phrase transcript.Phrase, spills bool) (p phraseReader, err error) {
	for place := range phrase.Terms {
		r := &placeReader{place: uint64(place)}
		p = append(p, r)
		for _, term := range spellings(phrase, place, spills) {
			postings, err := reader.TermFieldReader(ctx, []byte(term), fieldSaid, true, false, true)
			if err != nil {
				return p, fmt.Errorf("%w: %w", ErrDamaged, err)
			}
			r.terms, r.documents = append(r.terms, &termReader{TermFieldReader: postings}), r.documents+postings.Count()
		}
	}
	slices.SortFunc(p, func(a, b *placeReader) int { return cmp.Compare(a.documents, b.documents) })
	return p, nil
}

func (p phraseReader) close() {
	for _, place := range p {
		for _, term := range place.terms {
			_ = term.Close() // It was only read.
		}
	}
}

// occursIn must be asked about documents in their order.
func (p phraseReader) occursIn(document bleveindex.IndexInternalID) (bool, error) {
	var starts []uint64
	for i, place := range p {
		if err := place.read(document); err != nil {
			return false, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		if i == 0 {
			starts = place.starts
		} else {
			starts = slices.DeleteFunc(starts, func(start uint64) bool {
				_, found := slices.BinarySearch(place.starts, start)
				return !found
			})
		}
		if len(starts) == 0 {
			return false, nil
		}
	}
	return true, nil
}

func (r *placeReader) read(document bleveindex.IndexInternalID) error {
	r.starts = r.starts[:0]
	for _, term := range r.terms {
		if !term.ended && term.next.ID.Compare(document) < 0 {
			found, err := term.Advance(document, term.next.Reset())
			if err != nil {
				return err
			}
			term.ended = found == nil
		}
		if !term.ended && term.next.ID.Equals(document) {
			for _, vector := range term.next.Vectors {
				if vector.Pos > r.place {
					r.starts = append(r.starts, vector.Pos-r.place)
				}
			}
		}
	}
	if len(r.terms) > 1 {
		slices.Sort(r.starts)
	}
	return nil
}
