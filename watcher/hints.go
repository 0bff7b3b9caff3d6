package watcher

import (
	"path/filepath"
	"sync"

	"indexd/internal/wait"
)

// maxHints is the number of paths above which one full scan is cheaper than checking each.
const maxHints = 10000

// hints collects a folder's events into batches. It never blocks the goroutine that reads the events.
type hints struct {
	root    string
	arrived wait.Signal

	mu sync.Mutex
	// touched holds every path that had an event, and removed those that were removed or renamed.
	touched, removed map[string]bool
	total            int
}

func newHints(root string) *hints {
	return &hints{root: root, arrived: wait.NewSignal(), touched: map[string]bool{}, removed: map[string]bool{}}
}

func (h *hints) add(path string, removed bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.total++
	if len(h.touched) >= maxHints {
		path, removed = h.root, true
	}
	h.touched[path] = true
	if removed {
		h.removed[path] = true
	}
	h.arrived.Raise()
}

// take returns the paths to scan, none of them below another, and those that were removed or renamed.
func (h *hints) take() (paths []string, removed map[string]bool) {
	h.mu.Lock()
	touched, removed := h.touched, h.removed
	h.touched, h.removed = map[string]bool{}, map[string]bool{}
	h.mu.Unlock()
	for path := range touched {
		if path == h.root || !atOrBelowAny(filepath.Dir(path), touched) {
			paths = append(paths, path)
		}
	}
	return paths, removed
}

// count is the number of events so far.
func (h *hints) count() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.total
}
