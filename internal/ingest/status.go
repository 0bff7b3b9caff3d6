package ingest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/input"
	"indexd/internal/lists"
	"indexd/internal/refusal"
)

// Counts takes a file as indexed only once search shows it, so that a script can wait for that.
func (q *Queue) Counts(tx *catalog.Tx) contract.Counts {
	stored := tx.Counts()
	c := contract.Counts{
		Indexed: stored.Files[catalog.Present], Pending: stored.Jobs[catalog.Queued],
		Failed: stored.Jobs[catalog.Failed] + stored.Jobs[catalog.Waiting], Missing: stored.Files[catalog.Gone],
	}
	for _, folder := range q.watch.watcher.Status() {
		c.Pending += folder.Settling
	}
	for _, path := range q.activePaths() {
		_, queued := tx.JobAt(path)
		if _, stored := tx.FileAt(path); stored && !queued {
			c.Indexed, c.Pending = c.Indexed-1, c.Pending+1
		}
	}
	return c
}

func (q *Queue) activePaths() []string {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Collect(maps.Keys(q.active))
}

// Analysed counts the files that this process has analysed.
func (q *Queue) Analysed() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.totals.TotalAnalysed
}

// Status shows the queue, with an estimate of the time that it will take.
func (q *Queue) Status(tx *catalog.Tx) contract.Queue {
	waiting, paused, slots := tx.Counts().Jobs[catalog.Queued], catalog.Paused.Get(tx), q.workers.Slots()
	q.mu.Lock()
	defer q.mu.Unlock()
	shown := q.totals
	shown.Paused, shown.Workers = paused, slots
	shown.Waiting, shown.Done, shown.Active = waiting, q.done, []contract.ActiveJob{}
	var begun float64
	for _, job := range q.active {
		active := contract.ActiveJob{Path: job.Path, Started: job.started}
		if expected := job.progress.Total.Load(); expected > 0 {
			active.Progress = min(1, float64(job.progress.Done.Load())/float64(expected))
		}
		shown.Active, begun = append(shown.Active, active), begun+active.Progress
	}
	slices.SortFunc(shown.Active, func(a, b contract.ActiveJob) int { return cmp.Compare(a.Path, b.Path) })
	if done := float64(q.done) + begun; len(q.active) > 0 && done > 0.05 {
		shown.SecondsLeft = new(time.Since(q.busySince).Seconds() / done * max(0, float64(waiting)-begun))
	}
	return shown
}

// Pause stops or resumes the taking of new files. It outlasts a restart.
func (q *Queue) Pause(ctx context.Context, paused bool) error {
	return q.catalog.Update(ctx, func(tx *catalog.Tx) { tx.SetPaused(paused) })
}

// Failures lists the files that could not be indexed, or only in part.
func (q *Queue) Failures(ctx context.Context, page contract.Page) (*contract.FailureList, error) {
	if err := input.CheckPage(&page); err != nil {
		return nil, err
	}
	return catalog.Query(ctx, q.catalog, func(tx *catalog.Tx) (*contract.FailureList, error) {
		jobs, total := tx.Failures(page.Offset, page.Limit)
		return &contract.FailureList{Total: total, Failures: lists.Map(jobs, func(job catalog.Job) contract.Failure {
			if job.State == catalog.Queued {
				job.State = "retrying"
			}
			return contract.Failure{FileID: job.ID, Path: job.Path, Reason: job.Reason, Attempts: job.Attempts, State: job.State, NextTry: catalog.Moment(job.NextTry)}
		})}, nil
	})
}

// Retry queues a failed file again, or all of them if fileID is 0, and returns how many.
func (q *Queue) Retry(ctx context.Context, fileID int64) (int, error) {
	return catalog.Change(ctx, q.catalog, func(tx *catalog.Tx) (int, error) {
		n := tx.RetryJobs(fileID)
		if n == 0 && fileID != 0 {
			return 0, refusal.NoSuch("failed file", fileID)
		}
		return n, nil
	})
}

// Resume lets the files run now that wait for ffmpeg, a folder, a worker or another try.
func (q *Queue) Resume(ctx context.Context) error {
	return q.catalog.Update(ctx, func(tx *catalog.Tx) { tx.ResumeJobs(time.Now().UnixMilli()) })
}
