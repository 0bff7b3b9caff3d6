package job

import (
	"context"
	"errors"
	"fmt"
	"time"

	"indexd/internal/parallel"
	"indexd/pipeline"
	"indexd/pipeline/audio"
)

// patience is how long reading may make no progress, besides a tenth of the recording's length,
// which a slow method may spend after it has read everything.
const patience = 10 * time.Minute

// Stalled is the error of work that has hung.
type Stalled struct{ For time.Duration }

func (s Stalled) Error() string {
	return fmt.Sprintf("reading it made no progress for %s", s.For.Round(time.Minute))
}

// Supervise does the work on a file at low priority, and gives up on it if it hangs. The caller then ends ctx.
func Supervise(ctx context.Context, progress *Progress, work func(context.Context) (*Result, error)) (*Result, error) {
	var result *Result
	finished := make(chan error, 1)
	go func() {
		lowerPriority()
		finished <- parallel.Catch(func() (err error) {
			result, err = work(pipeline.WithSetup(ctx, lowerPriority))
			return err
		})
	}()
	ticker := time.NewTicker(patience / 10)
	defer ticker.Stop()
	for done, since := int64(0), time.Now(); ; {
		select {
		case err := <-finished:
			return result, err
		case <-ctx.Done():
			// Reading stops ffmpeg on its way out, unless a network share that does not answer holds it.
			select {
			case <-finished:
			case <-time.After(2 * time.Second):
			}
			return nil, ctx.Err()
		case <-ticker.C:
		}
		if now := progress.Done.Load(); now != done || now == NotStarted {
			done, since = now, time.Now()
		}
		if limit := patience + time.Duration(progress.Total.Load()/audio.Rate)*time.Second/10; time.Since(since) > limit {
			return nil, Stalled{limit}
		}
	}
}

// RunAlone supervises a job that needs no other before or after it. A job that hangs has a Fault.
func RunAlone(ctx context.Context, workers Workers, progress *Progress, job Job) (*Result, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	result, err := Supervise(ctx, progress, func(ctx context.Context) (*Result, error) {
		run, done := workers.Open(ctx, progress)
		defer done()
		return run(job)
	})
	if stalled, is := errors.AsType[Stalled](err); is {
		return &Result{Fault: &Fault{fmt.Sprintf("%s: %v", job.Path, stalled), TryLater}}, nil
	}
	return result, err
}
