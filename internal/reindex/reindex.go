// Package reindex runs the re-index job: on its schedule, after a change of model, or when a user
// asks. It lets one run go at a time, and keeps their history. What a run does is given to it.
package reindex

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/input"
	"indexd/internal/lists"
	"indexd/internal/progress"
	"indexd/internal/refusal"
	"indexd/internal/schedule"
)

// What starts a run, and how it ends.
const (
	triggerManual   = "manual"
	triggerSchedule = "schedule"
	triggerMissed   = "missed"
	triggerResumed  = "resumed"
	triggerModel    = "model"

	runRunning     = "running"
	runDone        = "done"
	runInterrupted = "interrupted"
	runFailed      = "failed"
)

var errRunning = refusal.Conflict("the re-index job is running already")

// Steps is the work of a run.
type Steps struct {
	// Refresh scans, relabels, and queues the recordings that need a new analysis. It does not wait for
	// that analysis, which may take weeks, so that the next night's run is not held up.
	Refresh func(context.Context) (relabelled, queued int, err error)
	// Finish waits for the analysis, for a user who waits for the run.
	Finish func(context.Context) error
	// Analysed counts the files that this process has analysed.
	Analysed func() int
}

// Runner is safe for concurrent use.
type Runner struct {
	catalog  *catalog.Catalog
	progress *progress.Tracker
	schedule schedule.Schedule
	steps    Steps

	running atomic.Bool
	// requests holds the trigger of the run that the daemon is to make next.
	requests chan string
}

// Open also marks the last run as interrupted, if the process that made it died.
func Open(ctx context.Context, c *catalog.Catalog, p *progress.Tracker, when schedule.Schedule, steps Steps) (*Runner, error) {
	r := &Runner{catalog: c, progress: p, schedule: when, steps: steps, requests: make(chan string, 1)}
	var runs []catalog.Run
	if err := c.View(ctx, func(tx *catalog.Tx) { runs = tx.Runs(0, 1) }); err != nil || len(runs) == 0 || runs[0].Outcome != runRunning {
		return r, err
	}
	runs[0].Outcome = runInterrupted
	return r, c.Update(ctx, func(tx *catalog.Tx) { tx.PutRun(runs[0]) })
}

// RunNow makes a run, with or without a daemon, and waits for it and for the files that it queues.
// It refuses while another run is going on.
func (r *Runner) RunNow(ctx context.Context) (*contract.ReindexRun, error) {
	analysedBefore := r.steps.Analysed()
	run, err := r.run(ctx, triggerManual)
	if err == nil {
		err = r.steps.Finish(ctx)
	}
	if err != nil {
		return nil, err
	}
	run.Analysed, run.Finished = r.steps.Analysed()-analysedBefore, time.Now().UnixMilli()
	return new(showRun(run)), r.catalog.Update(ctx, func(tx *catalog.Tx) { tx.PutRun(run) })
}

func (r *Runner) run(ctx context.Context, trigger string) (run catalog.Run, err error) {
	if !r.running.CompareAndSwap(false, true) {
		return run, errRunning
	}
	defer r.running.Store(false)
	run = catalog.Run{Trigger: trigger, Started: time.Now().UnixMilli(), Outcome: runRunning}
	if err := r.catalog.Update(ctx, func(tx *catalog.Tx) {
		run.ID = tx.PutRun(run)
		catalog.ScheduleKept.Set(tx, run.Started)
	}); err != nil {
		return run, err
	}
	r.progress.Log.Info("re-index started", "trigger", trigger)
	run.Relabelled, run.Analysed, err = r.steps.Refresh(ctx)
	run.Finished, run.Outcome = time.Now().UnixMilli(), runDone
	if ctx.Err() != nil {
		run.Outcome = runInterrupted
	} else if err != nil {
		run.Outcome, run.Error = runFailed, err.Error()
	}
	r.progress.Log.Info("re-index ended", "outcome", run.Outcome, "relabelled", run.Relabelled, "queued", run.Analysed)
	return run, errors.Join(err, r.catalog.Update(context.WithoutCancel(ctx), func(tx *catalog.Tx) { tx.PutRun(run) }))
}

// Status shows the schedule and the latest run. Only a daemon has a next one.
func (r *Runner) Status(tx *catalog.Tx, daemon bool) contract.ReindexStatus {
	status := contract.ReindexStatus{Schedule: r.schedule.Text, Running: r.running.Load() || len(r.requests) > 0}
	if !r.schedule.Off() && daemon {
		status.Next = new(r.schedule.Next(time.Now()))
	}
	if runs := tx.Runs(0, 1); len(runs) > 0 {
		status.Last = new(showRun(runs[0]))
	}
	return status
}

// History lists the runs, the latest first.
func (r *Runner) History(ctx context.Context, page contract.Page) ([]contract.ReindexRun, error) {
	if err := input.CheckPage(&page); err != nil {
		return nil, err
	}
	return catalog.Query(ctx, r.catalog, func(tx *catalog.Tx) ([]contract.ReindexRun, error) {
		return lists.Map(tx.Runs(page.Offset, page.Limit), showRun), nil
	})
}

func showRun(r catalog.Run) contract.ReindexRun {
	return contract.ReindexRun{
		ID: r.ID, Trigger: r.Trigger, Started: time.UnixMilli(r.Started), Finished: catalog.Moment(r.Finished),
		Outcome: r.Outcome, Error: r.Error, Relabelled: r.Relabelled, Analysed: r.Analysed,
	}
}
