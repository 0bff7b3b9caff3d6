package archive

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// board shows the work in hand and the problems that stand.
type board struct {
	listener func(what string, done, total int)

	mu       sync.Mutex
	tasks    map[string]Task
	problems map[string]string
}

// show says how far some work has come. Follow it with finish.
func (b *board) show(what string, done, total int) {
	b.mu.Lock()
	if b.tasks == nil {
		b.tasks = map[string]Task{}
	}
	b.tasks[what] = Task{what, done, total}
	b.mu.Unlock()
	if b.listener != nil {
		b.listener(what, done, total)
	}
}

func (b *board) finish(what string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.tasks, what)
}

func (b *board) read() (tasks []Task, problems []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return mapped(slices.Sorted(maps.Keys(b.tasks)), func(what string) Task { return b.tasks[what] }),
		mapped(slices.Sorted(maps.Keys(b.problems)), func(what string) string { return what + ": " + b.problems[what] })
}

func (b *board) has(problem string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.problems[problem] != ""
}

// note shows an error of background work as a problem, until the same work succeeds.
func (a *Archive) note(ctx context.Context, what string, err error) {
	b := &a.board
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case err == nil:
		delete(b.problems, what)
	case ctx.Err() == nil && b.problems[what] != err.Error():
		if b.problems == nil {
			b.problems = map[string]string{}
		}
		b.problems[what] = err.Error()
		a.log.Error(what+" failed", "error", err)
	}
}

// signal wakes a loop. Raising it many times wakes it once.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
