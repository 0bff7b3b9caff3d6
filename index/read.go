package index

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/blevesearch/bleve/v2/search"
	"github.com/blevesearch/bleve/v2/search/query"
	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
)

const (
	entriesPerBlock = 256
	// The cache takes about 40 MB when it is full, and no one list may crowd the others out.
	cachedEntries = 500_000
	longestCached = cachedEntries / 4
)

// Each visits the entries that pass a filter, in no order.
func (x *Index) Each(ctx context.Context, filter Filter, visit func(Entry)) error {
	q := filter.query()
	return x.search(ctx, q, func(reader *scorch.IndexSnapshot, searcher search.Searcher) error {
		use := func(segment *scorch.SegmentSnapshot, numbers []uint32) error {
			return x.eachIn(ctx, segment, numbers, visit)
		}
		if term, single := q.(*query.TermQuery); single {
			return termMatches(reader, term, use)
		}
		return matches(ctx, reader, searcher, use)
	})
}

// useMatches takes the numbers, within a segment, of the documents there that match.
type useMatches func(*scorch.SegmentSnapshot, []uint32) error

// matches relies on their coming in the order of their numbers, which run on from one segment to the next.
func matches(ctx context.Context, reader *scorch.IndexSnapshot, searcher search.Searcher, use useMatches) error {
	segments, first := reader.Segments(), uint64(0)
	var numbers []uint32
	if err := eachMatch(ctx, searcher, func(match *search.DocumentMatch) error {
		number := match.IndexInternalID.Value()
		for ; number-first >= uint64(segments[0].FullSize()); segments = segments[1:] {
			if err := use(segments[0], numbers); err != nil {
				return err
			}
			first, numbers = first+uint64(segments[0].FullSize()), numbers[:0]
		}
		numbers = append(numbers, uint32(number-first))
		return nil
	}); err != nil || len(numbers) == 0 {
		return err
	}
	return use(segments[0], numbers)
}

// termMatches takes a term's postings whole, which spares the searcher's work on each match.
func termMatches(reader *scorch.IndexSnapshot, term *query.TermQuery, use useMatches) error {
	for _, segment := range reader.Segments() {
		dictionary, err := segment.Segment().Dictionary(term.Field())
		if err != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		postings, err := dictionary.PostingsList([]byte(term.Term), segment.Deleted(), nil)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		var numbers []uint32
		all := postings.Iterator(false, false, false, nil).(segmentapi.OptimizablePostingsIterator)
		if bitmap := all.ActualBitmap(); bitmap != nil {
			numbers = bitmap.ToArray()
		} else if number, found := all.DocNum1Hit(); found && postings.Count() > 0 {
			numbers = []uint32{uint32(number)}
		}
		if err := use(segment, numbers); err != nil {
			return err
		}
	}
	return nil
}

// eachIn visits some entries of one segment. It shuffles their blocks, because a caller that keeps
// the newest would otherwise find nearly every entry newer than the last.
func (x *Index) eachIn(ctx context.Context, segment *scorch.SegmentSnapshot, numbers []uint32, visit func(Entry)) error {
	all, err := x.cache.entries(segment, numbers)
	if err != nil {
		return err
	}
	var room [entriesPerBlock]Entry
	for _, block := range rand.Perm((len(numbers) + entriesPerBlock - 1) / entriesPerBlock) {
		if err := ctx.Err(); err != nil {
			return err
		}
		start, end := block*entriesPerBlock, min(len(numbers), (block+1)*entriesPerBlock)
		entries := room[:end-start]
		if all != nil {
			entries = all[start:end]
		} else if err := readEntries(entries, segment, numbers[start:end]); err != nil {
			return err
		}
		for i := range entries {
			visit(entries[i])
		}
	}
	return nil
}

func readEntries(entries []Entry, segment *scorch.SegmentSnapshot, numbers []uint32) error {
	for i, number := range numbers {
		key, err := segment.DocID(uint64(number))
		if err != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		if err := entries[i].parseKey(key); err != nil {
			return err
		}
	}
	return nil
}

// cache keeps long lists of entries, since people go on to filter, sort and add up the same
// speaker's, and every report needs the airings'. A segment never changes, so a list cannot go stale.
type cache struct {
	mu    sync.Mutex
	lists map[listKey]*list
	size  int
	// uses counts the look-ups, to tell which list was used last.
	uses int
}

type listKey struct {
	segment uint64
	first   uint32
	length  int
}

type list struct {
	numbers []uint32
	entries []Entry
	lastUse int
}

// entries is nil for a list that is too short or too long to keep.
func (c *cache) entries(segment *scorch.SegmentSnapshot, numbers []uint32) ([]Entry, error) {
	if len(numbers) < entriesPerBlock || len(numbers) > longestCached {
		return nil, nil
	}
	key := listKey{segment.Id(), numbers[0], len(numbers)}
	if kept := c.find(key); kept != nil && slices.Equal(kept.numbers, numbers) {
		return kept.entries, nil
	}
	entries := make([]Entry, len(numbers))
	if err := readEntries(entries, segment, numbers); err != nil {
		return nil, err
	}
	c.keep(key, &list{numbers: slices.Clone(numbers), entries: entries})
	return entries, nil
}

func (c *cache) find(key listKey) *list {
	c.mu.Lock()
	defer c.mu.Unlock()
	l := c.lists[key]
	if l != nil {
		c.uses++
		l.lastUse = c.uses
	}
	return l
}

// keep makes room by dropping the lists that were used longest ago.
func (c *cache) keep(key listKey, l *list) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lists == nil {
		c.lists = map[listKey]*list{}
	}
	if c.lists[key] == nil {
		c.size += key.length
	}
	c.uses++
	c.lists[key], l.lastUse = l, c.uses
	if c.size <= cachedEntries {
		return
	}
	byUse := slices.SortedFunc(maps.Keys(c.lists), func(a, b listKey) int { return c.lists[a].lastUse - c.lists[b].lastUse })
	for ; c.size > cachedEntries; byUse = byUse[1:] {
		delete(c.lists, byUse[0])
		c.size -= byUse[0].length
	}
}
