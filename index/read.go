package index

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/blevesearch/bleve/v2/search"
)

const (
	entriesPerBlock = 256
	// The cache takes about 40 MB when it is full, and no one list may crowd the others out.
	cachedEntries = 500_000
	longestCached = cachedEntries / 4
)

// Each visits the entries that pass a filter, in no order.
func (x *Index) Each(ctx context.Context, filter Filter, visit func(Entry)) error {
	return x.search(ctx, filter.query(), func(reader *scorch.IndexSnapshot, searcher search.Searcher) error {
		// Matches come in the order of their numbers, which run on from one segment to the next.
		segments, first := reader.Segments(), uint64(0)
		var numbers []uint32
		if err := eachMatch(ctx, searcher, func(match *search.DocumentMatch) error {
			number := match.IndexInternalID.Value()
			for ; number-first >= uint64(segments[0].FullSize()); segments = segments[1:] {
				if err := x.eachIn(ctx, segments[0], numbers, visit); err != nil {
					return err
				}
				first, numbers = first+uint64(segments[0].FullSize()), numbers[:0]
			}
			numbers = append(numbers, uint32(number-first))
			return nil
		}); err != nil || len(numbers) == 0 {
			return err
		}
		return x.eachIn(ctx, segments[0], numbers, visit)
	})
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
	lists map[listKey]list
	size  int
}

type listKey struct {
	segment uint64
	first   uint32
	length  int
}

type list struct {
	numbers []uint32
	entries []Entry
}

// entries is nil for a list that is too short or too long to keep.
func (c *cache) entries(segment *scorch.SegmentSnapshot, numbers []uint32) ([]Entry, error) {
	if len(numbers) < entriesPerBlock || len(numbers) > longestCached {
		return nil, nil
	}
	key := listKey{segment.Id(), numbers[0], len(numbers)}
	c.mu.Lock()
	kept := c.lists[key]
	c.mu.Unlock()
	if slices.Equal(kept.numbers, numbers) {
		return kept.entries, nil
	}
	kept = list{slices.Clone(numbers), make([]Entry, len(numbers))}
	if err := readEntries(kept.entries, segment, numbers); err != nil {
		return nil, err
	}
	c.keep(key, kept)
	return kept.entries, nil
}

// keep makes room by dropping lists at random.
func (c *cache) keep(key listKey, l list) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for old := range c.lists {
		if c.size+key.length <= cachedEntries {
			break
		}
		delete(c.lists, old)
		c.size -= old.length
	}
	if c.lists == nil {
		c.lists = map[listKey]list{}
	}
	c.size += key.length - len(c.lists[key].numbers)
	c.lists[key] = l
}
