package watcher

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"indexd/internal/testkit"
)

const settle = 40 * time.Millisecond

// ledger keeps reports in memory.
type ledger struct {
	mu    sync.Mutex
	files map[string]File
	// history has a line for each report, such as "ready /a/b.wav".
	history []string
	owners  map[string]string
	// failure is returned by Record while it is set.
	failure error
}

func (l *ledger) Known(_ context.Context, path string) ([]File, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		if file, known := l.files[path]; known {
			return []File{file}, nil
		}
		return nil, nil
	}
	return slices.DeleteFunc(slices.Collect(maps.Values(l.files)), func(f File) bool { return !within(f.Path, path) }), nil
}

func (l *ledger) Record(_ context.Context, changes Changes) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failure != nil {
		return l.failure
	}
	for _, file := range changes.Ready {
		l.files[file.Path], l.owners[file.Path] = file, changes.Folder
		l.history = append(l.history, "ready "+file.Path)
	}
	for kind, paths := range map[string][]string{"gone ": changes.Gone, "excluded ": changes.Excluded} {
		for _, path := range paths {
			delete(l.files, path)
			l.history = append(l.history, kind+path)
		}
	}
	return nil
}

func (l *ledger) locked(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

// fixture is a folder and what has been reported of it. Names are relative to the folder.
type fixture struct {
	testing.TB
	root    string
	config  Config
	ledger  *ledger
	watcher *Watcher
	listen  func() (eventSource, error)
}

func newFixture(t testing.TB, names ...string) *fixture {
	f := &fixture{TB: t, root: filepath.Join(t.TempDir(), "archive"), ledger: &ledger{files: map[string]File{}, owners: map[string]string{}}}
	// Scans are too rare to matter unless a test asks for them, so it is events that are tested.
	f.config = Config{Folders: []Folder{{Path: f.root}}, Ledger: f.ledger, Data: t.TempDir(), Settle: settle, ScanEvery: time.Hour}
	f.must(os.Mkdir(f.root, 0o755))
	f.write(names...)
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.root, name) }

// write makes each file appear whole, so that a busy machine cannot turn it into two versions.
func (f *fixture) write(names ...string) {
	f.Helper()
	for _, name := range names {
		draft := filepath.Join(filepath.Dir(f.path(name)), ".draft")
		testkit.Write(f, draft, []byte(name))
		f.must(os.Rename(draft, f.path(name)))
	}
}

func (f *fixture) appendTo(name string) {
	f.Helper()
	file, err := os.OpenFile(f.path(name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	f.must(err)
	_, err = file.WriteString("more")
	f.must(errors.Join(err, file.Close()))
}

func (f *fixture) restart() {
	f.Helper()
	var err error
	f.watcher, err = New(f.config)
	f.must(err)
	if f.listen != nil {
		f.watcher.listen = f.listen
	}
}

// scan is one scan by a process that has just started.
func (f *fixture) scan() {
	f.Helper()
	f.restart()
	f.must(f.watcher.Scan(f.Context()))
}

// run follows the folder until the test ends, and returns after the first scan.
func (f *fixture) run() {
	f.Helper()
	f.restart()
	stopped := make(chan error)
	go func() { stopped <- f.watcher.Run(f.Context()) }()
	f.Cleanup(func() { f.must(<-stopped) })
	testkit.Eventually(f, "the first scan has ended", func() bool { return !f.status().LastScan.IsZero() })
}

func (f *fixture) status() Status { return f.watcher.Status()[0] }

func (f *fixture) problems() string { return strings.Join(f.status().Problems, "\n") }

func (f *fixture) relative(lines []string) []string {
	for i, line := range lines {
		lines[i] = filepath.ToSlash(strings.Replace(line, f.root+string(filepath.Separator), "", 1))
	}
	slices.Sort(lines)
	return lines
}

func (f *fixture) known() (names []string) {
	f.ledger.locked(func() { names = slices.Collect(maps.Keys(f.ledger.files)) })
	return f.relative(names)
}

// await waits until exactly these files are known and nothing is settling.
func (f *fixture) await(names ...string) {
	f.Helper()
	slices.Sort(names)
	testkit.Eventually(f, fmt.Sprintf("%.200s are known", fmt.Sprint(names)), func() bool {
		return f.status().Settling == 0 && slices.Equal(f.known(), names)
	})
}

func (f *fixture) awaitProblem(words string) {
	f.Helper()
	testkit.Eventually(f, "the status says "+words, func() bool { return strings.Contains(f.problems(), words) })
}

// expectReports checks the reports since the last call, in any order.
func (f *fixture) expectReports(want ...string) {
	f.Helper()
	var got []string
	f.ledger.locked(func() { got, f.ledger.history = f.ledger.history, nil })
	slices.Sort(want)
	if !slices.Equal(f.relative(got), want) {
		f.Errorf("reported %.500s\nwant %.500s", fmt.Sprintf("%q", got), fmt.Sprintf("%q", want))
	}
}

func each(kind string, names ...string) []string {
	reports := make([]string, len(names))
	for i, name := range names {
		reports[i] = kind + " " + name
	}
	return reports
}
