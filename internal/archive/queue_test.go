package archive

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/job"
	"indexd/internal/lists"
	"indexd/internal/refusal"
	"indexd/internal/testkit"
)

// intercept puts a function in front of the seam. It answers for itself by returning true.
func intercept(with func(context.Context, job.Job) (*job.Result, bool)) func(*Options) {
	return func(o *Options) {
		workers := o.Pool.(scriptedWorkers)
		o.Pool = scriptedWorkers{workers.slots, func(ctx context.Context, next job.Job) (*job.Result, error) {
			if result, answered := with(ctx, next); answered {
				return result, ctx.Err()
			}
			return workers.run(ctx, next)
		}}
	}
}

func (r *rig) failures() []contract.Failure {
	return must(r.Queue.Failures(r.ctx, contract.Page{})).Failures
}

func TestAFileThatCannotBeReadIsListedAndTheRestGoesOn(t *testing.T) {
	r := newRig(t, asDaemon)
	testkit.Write(t, r.file("empty.wav"), nil)
	cut := talk("cut")
	cut.Damage = "truncated"
	r.put("cut.wav", cut)
	r.await(contract.Counts{Indexed: 1, Failed: 1})
	failures := r.failures()
	equal(t, "states", []string{failures[0].State, failures[1].State, failures[1].Reason}, []string{"failed", "damaged", "truncated"})
	equal(t, failures[0].Reason, strings.Contains(failures[0].Reason, "empty.wav: no audio"), true)

	r.read(job.Opening)
	r.restart()
	r.scan()
	equal(t, "read after a restart", r.read(job.Opening), nil)
	equal(t, "retried", must(r.Queue.Retry(r.ctx, failures[0].FileID)), 1)
	r.await(contract.Counts{Indexed: 1, Failed: 1})
	equal(t, "read after a retry", r.read(job.Opening), []string{"empty.wav"})
	r.put("empty.wav", talk("mended"))
	r.await(contract.Counts{Indexed: 2})
}

func TestABusyShareIsTriedAgainWithNoRestart(t *testing.T) {
	t.Parallel()
	var tries atomic.Int32
	r := newRig(t, asDaemon, intercept(func(context.Context, job.Job) (*job.Result, bool) {
		return &job.Result{Fault: &job.Fault{Reason: "busy", Remedy: job.TryLater}}, tries.Add(1) == 1
	}))
	r.put("a.wav", talk("one"))
	r.await(contract.Counts{Indexed: 1})
	equal(t, "failures", r.status().Queue.TotalFailures, 1)
}

func TestFilesThatWaitedForFFmpegAreTakenOnceItIsThere(t *testing.T) {
	testkit.Need(t, "ffmpeg")
	source, path := t.TempDir()+"/tone.mp2", os.Getenv("PATH")
	testkit.FFmpeg(t, "-f", "lavfi", "-i", "sine=d=1", source)
	t.Setenv("PATH", "")
	r := newRig(t, asDaemon, withRealReader)
	testkit.Copy(t, source, r.file("tone.mp2"))
	r.await(contract.Counts{Failed: 1})
	equal(t, "the status names ffmpeg", strings.Contains(r.status().Problems[0], "ffmpeg"), true)
	t.Setenv("PATH", path)
	r.await(contract.Counts{Indexed: 1})
}

func TestAFileThatChangesWhileItIsReadIsIndexedAsItEndsUp(t *testing.T) {
	var r *rig
	var changed atomic.Bool
	r = newRig(t, intercept(func(_ context.Context, next job.Job) (*job.Result, bool) {
		if next.Stage != job.Analysis || changed.Swap(true) {
			return nil, false
		}
		r.put("a.wav", talk("the finished copy"))
		return talk("half").result(next), true
	}))
	r.put("a.wav", talk("half"))
	r.scan()
	r.scan()
	equal(t, "counts", r.status().Recordings, contract.Counts{Indexed: 1})
	equal(t, "recordings", r.status().AudioSeconds, 60.0)
}

func TestStoppingCleanlyCountsAgainstNoFile(t *testing.T) {
	reading := make(chan bool, 1)
	r := newRig(t, asDaemon, intercept(func(ctx context.Context, _ job.Job) (*job.Result, bool) {
		reading <- true
		<-ctx.Done()
		return nil, true
	}))
	r.put("a.wav", talk("one"))
	for range 10 {
		<-reading
		r.restart()
	}
	<-reading
	r.restart(func(o *Options) { o.Pool = scriptedWorkers{2, r.analyze} })
	r.await(contract.Counts{Indexed: 1})
}

func TestNewArrivalsGoAheadOfABacklogAndAPauseOutlastsARestart(t *testing.T) {
	r := newRig(t)
	r.restart(func(o *Options) { o.Pool = scriptedWorkers{1, r.analyze} })
	check(r.Queue.Pause(r.ctx, true))
	for i := range 3 {
		name := fmt.Sprintf("old %d.wav", i)
		r.put(name, talk(name))
		check(os.Chtimes(r.file(name), time.Time{}, time.Unix(1e9, 0)))
	}
	r.restart(asDaemon)
	r.await(contract.Counts{Pending: 3})
	r.put("today.wav", talk("today"))
	testkit.Eventually(t, "four files are queued", func() bool { return r.status().Queue.Waiting == 4 })
	equal(t, "read while paused", r.read(job.Opening), nil)
	check(r.Queue.Pause(r.ctx, false))
	r.await(contract.Counts{Indexed: 4})
	// The backlog has no order of its own.
	order := r.read(job.Analysis)
	slices.Sort(order[1:])
	equal(t, "order", order, []string{"today.wav", "old 0.wav", "old 1.wav", "old 2.wav"})
}

func TestQueuedFilesWaitForAnOfflineFolder(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.put("a.wav", talk("one"))
	r.scan()
	r.put("b.wav", talk("two"))
	check(r.watch.Scan(r.ctx))
	plugIn := r.unplug()
	r.scan()
	equal(t, "counts", r.status().Recordings, contract.Counts{Indexed: 1, Pending: 1})
	plugIn()
	r.scan()
	equal(t, "counts", r.status().Recordings, contract.Counts{Indexed: 2})
}

func TestTheSchedulerRunsAndAMissedRunIsMadeUp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	check(r.catalog.Update(r.ctx, func(tx *catalog.Tx) { catalog.ScheduleKept.Set(tx, time.Now().AddDate(0, 0, -3).UnixMilli()) }))
	r.restart(asDaemon, func(o *Options) { o.Schedule, o.ScheduleZone = "30 4 * * *", folders.Zone("Asia/Tokyo") })
	testkit.Eventually(t, "a run", func() bool { last := r.status().Reindex.Last; return last != nil && last.Outcome == "done" })
	status := r.status().Reindex
	equal(t, "trigger and next time", []string{status.Last.Trigger, status.Next.UTC().Format("15:04")}, []string{"missed", "19:30"})
	equal(t, "runs", len(must(r.Reindex.History(r.ctx, contract.Page{}))), 1)
}

func TestAnInterruptedRunIsResumedAndTwoNeverRunAtOnce(t *testing.T) {
	r := newRig(t)
	r.put("a.wav", talk("one"))
	r.scan()
	ctx, interrupt := context.WithCancel(r.ctx)
	var second error
	r.restart(func(o *Options) {
		o.Progress = func(what string, _, _ int) {
			if what == "labelling recordings" && ctx.Err() == nil {
				_, second = r.Reindex.RunNow(r.ctx)
				interrupt()
			}
		}
	})
	_, err := r.Reindex.RunNow(ctx)
	equal(t, "errors", []bool{errors.Is(err, context.Canceled), errors.Is(second, refusal.ErrConflict)}, []bool{true, true})
	r.restart(asDaemon)
	testkit.Eventually(t, "a run", func() bool { return r.status().Reindex.Last.Outcome == "done" })
	history := lists.Map(must(r.Reindex.History(r.ctx, contract.Page{})), func(run contract.ReindexRun) string { return run.Trigger + " " + run.Outcome })
	equal(t, "history", history, []string{"resumed done", "manual interrupted", "manual done"})
}
