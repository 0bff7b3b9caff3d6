// Package progress collects what the status shows of background work: how far each task has come,
// and the problems that are not solved yet.
package progress

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"indexd/internal/contract"
	"indexd/internal/lists"
)

// Listener is told how far a task has come. It is called from any goroutine.
type Listener func(task string, done, total int)

// Tracker is safe for concurrent use.
type Tracker struct {
	// Log is where the use cases write their events.
	Log      *slog.Logger
	listener Listener

	mu       sync.Mutex
	tasks    map[string]contract.Task
	problems map[string]string
}

// NewTracker accepts nil for either argument.
func NewTracker(log *slog.Logger, listener Listener) *Tracker {
	return &Tracker{
		Log: cmp.Or(log, slog.New(slog.DiscardHandler)), listener: listener,
		tasks: map[string]contract.Task{}, problems: map[string]string{},
	}
}

// Show says how far a task has come. Follow it with Finish.
func (t *Tracker) Show(task string, done, total int) {
	t.mu.Lock()
	t.tasks[task] = contract.Task{What: task, Done: done, Total: total}
	t.mu.Unlock()
	if t.listener != nil {
		t.listener(task, done, total)
	}
}

// Finish takes a task off the list.
func (t *Tracker) Finish(task string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.tasks, task)
}

// Report records how some work ended. An error is logged once, and is listed as a problem until the
// same work succeeds. An error that comes after ctx has ended is not a problem.
func (t *Tracker) Report(ctx context.Context, work string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case err == nil:
		delete(t.problems, work)
	case ctx.Err() == nil && t.problems[work] != err.Error():
		t.problems[work] = err.Error()
		t.Log.Error(work+" failed", "error", err)
	}
}

// Failing reports whether some work is listed as a problem.
func (t *Tracker) Failing(work string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.problems[work] != ""
}

// Status lists the tasks and the problems, each in alphabetical order.
func (t *Tracker) Status() (tasks []contract.Task, problems []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return lists.Map(slices.Sorted(maps.Keys(t.tasks)), func(task string) contract.Task { return t.tasks[task] }),
		lists.Map(slices.Sorted(maps.Keys(t.problems)), func(work string) string { return work + ": " + t.problems[work] })
}
