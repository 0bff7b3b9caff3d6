package watcher

import (
	"slices"
	"strings"
	"time"
)

// A writer that pauses for up to this many times the settling time is waited for.
const longestPause = 30

// change is a difference from the Ledger that is waiting to settle. A file that has gone waits as
// well, because an editor may be replacing it and a moved file's new path should not come later.
type change struct {
	file File
	// A change that is neither gone nor fresh is another version of a known file.
	gone, fresh bool
	wait        time.Duration
	due         time.Time
}

// settling holds a folder's changes until they have stood for long enough.
type settling struct {
	settle  time.Duration
	changes map[string]change
	// files counts the changes that are not gone.
	files int
}

// saw notes a version of a file that differs from the known one, which may be nil.
// It reports whether that is news.
func (s *settling) saw(file File, known *File, now time.Time) bool {
	wait, fresh := s.settle, known == nil
	if earlier, waiting := s.changes[file.Path]; waiting && !earlier.gone {
		if earlier.file.same(file) {
			return false
		}
		known, wait, fresh = &earlier.file, earlier.wait, earlier.fresh
	}
	// A logger that writes in bursts must not have each burst taken for the finished file.
	if known != nil && file.Size > known.Size {
		if pause := file.ModTime.Sub(known.ModTime); pause <= longestPause*s.settle {
			wait = max(wait, pause*3/2)
		}
	}
	s.put(change{file: file, fresh: fresh, wait: wait, due: now.Add(wait)})
	return true
}

// missed notes that a known file is not there.
func (s *settling) missed(known File, now time.Time) {
	if !s.changes[known.Path].gone {
		s.put(change{file: known, gone: true, due: now.Add(s.settle)})
	}
}

func (s *settling) put(c change) {
	s.drop(c.file.Path)
	s.changes[c.file.Path] = c
	if !c.gone {
		s.files++
	}
}

func (s *settling) drop(path string) {
	if c, waiting := s.changes[path]; waiting && !c.gone {
		s.files--
	}
	delete(s.changes, path)
}

// due lists the changes whose time has come, in the order of their paths.
func (s *settling) due(now time.Time) []change {
	var due []change
	for _, c := range s.changes {
		if !c.due.After(now) {
			due = append(due, c)
		}
	}
	slices.SortFunc(due, func(a, b change) int { return strings.Compare(a.file.Path, b.file.Path) })
	return due
}
