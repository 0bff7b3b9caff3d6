package archive

import (
	"cmp"
	"context"
	"slices"
	"time"

	"indexd/internal/catalog"
	"indexd/watcher"
)

// ledger is the watcher's memory.
type ledger struct{ *Archive }

func (l ledger) Known(ctx context.Context, path string) (files []watcher.File, err error) {
	err = l.look(ctx, func(tx *catalog.Tx) {
		for path, stamp := range tx.Stamps(path) {
			files = append(files, watcher.File{Path: path, Size: stamp.Size, ModTime: time.Unix(0, stamp.Modified)})
		}
	})
	return files, err
}

func (l ledger) Record(ctx context.Context, changes watcher.Changes) error {
	scanned := slices.ContainsFunc(l.watcher.Status(), func(s watcher.Status) bool { return s.Path == changes.Folder && !s.LastScan.IsZero() })
	// The latest job runs first, so that a new file overtakes a tree that is being copied in.
	ready := slices.SortedFunc(slices.Values(changes.Ready), func(a, b watcher.File) int { return cmp.Compare(b.Path, a.Path) })
	if err := l.write(ctx, func(tx *catalog.Tx) {
		for _, file := range ready {
			priority := catalog.Backlog
			if scanned && len(ready) <= fewArrivals || time.Since(file.ModTime) < 24*time.Hour {
				priority = catalog.Arrival
			}
			tx.AddJob(file.Path, catalog.Stamp{Size: file.Size, Modified: file.ModTime.UnixNano()}, priority)
		}
		for state, paths := range map[string][]string{catalog.Gone: changes.Gone, catalog.Excluded: changes.Excluded} {
			for _, path := range paths {
				tx.DeleteJobAt(path)
				setFileState(tx, path, state)
			}
		}
	}); err != nil {
		return err
	}
	l.queue.due.raise()
	l.linkDue.raise()
	l.relabelDue.raise()
	return nil
}

// fewArrivals is the most files with old dates that count as news when they come together.
const fewArrivals = 20

func setFileState(tx *catalog.Tx, path, state string) {
	if file, found := tx.FileAt(path); found {
		file.State = state
		tx.PutFile(file)
		regroup(tx, file.Recording)
	}
}
