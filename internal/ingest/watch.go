// Package ingest is a file's way into the archive. A Watch turns what it finds in the folders into
// jobs in the catalog. The Queue takes each job and has workers read the file. The Store then works
// out which recording that is, and writes the analysis with its first labels.
package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/lists"
	"indexd/internal/recordings"
	"indexd/internal/refusal"
	"indexd/internal/subtitles"
	"indexd/pipeline/audio"
	"indexd/watcher"
)

// fewArrivals is the most files with old dates that count as new arrivals when they come together.
const fewArrivals = 20

// Watch keeps the catalog's files and jobs in step with the watched folders.
type Watch struct {
	catalog *catalog.Catalog
	folders folders.List
	watcher *watcher.Watcher
}

// NewWatch fills in the Folders and the Ledger of the watcher's config.
func NewWatch(c *catalog.Catalog, watched folders.List, config watcher.Config) (_ *Watch, err error) {
	w := &Watch{catalog: c, folders: watched}
	config.Folders = lists.Map(watched, func(f folders.Folder) watcher.Folder { return watcher.Folder{Path: f.Path, Exclude: f.Exclude} })
	config.Ledger = w
	w.watcher, err = watcher.New(config)
	return w, refusal.AsInvalid(err)
}

// Run follows the folders until ctx ends.
func (w *Watch) Run(ctx context.Context) error { return w.watcher.Run(ctx) }

// Scan looks through every folder now.
func (w *Watch) Scan(ctx context.Context) error { return w.watcher.Scan(ctx) }

// SeesAll reports that the last scans could read every part of every folder.
func (w *Watch) SeesAll() bool {
	return !slices.ContainsFunc(w.watcher.Status(), func(s watcher.Status) bool { return s.Unreadable > 0 || s.LastScan.IsZero() })
}

// Known tells the watcher which files at or below a path are indexed or queued.
func (w *Watch) Known(ctx context.Context, path string) (files []watcher.File, err error) {
	err = w.catalog.View(ctx, func(tx *catalog.Tx) {
		for path, v := range tx.Versions(path) {
			files = append(files, watcher.File{Path: path, Size: v.Size, ModTime: time.Unix(0, v.Modified), Changed: v.Changed})
		}
	})
	return files, err
}

// Record stores what the watcher found: it queues new and changed files, and marks those that have left.
func (w *Watch) Record(ctx context.Context, changes watcher.Changes) error {
	scanned := slices.ContainsFunc(w.watcher.Status(), func(s watcher.Status) bool { return s.Path == changes.Folder && !s.LastScan.IsZero() })
	touched, ready, err := w.splitTouched(ctx, slices.DeleteFunc(slices.Clone(changes.Ready), func(f watcher.File) bool { return watcher.IsSubtitles(f.Path) }))
	if err != nil {
		return err
	}
	// The latest job runs first, so that a new file overtakes a tree that is being copied in.
	slices.SortFunc(ready, func(a, b watcher.File) int { return cmp.Compare(b.Path, a.Path) })
	return w.catalog.Update(ctx, func(tx *catalog.Tx) {
		for _, file := range touched {
			tx.SetChanged(file.Path, file.Changed)
		}
		recordSubtitles(tx, changes)
		for _, file := range ready {
			priority := catalog.Backlog
			if scanned && len(ready) <= fewArrivals || time.Since(file.ModTime) < 24*time.Hour {
				priority = catalog.Arrival
			}
			tx.AddJobOf(file.Path, catalog.Version{Stamp: stampOf(file), Changed: file.Changed}, priority)
		}
		for _, path := range changes.Gone {
			tx.DeleteJobAt(path)
			markGone(tx, path)
		}
		hidden := map[int64]bool{}
		for _, path := range changes.Excluded {
			tx.DeleteJobAt(path)
			if file, found := tx.FileAt(path); found {
				file.State, hidden[file.Recording] = catalog.Excluded, true
				tx.PutFile(file)
			}
		}
		recordings.RegroupEach(tx, hidden)
	})
}

// recordSubtitles lists the subtitle files, which marks the recordings that they belong to.
func recordSubtitles(tx *catalog.Tx, changes watcher.Changes) {
	for _, file := range changes.Ready {
		if watcher.IsSubtitles(file.Path) {
			tx.PutSubtitleFile(catalog.SubtitleFile{Path: file.Path, Version: catalog.Version{Stamp: stampOf(file), Changed: file.Changed}}, subtitles.Stems(file.Path))
		}
	}
	for _, path := range slices.Concat(changes.Gone, changes.Excluded) {
		if watcher.IsSubtitles(path) {
			tx.DeleteSubtitleFile(path)
		}
	}
}

func stampOf(file watcher.File) catalog.Stamp {
	return catalog.Stamp{Size: file.Size, Modified: file.ModTime.UnixNano()}
}

// splitTouched sets apart the indexed files of which only the change time is new, as after chmod or a
// remount. A file whose change time was never stored is taken to be one of them.
func (w *Watch) splitTouched(ctx context.Context, files []watcher.File) (touched, changed []watcher.File, err error) {
	indexed := map[string]catalog.File{}
	err = w.catalog.View(ctx, func(tx *catalog.Tx) {
		for _, file := range files {
			old, _ := tx.FileAt(file.Path)
			queued, hasJob := tx.JobAt(file.Path)
			if old.State == catalog.Present && old.Stamp == stampOf(file) && (!hasJob || queued.Stamp == old.Stamp && queued.Changed == old.Changed) {
				indexed[file.Path] = old
			}
		}
	})
	for _, file := range files {
		old, found := indexed[file.Path]
		if found && (old.Digest == "" && old.Changed == 0 || old.Digest != "" && ctx.Err() == nil && catalog.DigestOf(old.Path, old.Size) == old.Digest) {
			touched = append(touched, file)
		} else {
			changed = append(changed, file)
		}
	}
	return touched, changed, cmp.Or(err, ctx.Err())
}

func markGone(tx *catalog.Tx, path string) {
	if file, found := tx.FileAt(path); found {
		file.State = catalog.Gone
		tx.PutFile(file)
		recordings.RegroupFile(tx, file)
	}
}

// offline reports that a scan found a path's folder unreadable.
func (w *Watch) offline(path string) bool {
	f, _ := w.folders.Of(path)
	return slices.ContainsFunc(w.watcher.Status(), func(s watcher.Status) bool { return s.Path == f.Path && !s.Online && !s.LastScan.IsZero() })
}

// vanished reports that a file is surely no longer where it was.
func (w *Watch) vanished(file catalog.File) bool {
	if file.State != catalog.Present {
		return true
	}
	_, err := os.Stat(file.Path)
	return os.IsNotExist(err) && !w.offline(file.Path)
}

// ApplySettings brings the files up to date with their folders' settings, if those have changed.
func (w *Watch) ApplySettings(ctx context.Context) error {
	settings, applied := w.folders.Encode(), ""
	if err := w.catalog.View(ctx, func(tx *catalog.Tx) { applied = catalog.Folders.Get(tx) }); err != nil || applied == settings {
		return err
	}
	for last, more := int64(0), true; more; {
		if err := w.catalog.Update(ctx, func(tx *catalog.Tx) {
			files, redated := tx.FilesAfter(last, 500), map[int64]bool{}
			for _, file := range files {
				if last = file.ID; w.applyTo(tx, file) {
					redated[file.Recording] = true
				}
			}
			recordings.RegroupEach(tx, redated)
			if more = len(files) > 0; !more {
				catalog.Folders.Set(tx, settings)
				tx.MarkAllSubtitles() // A folder's language chooses among them.
			}
		}); err != nil {
			return err
		}
	}
	return w.catalog.Publish(ctx)
}

// applyTo reports whether the file's broadcast has changed.
func (w *Watch) applyTo(tx *catalog.Tx, file catalog.File) (changed bool) {
	f, watched := w.folders.Of(file.Path)
	var tags audio.Tags
	if !watched || json.Unmarshal([]byte(file.Tags), &tags) != nil {
		return false
	}
	if _, queued := tx.JobAt(file.Path); !queued && file.State == catalog.Present && (file.Track != f.Track || file.Channel != f.Channel) {
		tx.AddJob(file.Path, file.Stamp, catalog.Backlog)
	}
	broadcast := f.Describe(file.Path, file.Stamp, tags)
	if changed = broadcast != file.Broadcast; changed {
		file.Broadcast = broadcast
		tx.PutFile(file)
	}
	return changed
}

// Status shows each folder. With no daemon nothing has been scanned, so it looks whether the folder is there.
func (w *Watch) Status(daemon bool) []contract.FolderStatus {
	return lists.Map(w.watcher.Status(), func(s watcher.Status) contract.FolderStatus {
		f, _ := w.folders.Of(s.Path)
		shown := contract.FolderStatus{Path: s.Path, Station: f.Station, Online: s.Online, Problems: append([]string{}, s.Problems...)}
		if !s.LastScan.IsZero() {
			shown.LastScan = &s.LastScan
		} else if !daemon {
			_, err := os.Stat(s.Path)
			shown.Online = err == nil
		}
		return shown
	})
}
