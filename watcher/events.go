package watcher

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

// maxOpenFiles bounds the watching on macOS and the BSDs, where each watched file is held open.
const maxOpenFiles = 4000

var errTooManyToWatch = errors.New("there are too many files to watch on this system")

// eventSource is the part of fsnotify that is used.
type eventSource interface {
	Add(dir string) error
	Remove(dir string) error
	WatchList() []string
	Close() error
	channels() (<-chan fsnotify.Event, <-chan error)
}

// notifier turns the system's file events into hints for the folders.
type notifier struct {
	source eventSource
	// startErr is why source could not be opened.
	startErr error
	reader   sync.WaitGroup

	mu sync.Mutex
	// open counts the files held open for each watched folder, on the systems that do that.
	open      map[string]int
	totalOpen int
}

func newNotifier(w *Watcher) *notifier {
	n := &notifier{open: map[string]int{}}
	if n.source, n.startErr = w.listen(); n.startErr == nil {
		n.reader.Go(func() { n.route(w) })
	}
	return n
}

func (n *notifier) route(w *Watcher) {
	events, failures := n.source.channels()
	for {
		select {
		case event, open := <-events:
			if !open {
				return
			}
			if f := w.owner(event.Name); f != nil {
				f.hints.add(event.Name, event.Has(fsnotify.Remove|fsnotify.Rename))
			}
		case err, open := <-failures:
			if !open {
				return
			}
			w.config.Log.Info("file events were lost, so the folders are scanned", "cause", err)
			for _, f := range w.folders {
				f.hints.add(f.root, true)
			}
		}
	}
}

// watch asks for the events of one folder.
func (n *notifier) watch(dir string) error {
	if n.startErr != nil {
		return fmt.Errorf("file events are not available (%w)", n.startErr)
	}
	if runtime.GOOS != "linux" && runtime.GOOS != "windows" && !n.reserve(dir) {
		return errTooManyToWatch
	}
	err := n.source.Add(dir)
	switch {
	case errors.Is(err, syscall.ENOSPC):
		return errors.New("the system's limit on watched folders is reached (raise fs.inotify.max_user_watches)")
	case err == nil || vanished(err) || errors.Is(err, fs.ErrPermission):
		return nil // The scan reports a folder that cannot be read.
	}
	return fmt.Errorf("%s cannot be watched (%w)", dir, err)
}

func (n *notifier) reserve(dir string) bool {
	entries, _ := os.ReadDir(dir) // The scan reports a folder that cannot be read.
	n.mu.Lock()
	defer n.mu.Unlock()
	more := max(0, len(entries)+1-n.open[dir])
	if n.totalOpen+more > maxOpenFiles {
		return false
	}
	n.open[dir] += more
	n.totalOpen += more
	return true
}

// forget drops the watches at and below paths that were removed or renamed. After a rename they would keep reporting
// under the old name, and prevent a watch on the new one.
func (n *notifier) forget(f *folder, removed map[string]bool) {
	if n.startErr != nil || len(removed) == 0 {
		return
	}
	for _, dir := range n.source.WatchList() {
		if atOrBelowAny(dir, removed) && f.owns(dir) {
			_ = n.source.Remove(dir) // The system has already dropped that of a deleted folder.
			n.mu.Lock()
			n.totalOpen -= n.open[dir]
			delete(n.open, dir)
			n.mu.Unlock()
		}
	}
}

func (n *notifier) close() {
	if n.startErr == nil {
		n.source.Close()
		n.reader.Wait()
	}
}
