package index

import (
	"context"
	"fmt"
	"slices"

	"github.com/blevesearch/bleve/v2/search"
	"github.com/blevesearch/bleve/v2/search/query"
	bleveindex "github.com/blevesearch/bleve_index_api"
)

// cancelCheckInterval is the number of entries between two checks of a search's context.
const cancelCheckInterval = 1024

// Each visits the entries that pass a filter, in no order.
func (x *Index) Each(ctx context.Context, filter Filter, visit func(Entry)) error {
	q := filter.query()
	if term, single := q.(*query.TermQuery); !single || term.Field() != fieldSpeaker {
		return x.eachEntry(ctx, q, visit)
	}
	entries, err := x.speakerEntries(ctx, filter.Speakers[0])
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(entries, cancelCheckInterval) {
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, entry := range chunk {
			visit(entry)
		}
	}
	return nil
}

// Count is the number of entries that Each would visit.
func (x *Index) Count(ctx context.Context, filter Filter) (count int, err error) {
	q := filter.query()
	err = x.search(ctx, q, func(_ bleveindex.IndexReader, matches search.Searcher) error {
		// The searcher's own count is exact for a single term only.
		switch q.(type) {
		case *query.TermQuery, *query.BoolFieldQuery:
			count = int(matches.Count())
			return nil
		}
		return eachMatch(ctx, matches, func(bleveindex.IndexInternalID) error { count++; return nil })
	})
	return count, err
}

// Months lists the months in which airings start, in order. The last item stands for the airings with no date.
func (x *Index) Months(newestFirst bool) (months []string, err error) {
	defer guard(&err)()
	dictionary, err := x.bleve.FieldDict(fieldMonth)
	if err != nil {
		return nil, err
	}
	defer dictionary.Close()
	entry, err := dictionary.Next()
	for ; entry != nil && err == nil; entry, err = dictionary.Next() {
		if entry.Term != noMonth {
			months = append(months, entry.Term)
		}
	}
	if newestFirst {
		slices.Reverse(months)
	}
	return append(months, noMonth), err
}

// eachEntry visits the entries of the documents that match a query.
func (x *Index) eachEntry(ctx context.Context, q query.Query, visit func(Entry)) error {
	var entry Entry
	return x.eachID(ctx, q, func(id string) error {
		if err := entry.parseID(id); err != nil {
			return err
		}
		visit(entry)
		return nil
	})
}

// eachID visits the IDs of the documents that match a query.
func (x *Index) eachID(ctx context.Context, q query.Query, visit func(id string) error) error {
	return x.search(ctx, q, func(reader bleveindex.IndexReader, matches search.Searcher) error {
		return eachMatch(ctx, matches, func(match bleveindex.IndexInternalID) error {
			id, err := reader.ExternalID(match)
			if err != nil {
				return fmt.Errorf("%w: %w", ErrDamaged, err)
			}
			return visit(id)
		})
	})
}

// search runs a query without scoring, and hands its matches to use. A bleve.SearchRequest would
// hold all of them in memory and sort them.
func (x *Index) search(ctx context.Context, q query.Query, use func(bleveindex.IndexReader, search.Searcher) error) (err error) {
	defer guard(&err)()
	advanced, err := x.bleve.Advanced()
	if err != nil {
		return err
	}
	reader, err := advanced.Reader()
	if err != nil {
		return err
	}
	defer reader.Close()
	matches, err := q.Searcher(ctx, reader, x.bleve.Mapping(), search.SearcherOptions{Score: "none"})
	if err != nil {
		return fmt.Errorf("searching the index: %w", err)
	}
	defer matches.Close()
	return use(reader, matches)
}

func eachMatch(ctx context.Context, matches search.Searcher, visit func(bleveindex.IndexInternalID) error) error {
	state := &search.SearchContext{DocumentMatchPool: search.NewDocumentMatchPool(matches.DocumentMatchPoolSize()+1, 0)}
	for n := 0; ; n++ {
		if n%cancelCheckInterval == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		match, err := matches.Next(state)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		if match == nil {
			return nil
		}
		if err := visit(match.IndexInternalID); err != nil {
			return err
		}
		state.DocumentMatchPool.Put(match)
	}
}
