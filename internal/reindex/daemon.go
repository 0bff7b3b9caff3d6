package reindex

import (
	"context"
	"errors"
	"time"

	"github.com/robfig/cron/v3"

	"indexd/internal/catalog"
	"indexd/internal/wait"
)

// lookEvery is how often the daemon looks for a scheduled run that was missed, as when the clock
// jumped or the machine slept.
const lookEvery = 2 * time.Second

// Start has Serve make a run. It refuses while another run is going on.
func (r *Runner) Start() error {
	if r.running.Load() {
		return errRunning
	}
	r.request(triggerManual)
	return nil
}

// RetryOutdated has Serve make a run that looks again at the recordings of an older model.
func (r *Runner) RetryOutdated() { r.request(triggerModel) }

// request does nothing if another request is waiting, since every run does the same.
func (r *Runner) request(trigger string) {
	select {
	case r.requests <- trigger:
	default:
	}
}

// Resume requests the run that the last process left undone, if any. model is the current one's ID.
func (r *Runner) Resume(ctx context.Context, model string) error {
	return r.catalog.Update(ctx, func(tx *catalog.Tx) {
		if catalog.ScheduleKept.Get(tx) == 0 {
			catalog.ScheduleKept.Set(tx, time.Now().UnixMilli())
		}
		counts, runs := tx.Counts(), tx.Runs(0, 1)
		switch {
		case counts.Models[model] < counts.Recordings() && catalog.QueuedModel.Get(tx) != model:
			r.request(triggerModel)
		case len(runs) > 0 && runs[0].Outcome == runInterrupted:
			r.request(triggerResumed)
		}
	})
}

// Serve makes the runs that are scheduled or requested, until ctx ends.
func (r *Runner) Serve(ctx context.Context) {
	if !r.schedule.Off() {
		scheduler := cron.New()
		scheduler.Schedule(r.schedule, cron.FuncJob(func() {
			if !r.running.Load() {
				r.request(triggerSchedule)
			}
		}))
		scheduler.Start()
		defer scheduler.Stop()
	}
	for started, looks := time.Now(), time.Tick(lookEvery); ; {
		r.progress.Report(ctx, "keeping the schedule", r.requestMissed(ctx, started))
		select {
		case <-ctx.Done():
			return
		case <-looks:
		case <-r.catalog.Due(catalog.Reanalysing):
			r.request(triggerModel)
		case trigger := <-r.requests:
			r.serve(ctx, trigger)
		}
	}
}

func (r *Runner) serve(ctx context.Context, trigger string) {
	_, err := r.run(ctx, trigger)
	switch {
	case !errors.Is(err, errRunning):
		if r.progress.Report(ctx, "re-indexing", err); err != nil {
			// A run that could not even be recorded still counts as missed, and must not start again at once.
			wait.For(ctx, lookEvery)
		}
	case trigger == triggerModel && wait.For(ctx, time.Second):
		// The user's run may have started before the model changed.
		r.request(trigger)
	}
}

// requestMissed requests a run if one fell due before the daemon started, or is over a minute late.
func (r *Runner) requestMissed(ctx context.Context, started time.Time) error {
	return r.catalog.View(ctx, func(tx *catalog.Tx) {
		kept := catalog.ScheduleKept.Get(tx)
		if r.schedule.Off() || kept == 0 || r.running.Load() {
			return
		}
		if due := r.schedule.Next(time.UnixMilli(kept)); due.Before(started) || time.Since(due) > time.Minute {
			r.request(triggerMissed)
		}
	})
}
