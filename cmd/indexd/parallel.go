package main

import (
	"cmp"
	"context"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel works on several items at once, and gives the results in the items' order. When the
// loop over it ends, the rest of the work is cancelled and waited for.
func inParallel[In, Out any](ctx context.Context, items []In, workers int, work func(context.Context, In) Out) iter.Seq2[int, Out] {
	return func(yield func(int, Out) bool) {
		results := make([]chan Out, len(items))
		for i := range results {
			results[i] = make(chan Out, 1)
		}
		ctx, cancel := context.WithCancel(ctx)
		var running sync.WaitGroup
		defer running.Wait()
		defer cancel()
		var taken atomic.Int64
		for range cmp.Or(workers, runtime.GOMAXPROCS(0)) {
			running.Go(func() {
				for i := taken.Add(1) - 1; i < int64(len(items)) && ctx.Err() == nil; i = taken.Add(1) - 1 {
					results[i] <- work(ctx, items[i])
				}
			})
		}
		for i, result := range results {
			select {
			case <-ctx.Done():
				return
			case out := <-result:
				if !yield(i, out) {
					return
				}
			}
		}
	}
}
