package ingest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/models"
	"indexd/internal/parallel"
	"indexd/internal/testkit"
)

func TestAFileThatCannotBeReadIsListedAndTheRestGoesOn(t *testing.T) {
	r := newRig(t)
	r.run()
	testkit.Write(t, r.File("empty.wav"), nil)
	cut := Talk("cut")
	cut.Damage = "truncated"
	r.Put("cut.wav", cut)
	r.await(contract.Counts{Indexed: 1, Failed: 1})
	failures := r.failures()
	Equal(t, "states", []string{failures[0].State, failures[1].State, failures[1].Reason}, []string{"failed", "damaged", "truncated"})
	Equal(t, failures[0].Reason, strings.Contains(failures[0].Reason, "empty.wav: no audio"), true)

	r.Workers.Read(job.Opening)
	r.restart()
	r.scan()
	r.run()
	Equal(t, "read after a restart", r.Workers.Read(job.Opening), nil)
	Equal(t, "retried", Must(r.Retry(r.Ctx, failures[0].FileID)), 1)
	r.await(contract.Counts{Indexed: 1, Failed: 1})
	Equal(t, "read after a retry", r.Workers.Read(job.Opening), []string{"empty.wav"})
	r.Put("empty.wav", Talk("mended"))
	r.await(contract.Counts{Indexed: 2})
}

func TestABusyShareIsTriedAgainWithNoRestart(t *testing.T) {
	t.Parallel()
	var tries atomic.Int32
	r := newRig(t)
	r.Workers.Intercept = func(context.Context, job.Job) (*job.Result, bool) {
		return &job.Result{Fault: &job.Fault{Reason: "busy", Remedy: job.TryLater}}, tries.Add(1) == 1
	}
	r.run()
	r.Put("a.wav", Talk("one"))
	r.await(contract.Counts{Indexed: 1})
	Equal(t, "failures", r.status().TotalFailures, 1)
}

func TestAFileThatChangesWhileItIsReadIsIndexedAsItEndsUp(t *testing.T) {
	var changed atomic.Bool
	r := newRig(t)
	r.Workers.Intercept = func(_ context.Context, next job.Job) (*job.Result, bool) {
		if next.Stage != job.Analysis || changed.Swap(true) {
			return nil, false
		}
		r.Put("a.wav", Talk("the finished copy"))
		return Talk("half").Result(next), true
	}
	r.Put("a.wav", Talk("half"))
	r.scan()
	r.scan()
	Equal(t, "counts", r.counts(), contract.Counts{Indexed: 1})
	Equal(t, "recordings", r.stored().Audio, 60_000)
}

func TestStoppingCleanlyCountsAgainstNoFile(t *testing.T) {
	reading := make(chan bool, 1)
	r := newRig(t)
	r.Workers.Intercept = func(ctx context.Context, _ job.Job) (*job.Result, bool) {
		reading <- true
		<-ctx.Done()
		return nil, true
	}
	r.run()
	r.Put("a.wav", Talk("one"))
	for range mostInterruptions + 1 {
		<-reading
		r.restart()
		r.run()
	}
	<-reading
	r.restart()
	r.Workers.Intercept = nil
	r.run()
	r.await(contract.Counts{Indexed: 1})
}

func TestNewArrivalsGoAheadOfABacklogAndAPauseOutlastsARestart(t *testing.T) {
	r := newRig(t)
	r.Workers.Count = 1
	Check(r.Pause(r.Ctx, true))
	for i := range 3 {
		name := fmt.Sprintf("old %d.wav", i)
		r.Put(name, Talk(name))
		Check(os.Chtimes(r.File(name), time.Time{}, time.Unix(1e9, 0)))
	}
	r.restart()
	r.run()
	testkit.Eventually(t, "three files are queued", func() bool { return r.status().Waiting == 3 })
	r.Put("today.wav", Talk("today"))
	testkit.Eventually(t, "four files are queued", func() bool { return r.status().Waiting == 4 })
	Equal(t, "read while paused", r.Workers.Read(job.Opening), nil)
	Check(r.Pause(r.Ctx, false))
	r.await(contract.Counts{Indexed: 4})
	// The backlog has no order of its own.
	order := r.Workers.Read(job.Analysis)
	slices.Sort(order[1:])
	Equal(t, "order", order, []string{"today.wav", "old 0.wav", "old 1.wav", "old 2.wav"})
}

func TestQueuedFilesWaitForAnOfflineFolder(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Put("a.wav", Talk("one"))
	r.scan()
	r.Put("b.wav", Talk("two"))
	Check(r.watch.Scan(r.Ctx))
	plugIn := r.Unplug()
	r.scan()
	Equal(t, "counts", r.counts(), contract.Counts{Indexed: 1, Pending: 1})
	plugIn()
	r.scan()
	Equal(t, "counts", r.counts(), contract.Counts{Indexed: 2})
}

func TestAFileThatKillsTheProcessIsSetAsideAndTakesNoOtherWithIt(t *testing.T) {
	r := newRig(t)
	r.Put("a poison.wav", Talk("one"))
	r.Put("b.wav", Talk("two"))
	Check(r.watch.Scan(r.Ctx))
	for range 2 * mostInterruptions {
		// The process takes all that it can, and dies if the poison is among it. Then time passes.
		var taken []*activeJob
		for active, _, _ := r.claim(r.Ctx, true); active != nil; active, _, _ = r.claim(r.Ctx, true) {
			taken = append(taken, active)
		}
		if len(taken) == 1 && taken[0].Path == r.File("b.wav") {
			r.process(r.Ctx, taken[0], true)
		}
		r.restart()
		r.Update(func(tx *catalog.Tx) {
			if queued, found := tx.JobAt(r.File("a poison.wav")); found && r.Counts(tx).Indexed == 1 {
				queued.NextTry = 0
				tx.UpdateJob(queued)
			}
			if queued, found := tx.JobAt(r.File("b.wav")); found && queued.Attempts > 1 {
				queued.NextTry = 0
				tx.UpdateJob(queued)
			}
		})
	}
	Equal(t, "counts", r.counts(), contract.Counts{Indexed: 1, Failed: 1})
	Mentions(t, []string{r.failures()[0].Reason}, "poison.wav: indexd died 8 times")
	Must(r.Retry(r.Ctx, 0))
	r.scan()
	Equal(t, "counts after a retry", r.counts(), contract.Counts{Indexed: 2})
}

func TestAFileThatHangsIsGivenUpOn(t *testing.T) {
	r := newRig(t)
	r.Workers.Intercept = func(ctx context.Context, _ job.Job) (*job.Result, bool) {
		<-ctx.Done()
		return nil, true
	}
	// The test's own clock runs on while the worker waits.
	synctest.Test(t, func(t *testing.T) {
		for attempts, want := range map[int]job.Remedy{1: job.TryLater, quickTries: job.SetAside} {
			ctx, stop := context.WithCancel(t.Context())
			fault := Must(r.supervise(ctx, &activeJob{Job: catalog.Job{Path: r.File("a.wav"), Attempts: attempts}})).Fault
			stop()
			Equal(t, "remedy", fault.Remedy, want)
			Mentions(t, []string{fault.Reason}, "a.wav: reading it made no progress")
		}
	})
}

func TestManyTriesOnABusyShareAreNotTakenForDeaths(t *testing.T) {
	r := newRig(t)
	r.Put("a.wav", Talk("one"))
	Check(r.watch.Scan(r.Ctx))
	r.Tamper("UPDATE jobs SET attempts = 20, reason = 'busy'")
	active, _, _ := r.claim(r.Ctx, true)
	Equal(t, "the attempt", active.Attempts, 21)
	r.restart()
	r.scan()
	Equal(t, "counts after one death", r.counts(), contract.Counts{Indexed: 1})
}

func TestAPanicOrAMalformedResultSetsOnlyThatFileAside(t *testing.T) {
	print := PrintOfTake(t, Ada, 0)
	for name, c := range map[string]struct {
		stage  job.Stage
		answer func(job.Job) *job.Result
		reason string
	}{
		"a panic at the start":    {job.Opening, func(job.Job) *job.Result { panic("out of range") }, "internal error: out of range"},
		"a panic in the analysis": {job.Analysis, func(job.Job) *job.Result { panic("out of range") }, "internal error: out of range"},
		"a panic in another goroutine": {job.Analysis, func(job.Job) *job.Result {
			parallel.For(4, func(int) { panic("out of range") })
			return nil
		}, "internal error: out of range"},
		"no result": {job.Analysis, func(job.Job) *job.Result { return nil }, "nil pointer"},
		"no analysis": {job.Analysis, func(next job.Job) *job.Result {
			result := Talk("one").Result(next)
			result.Analysis = nil
			return result
		}, "malformed"},
		"another model's analysis": {job.Analysis, func(next job.Job) *job.Result {
			next.Model = "another"
			return Talk("one").Result(next)
		}, "malformed"},
		"half a voiceprint": {job.Analysis, func(next job.Job) *job.Result {
			return Script{Audio: "one", Seconds: 60, Voices: []Voice{Says(print[:len(print)/2], 0, 10)}}.Result(next)
		}, "malformed"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Workers.Count = 1
			r.Workers.Intercept = func(_ context.Context, next job.Job) (*job.Result, bool) {
				if next.Path != r.File("bad.wav") || next.Stage != c.stage {
					return nil, false
				}
				return c.answer(next), true
			}
			r.Put("bad.wav", Talk("one"))
			r.run()
			r.await(contract.Counts{Failed: 1})
			// The same audio shows that the bad file has left no lock behind.
			r.Put("next.wav", Talk("one"))
			r.await(contract.Counts{Indexed: 1, Failed: 1})
			failure := r.failures()[0]
			Equal(t, "the failure", []any{failure.Path, failure.State, failure.Attempts}, []any{r.File("bad.wav"), catalog.Failed, 1})
			Mentions(t, []string{failure.Reason}, c.reason)
			Equal(t, "recordings", r.stored().Recordings(), 1)
		})
	}
}

func TestAPanicWhileAResultIsStoredSetsOnlyThatFileAside(t *testing.T) {
	r := newRig(t)
	r.Put("bad.wav", Talk("one"))
	Check(r.watch.Scan(r.Ctx))
	active, _, _ := r.claim(r.Ctx, true)
	// This fault comes in the middle of the write transaction, just after the model's copy is kept.
	var panicked atomic.Bool
	r.process(Pausing{Context: r.Ctx, Pause: func() {
		if _, err := os.Stat(filepath.Join(r.Data, models.KeptDir)); err == nil && !panicked.Swap(true) {
			panic("out of range")
		}
	}}, active, true)
	Equal(t, "counts", r.counts(), contract.Counts{Failed: 1})
	Mentions(t, []string{r.failures()[0].Reason}, "bad.wav: the analysis failed with an internal error: out of range")

	r.run()
	r.Put("next.wav", Talk("one"))
	r.await(contract.Counts{Indexed: 1, Failed: 1})
	Equal(t, "recordings", r.stored().Recordings(), 1)
}
