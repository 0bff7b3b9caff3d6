package reindex

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/lists"
	"indexd/internal/refusal"
	"indexd/internal/schedule"
	"indexd/internal/testkit"
)

// open makes a Runner whose only work is refresh, which may be nil. It reports 2 recordings relabelled and 3 queued.
func open(b *Base, when string, refresh func(context.Context) error) *Runner {
	return Must(Open(b.Ctx, b.Catalog, b.Progress, Must(schedule.Parse(when, folders.Zone("Asia/Tokyo"))), Steps{
		Refresh: func(ctx context.Context) (relabelled, queued int, err error) {
			if refresh != nil {
				err = refresh(ctx)
			}
			return 2, 3, err
		},
		Finish:   func(context.Context) error { return nil },
		Analysed: func() int { return 0 },
	}))
}

func history(r *Runner) []string {
	return lists.Map(Must(r.History(context.Background(), contract.Page{})), func(run contract.ReindexRun) string { return run.Trigger + " " + run.Outcome })
}

func status(b *Base, r *Runner) (shown contract.ReindexStatus) {
	b.View(func(tx *catalog.Tx) { shown = r.Status(tx, true) })
	return shown
}

// serveOneRun starts as a daemon does, and stops when a run is done.
func serveOneRun(b *Base, r *Runner) {
	before := len(history(r))
	Check(r.Resume(b.Ctx, b.Models.CurrentID()))
	ctx, stop := context.WithCancel(b.Ctx)
	var serving sync.WaitGroup
	defer serving.Wait()
	defer stop()
	serving.Go(func() { r.Serve(ctx) })
	testkit.Eventually(b.T, "a run is done", func() bool { return len(history(r)) > before && status(b, r).Last.Outcome == runDone })
}

func TestAMissedRunIsMadeUp(t *testing.T) {
	b := NewBase(t)
	b.Update(func(tx *catalog.Tx) { catalog.ScheduleKept.Set(tx, time.Now().AddDate(0, 0, -3).UnixMilli()) })
	r := open(b, "30 4 * * *", nil)
	serveOneRun(b, r)
	Equal(t, "history", history(r), []string{"missed done"})
	shown := status(b, r)
	Equal(t, "the next time, and the run's counts", []any{shown.Next.UTC().Format("15:04"), shown.Last.Relabelled, shown.Last.Analysed}, []any{"19:30", 2, 3})
}

func TestAnInterruptedRunIsResumedAndTwoNeverRunAtOnce(t *testing.T) {
	b := NewBase(t)
	ctx, interrupt := context.WithCancel(b.Ctx)
	defer interrupt()
	var r *Runner
	r = open(b, "off", func(ctx context.Context) error {
		_, second := r.RunNow(b.Ctx)
		Equal(t, "other runs are refused", []bool{errors.Is(second, refusal.ErrConflict), errors.Is(r.Start(), refusal.ErrConflict)}, []bool{true, true})
		interrupt()
		return ctx.Err()
	})
	_, err := r.RunNow(ctx)
	Equal(t, "cancelled", errors.Is(err, context.Canceled), true)
	r = open(b, "off", nil)
	serveOneRun(b, r)
	Equal(t, "history", history(r), []string{"resumed done", "manual interrupted"})
}

func TestTheRunOfAProcessThatDiedIsResumed(t *testing.T) {
	b := NewBase(t)
	b.Update(func(tx *catalog.Tx) { tx.PutRun(catalog.Run{Trigger: triggerSchedule, Outcome: runRunning}) })
	r := open(b, "off", nil)
	serveOneRun(b, r)
	Equal(t, "history", history(r), []string{"resumed done", "schedule interrupted"})
}

func TestAChangeOfModelStartsARun(t *testing.T) {
	for name, change := range map[string]func(*catalog.Tx){
		"before the start": func(tx *catalog.Tx) { tx.PutAnalysis(catalog.Recording{Model: "an older one"}, catalog.Outline{}) },
		"while running":    func(tx *catalog.Tx) { tx.CallFor(catalog.Reanalysing) },
	} {
		b := NewBase(t)
		b.Update(change)
		r := open(b, "off", nil)
		serveOneRun(b, r)
		Equal(t, name, history(r), []string{"model done"})
	}
}

func TestAFailedRunKeepsItsReason(t *testing.T) {
	b, failure := NewBase(t), errors.New("the model is missing")
	r := open(b, "off", func(context.Context) error { return failure })
	_, err := r.RunNow(b.Ctx)
	shown := status(b, r)
	Equal(t, "the run", []any{errors.Is(err, failure), shown.Running, shown.Last.Outcome, shown.Last.Error}, []any{true, false, runFailed, failure.Error()})
}
