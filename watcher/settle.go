package watcher

import (
	"slices"
	"strings"
	"time"
)

// longestPause is the longest pause between writes that is waited for, as a multiple of the settling time.
const longestPause = 30

// change is a difference from the Ledger that is waiting to settle. A removal waits too, because an editor may be
// replacing the file, and a moved file's new path must not be reported later than its old one.
type change struct {
	file File
	// If neither gone nor isNew is set, the change is another version of a known file.
	gone, isNew bool
	// The change falls due when wait has passed since it was noted.
	noted time.Time
	wait  time.Duration
}

// settling holds a folder's changes until the files have stayed the same for long enough.
type settling struct {
	settle  time.Duration
	changes map[string]change
	// files counts the changes that are not gone.
	files int
}

// noteVersion notes a version of a file that differs from the known one, which may be nil. It reports whether this
// version is seen for the first time.
func (s *settling) noteVersion(file File, known *File, now time.Time) bool {
	wait, isNew := s.settle, known == nil
	if earlier, waiting := s.changes[file.Path]; waiting && !earlier.gone {
		if earlier.file.same(file) {
			return false
		}
		known, wait, isNew = &earlier.file, earlier.wait, earlier.isNew
	}
	// A recorder may write in bursts. Wait longer than its pauses, so that the file is not taken as finished.
	if known != nil && file.Size > known.Size {
		if pause := file.ModTime.Sub(known.ModTime); pause <= longestPause*s.settle {
			wait = max(wait, pause*3/2)
		}
	}
	s.put(change{file: file, isNew: isNew, noted: now, wait: wait})
	return true
}

// noteMissing notes that a known file is not there.
func (s *settling) noteMissing(known File, now time.Time) {
	if !s.changes[known.Path].gone {
		s.put(change{file: known, gone: true, noted: now, wait: s.settle})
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

// due lists the changes whose time has come.
func (s *settling) due(now time.Time) []change {
	return s.list(func(c change) bool { return now.Sub(c.noted) >= c.wait })
}

// notedBy lists the changes that have stayed as they are since a moment.
func (s *settling) notedBy(moment time.Time) []change {
	return s.list(func(c change) bool { return !c.noted.After(moment) })
}

// list is in the order of the paths.
func (s *settling) list(wanted func(change) bool) []change {
	var due []change
	for _, c := range s.changes {
		if wanted(c) {
			due = append(due, c)
		}
	}
	slices.SortFunc(due, func(a, b change) int { return strings.Compare(a.file.Path, b.file.Path) })
	return due
}
