package parallel

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestCatchKeepsTheValueAndTheStackOfAPanic(t *testing.T) {
	if err := Catch(func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("an error became %v", err)
	}
	// For panics again on the caller's goroutine, and the first stack must survive that.
	caught, ok := errors.AsType[*Panic](Catch(func() error { For(3, explode); return nil }))
	if !ok || caught.Value != "bug" || !bytes.Contains(caught.Stack, []byte("explode")) {
		t.Errorf("got %#v", caught)
	}
}

func explode(int) { panic("bug") }

func TestEachRunsAllTheWorkWithinItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls, start := make([]int, 10), time.Now()
		err := Each(t.Context(), len(calls), 3, func(_ context.Context, i int) error {
			calls[i]++
			time.Sleep(time.Second)
			return nil
		})
		if took := time.Since(start); err != nil || took != 4*time.Second || !slices.Equal(calls, slices.Repeat([]int{1}, 10)) {
			t.Errorf("calls %v took %v: %v", calls, took, err)
		}
	})
}

func TestEachStopsAtTheFirstFailureAndWaitsForTheRest(t *testing.T) {
	for want, fail := range map[string]func(cancel func()) error{
		"EOF":                 func(func()) error { return io.EOF },
		"internal error: bug": func(func()) error { panic("bug") },
		"context canceled":    func(cancel func()) error { cancel(); return nil },
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var ended atomic.Int32
			err := Each(ctx, 100, 3, func(ctx context.Context, i int) error {
				defer ended.Add(1)
				if time.Sleep(time.Second); i == 1 {
					return fail(cancel)
				}
				<-ctx.Done()
				time.Sleep(time.Second)
				return nil
			})
			if err == nil || err.Error() != want || ended.Load() != 3 {
				t.Errorf("got %v after %d calls, want %s after 3", err, ended.Load(), want)
			}
		})
	}
}

func TestInOrderYieldsEachResultWithItsOwnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var results []int
		var errs []error
		for result, err := range InOrder(t.Context(), 4, 4, func(_ context.Context, i int) (int, error) {
			time.Sleep(time.Duration(4-i) * time.Second)
			switch i {
			case 1:
				return 0, io.EOF
			case 2:
				panic("bug")
			}
			return 10 + i, nil
		}) {
			results, errs = append(results, result), append(errs, err)
		}
		if !slices.Equal(results, []int{10, 0, 0, 13}) || !errors.Is(errs[1], io.EOF) || !errors.As(errs[2], new(*Panic)) || errs[3] != nil {
			t.Errorf("got %v with %v", results, errs)
		}
	})
}

func TestLeavingInOrderCancelsTheRestAndWaitsForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running atomic.Int32
		for range InOrder(t.Context(), 100, 3, func(ctx context.Context, i int) (int, error) {
			running.Add(1)
			defer running.Add(-1)
			if i > 0 {
				<-ctx.Done()
			}
			time.Sleep(time.Second)
			return i, nil
		}) {
			break
		}
		if running.Load() != 0 {
			t.Errorf("%d calls still run", running.Load())
		}
	})
}

func TestTheDefaultLimitDoesNotFollowADaemonsExtraThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3 * Cores))
	synctest.Test(t, func(t *testing.T) {
		var started atomic.Int64
		release := make(chan struct{})
		go For(4*Cores, func(int) { started.Add(1); <-release })
		synctest.Wait()
		if got := int(started.Load()); got != Cores {
			t.Errorf("%d calls run at once on %d cores", got, Cores)
		}
		close(release)
	})
}
