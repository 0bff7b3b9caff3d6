// Package watcher watches folders, and reports which files are ready to be read and which are gone. It never writes to
// them. Only scans decide what has changed; file events just start a scan sooner.
package watcher

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// DefaultSettle is how long a file must stay unchanged unless Config says otherwise.
const DefaultSettle = 5 * time.Second

// File is one version of a file. Path is absolute, and lies below its folder's Path.
type File struct {
	Path    string
	Size    int64
	ModTime time.Time
	// Changed is the system's change time, in its own unit, or 0 if it has none. No program can set it back, so
	// it shows a file that was rewritten with its size and ModTime kept. A new owner or mode changes it too.
	Changed int64
}

// same leaves the change time out, since a file has settled even if its owner or links keep changing.
func (f File) same(other File) bool { return f.Size == other.Size && f.ModTime.Equal(other.ModTime) }

func fileOf(path string, info os.FileInfo) File {
	return File{Path: path, Size: info.Size(), ModTime: info.ModTime(), Changed: changeTime(path, info)}
}

// Changes are a batch of differences between a folder and what the Ledger knows.
type Changes struct {
	// Folder is the Path of the innermost watched folder that holds the files.
	Folder string
	// Ready files are new or changed, and have settled.
	Ready []File
	// Gone files have left a folder that could be read. A moved file's new path is Ready at about the same time.
	Gone []string
	// Excluded files are known, and now match an exclusion.
	Excluded []string
}

// Ledger stores the files that have been reported, because the Watcher itself stores none. Calls for one folder never
// overlap. After an error, the same work is tried again later.
type Ledger interface {
	// Known lists the files at or below path whose last report was Ready, with times to the nanosecond.
	Known(ctx context.Context, path string) ([]File, error)
	// Record stores changes. Known includes them from then on.
	Record(ctx context.Context, changes Changes) error
}

// Folder is a tree to watch. One may lie inside another, and then owns its own files.
type Folder struct {
	Path string
	// Exclude holds patterns of files to exclude, besides the built-in ones; see CheckPattern.
	Exclude []string
}

// Config sets up a Watcher. Folders and Ledger are required.
type Config struct {
	Folders []Folder
	Ledger  Ledger
	// Data is the program's own folder, and is never scanned. The list of mount points is saved there, so that after a
	// restart an unmounted share is not mistaken for an emptied folder.
	Data string
	// Settle is how long a file must stay unchanged; 0 means DefaultSettle.
	Settle time.Duration
	// ScanEvery is the time between scans; 0 means 1 to 15 minutes, by how long a scan takes.
	ScanEvery time.Duration
	// Log may be nil.
	Log *slog.Logger
}

// Status is the state of a folder.
type Status struct {
	Path   string
	Online bool
	// Problems say why it is offline, what in it cannot be read, and why files appear late.
	Problems []string
	// LastScan is zero until the first scan has ended.
	LastScan time.Time
	// Settling counts the new and changed files that are not yet Ready.
	Settling int
	// Unreadable counts the paths at and below which the state of the files is not known.
	Unreadable int
}

// Watcher is safe for concurrent use.
type Watcher struct {
	config  Config
	folders []*folder
	mounts  *mounts
	// listen opens the source of file events. Tests replace it to make events fail.
	listen func() (eventSource, error)
}

// New checks the configuration. A folder that is missing is no error: it is offline.
func New(config Config) (*Watcher, error) {
	config.Settle = cmp.Or(config.Settle, DefaultSettle)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	if config.Data != "" {
		var err error
		if config.Data, err = filepath.Abs(config.Data); err != nil {
			return nil, err
		}
	}
	w := &Watcher{config: config, mounts: loadMounts(config.Data), listen: openSystemEvents}
	for _, setting := range config.Folders {
		root, err := filepath.Abs(setting.Path)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(w.folders, func(f *folder) bool { return f.root == root }) {
			return nil, fmt.Errorf("the folder %s is listed twice", root)
		}
		exclusions, err := newExclusions(root, setting.Exclude)
		if err != nil {
			return nil, err
		}
		w.folders = append(w.folders, newFolder(w, root, exclusions))
	}
	return w, nil
}

// Run scans every folder at once and then follows them, until the context ends.
func (w *Watcher) Run(ctx context.Context) error {
	events := newNotifier(w)
	defer events.close()
	// Each folder has a goroutine, so that a share that hangs holds up no other.
	var running sync.WaitGroup
	for _, f := range w.folders {
		running.Go(func() { f.follow(ctx, events) })
	}
	return awaitOrAbandon(ctx, func() error {
		running.Wait()
		<-ctx.Done()
		return nil
	})
}

// Scan scans every folder now, whether or not Run is running. It returns once all changes are recorded, except for
// files that are still being written. If there are any changes, that takes Settle. A folder that cannot be read is not
// an error; see Status.
func (w *Watcher) Scan(ctx context.Context) error {
	var scans errgroup.Group
	for _, f := range w.folders {
		scans.Go(func() error { return f.scanAndSettle(ctx) })
	}
	return cmp.Or(awaitOrAbandon(ctx, scans.Wait), ctx.Err())
}

// awaitOrAbandon calls wait, but returns shortly after the context ends, because a call to a dead network share may
// block forever.
func awaitOrAbandon(ctx context.Context, wait func() error) error {
	result := make(chan error, 1)
	go func() { result <- wait() }()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-result:
		return err
	case <-time.After(3 * time.Second):
		return nil
	}
}

// Status lists the folders in the order of the Config. It never waits for a scan.
func (w *Watcher) Status() []Status {
	all := make([]Status, len(w.folders))
	for i, f := range w.folders {
		all[i] = *f.status.Load()
	}
	return all
}

// Excluded reports whether a file's absolute path is in a watched folder and is not taken as a recording there.
func (w *Watcher) Excluded(path string) bool {
	f := w.owner(path)
	return f != nil && (IsSubtitles(path) || f.exclusions.covers(path, false))
}

// owner is the innermost folder that holds path, or nil.
func (w *Watcher) owner(path string) *folder {
	var innermost *folder
	for _, f := range w.folders {
		if within(path, f.root) && (innermost == nil || len(f.root) > len(innermost.root)) {
			innermost = f
		}
	}
	return innermost
}

// within reports whether a clean path is dir or lies below it.
func within(path, dir string) bool {
	rest, found := strings.CutPrefix(path, dir)
	return found && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(dir[len(dir)-1]))
}

// atOrBelowAny reports whether path or a folder above it is a key of set.
func atOrBelowAny[V any](path string, set map[string]V) bool {
	for len(set) > 0 {
		if _, found := set[path]; found {
			return true
		}
		parent := filepath.Dir(path)
		if parent == path {
			break
		}
		path = parent
	}
	return false
}
