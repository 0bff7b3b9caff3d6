package archive

import (
	"context"
	"fmt"
	"sync"
	"time"

	"indexd/internal/catalog"
)

const (
	// quickTries is how often a file is tried before it counts as failed. Tries go on after that.
	quickTries = 3
	// mostInterruptions is how often the process may die over a file before it is set aside.
	mostInterruptions = 8
	longestBackOff    = time.Hour
	// troubleDelay is the wait after the daemon's own work has failed, as on a full disk.
	troubleDelay = 5 * time.Second
)

func backOff(attempts int) time.Duration { return min(time.Second<<min(attempts, 20), longestBackOff) }

// queue is the part of the queue's state that need not outlast the process.
type queue struct {
	due signal
	// audio keeps two copies of a recording from being analysed side by side.
	audio keyLocks

	mu     sync.Mutex
	active map[string]*activeJob
	// done files were finished since busySince, when the queue stopped being empty.
	done      int
	busySince time.Time
	totals    Queue
}

type activeJob struct {
	// Job has this attempt counted. Untried is the job as it was before.
	catalog.Job
	untried catalog.Job
	started time.Time
	reader  *reader
	// suspect is set if the process has died over this file more than once.
	suspect bool
}

// work runs the queue's jobs until ctx ends or, in a command, until none is due. A command ignores a pause.
func (a *Archive) work(ctx context.Context, daemon bool) error {
	var running sync.WaitGroup
	defer running.Wait()
	for ctx.Err() == nil {
		job, next, err := a.claim(ctx, daemon)
		a.note(ctx, "taking a file", err)
		switch {
		case job != nil:
			running.Go(func() { a.process(ctx, job) })
			continue
		case err != nil && !daemon:
			return err
		case err != nil:
			next = troubleDelay
		case !daemon && next < 0:
			return nil
		case next <= 0:
			next = longestBackOff
		}
		select {
		case <-ctx.Done():
		case <-a.queue.due:
		case <-time.After(next):
		}
	}
	return ctx.Err()
}

// claim takes the next job. If there is none to take, it says when one may fall due: 0 is when a
// running one ends, and -1 is not soon.
func (a *Archive) claim(ctx context.Context, daemon bool) (job *activeJob, next time.Duration, err error) {
	q := &a.queue
	q.mu.Lock()
	busy, suspectRuns := map[string]bool{}, false
	for path, active := range q.active {
		busy[path], suspectRuns = true, suspectRuns || active.suspect
	}
	q.mu.Unlock()
	if len(busy) >= a.slots() {
		return nil, 0, nil
	}
	now := time.Now()
	var due bool
	if err := a.look(ctx, func(tx *catalog.Tx) { due = len(tx.DueJobs(now.UnixMilli(), 1)) > 0 }); err != nil {
		return nil, 0, err
	}
	// Files wait, with no attempt counted, while the model cannot run.
	if due {
		if _, err := a.analysingModel(); err != nil {
			return nil, 0, err
		}
	}
	err = a.write(ctx, func(tx *catalog.Tx) {
		if daemon && catalog.Paused.Get(tx) {
			return
		}
		for _, due := range tx.DueJobs(now.UnixMilli(), len(busy)+4) {
			// Suspects run one at a time, so that the file that kills the process takes no other with it.
			suspect := due.Attempts > 1 && due.Reason == ""
			if busy[due.Path] || suspect && suspectRuns {
				continue
			}
			if !a.begin(tx, due, now) {
				next = time.Nanosecond
				continue
			}
			job = &activeJob{Job: due, untried: due, started: now, reader: &reader{}, suspect: suspect}
			job.Attempts++
			return
		}
		// A command waits for a quick second try, but not for files that count as failed.
		if at := tx.NextTry(now.UnixMilli()); at != 0 && next == 0 && (daemon || tx.Tallies().Jobs[catalog.Queued] > 0) {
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
		if q.active == nil {
			q.active = map[string]*activeJob{}
		}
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

// begin counts an attempt before it is made, since the process may not live to count it after.
func (a *Archive) begin(tx *catalog.Tx, job catalog.Job, now time.Time) bool {
	f, watched := a.folders.of(job.Path)
	switch {
	case !watched:
		tx.DeleteJobAt(job.Path)
		return false
	case a.offline(job.Path):
		tx.PostponeJobs(f.Path, now.Add(longestBackOff).UnixMilli())
		return false
	case a.options.Remote != nil && !a.options.Remote.Reaches(job.Path):
		job.NextTry = now.Add(longestBackOff).UnixMilli()
		tx.UpdateJob(job)
		return false
	case job.Attempts >= mostInterruptions && job.Reason == "":
		job.State, job.NextTry = catalog.Failed, 0
		job.Reason = fmt.Sprintf("%s: indexd died %d times while reading it, so it is set aside; retry it if the file is not to blame", job.Path, job.Attempts)
		a.log.Error("file set aside", "reason", job.Reason)
		tx.UpdateJob(job)
		return false
	}
	// While a job has no reason, its attempts are the deaths in a row.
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

// fail decides when a job is tried again.
func (a *Archive) fail(ctx context.Context, job catalog.Job, fault *Fault) error {
	job.State, job.Reason, job.NextTry = catalog.Queued, fault.Reason, 0
	switch fault.Remedy {
	case SetAside:
		job.State = catalog.Failed
	case InstallFFmpeg:
		job.State = catalog.Waiting
	default:
		job.NextTry = time.Now().Add(backOff(job.Attempts)).UnixMilli()
		if job.Attempts >= quickTries {
			job.State = catalog.Waiting
		}
	}
	a.log.Warn("file not indexed", "reason", fault.Reason, "attempts", job.Attempts, "state", job.State)
	a.queue.mu.Lock()
	a.queue.totals.TotalFailures++
	a.queue.mu.Unlock()
	return a.write(ctx, func(tx *catalog.Tx) {
		tx.UpdateJob(job)
		// What was indexed at this path has been overwritten with something else.
		if file, found := tx.FileAt(job.Path); found && file.Stamp != job.Stamp && job.State == catalog.Failed {
			setFileState(tx, job.Path, catalog.Gone)
		}
	})
}

// release takes back an attempt that ended through no fault of the file's.
func (a *Archive) release(ctx context.Context, job catalog.Job, delay time.Duration) {
	job.NextTry = time.Now().Add(delay).UnixMilli()
	// On a full disk this fails too. The file stays active until it works, so no attempt is added.
	for a.write(context.WithoutCancel(ctx), func(tx *catalog.Tx) { tx.UpdateJob(job) }) != nil && sleep(ctx, troubleDelay) {
	}
}

// sleep reports whether ctx is still live afterwards.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// keyLocks is a lock for each string.
type keyLocks struct{ held sync.Map }

func (l *keyLocks) lock(ctx context.Context, key string) (unlock func(), err error) {
	mine := make(chan struct{})
	for {
		other, taken := l.held.LoadOrStore(key, mine)
		if !taken {
			return sync.OnceFunc(func() { l.held.Delete(key); close(mine) }), nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
