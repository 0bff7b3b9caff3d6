package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// progress reports on standard error: on one line of a terminal, or every few seconds in a log. It is safe for
// concurrent use.
type progress struct {
	mu       sync.Mutex
	terminal bool
	shown    bool
	last     time.Time
}

func newProgress() *progress {
	return &progress{terminal: term.IsTerminal(int(os.Stderr.Fd())), last: time.Now()}
}

// show prints the current task and, unless total is 0, how much of it is done.
func (p *progress) show(what string, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	interval := 5 * time.Second
	if p.terminal {
		interval = 100 * time.Millisecond
	}
	if time.Since(p.last) < interval {
		return
	}
	p.last = time.Now()
	what = printable(describeProgress(what, done, total))
	if !p.terminal {
		fmt.Fprintln(os.Stderr, what)
		return
	}
	// The line is cut to 79 columns, because a wrapped line cannot be cleared.
	fmt.Fprintf(os.Stderr, "\r%-79.79s", what)
	p.shown = true
}

func describeProgress(what string, done, total int) string {
	if total == 0 {
		return what
	}
	return fmt.Sprintf("%s: %d of %d", what, done, total)
}

// clear blanks the line, so that other output can follow.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		fmt.Fprintf(os.Stderr, "\r%79s\r", "")
		p.shown = false
	}
}
