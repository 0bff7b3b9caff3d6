package search

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"math"
	"os"
	"path/filepath"

	"indexd/index"
	"indexd/internal/catalog"
)

const taskRebuilding = "rebuilding the search index"

// Check compares every entry with the catalog, and rebuilds the index if any differs. Searches go on
// meanwhile.
func (x *Index) Check(ctx context.Context) (rebuilt bool, err error) {
	if err := x.Sync(ctx); err != nil {
		return false, err
	}
	checked, err := x.holding(x.swapping.RLocker(), func(current *index.Index) error {
		if err := current.Verify(); err != nil {
			return errors.Join(index.ErrDamaged, err)
		}
		return nil
	})
	for last, more := int64(0), true; more && err == nil; {
		// The lock is held for one batch at a time, so that changes are published in between.
		checked, err = x.holding(&x.writing, func(current *index.Index) error {
			return x.catalog.Read(ctx, func(tx *catalog.Tx) error {
				recordings := batchAfter(tx, last)
				if more = len(recordings) > 0; !more {
					return checkSize(ctx, tx, current)
				}
				last = recordings[len(recordings)-1].ID
				return checkContents(ctx, tx, current, recordings)
			})
		})
	}
	if !errors.Is(err, index.ErrDamaged) {
		return false, err
	}
	return true, x.rebuild(ctx, checked)
}

// checkContents skips what is affected by a mark, since the index is yet to follow that.
func checkContents(ctx context.Context, tx *catalog.Tx, current *index.Index, recordings []catalog.Recording) error {
	contents := contentsOf(tx, recordings)
	stale, _ := tx.StaleInIndex(math.MaxInt32, math.MaxInt64)
	for _, airing := range withLaterOverlaps(tx, stale.Airings) {
		delete(contents.Airings, airing)
	}
	for _, recording := range stale.Words {
		delete(contents.Speech, recording)
	}
	if differing, err := current.Differing(ctx, contents); err != nil || differing > 0 {
		return cmp.Or(ctx.Err(), index.ErrDamaged)
	}
	return nil
}

// batchAfter lists the next recordings, and fewer if they have many words.
func batchAfter(tx *catalog.Tx, last int64) []catalog.Recording {
	recordings, wordBytes := tx.RecordingsAfter(last), int64(0)
	for i, recording := range recordings {
		if wordBytes += tx.WordBytes(recording.ID); wordBytes > wordBytesPerBatch {
			return recordings[:i+1]
		}
	}
	return recordings
}

func contentsOf(tx *catalog.Tx, recordings []catalog.Recording) index.Contents {
	var ids, airings []int64
	for _, recording := range recordings {
		ids, airings = append(ids, recording.ID), append(airings, tx.AiringIDs(recording.ID)...)
	}
	return index.Contents{Airings: documentsOf(tx, airings), Speech: speechOf(tx, ids)}
}

// checkSize finds entries of recordings that the catalog no longer has, unless a change is on its way.
func checkSize(ctx context.Context, tx *catalog.Tx, current *index.Index) error {
	_, marked := tx.StaleAiringsRange()
	if size, err := current.Count(ctx, index.Filter{Everyone: true}); err != nil || marked == 0 && size != tx.CountEntries() {
		return cmp.Or(ctx.Err(), index.ErrDamaged)
	}
	return nil
}

// rebuild replaces a damaged index, unless that has been done already. The old one serves searches
// until the new one is complete. Changes made meanwhile stay marked, and the next Sync writes them.
func (x *Index) rebuild(ctx context.Context, damaged *index.Index) (err error) {
	x.writing.Lock()
	defer x.writing.Unlock()
	if x.current != damaged {
		return nil
	}
	stamp := rand.Text()
	if err := x.catalog.Update(ctx, func(tx *catalog.Tx) { catalog.IndexStamp.Set(tx, stamp) }); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(x.draftDir), 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(x.draftDir)
	draft, err := index.Create(x.draftDir)
	if err != nil {
		return err
	}
	if err := errors.Join(os.Chmod(x.draftDir, 0o700), x.fill(ctx, draft, stamp), draft.Close()); err != nil {
		return err
	}

	x.swapping.Lock()
	defer x.swapping.Unlock()
	_ = x.Close() // It is about to be deleted.
	x.current = nil
	if err := errors.Join(os.RemoveAll(x.dir), os.Rename(x.draftDir, x.dir)); err != nil {
		return err
	}
	x.current, err = index.Open(x.dir, stamp)
	return err
}

// fill writes the entries of every recording to an empty index.
func (x *Index) fill(ctx context.Context, draft *index.Index, stamp string) error {
	defer x.progress.Finish(taskRebuilding)
	for last, done := int64(0), 0; ; {
		var recordings []catalog.Recording
		var contents index.Contents
		if err := x.catalog.View(ctx, func(tx *catalog.Tx) {
			if recordings = batchAfter(tx, last); len(recordings) > 0 {
				last, contents = recordings[len(recordings)-1].ID, contentsOf(tx, recordings)
				x.progress.Show(taskRebuilding, done, tx.Counts().Recordings())
			}
		}); err != nil {
			return err
		}
		// The last batch is empty, so even an empty index gets its stamp.
		if err := draft.Replace(ctx, contents, stamp, stamp); err != nil || len(recordings) == 0 {
			return err
		}
		done += len(recordings)
	}
}
