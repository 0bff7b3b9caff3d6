// Package wait has the ways in which a loop waits: for some time, or for a signal.
package wait

import (
	"context"
	"time"
)

// For sleeps for a duration, or until ctx ends. It reports whether ctx is still live.
func For(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err() == nil
}

// AfterFailure is how long background work waits before it tries again, as on a full disk.
const AfterFailure = 5 * time.Second

// Signal wakes a loop that receives from it. Raising it many times wakes the loop once.
type Signal chan struct{}

// NewSignal makes a signal that is not raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
