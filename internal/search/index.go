package search

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"sync"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/progress"
)

const (
	marksPerBatch = 256
	// wordBytesPerBatch is about 25 hours. Bleve takes some 50 times that much memory to index them.
	wordBytesPerBatch = 2 << 20
	taskIndexing      = "writing the search index"
	taskScrubbing     = "erasing words from the search index"
)

// Index keeps the Bleve index in step with the catalog, and rebuilds it when it is damaged.
type Index struct {
	catalog       *catalog.Catalog
	progress      *progress.Tracker
	dir, draftDir string

	// writing is held to change the index, or to compare it with the catalog. Searches do not take it.
	writing sync.Mutex
	// swapping is held for reading by searches, and for writing only while a rebuilt index is put
	// in place. Either lock is enough to read current.
	swapping sync.RWMutex
	current  *index.Index
	// scrubbing is held during Scrub.
	scrubbing sync.Mutex
}

// OpenIndex opens the index in dir, or builds it. A new one is built in draftDir, on the same disk.
func OpenIndex(ctx context.Context, c *catalog.Catalog, p *progress.Tracker, dir, draftDir string) (_ *Index, err error) {
	x := &Index{catalog: c, progress: p, dir: dir, draftDir: draftDir}
	var stamp string
	if err := c.View(ctx, func(tx *catalog.Tx) { stamp = catalog.IndexStamp.Get(tx) }); err != nil {
		return nil, err
	}
	if x.current, err = index.Open(dir, stamp); err == nil {
		return x, nil
	}
	if stamp != "" {
		p.Log.Warn("rebuilding the search index from the catalog", "reason", err)
	}
	// The new index may need the room.
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	if err := x.rebuild(ctx, nil); err != nil {
		return nil, err
	}
	return x, nil
}

// Close must not be called during a search or a change.
func (x *Index) Close() error {
	if x.current == nil {
		return nil
	}
	return x.current.Close()
}

// use runs a search. If the index turns out to be damaged, it is rebuilt and the search runs again.
func (x *Index) use(ctx context.Context, search func(*index.Index) error) error {
	used, err := x.holding(x.swapping.RLocker(), search)
	if !errors.Is(err, index.ErrDamaged) {
		return err
	}
	x.progress.Log.Warn("rebuilding the search index from the catalog", "reason", err)
	// A rebuild may take longer than any one request waits, so the request's end must not stop it.
	if err := x.rebuild(context.WithoutCancel(ctx), used); err != nil {
		return err
	}
	_, err = x.holding(x.swapping.RLocker(), search)
	return err
}

// holding calls work with the current index while it holds a lock, and returns that index.
func (x *Index) holding(lock sync.Locker, work func(*index.Index) error) (*index.Index, error) {
	lock.Lock()
	defer lock.Unlock()
	if x.current == nil {
		return nil, index.ErrDamaged
	}
	return x.current, work(x.current)
}

// Sync writes the entries of the airings that are marked in the catalog. An error is also listed in the status.
func (x *Index) Sync(ctx context.Context) error {
	write := func(current *index.Index) error { return x.writeMarked(ctx, current) }
	used, err := x.holding(&x.writing, write)
	if errors.Is(err, index.ErrDamaged) {
		if err = x.rebuild(ctx, used); err == nil {
			_, err = x.holding(&x.writing, write)
		}
	}
	x.progress.Report(ctx, taskIndexing, err)
	return err
}

func (x *Index) writeMarked(ctx context.Context, current *index.Index) error {
	var first, last int64
	if err := x.catalog.View(ctx, func(tx *catalog.Tx) { first, last = tx.StaleAiringsRange() }); err != nil {
		return err
	}
	defer x.progress.Finish(taskIndexing)
	for mark := int64(0); mark < last; {
		if mark > 0 {
			x.progress.Show(taskIndexing, int(mark-first), int(last-first))
		}
		var contents index.Contents
		var oldStamp string
		if err := x.catalog.View(ctx, func(tx *catalog.Tx) {
			var stale catalog.Stale
			stale, mark = tx.StaleInIndex(marksPerBatch, wordBytesPerBatch)
			contents = index.Contents{Airings: documentsOf(tx, withLaterOverlaps(tx, stale.Airings)), Speech: speechOf(tx, stale.Words)}
			oldStamp = catalog.IndexStamp.Get(tx)
		}); err != nil || mark == 0 {
			return err
		}
		newStamp := rand.Text()
		if err := current.Replace(ctx, contents, oldStamp, newStamp); err != nil {
			return err
		}
		if err := x.catalog.Update(ctx, func(tx *catalog.Tx) {
			tx.UnmarkAirings(mark)
			catalog.IndexStamp.Set(tx, newStamp)
		}); err != nil {
			return err
		}
	}
	return nil
}

// Scrub wipes the words of purged recordings from the index's files, if that is owed.
func (x *Index) Scrub(ctx context.Context) error {
	x.scrubbing.Lock()
	defer x.scrubbing.Unlock()
	var owed int64
	if err := x.catalog.View(ctx, func(tx *catalog.Tx) { owed = catalog.IndexErasures.Get(tx) }); err != nil || owed == 0 {
		return err
	}
	x.progress.Show(taskScrubbing, 0, 0)
	defer x.progress.Finish(taskScrubbing)
	if err := x.Sync(ctx); err != nil {
		return err
	}
	if err := x.use(ctx, func(current *index.Index) error { return current.Scrub(ctx) }); err != nil {
		return err
	}
	return x.catalog.Update(ctx, func(tx *catalog.Tx) { catalog.IndexErasures.Set(tx, catalog.IndexErasures.Get(tx)-owed) })
}

// withLaterOverlaps adds the airings that begin during some airings, since their entries depend on those.
func withLaterOverlaps(tx *catalog.Tx, airings []int64) []int64 {
	for _, airing := range airings {
		airings = append(airings, tx.LaterOverlaps(airing)...)
	}
	return airings
}
