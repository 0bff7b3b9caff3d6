package watcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"indexd/internal/wait"
)

const (
	// The interval between scans is this many times the duration of a scan, within these bounds, so that an idle
	// daemon uses under 1% of a core.
	intervalFactor           = 200
	minInterval, maxInterval = time.Minute, 15 * time.Minute
	// An unreadable path is retried after the settling time. The delay then doubles, up to this many settling times.
	maxBackOff = 6
	// maxProblems is the number of unreadable paths that a Status names.
	maxProblems = 20
)

// folder schedules the scans of one watched tree.
type folder struct {
	watcher    *Watcher
	root       string
	exclusions exclusions
	hints      *hints
	status     atomic.Pointer[Status]
	// scanTime is how long the last full scan took, in nanoseconds.
	scanTime atomic.Int64

	// mu is held during each step, and guards the rest.
	mu       sync.Mutex
	events   *notifier
	settling settling
	// rootInfo is the root's file info at the last full scan.
	rootInfo   os.FileInfo
	unreadable map[string]error
	// rescan holds the folders to scan at the next step.
	rescan              map[string]bool
	lastScan, nextScan  time.Time
	nextRetry           time.Time
	backOff             time.Duration
	watchErr, recordErr error
	// eventsAtScan is the count of events before the last full scan. sendsNoEvents is set if that scan found a new
	// file although no event had come since the scan before.
	eventsAtScan  int
	sendsNoEvents bool
}

func newFolder(w *Watcher, root string, exclusions exclusions) *folder {
	f := &folder{
		watcher: w, root: root, exclusions: exclusions, hints: newHints(root),
		settling:   settling{settle: w.config.Settle, changes: map[string]change{}},
		unreadable: map[string]error{}, rescan: map[string]bool{},
	}
	f.status.Store(&Status{Path: root, Online: true})
	return f
}

// owns reports whether path belongs to this folder, and not to a nested watched folder or the data folder.
func (f *folder) owns(path string) bool {
	data := f.watcher.config.Data
	return f.watcher.owner(path) == f && (data == "" || !within(path, data) || within(f.root, data))
}

func (f *folder) watch(dir string) {
	if f.events == nil {
		return
	}
	if err := f.events.watch(dir); err != nil {
		f.watchErr = err
	}
}

func (f *folder) follow(ctx context.Context, events *notifier) {
	f.mu.Lock()
	f.events, f.nextScan = events, time.Time{}
	f.mu.Unlock()
	settle := f.watcher.config.Settle
	for ctx.Err() == nil {
		busy := f.step(ctx)
		// The pause lets events, and files that are due, collect into batches.
		wait.For(ctx, settle/10)
		if !busy {
			select {
			case <-ctx.Done():
			case <-f.hints.arrived:
			case <-time.After(min(settle, cmp.Or(f.watcher.config.ScanEvery, settle))):
			}
		}
	}
	f.mu.Lock()
	f.events = nil
	f.mu.Unlock()
}

// step does whatever is due, and reports whether changes are waiting to settle.
func (f *folder) step(ctx context.Context) (busy bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.publish()
	now := time.Now()
	if f.recordErr != nil && now.Before(f.nextRetry) {
		return false
	}
	paths, removed := f.hints.take()
	paths = slices.AppendSeq(paths, maps.Keys(f.rescan))
	clear(f.rescan)
	retrying := !now.Before(f.nextRetry)
	if retrying {
		paths = slices.AppendSeq(paths, maps.Keys(f.unreadable))
	}
	if f.rootInfo != nil && !f.sameRoot() {
		removed[f.root] = true
	}
	f.events.forget(f, removed)
	var err error
	if removed[f.root] || slices.Contains(paths, f.root) || !now.Before(f.nextScan) {
		err = f.scanAll(ctx)
	} else {
		err = f.scanEach(ctx, paths)
	}
	if err == nil {
		err = f.record(ctx, f.settling.due(time.Now()))
	}
	if ctx.Err() != nil {
		return false
	}
	if f.recordErr = err; err != nil {
		f.nextScan = now
	}
	if settle := f.watcher.config.Settle; err == nil && len(f.unreadable) == 0 {
		f.backOff = 0
	} else if retrying {
		f.backOff = min(max(settle, 2*f.backOff), maxBackOff*settle)
		f.nextRetry = time.Now().Add(f.backOff)
	}
	return len(f.settling.changes) > 0
}

func (f *folder) scanEach(ctx context.Context, paths []string) error {
	for _, path := range paths {
		if !f.owns(path) || f.exclusions.covers(path, true) {
			continue
		}
		if _, err := f.scan(ctx, path); err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) scanAll(ctx context.Context) error {
	started, eventsBefore := time.Now(), f.hints.count()
	// Every new file should have sent an event only if the last scan was of the same folder and had no errors.
	expectEvents := f.events != nil && f.sameRoot() && len(f.unreadable) == 0 && f.recordErr == nil
	rootInfo, _ := os.Stat(f.root) // The scan reports the error.
	f.watchErr = nil
	changed, err := f.scan(ctx, f.root)
	if err != nil {
		return err
	}
	if quiet := f.hints.count() == f.eventsAtScan; !quiet || changed {
		f.sendsNoEvents = quiet && expectEvents
	}
	f.rootInfo, f.eventsAtScan, f.lastScan = rootInfo, eventsBefore, time.Now()
	f.scanTime.Store(int64(time.Since(started)))
	f.nextScan = f.lastScan.Add(cmp.Or(f.watcher.config.ScanEvery, f.interval()))
	if err := f.watcher.mounts.save(); err != nil {
		f.watcher.config.Log.Warn("the list of mount points cannot be saved", "cause", err)
	}
	return nil
}

// interval is the time between scans. The folders share one allowance of CPU, but a small one does not wait for a large.
func (f *folder) interval() time.Duration {
	var all int64
	for _, other := range f.watcher.folders {
		all += other.scanTime.Load()
	}
	cost := time.Duration(min(all, f.scanTime.Load()*int64(len(f.watcher.folders))))
	return min(max(minInterval, intervalFactor*cost), maxInterval)
}

// scanAndSettle does a full scan, waits for the settling time, and records what has not changed meanwhile. It does not
// wait out a recorder's pauses, since whoever asked for the scan may not be there for another.
func (f *folder) scanAndSettle(ctx context.Context) error {
	locked := func(work func() error) error {
		f.mu.Lock()
		defer f.mu.Unlock()
		defer f.publish()
		return work()
	}
	var scanned time.Time
	waiting := false
	err := locked(func() error {
		defer func() { scanned, waiting = time.Now(), len(f.settling.changes) > 0 }()
		return f.scanAll(ctx)
	})
	if err != nil || !waiting {
		return err
	}
	wait.For(ctx, f.watcher.config.Settle)
	return locked(func() error { return f.record(ctx, f.settling.notedBy(scanned)) })
}

// publish makes the folder's state visible, and logs what has changed about it.
func (f *folder) publish() {
	status := &Status{Path: f.root, Online: f.unreadable[f.root] == nil, LastScan: f.lastScan, Settling: f.settling.files, Unreadable: len(f.unreadable)}
	paths := slices.Sorted(maps.Keys(f.unreadable))
	for _, path := range paths[:min(len(paths), maxProblems)] {
		status.Problems = append(status.Problems, describe(path, f.unreadable[path], path == f.root))
	}
	if more := len(paths) - maxProblems; more > 0 {
		status.Problems = append(status.Problems, fmt.Sprintf("%d more cannot be read", more))
	}
	whyLate := f.watchErr
	if whyLate == nil && f.sendsNoEvents && f.hints.count() == f.eventsAtScan {
		whyLate = errors.New("its file system sends no events, as is usual for network shares")
	}
	if whyLate != nil && status.Online {
		status.Problems = append(status.Problems, fmt.Sprintf("New files appear only at the next scan: %v", whyLate))
	}
	if f.recordErr != nil {
		status.Problems = append(status.Problems, fmt.Sprintf("Changes cannot be recorded: %v", f.recordErr))
	}
	before, log := f.status.Swap(status), f.watcher.config.Log
	for _, problem := range status.Problems {
		if !slices.Contains(before.Problems, problem) {
			log.Warn("folder has a problem", "folder", f.root, "problem", problem)
		}
	}
	if status.Online && !before.Online {
		log.Info("folder is back online", "folder", f.root)
	}
}

func describe(path string, err error, isRoot bool) string {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	state := "cannot be read"
	if isRoot || errors.Is(err, errUnmounted) {
		state = "is offline"
	}
	return fmt.Sprintf("%s %s: %v. What was indexed there is kept.", path, state, err)
}
