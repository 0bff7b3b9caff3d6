// Package wait sleeps in a way that a context can cut short.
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
