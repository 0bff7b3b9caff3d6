package archive

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"indexd/internal/catalog"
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

	taskScanning = "scanning the folders"
)

// CheckSchedule reports a cron expression that Open would refuse.
func CheckSchedule(schedule string) error {
	if schedule == "" {
		return nil
	}
	_, err := parseSchedule(schedule, nil)
	return err
}

// parseSchedule gives nil for "off".
func parseSchedule(text string, zone *time.Location) (cron.Schedule, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "off") {
		return nil, nil
	}
	bad := func(why any) error {
		return refuse(ErrInvalid, "the schedule %q cannot be used (%v): give five cron fields such as %q, or @daily, @every 6h or off", text, why, DefaultSchedule)
	}
	if strings.Contains(text, "TZ=") {
		return nil, bad("the time zone is a setting of its own")
	}
	if interval, repeats := strings.CutPrefix(text, "@every "); repeats {
		if every, err := time.ParseDuration(interval); err == nil && every < time.Second {
			return nil, bad("the interval is under a second")
		}
	}
	schedule, err := cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor).Parse(text)
	if err != nil {
		return nil, bad(err)
	}
	if spec, ok := schedule.(*cron.SpecSchedule); ok && zone != nil {
		spec.Location = zone
	}
	if schedule.Next(time.Now()).IsZero() {
		return nil, bad("that day never comes")
	}
	return schedule, nil
}

// Reindex runs the re-index job now, with or without a daemon, and waits for it and for the files
// that it queues. While another run is going on it refuses with ErrConflict.
func (a *Archive) Reindex(ctx context.Context) (*ReindexRun, error) {
	analysedBefore := a.queue.show(0).TotalAnalysed
	run, err := a.reindex(ctx, triggerManual)
	if err != nil {
		return nil, err
	}
	if a.options.Daemon {
		err = a.awaitQueue(ctx)
	} else {
		err = a.work(ctx, false)
	}
	for _, step := range []func(context.Context) error{a.dropUnusedModels, a.Settle, a.link} {
		if err == nil {
			err = step(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	run.Analysed, run.Finished = a.queue.show(0).TotalAnalysed-analysedBefore, time.Now().UnixMilli()
	return new(showRun(run)), a.write(ctx, func(tx *catalog.Tx) { tx.PutRun(run) })
}

// awaitQueue returns when the daemon has nothing to do just now.
func (a *Archive) awaitQueue(ctx context.Context) error {
	for {
		var idle bool
		if err := a.look(ctx, func(tx *catalog.Tx) {
			idle = catalog.Paused.Get(tx) || len(tx.DueJobs(time.Now().UnixMilli(), 1)) == 0 && len(a.queue.show(0).Active) == 0
		}); err != nil || idle {
			return err
		}
		sleep(ctx, 100*time.Millisecond)
	}
}

// StartReindex has the daemon run the job in the background.
func (a *Archive) StartReindex(context.Context) error {
	switch {
	case !a.options.Daemon:
		return refuse(ErrConflict, "no daemon is running")
	case a.reindexing.Load():
		return errRunning()
	}
	a.requestReindex(triggerManual)
	return nil
}

func errRunning() error { return refuse(ErrConflict, "the re-index job is running already") }

func (a *Archive) requestReindex(trigger string) {
	select {
	case a.reindexDue <- trigger:
	default:
	}
}

// reindex is one run. It ends once analysis is queued, which may take weeks, so that the next
// night's run is not held up.
func (a *Archive) reindex(ctx context.Context, trigger string) (run catalog.Run, err error) {
	if !a.reindexing.CompareAndSwap(false, true) {
		return run, errRunning()
	}
	defer a.reindexing.Store(false)
	run = catalog.Run{Trigger: trigger, Started: time.Now().UnixMilli(), Outcome: runRunning}
	if err := a.write(ctx, func(tx *catalog.Tx) {
		run.ID = tx.PutRun(run)
		catalog.ScheduleKept.Set(tx, run.Started)
		tx.ResumeJobs(run.Started)
	}); err != nil {
		return run, err
	}
	a.log.Info("re-index started", "trigger", trigger)
	relabelledBefore := a.relabelled.Load()
	run.Analysed, err = a.reindexSteps(ctx)
	run.Finished, run.Relabelled, run.Outcome = time.Now().UnixMilli(), int(a.relabelled.Load()-relabelledBefore), runDone
	if ctx.Err() != nil {
		run.Outcome = runInterrupted
	} else if err != nil {
		run.Outcome, run.Error = runFailed, err.Error()
	}
	a.log.Info("re-index ended", "outcome", run.Outcome, "relabelled", run.Relabelled, "queued", run.Analysed)
	return run, errors.Join(err, a.write(context.WithoutCancel(ctx), func(tx *catalog.Tx) { tx.PutRun(run) }))
}

func (a *Archive) reindexSteps(ctx context.Context) (queued int, err error) {
	defer a.queue.due.raise()
	if err := a.applyFolders(ctx); err != nil {
		return 0, err
	}
	a.board.show(taskScanning, 0, 0)
	err = a.watcher.Scan(ctx)
	if a.board.finish(taskScanning); err != nil {
		return 0, err
	}
	// A model that is missing fails the run, but only after all that can be done without it.
	networkTrouble := a.followNetwork(ctx)
	trouble := a.completeSamples(ctx)
	a.note(ctx, taskSamples, trouble)
	if err := a.catalog.Write(ctx, func(tx *catalog.Tx) error {
		tx.MarkLongChains()
		// Marks that are left are those of a run that was interrupted.
		if tx.StaleLabels() == 0 {
			tx.MarkAllLabels()
		}
		if trouble != nil || !catalog.ScoringSkipped.Get(tx) {
			return nil
		}
		catalog.ScoringSkipped.Set(tx, false)
		tx.MarkAllUnscored()
		_, err := a.rebuildSpeakers(tx)
		return err
	}); err != nil {
		return 0, err
	}
	if err := a.settle(ctx, true); err != nil {
		return 0, err
	}
	if queued, err = a.queueOutdated(ctx); err != nil {
		return queued, err
	}
	return queued, errors.Join(cmp.Or(networkTrouble, trouble), a.dropUnusedModels(ctx))
}

func (a *Archive) rebuildSpeakers(tx *catalog.Tx) (changed int, err error) {
	for _, speaker := range tx.Speakers() {
		if rebuilt, err := a.rebuildSpeaker(tx, speaker.ID); err != nil {
			return changed, err
		} else if rebuilt {
			changed++
		}
	}
	return changed, nil
}

// closeOpenRun notes that the last process died in the middle of a run.
func (a *Archive) closeOpenRun(ctx context.Context) error {
	var runs []catalog.Run
	if err := a.look(ctx, func(tx *catalog.Tx) { runs = tx.Runs(0, 1) }); err != nil || len(runs) == 0 || runs[0].Outcome != runRunning {
		return err
	}
	runs[0].Outcome = runInterrupted
	return a.write(ctx, func(tx *catalog.Tx) { tx.PutRun(runs[0]) })
}

// ReindexHistory lists the runs, the latest first.
func (a *Archive) ReindexHistory(ctx context.Context, page Page) ([]ReindexRun, error) {
	if err := page.check(); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *catalog.Tx) ([]ReindexRun, error) {
		return mapped(tx.Runs(page.Offset, page.Limit), showRun), nil
	})
}

func showRun(r catalog.Run) ReindexRun {
	return ReindexRun{r.ID, r.Trigger, time.UnixMilli(r.Started), moment(r.Finished), r.Outcome, r.Error, r.Relabelled, r.Analysed}
}
