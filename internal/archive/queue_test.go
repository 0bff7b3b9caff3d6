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
	"testing/synctest"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/testkit"
	"indexd/speakers"
)

// intercept puts a function in front of the seam. It answers for itself by returning true.
func intercept(with func(context.Context, Job) (*JobResult, bool)) func(*Options) {
	return func(o *Options) {
		next := o.Analyze
		o.Analyze = func(ctx context.Context, job Job) (*JobResult, error) {
			if result, answered := with(ctx, job); answered {
				return result, ctx.Err()
			}
			return next(ctx, job)
		}
	}
}

func (r *rig) failures() []Failure { return must(r.Failures(r.ctx, Page{})).Failures }

func TestAFileThatCannotBeReadIsListedAndTheRestGoesOn(t *testing.T) {
	r := newRig(t, asDaemon)
	testkit.Write(t, r.file("empty.wav"), nil)
	cut := talk("cut")
	cut.Damage = "truncated"
	r.put("cut.wav", cut)
	r.await(Counts{Indexed: 1, Failed: 1})
	failures := r.failures()
	equal(t, "states", []string{failures[0].State, failures[1].State, failures[1].Reason}, []string{"failed", "damaged", "truncated"})
	equal(t, failures[0].Reason, strings.Contains(failures[0].Reason, "empty.wav: no audio"), true)

	r.read(Opening)
	r.restart()
	r.scan()
	equal(t, "read after a restart", r.read(Opening), nil)
	equal(t, "retried", must(r.Retry(r.ctx, failures[0].FileID)), 1)
	r.await(Counts{Indexed: 1, Failed: 1})
	equal(t, "read after a retry", r.read(Opening), []string{"empty.wav"})
	r.put("empty.wav", talk("mended"))
	r.await(Counts{Indexed: 2})
}

func TestABusyShareIsTriedAgainWithNoRestart(t *testing.T) {
	t.Parallel()
	var tries atomic.Int32
	r := newRig(t, asDaemon, intercept(func(context.Context, Job) (*JobResult, bool) {
		return &JobResult{Fault: &Fault{"busy", TryLater}}, tries.Add(1) == 1
	}))
	r.put("a.wav", talk("one"))
	r.await(Counts{Indexed: 1})
	equal(t, "failures", r.status().Queue.TotalFailures, 1)
}

func TestFilesThatWaitedForFFmpegAreTakenOnceItIsThere(t *testing.T) {
	testkit.Need(t, "ffmpeg")
	source, path := t.TempDir()+"/tone.mp2", os.Getenv("PATH")
	testkit.FFmpeg(t, "-f", "lavfi", "-i", "sine=d=1", source)
	t.Setenv("PATH", "")
	r := newRig(t, asDaemon, withRealReader)
	testkit.Copy(t, source, r.file("tone.mp2"))
	r.await(Counts{Failed: 1})
	equal(t, "the status names ffmpeg", strings.Contains(r.status().Problems[0], "ffmpeg"), true)
	t.Setenv("PATH", path)
	r.await(Counts{Indexed: 1})
}

func TestAFileThatChangesWhileItIsReadIsIndexedAsItEndsUp(t *testing.T) {
	var r *rig
	var changed atomic.Bool
	r = newRig(t, intercept(func(_ context.Context, job Job) (*JobResult, bool) {
		if job.Depth != Full || changed.Swap(true) {
			return nil, false
		}
		r.put("a.wav", talk("the finished copy"))
		return talk("half").result(job), true
	}))
	r.put("a.wav", talk("half"))
	r.scan()
	r.scan()
	equal(t, "counts", r.status().Recordings, Counts{Indexed: 1})
	equal(t, "recordings", r.status().AudioSeconds, 60.0)
}

func TestAFileThatKillsTheProcessIsSetAsideAndTakesNoOtherWithIt(t *testing.T) {
	r := newRig(t)
	r.put("a poison.wav", talk("one"))
	r.put("b.wav", talk("two"))
	check(r.watcher.Scan(r.ctx))
	for range 2 * mostInterruptions {
		// The process takes all that it can, and dies if the poison is among it. Then time passes.
		var taken []*activeJob
		for job, _, _ := r.claim(r.ctx, true); job != nil; job, _, _ = r.claim(r.ctx, true) {
			taken = append(taken, job)
		}
		if len(taken) == 1 && strings.HasSuffix(taken[0].Path, "b.wav") {
			r.process(r.ctx, taken[0])
		}
		r.restart()
		check(r.write(r.ctx, func(tx *catalog.Tx) {
			if job, found := tx.JobAt(r.file("a poison.wav")); found && r.status().Recordings.Indexed == 1 {
				job.NextTry = 0
				tx.UpdateJob(job)
			}
			if job, found := tx.JobAt(r.file("b.wav")); found && job.Attempts > 1 {
				job.NextTry = 0
				tx.UpdateJob(job)
			}
		}))
	}
	equal(t, "counts", r.status().Recordings, Counts{Indexed: 1, Failed: 1})
	equal(t, r.failures()[0].Reason, strings.Contains(r.failures()[0].Reason, "poison.wav: indexd died 8 times"), true)
	must(r.Retry(r.ctx, 0))
	r.scan()
	equal(t, "counts after a retry", r.status().Recordings, Counts{Indexed: 2})
}

func TestStoppingCleanlyCountsAgainstNoFile(t *testing.T) {
	reading := make(chan bool, 1)
	r := newRig(t, asDaemon, intercept(func(ctx context.Context, _ Job) (*JobResult, bool) {
		reading <- true
		<-ctx.Done()
		return nil, true
	}))
	r.put("a.wav", talk("one"))
	for range mostInterruptions + 1 {
		<-reading
		r.restart()
	}
	<-reading
	r.restart(func(o *Options) { o.Analyze = r.analyze })
	r.await(Counts{Indexed: 1})
}

func TestNewArrivalsGoAheadOfABacklogAndAPauseOutlastsARestart(t *testing.T) {
	r := newRig(t, func(o *Options) { o.Workers = 1 })
	check(r.Pause(r.ctx, true))
	for i := range 3 {
		name := fmt.Sprintf("old %d.wav", i)
		r.put(name, talk(name))
		check(os.Chtimes(r.file(name), time.Time{}, time.Unix(1e9, 0)))
	}
	r.restart(asDaemon)
	r.await(Counts{Pending: 3})
	r.put("today.wav", talk("today"))
	testkit.Eventually(t, "four files are queued", func() bool { return r.status().Queue.Waiting == 4 })
	equal(t, "read while paused", r.read(Opening), nil)
	check(r.Pause(r.ctx, false))
	r.await(Counts{Indexed: 4})
	// The backlog has no order of its own.
	order := r.read(Full)
	slices.Sort(order[1:])
	equal(t, "order", order, []string{"today.wav", "old 0.wav", "old 1.wav", "old 2.wav"})
}

func TestQueuedFilesWaitForAnOfflineFolder(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.put("a.wav", talk("one"))
	r.scan()
	r.put("b.wav", talk("two"))
	check(r.watcher.Scan(r.ctx))
	plugIn := r.unplug()
	r.scan()
	equal(t, "counts", r.status().Recordings, Counts{Indexed: 1, Pending: 1})
	plugIn()
	r.scan()
	equal(t, "counts", r.status().Recordings, Counts{Indexed: 2})
}

func TestTheSchedulerRunsAndAMissedRunIsMadeUp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	check(r.write(r.ctx, func(tx *catalog.Tx) { catalog.ScheduleKept.Set(tx, time.Now().AddDate(0, 0, -3).UnixMilli()) }))
	r.restart(asDaemon, func(o *Options) { o.Schedule, o.ScheduleZone = "30 4 * * *", zoneNamed("Asia/Tokyo") })
	testkit.Eventually(t, "a run", func() bool { last := r.status().Reindex.Last; return last != nil && last.Outcome == runDone })
	status := r.status().Reindex
	equal(t, "trigger and next time", []string{status.Last.Trigger, status.Next.UTC().Format("15:04")}, []string{"missed", "19:30"})
	equal(t, "runs", len(must(r.ReindexHistory(r.ctx, Page{}))), 1)
}

func TestAnInterruptedRunIsResumedAndTwoNeverRunAtOnce(t *testing.T) {
	r := newRig(t)
	r.put("a.wav", talk("one"))
	r.scan()
	ctx, interrupt := context.WithCancel(r.ctx)
	var second error
	r.restart(func(o *Options) {
		o.Progress = func(what string, _, _ int) {
			if what == taskLabelling && ctx.Err() == nil {
				_, second = r.Reindex(r.ctx)
				interrupt()
			}
		}
	})
	_, err := r.Reindex(ctx)
	equal(t, "errors", []bool{errors.Is(err, context.Canceled), errors.Is(second, ErrConflict)}, []bool{true, true})
	r.restart(asDaemon)
	testkit.Eventually(t, "a run", func() bool { return r.status().Reindex.Last.Outcome == runDone })
	history := mapped(must(r.ReindexHistory(r.ctx, Page{})), func(run ReindexRun) string { return run.Trigger + " " + run.Outcome })
	equal(t, "history", history, []string{"resumed done", "manual interrupted", "manual done"})
}

func TestSchedulesThatCannotWorkAreRefused(t *testing.T) {
	for schedule, good := range map[string]bool{
		"": true, "OFF": true, "@daily": true, "@every 6h": true, "0 3 * * sun": true,
		"0 0 30 2 *": false, "@every -1h": false, "CRON_TZ=UTC": false, "nightly": false,
	} {
		equal(t, schedule, CheckSchedule(schedule) == nil, good)
	}
}

func TestAFileThatHangsIsGivenUpOn(t *testing.T) {
	r := newRig(t, withRealReader)
	r.putAudio("a.wav", make([]float32, 1000))
	opening := must(RunJob(r.ctx, speakers.Default(), Job{Path: r.file("a.wav"), Model: speakers.Default().ID()})).Fingerprint.Opening
	synctest.Test(t, func(t *testing.T) {
		// Reading waits for ever for this lock, and the test's clock runs on.
		defer must(r.queue.audio.lock(t.Context(), "opening "+opening))()
		for attempts, want := range map[int]Remedy{1: TryLater, quickTries: SetAside} {
			ctx, stop := context.WithCancel(t.Context())
			job := &activeJob{Job: catalog.Job{Path: r.file("a.wav"), Attempts: attempts}, reader: &reader{model: speakers.Default()}}
			equal(t, "remedy", must(r.supervise(ctx, job)).Fault.Remedy, want)
			stop()
			synctest.Wait()
		}
	})
}

func TestManyTriesOnABusyShareAreNotTakenForDeaths(t *testing.T) {
	r := newRig(t)
	r.put("a.wav", talk("one"))
	check(r.watcher.Scan(r.ctx))
	r.tamper("UPDATE jobs SET attempts = 20, reason = 'busy'")
	job, _, _ := r.claim(r.ctx, true)
	equal(t, "the attempt", job.Attempts, 21)
	r.restart()
	r.scan()
	equal(t, "counts after one death", r.status().Recordings, Counts{Indexed: 1})
}
