package watcher

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// mounts remembers the mount points within the watched folders. When a folder's files are missing, this tells an
// unmounted share, which is offline, from a folder that was emptied.
type mounts struct {
	mu      sync.Mutex
	file    string
	points  map[string]bool
	changed bool
}

// loadMounts starts empty if the file is missing or damaged. The next scan writes it again.
func loadMounts(data string) *mounts {
	m := &mounts{points: map[string]bool{}}
	if data == "" {
		return m
	}
	m.file = filepath.Join(data, "mounts.json")
	var points []string
	if text, err := os.ReadFile(m.file); err == nil && json.Unmarshal(text, &points) == nil {
		for _, point := range points {
			m.points[point] = true
		}
	}
	return m
}

func (m *mounts) has(dir string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.points[dir]
}

func (m *mounts) below(dir string) []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(m.points)), func(point string) bool { return !within(point, dir) })
}

func (m *mounts) set(dir string, mounted bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.changed = m.changed || m.points[dir] != mounted
	if mounted {
		m.points[dir] = true
	} else {
		delete(m.points, dir)
	}
}

func (m *mounts) save() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.changed || m.file == "" {
		return nil
	}
	text, err := json.Marshal(slices.Sorted(maps.Keys(m.points)))
	if err == nil {
		err = os.WriteFile(m.file, text, 0o600)
	}
	m.changed = err != nil
	return err
}
