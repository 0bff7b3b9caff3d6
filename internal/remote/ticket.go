package remote

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/wait"
)

const (
	// maxDeaths is how many workers may die on a file before it goes back to the daemon's queue. That queue retries
	// such a file alone, and marks it as failed in the end.
	maxDeaths = 2
	// maxDeclines is how many workers must fail to read a file before the fault counts as the file's.
	maxDeclines = 3
)

// ticket is a file that has been offered to the workers. The Pool's mutex guards it.
type ticket struct {
	id       string
	progress *job.Progress
	// job is nil between jobs. Its result goes to results. advanced is raised when the next job is set or the ticket
	// ends.
	job         *job.Job
	fingerprint string
	results     chan *job.Result
	advanced    wait.Signal

	// worker holds the ticket, or is empty. delivery is the Take of its reports.
	worker, delivery  string
	taken, lastReport time.Time
	deaths            int
	declined          map[string]bool
}

func (t *ticket) drop() {
	t.worker, t.delivery = "", ""
	t.showProgress(job.NotStarted, 0)
}

func (t *ticket) showProgress(done, total int64) {
	t.progress.Done.Store(done)
	t.progress.Total.Store(total)
}

// Ready is always nil, because files wait in the queue until a worker has a free slot.
func (p *Pool) Ready() error { return nil }

// Open makes a ticket for one file, which lasts until ctx ends.
func (p *Pool) Open(ctx context.Context, progress *job.Progress) (run func(job.Job) (*job.Result, error), done func()) {
	t := &ticket{
		id: rand.Text(), progress: progress, declined: map[string]bool{},
		results: make(chan *job.Result, 1),
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tickets[t.id] = t
	context.AfterFunc(ctx, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.tickets, t.id)
		if t.worker != "" && t.job != nil {
			// The slot may be wanted at once. If this is lost, the worker finds out at its next report.
			_ = p.conn.Publish(p.subject("stop."+t.id), nil)
		}
		t.advanced.Raise()
	})
	return func(next job.Job) (*job.Result, error) { return p.run(ctx, t, next) }, func() {}
}

func (p *Pool) run(ctx context.Context, t *ticket, next job.Job) (*job.Result, error) {
	seen, err := fingerprint(next.Path)
	if err != nil {
		return &job.Result{Fault: &job.Fault{Reason: err.Error(), Remedy: job.TryLater}}, nil
	}
	p.mu.Lock()
	t.job, t.fingerprint = &next, seen
	t.advanced.Raise()
	p.mu.Unlock()
	for ticks := time.Tick(p.heartbeatEvery); ; {
		needsWorker, err := p.checkTicket(t)
		if err != nil {
			// The Pool learns of a new model only at its next tick, so without a delay the file could come back at
			// once.
			wait.For(ctx, retryDelay)
			return nil, err
		}
		if needsWorker {
			// JetStream refuses this while the ticket is in the queue, so it only replaces a ticket that was lost.
			_, err := p.js.Publish(ctx, p.subject("jobs."+t.id), nil, jetstream.WithExpectLastSequencePerSubject(0))
			slog.Debug("ticket offered", "path", next.Path, "error", err)
		}
		select {
		case result := <-t.results:
			return result, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-ticks:
		}
	}
}

// checkTicket reports whether a job is waiting for a worker. It returns job.Unread if no worker can take the job.
func (p *Pool) checkTicket(t *ticket) (needsWorker bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if t.job == nil {
		return false, nil
	}
	p.releaseIfSilent(t)
	if t.worker == "" || p.outage != nil {
		t.showProgress(job.NotStarted, 0)
	}
	if t.worker == "" && (t.deaths >= maxDeaths || t.job.Model != p.model || !p.reaches(t.job, t.declined)) {
		t.job = nil
		return false, job.Unread{Deaths: t.deaths}
	}
	return t.worker == "", nil
}

// releaseIfSilent takes a ticket back from a worker that has stopped reporting.
func (p *Pool) releaseIfSilent(t *ticket) {
	if t.worker != "" && t.job != nil && p.silent(t.lastReport) {
		slog.Warn("worker fell silent over a file", "worker", t.worker, "path", t.job.Path)
		t.deaths++
		t.drop()
	}
}

func (p *Pool) onReport(ctx context.Context, message *nats.Msg) {
	r, err := decode[report](message.Data)
	if err == nil && r.Object != "" {
		r, err = p.fetch(ctx, r.Object)
	}
	if err != nil {
		slog.Warn("a worker's report cannot be read", "error", err)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	// During an outage this may be a second daemon on the queue, so it answers only for its own tickets.
	if t := p.tickets[r.Ticket]; t != nil || p.outage == nil {
		_ = message.Respond(encode(p.answer(t, r))) // The sender retries.
	}
}

func (p *Pool) fetch(ctx context.Context, name string) (r report, err error) {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	store, err := p.js.ObjectStore(ctx, p.queue)
	if err != nil {
		return r, err
	}
	data, err := store.GetBytes(ctx, name)
	if err != nil {
		return r, err
	}
	return decode[report](data)
}

// answer accepts reports only from the delivery that holds the ticket, and accepts each job's result once.
func (p *Pool) answer(t *ticket, r report) instruction {
	if t == nil || t.job == nil && t.delivery != r.Take {
		return instruction{Verdict: finished}
	}
	if r.First && t.delivery != r.Take {
		if p.releaseIfSilent(t); t.worker == "" && t.deaths < maxDeaths && !t.declined[r.Worker] && t.job.Model == p.model && p.mayDo(p.workers[r.Worker], t.job) {
			t.worker, t.delivery, t.taken = r.Worker, r.Take, time.Now()
		}
	}
	if t.delivery != r.Take {
		return instruction{Verdict: giveBack}
	}
	t.lastReport = time.Now()
	t.showProgress(r.Done, r.Total)
	if r.Result == nil && !r.First {
		return instruction{Verdict: proceed}
	}
	if r.Result != nil && t.job != nil && t.job.Stage == r.Stage {
		if !p.accept(t, r) {
			t.drop()
			return instruction{Verdict: giveBack}
		}
		if r.Stage < job.Analysis {
			// The next job follows at once, unless it waits for a file with the same audio.
			advanced := t.advanced
			p.mu.Unlock()
			select {
			case <-advanced:
			case <-time.After(p.heartbeatEvery):
			}
			p.mu.Lock()
		}
	}
	switch {
	case t.delivery != r.Take:
		return instruction{Verdict: giveBack}
	case t.job == nil:
		t.drop()
		return instruction{Verdict: finished}
	}
	next := *t.job
	next.Path = filepath.ToSlash(next.Path)
	return instruction{proceed, next, t.fingerprint}
}

// accept delivers a result. It returns false for a failure that another worker may not have.
func (p *Pool) accept(t *ticket, r report) bool {
	totals := &contract.Worker{}
	if m := p.workers[r.Worker]; m != nil {
		totals = &m.totals
	}
	totals.Problem = ""
	if fault := r.Result.Fault; fault != nil && fault.Remedy != job.SetAside {
		totals.Problem, t.declined[r.Worker] = fault.Reason, true
		if p.reaches(t.job, t.declined) {
			if len(t.declined) < maxDeclines {
				return false
			}
			fault.Remedy = job.TryLater
		}
		fault.Reason = fmt.Sprintf("%s (on the worker %s)", fault.Reason, r.Worker)
	}
	if analysis := r.Result.Analysis; analysis != nil {
		totals.Analysed++
		totals.AudioSeconds += analysis.Duration
		totals.WorkSeconds += time.Since(t.taken).Seconds()
	}
	t.job, t.advanced = nil, wait.NewSignal()
	t.results <- r.Result
	return true
}
