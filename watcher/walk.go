package watcher

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

var (
	errUnmounted = errors.New("its files are missing, as on a share that is not mounted")
	errDangling  = errors.New("the link leads nowhere")
)

// walk lists the files of a part of a folder, without opening any.
type walk struct {
	ctx    context.Context
	folder *folder
	// watch is called for each folder before it is read.
	watch func(dir string)
	found func(File)
	// unreadable holds the paths that could not be read. The state of the files below them is unknown.
	unreadable map[string]error
	// maybeUnmounted holds the folders that may be shares that are not mounted, with the number of recordings in them.
	maybeUnmounted map[string]int
	// links holds the real paths of the root and of the linked folders that the walk is now inside.
	links []string
}

// start walks from any path within the folder.
func (w *walk) start(path string) {
	if real, err := filepath.EvalSymlinks(w.folder.root); err == nil {
		w.links = []string{real}
	}
	// The mount point of a removable disk disappears with the disk.
	for _, point := range w.folder.watcher.mounts.below(path) {
		if _, err := os.Lstat(point); vanished(err) {
			w.maybeUnmounted[point] = 0
		}
	}
	if path == w.folder.root {
		info, err := os.Stat(path)
		parent, parentErr := os.Stat(path + "/..")
		if err != nil {
			w.unreadable[path] = err
		} else if w.readMountable(path, info, parentErr == nil && device(info) != device(parent)) == 0 {
			w.maybeUnmounted[path] = 0
		}
		return
	}
	parent, err := os.Stat(filepath.Dir(path))
	if err == nil {
		w.visit(path, parent)
	} else if !vanished(err) {
		w.unreadable[path] = err
	}
}

// vanished reports whether a path does not exist, as opposed to being unreachable.
func vanished(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// visit returns the number of recordings at or below path. Subtitles do not count, since a few that are left in a mount
// point must not make it look mounted.
func (w *walk) visit(path string, parent os.FileInfo) int {
	info, err := os.Lstat(path)
	if vanished(err) {
		return 0
	}
	isLink := err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0
	if isLink {
		if info, err = os.Stat(path); vanished(err) {
			err = errDangling
		}
	}
	switch {
	case w.folder.exclusions.matches(path, err == nil && info.IsDir()):
	case err != nil:
		w.unreadable[path] = err
	case info.Mode().IsRegular():
		w.found(fileOf(path, info))
		if !IsSubtitles(path) {
			return 1
		}
	case !info.IsDir() || !w.folder.owns(path):
	case isLink:
		return w.followLink(path, info)
	default:
		return w.readMountable(path, info, device(info) != device(parent))
	}
	return 0
}

// readMountable reads a folder, and keeps track of whether a share is mounted there.
func (w *walk) readMountable(dir string, info os.FileInfo, mounted bool) int {
	files, mounts := w.readDir(dir, info), w.folder.watcher.mounts
	if mounted {
		mounts.set(dir, true)
	} else if mounts.has(dir) {
		w.maybeUnmounted[dir] = files
	}
	return files
}

// followLink enters a linked folder, unless that leads in a circle or to files that are listed anyway.
func (w *walk) followLink(path string, info os.FileInfo) int {
	target, err := filepath.EvalSymlinks(path)
	here, hereErr := filepath.EvalSymlinks(filepath.Dir(path))
	if err = cmp.Or(err, hereErr); err != nil {
		w.unreadable[path] = err
		return 0
	}
	if within(here, target) || slices.ContainsFunc(w.links, func(open string) bool { return within(target, open) || within(open, target) }) {
		return 0
	}
	w.links = append(w.links, target)
	files := w.readDir(path, info)
	w.links = w.links[:len(w.links)-1]
	if files == 0 {
		w.maybeUnmounted[path] = 0
	}
	return files
}

func (w *walk) readDir(dir string, info os.FileInfo) int {
	// Watch first, so that no file arrives unseen between the listing and the watch.
	w.watch(dir)
	entries, err := os.ReadDir(dir)
	if err != nil && (dir == w.folder.root || !vanished(err)) {
		w.unreadable[dir] = err
	}
	files := 0
	for _, entry := range entries {
		if w.ctx.Err() != nil {
			break
		}
		// Excluded files are skipped without a stat call, which is slow on a network share.
		if path := filepath.Join(dir, entry.Name()); !entry.Type().IsRegular() || !w.folder.exclusions.matches(path, false) {
			files += w.visit(path, info)
		}
	}
	return files
}
