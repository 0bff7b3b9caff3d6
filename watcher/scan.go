package watcher

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// batchSize limits one call of Record, so that analysis starts early when many files arrive at once.
const batchSize = 2000

// scan compares the files at or below path with the Ledger, and reports whether it found a new or changed file. The
// caller holds the folder's lock.
func (f *folder) scan(ctx context.Context, path string) (changed bool, err error) {
	listed, err := f.watcher.config.Ledger.Known(ctx, path)
	if err != nil {
		return false, err
	}
	unseen := make(map[string]*File, len(listed))
	for i, file := range listed {
		if within(file.Path, path) && f.watcher.owner(file.Path) == f {
			unseen[file.Path] = &listed[i]
		}
	}
	w := walk{ctx: ctx, folder: f, watch: f.watch, unreadable: map[string]error{}, maybeUnmounted: map[string]int{}}
	w.found = func(file File) {
		known := unseen[file.Path]
		delete(unseen, file.Path)
		looksKnown := known != nil && known.same(file)
		if looksKnown && known.Changed == file.Changed {
			f.settling.drop(file.Path)
		} else if f.settling.noteVersion(file, known, time.Now()) && !looksKnown {
			changed = true
		}
	}
	w.start(path)
	if err := ctx.Err(); err != nil {
		return false, err
	}
	excluded := f.classifyUnseen(unseen, &w)
	maps.DeleteFunc(f.unreadable, func(problem string, _ error) bool { return within(problem, path) })
	maps.Copy(f.unreadable, w.unreadable)
	if len(excluded) > 0 {
		return changed, f.watcher.config.Ledger.Record(ctx, Changes{Folder: f.root, Excluded: excluded})
	}
	return changed, nil
}

// classifyUnseen handles the known files that a walk did not find. It returns those that are excluded, and starts the
// settling time of those that are gone.
func (f *folder) classifyUnseen(unseen map[string]*File, w *walk) (excluded []string) {
	for path := range unseen {
		if f.exclusions.covers(path, false) {
			excluded = append(excluded, path)
			delete(unseen, path)
		}
	}
	for dir, files := range w.maybeUnmounted {
		missing := 0
		// A file whose removal was reported by an event is no sign of an unmounted share.
		stillSame := dir == f.root && f.sameRoot()
		for path := range unseen {
			if within(path, dir) && !IsSubtitles(path) && (!stillSame || !f.settling.changes[path].gone) {
				missing++
			}
		}
		// A recorder may keep writing into the mount point after the share is unmounted, so the folder may not be
		// empty.
		if missing > files && w.unreadable[dir] == nil {
			w.unreadable[dir] = errUnmounted
		} else if files > 0 {
			f.watcher.mounts.set(dir, false)
		}
	}
	now := time.Now()
	for path, file := range unseen {
		if atOrBelowAny(path, w.unreadable) {
			f.settling.drop(path)
		} else {
			f.settling.noteMissing(*file, now)
		}
	}
	slices.Sort(excluded)
	return excluded
}

// sameRoot reports whether the folder is still the one that was last scanned, and not, say, the
// mount point beneath it.
func (f *folder) sameRoot() bool {
	info, err := os.Stat(f.root)
	return err == nil && f.rootInfo != nil && os.SameFile(info, f.rootInfo)
}

// record checks some changes once more, and passes those that still hold to the Ledger.
func (f *folder) record(ctx context.Context, due []change) error {
	for batch := range slices.Chunk(due, batchSize) {
		changes := Changes{Folder: f.root}
		for _, c := range batch {
			f.confirm(c, &changes)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(changes.Ready)+len(changes.Gone) == 0 {
			continue
		}
		if err := f.watcher.config.Ledger.Record(ctx, changes); err != nil {
			return err
		}
		for _, file := range changes.Ready {
			f.settling.drop(file.Path)
		}
		for _, path := range changes.Gone {
			f.settling.drop(path)
		}
		f.publish()
	}
	return nil
}

func (f *folder) confirm(c change, changes *Changes) {
	path := c.file.Path
	info, err := os.Stat(path)
	present := err == nil && info.Mode().IsRegular()
	switch {
	case !c.gone && present:
		if file := fileOf(path, info); c.file.same(file) {
			changes.Ready = append(changes.Ready, file)
		} else {
			f.settling.noteVersion(file, nil, time.Now())
		}
	case c.gone && !present && (err == nil || vanished(err)) && f.sameRoot() && !atOrBelowAny(path, f.unreadable):
		changes.Gone = append(changes.Gone, path)
	case c.isNew && vanished(err) && f.sameRoot():
		f.settling.drop(path)
	default:
		// The file appeared, disappeared or cannot be reached. A scan of its folder finds out which, and detects an
		// unmounted share.
		f.settling.drop(path)
		f.rescan[filepath.Dir(path)] = true
	}
}
