package ingest

import (
	"context"
	"errors"
	"os"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/job"
	"indexd/internal/parallel"
	"indexd/internal/wait"
)

const taskAnalysing = "analysing files"

// process takes a claimed job through all its steps, and leaves it done, failed or queued again.
func (q *Queue) process(ctx context.Context, active *activeJob, daemon bool) {
	err := parallel.Catch(func() error { return q.readAndStore(ctx, active) })
	if _, panicked := errors.AsType[*parallel.Panic](err); panicked {
		err = q.fail(ctx, active.Job, job.FaultOf(active.Path, err))
	}
	var unread job.Unread
	switch {
	case err == nil:
		// The job counts as pending until search shows it.
		_ = q.catalog.Publish(ctx) // The status shows a failure, and the work stays marked.
		q.progress.Report(ctx, "analysing", nil)
	case ctx.Err() != nil || errors.Is(err, errOutdated) || errors.As(err, &unread):
		active.untried.Attempts += unread.Deaths
		q.release(ctx, active.untried, 0)
	default:
		q.progress.Report(ctx, "analysing", err)
		q.release(ctx, active.untried, wait.AfterFailure)
		wait.For(ctx, wait.AfterFailure)
	}
	q.mu.Lock()
	delete(q.active, active.Path)
	if err == nil {
		q.done++
	}
	done := q.done
	q.mu.Unlock()
	if !daemon {
		_ = q.catalog.View(ctx, func(tx *catalog.Tx) { q.progress.Show(taskAnalysing, done, done+tx.Counts().Jobs[catalog.Queued]) })
	}
	q.slotFreed.Raise()
	q.demandChanged.Raise()
}

// readAndStore returns an error only for what is not the file's fault.
func (q *Queue) readAndStore(ctx context.Context, active *activeJob) error {
	// Ending this context frees the locks that reading takes, once the result is stored.
	reading, stop := context.WithCancel(ctx)
	defer stop()
	result, err := q.supervise(reading, active)
	if err != nil {
		return err
	}
	stamp, err := catalog.StampOf(active.Path)
	switch {
	case os.IsNotExist(err), err == nil && stamp != active.Stamp:
		// The file changed while it was read, so the result is dropped.
		// The watcher will report the file as it is now.
		return q.catalog.Update(ctx, func(tx *catalog.Tx) { finishJob(tx, active.Job) })
	case err != nil && result.Fault == nil:
		result.Fault = job.FaultOf(active.Path, err)
	}
	if result.Fault != nil {
		return q.fail(ctx, active.Job, result.Fault)
	}
	file := Analysed{Path: active.Path, Size: active.Size, Modified: time.Unix(0, active.Modified), Result: result, changed: active.Changed, digest: active.digest}
	err = q.store.store(ctx, []Analysed{file}, &active.Job)
	if unreadable, is := errors.AsType[unreadableError](err); is && ctx.Err() == nil {
		return q.fail(ctx, active.Job, job.FaultOf(active.Path, unreadable.error))
	} else if err != nil {
		return err
	}
	took := time.Since(active.started)
	q.progress.Log.Info("file indexed", "path", active.Path, "analysed", result.Analysis != nil, "took", took.Round(time.Millisecond))
	if result.Analysis != nil {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.totals.TotalAnalysed++
		q.totals.TotalAudioSeconds += result.Analysis.Duration
		q.totals.TotalWorkSeconds += took.Seconds()
	}
	return nil
}

// finishJob drops a job, and reports false if the file has gone or has a later job.
func finishJob(tx *catalog.Tx, queued catalog.Job) bool {
	if current, _ := tx.JobAt(queued.Path); current.ID != queued.ID {
		return false
	}
	tx.DeleteJobAt(queued.Path)
	return true
}

// fail decides when a job is tried again.
func (q *Queue) fail(ctx context.Context, queued catalog.Job, fault *job.Fault) error {
	queued.State, queued.Reason, queued.NextTry = catalog.Queued, fault.Reason, 0
	switch fault.Remedy {
	case job.SetAside:
		queued.State = catalog.Failed
	case job.InstallFFmpeg:
		queued.State = catalog.Waiting
	default:
		queued.NextTry = time.Now().Add(backOff(queued.Attempts)).UnixMilli()
		if queued.Attempts >= quickTries {
			queued.State = catalog.Waiting
		}
	}
	q.progress.Log.Warn("file not indexed", "reason", fault.Reason, "attempts", queued.Attempts, "state", queued.State)
	q.mu.Lock()
	q.totals.TotalFailures++
	q.mu.Unlock()
	return q.catalog.Update(ctx, func(tx *catalog.Tx) {
		tx.UpdateJob(queued)
		// What was indexed at this path has been overwritten with something else.
		if file, found := tx.FileAt(queued.Path); found && (file.Stamp != queued.Stamp || file.Changed != queued.Changed) && queued.State == catalog.Failed {
			markGone(tx, queued.Path)
		}
	})
}

// release takes back an attempt that ended through no fault of the file's.
func (q *Queue) release(ctx context.Context, queued catalog.Job, delay time.Duration) {
	queued.NextTry = time.Now().Add(delay).UnixMilli()
	// On a full disk this fails too. The file stays active until it works, so no attempt is added.
	for q.catalog.Update(context.WithoutCancel(ctx), func(tx *catalog.Tx) { tx.UpdateJob(queued) }) != nil && wait.For(ctx, wait.AfterFailure) {
	}
}
