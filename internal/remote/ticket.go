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
	// mostDeaths is when a file goes back to the catalog, which keeps suspects apart and sets them aside.
	mostDeaths = 2
	// mostDeclines is how many workers must fail to read a file before the fault counts as the file's.
	mostDeclines = 3
)

// ticket is a file that is out with the workers. The Pool's mutex guards it.
type ticket struct {
	id       string
	progress *job.Progress
	// job is nil between jobs. Its result goes to results, and moved is raised when another job or the end follows.
	job     *job.Job
	probe   string
	results chan *job.Result
	moved   wait.Signal

	// worker holds the ticket under take, if it is not empty.
	worker, take string
	taken, heard time.Time
	deaths       int
	declined     map[string]bool
}

func (t *ticket) drop() {
	t.worker, t.take = "", ""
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
		t.moved.Raise()
	})
	return func(next job.Job) (*job.Result, error) { return p.run(ctx, t, next) }, func() {}
}

func (p *Pool) run(ctx context.Context, t *ticket, next job.Job) (*job.Result, error) {
	seen, err := probe(next.Path)
	if err != nil {
		return &job.Result{Fault: &job.Fault{Reason: err.Error(), Remedy: job.TryLater}}, nil
	}
	p.mu.Lock()
	t.job, t.probe = &next, seen
	t.moved.Raise()
	p.mu.Unlock()
	for beats := time.Tick(p.beat); ; {
		unheld, err := p.review(t)
		if err != nil {
			// A change of model reaches the Pool only with its next beat, so the file may come straight back.
			wait.For(ctx, retryDelay)
			return nil, err
		}
		if unheld {
			// This is refused while the queue has the ticket, so it only makes good what was lost.
			_, err := p.js.Publish(ctx, p.subject("jobs."+t.id), nil, jetstream.WithExpectLastSequencePerSubject(0))
			slog.Debug("ticket offered", "path", next.Path, "error", err)
		}
		select {
		case result := <-t.results:
			return result, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-beats:
		}
	}
}

// review reports whether a job waits for a worker. Its error is job.Unread, if none will come.
func (p *Pool) review(t *ticket) (unheld bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if t.job == nil {
		return false, nil
	}
	p.bury(t)
	if t.worker == "" || p.trouble != nil {
		t.showProgress(job.NotStarted, 0)
	}
	if t.worker == "" && (t.deaths >= mostDeaths || t.job.Model != p.model || !p.reaches(t.job.Path, t.declined)) {
		t.job = nil
		return false, job.Unread{Deaths: t.deaths}
	}
	return t.worker == "", nil
}

// bury takes a ticket from a worker that has fallen silent.
func (p *Pool) bury(t *ticket) {
	if t.worker != "" && t.job != nil && p.silent(t.heard) {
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
	// A daemon that is in trouble may be the second on this queue.
	if t := p.tickets[r.Ticket]; t != nil || p.trouble == nil {
		_ = message.Respond(encode(p.answer(t, r))) // It asks again.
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

// answer heeds only the one delivery that holds the ticket, and takes each job's result once.
func (p *Pool) answer(t *ticket, r report) order {
	if t == nil || t.job == nil && t.take != r.Take {
		return order{Verdict: finished}
	}
	if r.First && t.take != r.Take {
		if p.bury(t); t.worker == "" && t.deaths < mostDeaths && !t.declined[r.Worker] && t.job.Model == p.model && p.mayRead(p.members[r.Worker], t.job.Path) {
			t.worker, t.take, t.taken = r.Worker, r.Take, time.Now()
		}
	}
	if t.take != r.Take {
		return order{Verdict: pass}
	}
	t.heard = time.Now()
	t.showProgress(r.Done, r.Total)
	if r.Result == nil && !r.First {
		return order{Verdict: carryOn}
	}
	if r.Result != nil && t.job != nil && t.job.Stage == r.Stage {
		if !p.accept(t, r) {
			t.drop()
			return order{Verdict: pass}
		}
		if r.Stage != job.Analysis {
			// The next job follows at once, unless it waits for a file with the same audio.
			moved := t.moved
			p.mu.Unlock()
			select {
			case <-moved:
			case <-time.After(p.beat):
			}
			p.mu.Lock()
		}
	}
	switch {
	case t.take != r.Take:
		return order{Verdict: pass}
	case t.job == nil:
		t.drop()
		return order{Verdict: finished}
	}
	next := *t.job
	next.Path = filepath.ToSlash(next.Path)
	return order{carryOn, next, t.probe}
}

// accept delivers a result, unless it is a fault that another worker may not have.
func (p *Pool) accept(t *ticket, r report) bool {
	totals := &contract.Worker{}
	if m := p.members[r.Worker]; m != nil {
		totals = &m.totals
	}
	totals.Problem = ""
	if fault := r.Result.Fault; fault != nil && fault.Remedy != job.SetAside {
		totals.Problem, t.declined[r.Worker] = fault.Reason, true
		if p.reaches(t.job.Path, t.declined) {
			if len(t.declined) < mostDeclines {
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
	t.job, t.moved = nil, wait.NewSignal()
	t.results <- r.Result
	return true
}
