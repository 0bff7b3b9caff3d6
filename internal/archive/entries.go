package archive

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"sync"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/span"
)

const (
	recordingsPerBatch = 256
	taskIndexing       = "writing the search index"
)

// entries is the search index, which follows the catalog.
type entries struct {
	// writing is held to bring the index up to date. To replace it, replacing is held as well.
	writing   sync.Mutex
	replacing sync.RWMutex
	index     *index.Index
}

func (a *Archive) openIndex(ctx context.Context) (err error) {
	var stamp string
	if err := a.look(ctx, func(tx *catalog.Tx) { stamp = catalog.IndexStamp.Get(tx) }); err != nil {
		return err
	}
	if a.entries.index, err = index.Open(a.path(indexDir), stamp); err == nil {
		return nil
	}
	if stamp != "" {
		a.log.Warn("rebuilding the search index from the catalog", "reason", err)
	}
	return a.rebuildIndex(ctx, nil)
}

// rebuildIndex replaces a broken index, unless that has been done already. Searches wait meanwhile.
func (a *Archive) rebuildIndex(ctx context.Context, broken *index.Index) error {
	e := &a.entries
	e.writing.Lock()
	defer e.writing.Unlock()
	e.replacing.Lock()
	defer e.replacing.Unlock()
	if e.index != broken {
		return nil
	}
	stamp := rand.Text()
	if err := a.write(ctx, func(tx *catalog.Tx) { tx.MarkAllEntries(); catalog.IndexStamp.Set(tx, stamp) }); err != nil {
		return err
	}
	if e.index = nil; broken != nil {
		_ = broken.Close() // It is about to be deleted.
	}
	fresh, err := index.Create(a.path(indexDir))
	if err != nil {
		return err
	}
	e.index = fresh
	if err := errors.Join(os.Chmod(a.path(indexDir), 0o700), fresh.Replace(ctx, nil, stamp, stamp)); err != nil {
		return err
	}
	return a.writeEntries(ctx)
}

// withIndex runs use, and once more after a rebuild if the index turns out to be damaged.
func (a *Archive) withIndex(ctx context.Context, use func(*index.Index) error) error {
	attempt := func() (*index.Index, error) {
		a.entries.replacing.RLock()
		defer a.entries.replacing.RUnlock()
		if a.entries.index == nil {
			return nil, index.ErrDamaged
		}
		return a.entries.index, use(a.entries.index)
	}
	used, err := attempt()
	if !errors.Is(err, index.ErrDamaged) {
		return err
	}
	a.log.Warn("rebuilding the search index from the catalog", "reason", err)
	// Other searches would get part of the truth if this one's end cut the rebuild short.
	if err := a.rebuildIndex(context.WithoutCancel(ctx), used); err != nil {
		return err
	}
	_, err = attempt()
	return err
}

// syncEntries brings the index up to what the catalog holds now.
func (a *Archive) syncEntries(ctx context.Context) error {
	a.entries.writing.Lock()
	used, err := a.entries.index, index.ErrDamaged
	if used != nil {
		err = a.writeEntries(ctx)
	}
	a.entries.writing.Unlock()
	if errors.Is(err, index.ErrDamaged) {
		err = a.rebuildIndex(ctx, used)
	}
	a.note(ctx, taskIndexing, err)
	return err
}

// publish is syncEntries after a change that stands even if the index cannot follow just now.
func (a *Archive) publish(ctx context.Context) {
	_ = a.syncEntries(ctx) // The status shows the trouble, and the work stays owed.
}

func (a *Archive) writeEntries(ctx context.Context) error {
	var start, end int64
	if err := a.look(ctx, func(tx *catalog.Tx) { start, end = tx.StaleEntriesRange() }); err != nil {
		return err
	}
	defer a.board.finish(taskIndexing)
	for mark := int64(0); mark < end; {
		documents := map[int64][]index.Document{}
		var recordings []int64
		var oldStamp string
		if err := a.look(ctx, func(tx *catalog.Tx) {
			recordings, mark = tx.StaleEntries(recordingsPerBatch)
			for _, id := range recordings {
				documents[id] = documentsOf(tx, id)
			}
			oldStamp = catalog.IndexStamp.Get(tx)
		}); err != nil || len(recordings) == 0 {
			return err
		}
		newStamp := rand.Text()
		if err := a.entries.index.Replace(ctx, documents, oldStamp, newStamp); err != nil {
			return err
		}
		if err := a.write(ctx, func(tx *catalog.Tx) { tx.UnmarkEntries(mark); catalog.IndexStamp.Set(tx, newStamp) }); err != nil {
			return err
		}
		if mark < end {
			a.board.show(taskIndexing, int(mark-start), int(end-start))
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
		if appearance.Speaker == index.Unnamed {
			entries[0] = entry
		} else {
			entries = append(entries, entry)
		}
	}
	entries[0].Stretch = span.Span{End: max(1, recording.Duration)}
	for _, airing := range tx.Airings(id) {
		place := &index.Place{Station: airing.Station, Title: airing.Title, Paths: airing.Paths, Gone: airing.Gone}
		clock := index.NewClock(airing.Aired, airing.Guessed, zoneNamed(airing.Zone), recording.Duration)
		for _, entry := range entries {
			entry.Airing, entry.Recording, entry.Clock = airing.ID, id, clock
			documents = append(documents, index.Document{Entry: entry, Place: place})
		}
	}
	return documents
}

// summed gives an entry the stretch, the talk times and the mean confidence of some turns.
func summed(entry index.Entry, turns catalog.Turns) index.Entry {
	var talk, confirmed, weighted int64
	for _, turn := range turns {
		talk, weighted = talk+turn.Length(), weighted+turn.Length()*turn.Confidence
		if turn.Confirmed {
			confirmed += turn.Length()
		}
	}
	entry.Talk, entry.Confirmed, entry.Confidence = int32(talk), int32(confirmed), int16(weighted/max(1, talk))
	if len(turns) > 0 {
		entry.Stretch = span.Span{Start: turns[0].Start, End: turns[len(turns)-1].End}
	}
	return entry
}
