package ingest

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/models"
	"indexd/internal/progress"
	"indexd/internal/wait"
)

const (
	// quickTries is how often a file is tried before it counts as failed. Tries go on after that.
	quickTries = 3
	// mostInterruptions is how often the process may die while it reads a file, before that is set aside.
	mostInterruptions = 8
	longestBackOff    = time.Hour
)

func backOff(attempts int) time.Duration { return min(time.Second<<min(attempts, 20), longestBackOff) }

// Queue runs the jobs that are in the catalog. It holds only the state that need not outlast the process.
type Queue struct {
	catalog  *catalog.Catalog
	watch    *Watch
	store    *Store
	models   *models.Store
	workers  job.Workers
	progress *progress.Tracker
	// slotFreed is raised when a file is finished.
	slotFreed wait.Signal
	// demandChanged is raised when a file is begun or finished.
	demandChanged wait.Signal
	// audio keeps two copies of a recording from being analysed side by side.
	audio keyLocks

	mu     sync.Mutex
	active map[string]*activeJob
	// done files were finished since busySince, when the queue stopped being empty.
	done      int
	busySince time.Time
	totals    contract.Queue
}

// NewQueue makes a queue for the files of a store's folders.
func NewQueue(store *Store, workers job.Workers, p *progress.Tracker) *Queue {
	return &Queue{
		catalog: store.catalog, watch: store.watch, store: store, models: store.models, workers: workers, progress: p,
		slotFreed: wait.NewSignal(), demandChanged: wait.NewSignal(), active: map[string]*activeJob{},
	}
}

type activeJob struct {
	// Job has this attempt counted. untried is the job as it was before.
	catalog.Job
	untried  catalog.Job
	started  time.Time
	progress job.Progress
	// digest is taken before the file is read, so that a change during the reading shows afterwards.
	digest catalog.Digest
	// suspect is set if the process has died more than once while it read this file.
	suspect bool
}

// Run does jobs as they fall due, until ctx ends.
func (q *Queue) Run(ctx context.Context) {
	_ = q.work(ctx, true) // Its only error is that of ctx.
}

// Drain does the jobs that are due, in a command with no daemon. It takes no notice of a pause.
func (q *Queue) Drain(ctx context.Context) error {
	defer q.progress.Finish(taskAnalysing)
	return q.work(ctx, false)
}

// Demand is how many of the workers' slots the queue uses, or is about to.
func (q *Queue) Demand(tx *catalog.Tx) int {
	paths := q.activePaths()
	for _, due := range tx.DueJobs(time.Now().UnixMilli(), q.workers.Slots()) {
		if !slices.Contains(paths, due.Path) {
			paths = append(paths, due.Path)
		}
	}
	return len(paths)
}

// DemandChanged receives a value when Demand may have changed. Only one loop may wait on it.
func (q *Queue) DemandChanged() <-chan struct{} { return q.demandChanged }

// Offline reports that a scan found a file's folder unreadable.
func (q *Queue) Offline(path string) bool { return q.watch.offline(path) }

// AwaitIdle returns when Run has nothing to do just now.
func (q *Queue) AwaitIdle(ctx context.Context) error {
	for {
		var idle bool
		if err := q.catalog.View(ctx, func(tx *catalog.Tx) {
			idle = catalog.Paused.Get(tx) || len(tx.DueJobs(time.Now().UnixMilli(), 1)) == 0 && len(q.activePaths()) == 0
		}); err != nil || idle {
			return err
		}
		wait.For(ctx, 100*time.Millisecond)
	}
}

func (q *Queue) work(ctx context.Context, daemon bool) error {
	var running sync.WaitGroup
	defer running.Wait()
	for ctx.Err() == nil {
		job, next, err := q.claim(ctx, daemon)
		q.progress.Report(ctx, "taking a file", err)
		switch {
		case job != nil:
			q.demandChanged.Raise()
			running.Go(func() { q.process(ctx, job, daemon) })
			continue
		case err != nil && !daemon:
			return err
		case err != nil:
			next = wait.AfterFailure
		case !daemon && next < 0:
			return nil
		case next <= 0:
			next = longestBackOff
		}
		select {
		case <-ctx.Done():
		case <-q.catalog.Due(catalog.Reading):
		case <-q.slotFreed:
		case <-time.After(next):
		}
	}
	return ctx.Err()
}

// claim takes the next job. If there is none to take, it says when one may fall due: 0 is when a
// running one ends, and -1 is not soon.
func (q *Queue) claim(ctx context.Context, daemon bool) (job *activeJob, next time.Duration, err error) {
	q.mu.Lock()
	busy, suspectRuns := map[string]bool{}, false
	for path, active := range q.active {
		busy[path], suspectRuns = true, suspectRuns || active.suspect
	}
	q.mu.Unlock()
	if len(busy) >= q.workers.Slots() {
		return nil, 0, nil
	}
	now := time.Now()
	var due bool
	if err := q.catalog.View(ctx, func(tx *catalog.Tx) { due = len(tx.DueJobs(now.UnixMilli(), 1)) > 0 }); err != nil {
		return nil, 0, err
	}
	// Files wait, with no attempt counted, while the model cannot run.
	if due {
		if err := q.ready(); err != nil {
			return nil, 0, err
		}
	}
	err = q.catalog.Update(ctx, func(tx *catalog.Tx) {
		if daemon && catalog.Paused.Get(tx) {
			return
		}
		for _, due := range tx.DueJobs(now.UnixMilli(), len(busy)+4) {
			// Suspects run one at a time, so that the file that kills the process takes no other with it.
			suspect := due.Attempts > 1 && due.Reason == ""
			if busy[due.Path] || suspect && suspectRuns {
				continue
			}
			if !q.begin(tx, due, now) {
				next = time.Nanosecond
				continue
			}
			job = &activeJob{Job: due, untried: due, started: now, suspect: suspect}
			job.Attempts++
			return
		}
		// A command waits for a quick second try, but not for files that count as failed.
		if at := tx.NextTry(now.UnixMilli()); at != 0 && next == 0 && (daemon || tx.Counts().Jobs[catalog.Queued] > 0) {
			next = time.UnixMilli(at).Sub(now)
		}
	})
	if err != nil {
		return nil, 0, err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case job != nil:
		if q.busySince.IsZero() {
			q.busySince = now
		}
		q.active[job.Path] = job
	case len(busy) == 0 && (next == 0 || next > time.Minute):
		q.done, q.busySince = 0, time.Time{}
		if !daemon {
			next = -1
		}
	}
	return job, next, nil
}

// ready returns the reason why no file can be read just now, if there is one.
func (q *Queue) ready() error {
	if _, err := q.models.Current(); err != nil {
		return err
	}
	return q.workers.Ready()
}

// begin counts an attempt before it is made, since the process may not live to count it after.
func (q *Queue) begin(tx *catalog.Tx, job catalog.Job, now time.Time) bool {
	f, watched := q.watch.folders.Of(job.Path)
	switch {
	case !watched:
		tx.DeleteJobAt(job.Path)
		return false
	case q.watch.offline(job.Path):
		tx.PostponeJobs(f.Path, now.Add(longestBackOff).UnixMilli())
		return false
	case !q.workers.Reaches(job.Path):
		job.NextTry = now.Add(longestBackOff).UnixMilli()
		tx.UpdateJob(job)
		return false
	case job.Attempts >= mostInterruptions && job.Reason == "":
		job.State, job.NextTry = catalog.Failed, 0
		job.Reason = fmt.Sprintf("%s: indexd died %d times while reading it, so it is set aside; retry it if the file is not to blame", job.Path, job.Attempts)
		q.progress.Log.Error("file set aside", "reason", job.Reason)
		tx.UpdateJob(job)
		return false
	}
	// While a job has no reason, its attempts count how often in a row the process died during it.
	if job.Reason != "" {
		job.Attempts = 0
	}
	if job.Attempts > 0 {
		job.NextTry = now.Add(backOff(job.Attempts)).UnixMilli()
	}
	job.Attempts++
	job.State, job.Reason = catalog.Queued, ""
	tx.UpdateJob(job)
	return true
}
