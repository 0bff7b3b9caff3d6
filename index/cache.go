package index

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
)

// maxCachedEntries take 56 MB.
const maxCachedEntries = 500_000

// cache holds all entries of some speakers. Unnamed is the one that matters most, since every
// report reads the entry of every airing.
//
// One speaker's documents lie far apart in the index, so reading them is slow. Over 100,000 hours, a
// speaker's totals by month take 42 ms of CPU time without the cache and 4 ms with it.
type cache struct {
	// writing is held while the index changes, so that a list that is out of date is never stored.
	writing sync.RWMutex

	mu    sync.Mutex
	lists map[int64][]Entry
}

// speakerEntries gives all entries of a speaker. The caller must not change them.
func (x *Index) speakerEntries(ctx context.Context, speaker int64) ([]Entry, error) {
	if entries, found := x.cache.get(speaker); found {
		return entries, nil
	}
	// A search does not wait for a write: it goes without caching instead.
	storable := x.cache.writing.TryRLock()
	if storable {
		defer x.cache.writing.RUnlock()
	}
	filter := Filter{Speakers: []int64{speaker}}
	count, err := x.Count(ctx, filter)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, count)
	if err := x.eachEntry(ctx, filter.query(), func(entry Entry) { entries = append(entries, entry) }); err != nil {
		return nil, err
	}
	// Oldest first is the slowest order for a caller that keeps only the newest.
	rand.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	if storable {
		x.cache.put(speaker, entries)
	}
	return entries, nil
}

func (c *cache) get(speaker int64) ([]Entry, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entries, found := c.lists[speaker]
	return entries, found
}

func (c *cache) put(speaker int64, entries []Entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lists == nil {
		c.lists = map[int64][]Entry{}
	}
	c.lists[speaker] = entries
	c.trim()
}

// update follows a change of the index. A list that loses an entry is dropped, and read again when it is needed.
func (c *cache) update(added, removed []Entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, entry := range removed {
		delete(c.lists, entry.Speaker)
	}
	for _, entry := range added {
		if entries, found := c.lists[entry.Speaker]; found {
			c.lists[entry.Speaker] = append(entries, entry)
		}
	}
	c.trim()
}

// trim keeps the longest lists that fit, since they take longest to read.
func (c *cache) trim() {
	room := maxCachedEntries
	longestFirst := func(a, b int64) int { return len(c.lists[b]) - len(c.lists[a]) }
	for _, speaker := range slices.SortedFunc(maps.Keys(c.lists), longestFirst) {
		if size := len(c.lists[speaker]); size <= room {
			room -= size
		} else {
			delete(c.lists, speaker)
		}
	}
}
