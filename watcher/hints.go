package watcher

import (
	"path/filepath"
	"sync"

	"indexd/internal/wait"
)

// maxHints is the number of paths past which one scan is cheaper than a look at each.
const maxHints = 10000

// hints gathers a folder's events into batches, without ever holding up their reader.
type hints struct {
	root string
	// arrived has a value while there is a batch to take.
	arrived wait.Signal

	mu sync.Mutex
	// touched holds every path that had an event, and left those that were removed or renamed.
	touched, left map[string]bool
	total         int
}

func newHints(root string) *hints {
	return &hints{root: root, arrived: wait.NewSignal(), touched: map[string]bool{}, left: map[string]bool{}}
}

func (h *hints) add(path string, left bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.total++
	if len(h.touched) >= maxHints {
		path, left = h.root, true
	}
	h.touched[path] = true
	if left {
		h.left[path] = true
	}
	h.arrived.Raise()
}

// take returns the paths to look at, none of them below another, and those that have left.
func (h *hints) take() (paths []string, left map[string]bool) {
	h.mu.Lock()
	touched, left := h.touched, h.left
	h.touched, h.left = map[string]bool{}, map[string]bool{}
	h.mu.Unlock()
	for path := range touched {
		if path == h.root || !atOrBelowAny(filepath.Dir(path), touched) {
			paths = append(paths, path)
		}
	}
	return paths, left
}

// count is the number of events so far.
func (h *hints) count() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.total
}
