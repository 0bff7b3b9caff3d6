package index

import (
	"context"
	"fmt"
	"slices"

	"indexd/internal/names"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/blevesearch/bleve/v2/search"
	"github.com/blevesearch/bleve/v2/search/query"
)

// longestRecording bounds how long before a period a recording that reaches into it can start.
const longestRecording = 25 * day

// Filter selects entries. Its zero value selects those of every named speaker.
type Filter struct {
	Speakers              []int64
	Station, Folder, Text string
	// ConfirmedOnly selects the entries of which a person has confirmed some part.
	GoneOnly, ConfirmedOnly bool
	// Window is only a hint: entries outside it may be found too, and vague ones always are.
	Window *Window
	// Month is one of Months.
	Month string
}

func termQuery(field, text string) query.Query {
	q := bleve.NewTermQuery(text)
	q.SetField(field)
	return q
}

func (f Filter) query() query.Query {
	all := []query.Query{termQuery(fieldFlag, flagNamed)}
	if len(f.Speakers) == 1 {
		all[0] = termQuery(fieldSpeaker, idTerm(f.Speakers[0]))
	} else if len(f.Speakers) > 1 {
		anyone := bleve.NewDisjunctionQuery()
		for _, speaker := range f.Speakers {
			anyone.AddQuery(termQuery(fieldSpeaker, idTerm(speaker)))
		}
		all[0] = anyone
	}
	if f.Station != "" {
		all = append(all, termQuery(fieldStation, stationTerm(f.Station)))
	}
	if f.Folder != "" {
		all = append(all, termQuery(fieldFolder, names.PathKey(f.Folder)))
	}
	words := names.Words(f.Text)
	if f.Text != "" && len(words) == 0 {
		return bleve.NewMatchNoneQuery()
	}
	for _, word := range words {
		prefix := bleve.NewPrefixQuery(word)
		prefix.SetField(fieldWord)
		all = append(all, prefix)
	}
	if f.GoneOnly {
		all = append(all, termQuery(fieldFlag, flagGone))
	}
	if f.ConfirmedOnly {
		all = append(all, termQuery(fieldFlag, flagConfirmed))
	}
	if f.Month != "" {
		all = append(all, termQuery(fieldMonth, f.Month))
	}
	// One speaker's entries are read faster than they are intersected with many months'.
	if f.Window != nil && f.Window.Period != Always.Period && (len(f.Speakers) != 1 || f.Window.Period.Length() <= 2*366*day) {
		all = append(all, bleve.NewDisjunctionQuery(monthsQuery(*f.Window), termQuery(fieldFlag, flagVague)))
	}
	if len(all) == 1 {
		return all[0]
	}
	return bleve.NewConjunctionQuery(all...)
}

func monthsQuery(w Window) query.Query {
	first, last := "0", "a"
	if w.Period.Start != Always.Period.Start {
		first = MonthName(w.Period.Start - longestRecording)
	}
	if w.Period.End != Always.Period.End {
		last = MonthName(w.Period.End - 1)
	}
	months := bleve.NewTermRangeInclusiveQuery(first, last, new(true), new(true))
	months.SetField(fieldMonth)
	return months
}

// Count is the number of entries that Each would visit.
func (x *Index) Count(ctx context.Context, filter Filter) (count int, err error) {
	q := filter.query()
	err = x.search(ctx, q, func(_ *scorch.IndexSnapshot, searcher search.Searcher) error {
		if _, exact := q.(*query.TermQuery); exact {
			count = int(searcher.Count())
			return nil
		}
		return eachMatch(ctx, searcher, func(*search.DocumentMatch) error { count++; return nil })
	})
	return count, err
}

// Months lists the months in which airings start, in order. Last is that of the airings with no date.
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

func (x *Index) eachKey(ctx context.Context, q query.Query, visit func(key string) error) error {
	return x.search(ctx, q, func(reader *scorch.IndexSnapshot, searcher search.Searcher) error {
		return eachMatch(ctx, searcher, func(match *search.DocumentMatch) error {
			key, err := reader.ExternalID(match.IndexInternalID)
			if err != nil {
				return fmt.Errorf("%w: %w", ErrDamaged, err)
			}
			return visit(key)
		})
	})
}

func (x *Index) search(ctx context.Context, q query.Query, use func(*scorch.IndexSnapshot, search.Searcher) error) (err error) {
	defer guard(&err)()
	reader, err := x.reader()
	if err != nil {
		return err
	}
	defer reader.Close()
	searcher, err := q.Searcher(ctx, reader, x.bleve.Mapping(), search.SearcherOptions{Score: "none"})
	if err != nil {
		return fmt.Errorf("searching the index: %w", err)
	}
	defer searcher.Close()
	return use(reader, searcher)
}

func eachMatch(ctx context.Context, searcher search.Searcher, visit func(*search.DocumentMatch) error) error {
	state := &search.SearchContext{DocumentMatchPool: search.NewDocumentMatchPool(searcher.DocumentMatchPoolSize()+1, 0)}
	for n := 0; ; n++ {
		if n%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		match, err := searcher.Next(state)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		if match == nil {
			return nil
		}
		if err := visit(match); err != nil {
			return err
		}
		state.DocumentMatchPool.Put(match)
	}
}
