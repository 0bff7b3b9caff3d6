// Package parallel runs work on several goroutines, and turns a panic in any of them into an error.
// Without that, one bad file would end the whole daemon.
package parallel

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"runtime"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Cores is the number of cores that the process may use. It is read at the start, because the daemon
// raises GOMAXPROCS later, to keep requests quick.
var Cores = runtime.GOMAXPROCS(0)

// Panic is the error of a function that panicked.
type Panic struct {
	Value any
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprintf("internal error: %v", p.Value) }

// Catch calls work on this goroutine. If work panics, the error is a *Panic.
func Catch(work func() error) (err error) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case *Panic:
			err = value
		default:
			err = &Panic{value, debug.Stack()}
		}
	}()
	return work()
}

// Each calls work for each number under n, starting in order. At most workers calls run at once; 0
// means one for each core. The first error cancels the rest, and is returned when they have ended.
func Each(ctx context.Context, n, workers int, work func(ctx context.Context, i int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(workers, Cores))
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error {
			if err := running.Err(); err != nil {
				return err
			}
			return Catch(func() error { return work(running, i) })
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// InOrder is Each for work that gives results. It yields them in order, each with its own error,
// which stops nothing else. When the loop over it ends, the rest is cancelled and waited for.
func InOrder[T any](ctx context.Context, n, workers int, work func(ctx context.Context, i int) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		results, finished := make([]T, n), make([]chan error, n)
		for i := range finished {
			finished[i] = make(chan error, 1)
		}
		ctx, cancel := context.WithCancel(ctx)
		var running sync.WaitGroup
		defer running.Wait()
		defer cancel()
		running.Go(func() {
			_ = Each(ctx, n, workers, func(ctx context.Context, i int) error { // Its only error is that of ctx.
				finished[i] <- Catch(func() (err error) { results[i], err = work(ctx, i); return err })
				return nil
			})
		})
		for i := range n {
			select {
			case <-ctx.Done():
				return
			case err := <-finished[i]:
				if !yield(results[i], err) {
					return
				}
				clear(results[i : i+1])
			}
		}
	}
}

// For is Each for computation that cannot fail, on every core. A panic passes to the caller.
func For(n int, work func(i int)) {
	if err := Each(context.Background(), n, 0, func(_ context.Context, i int) error { work(i); return nil }); err != nil {
		panic(err)
	}
}
