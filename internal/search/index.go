package search

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"sync"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/folders"
	"indexd/internal/progress"
	"indexd/internal/span"
)

const (
	recordingsPerBatch = 256
	taskIndexing       = "writing the search index"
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

// Sync writes the entries of the recordings that are marked in the catalog. An error is also listed
// in the status.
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
	var start, end int64
	if err := x.catalog.View(ctx, func(tx *catalog.Tx) { start, end = tx.StaleEntriesRange() }); err != nil {
		return err
	}
	defer x.progress.Finish(taskIndexing)
	for mark := int64(0); mark < end; {
		documents := map[int64][]index.Document{}
		var recordings []int64
		var oldStamp string
		if err := x.catalog.View(ctx, func(tx *catalog.Tx) {
			recordings, mark = tx.StaleEntries(recordingsPerBatch)
			for _, id := range recordings {
				documents[id] = documentsOf(tx, id)
			}
			oldStamp = catalog.IndexStamp.Get(tx)
		}); err != nil || len(recordings) == 0 {
			return err
		}
		newStamp := rand.Text()
		if err := current.Replace(ctx, documents, oldStamp, newStamp); err != nil {
			return err
		}
		if err := x.catalog.Update(ctx, func(tx *catalog.Tx) { tx.UnmarkEntries(mark); catalog.IndexStamp.Set(tx, newStamp) }); err != nil {
			return err
		}
		if mark < end {
			x.progress.Show(taskIndexing, int(mark-start), int(end-start))
		}
	}
	return nil
}

// documentsOf derives a recording's entries: for each airing, one per speaker and one for the rest.
func documentsOf(tx *catalog.Tx, id int64) (documents []index.Document) {
	recording, _ := tx.Recording(id)
	entries := []index.Entry{{}}
	for _, appearance := range tx.Appearances(id) {
		entry := summed(index.Entry{Speaker: appearance.Speaker}, appearance.Turns)
		if appearance.Speaker == catalog.Unnamed {
			entries[0] = entry
		} else {
			entries = append(entries, entry)
		}
	}
	entries[0].Stretch = span.Span{End: max(1, recording.Duration)}
	for _, airing := range tx.Airings(id) {
		place := &index.Place{Station: airing.Station, Title: airing.Title, Paths: airing.Paths, Gone: airing.Gone}
		clock := index.NewClock(airing.Aired, airing.Guessed, folders.Zone(airing.Zone), recording.Duration)
		for _, entry := range entries {
			entry.Airing, entry.Recording, entry.Clock = airing.ID, id, clock
			documents = append(documents, index.Document{Entry: entry, Place: place})
		}
	}
	return documents
}

// summed gives an entry the stretch, the talk times and the mean confidence of some turns.
func summed(entry index.Entry, turns catalog.Turns) index.Entry {
	talk, confirmed, confidence := turns.Sum()
	entry.Talk, entry.Confirmed, entry.Confidence = int32(talk), int32(confirmed), int16(confidence)
	if len(turns) > 0 {
		entry.Stretch = span.Span{Start: turns[0].Start, End: turns[len(turns)-1].End}
	}
	return entry
}
