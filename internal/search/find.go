package search

import (
	"cmp"
	"context"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/lists"
)

// each visits the entries that a plan's filter finds. It calls start first, and again if it has to start over.
func (s *Searcher) each(ctx context.Context, p plan, start func(), visit func(*catalog.Tx, index.Entry)) error {
	return s.index.use(ctx, func(x *index.Index) error {
		if start(); p.noMatch {
			return nil
		}
		return s.catalog.Read(ctx, func(tx *catalog.Tx) error {
			return x.Each(ctx, p.filter, func(entry index.Entry) { visit(tx, entry) })
		})
	})
}

// orders are total, so that pages neither repeat nor skip.
var orders = map[string]func(a, b index.Entry) int{
	contract.SortNewest: newestFirst,
	contract.SortOldest: func(a, b index.Entry) int {
		return cmp.Or(lists.TrueFirst(a.Clock.Dated, b.Clock.Dated), cmp.Compare(a.Clock.Start, b.Clock.Start), cmp.Compare(a.Airing, b.Airing), byPosition(a, b))
	},
	contract.SortLongest: func(a, b index.Entry) int {
		// cmp.Or would work out the tie-break for each of millions of entries.
		if a.Talk != b.Talk {
			return cmp.Compare(b.Talk, a.Talk)
		}
		return newestFirst(a, b)
	},
	contract.SortConfidence: func(a, b index.Entry) int {
		if order := cmp.Or(cmp.Compare(b.Confidence, a.Confidence), cmp.Compare(b.Talk, a.Talk)); order != 0 {
			return order
		}
		return newestFirst(a, b)
	},
	contract.SortAdded: func(a, b index.Entry) int {
		return cmp.Or(cmp.Compare(b.Named, a.Named), cmp.Compare(b.Airing, a.Airing), byPosition(a, b))
	},
}

func newestFirst(a, b index.Entry) int {
	return cmp.Or(lists.TrueFirst(a.Clock.Dated, b.Clock.Dated), cmp.Compare(b.Clock.Start, a.Clock.Start), cmp.Compare(a.Airing, b.Airing), byPosition(a, b))
}

func byPosition(a, b index.Entry) int {
	return cmp.Or(cmp.Compare(a.Stretch.Start, b.Stretch.Start), cmp.Compare(a.Speaker, b.Speaker))
}

// found is some of the entries that match, with a count of all of them and what their dates leave in doubt.
type found struct {
	entries []index.Entry
	total   int
	doubts
	coverage coverage
}

// find gives the first n entries that match, or the n after a given one.
func (s *Searcher) find(ctx context.Context, p plan, after *index.Entry, n int) (f found, err error) {
	var best lists.Top[index.Entry]
	err = s.each(ctx, p, func() { best, f = lists.Top[index.Entry]{N: n, Order: orders[p.sort]}, found{} }, func(tx *catalog.Tx, entry index.Entry) {
		if int64(entry.Talk) < p.minTalk {
			return
		}
		dated, whole := p.certainty(entry.Clock), entry
		covered := p.cut(tx, &entry, p.windowFor(dated))
		if covered == 0 || entry.Speaker != index.Unnamed && int64(entry.Talk) < max(1, p.minTalk) {
			return
		}
		if p.words != nil {
			if p.counts(dated) {
				f.coverage.add(&whole, entry.Talk)
			}
			if int64(entry.Talk) < p.minTalk || !p.says(tx, &whole, p.windowFor(dated)) {
				return
			}
		}
		if f.note(dated, &entry); !p.counts(dated) {
			return
		}
		if f.total++; after == nil || best.Order(entry, *after) > 0 {
			best.Add(entry)
		}
	})
	f.entries = best.Sorted()
	return f, err
}

// findPage is find for one page. Where many match and no turn need be looked at, the index counts
// them, and only the months that the page reaches are read.
func (s *Searcher) findPage(ctx context.Context, p plan, page contract.Page) (f found, err error) {
	const many = 5000
	var months []string
	if !p.noMatch && p.words == nil && p.window == index.Always && p.minTalk == 0 && (p.sort == contract.SortNewest || p.sort == contract.SortOldest) {
		err = s.index.use(ctx, func(x *index.Index) (err error) {
			if f.total, err = x.Count(ctx, p.filter); err == nil && f.total > many {
				months, err = x.Months(p.sort == contract.SortNewest)
			}
			return err
		})
	}
	if len(months) == 0 && err == nil {
		f, err = s.find(ctx, p, nil, page.Offset+page.Limit)
	}
	for ; len(months) > 0 && len(f.entries) < page.Offset+page.Limit && err == nil; months = months[1:] {
		var more found
		p.filter.Month = months[0]
		more, err = s.find(ctx, p, nil, page.Offset+page.Limit-len(f.entries))
		f.entries = append(f.entries, more.entries...)
	}
	f.entries = contract.PageOf(f.entries, page)
	return f, err
}
