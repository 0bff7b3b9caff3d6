package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"indexd/internal/config"
	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/wait"
)

// Pool is the daemon's side. It tracks the connected workers and the files that they were given.
type Pool struct {
	broker
	version                 string
	timeout, heartbeatEvery time.Duration
	started                 time.Time
	joined                  wait.Signal

	mu    sync.Mutex
	model string
	// outage is why no work can be handed out, or nil. lastOutage is the last time that it was set.
	outage     error
	lastOutage time.Time
	workers    map[string]*workerState
	tickets    map[string]*ticket
}

type workerState struct {
	heartbeat
	seen   time.Time
	totals contract.Worker
}

// NewPool connects. The connection lasts until Run ends.
func NewPool(settings config.NATS, version string) (*Pool, error) {
	b, err := connect(settings, "indexd daemon")
	if err != nil {
		return nil, err
	}
	return &Pool{
		broker: b, version: version, timeout: settings.Timeout, heartbeatEvery: settings.Timeout / heartbeatsPerTimeout, started: time.Now(),
		joined: wait.NewSignal(), outage: errors.New("connecting to NATS"),
		workers: map[string]*workerState{}, tickets: map[string]*ticket{},
	}, nil
}

// Run creates the queue whenever it is missing, and handles the workers' messages until ctx ends.
func (p *Pool) Run(ctx context.Context, model func() string, joined func()) {
	defer p.conn.Close()
	// Subscribe fails only on a closed connection. Subscriptions survive a restart of the broker.
	_, _ = p.conn.Subscribe(p.subject("hello"), p.onHeartbeat)
	_, _ = p.conn.Subscribe(p.subject("report"), func(m *nats.Msg) { go p.onReport(ctx, m) })
	_, _ = p.conn.Subscribe(p.subject("daemon"), p.onDaemon)
	var logged connectionLog
	for ticks := time.Tick(p.heartbeatEvery); ctx.Err() == nil; {
		outage := p.prepare(ctx)
		if ctx.Err() == nil {
			logged.note(outage, "workers can join at "+p.servers)
		}
		p.update(model(), outage)
		for waiting := true; waiting; {
			select {
			case <-p.joined:
				joined()
			case <-ticks:
				waiting = false
			case <-ctx.Done():
				return
			}
		}
	}
}

// prepare creates the object store, the stream and the consumer if they are missing, as after a broker's restart.
func (p *Pool) prepare(ctx context.Context) error {
	if err := p.unreachable(); err != nil {
		return err
	}
	if _, err := request[bool](ctx, p.broker, "daemon", encode(p.started), p.heartbeatEvery); err == nil {
		return fmt.Errorf("another daemon uses the queue %s at %s; give this one and its workers their own nats.queue", p.queue, p.servers)
	}
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	if consumer, err := p.js.Consumer(ctx, p.queue, consumerName); err == nil && consumer.CachedInfo().Config.AckWait == p.timeout {
		return nil
	}
	if err := p.createQueue(ctx, p.timeout); err != nil {
		return fmt.Errorf("making the queue at %s, which needs JetStream (nats-server --jetstream): %w", p.servers, err)
	}
	return nil
}

func (p *Pool) update(model string, outage error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.outage != nil {
		p.lastOutage = time.Now()
	}
	if model != p.model || p.outage != nil && outage == nil {
		p.joined.Raise()
	}
	p.model, p.outage = model, outage
	for name, m := range p.workers {
		if p.silent(m.seen) {
			slog.Warn("worker lost", "worker", name)
			delete(p.workers, name)
		}
	}
}

// silent reports whether a worker whose last message came at since counts as dead. Time during an outage does not
// count.
func (p *Pool) silent(since time.Time) bool {
	return p.outage == nil && p.conn.IsConnected() && min(time.Since(since), time.Since(p.lastOutage)) > p.timeout
}

// onDaemon tells a daemon that came later that the queue is taken.
func (p *Pool) onDaemon(m *nats.Msg) {
	if started, err := decode[time.Time](m.Data); err == nil && started.After(p.started) {
		_ = m.Respond(encode(true)) // The sender retries.
	}
}

func (p *Pool) onHeartbeat(message *nats.Msg) {
	h, err := decode[heartbeat](message.Data)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil || p.outage != nil {
		return
	}
	m := p.workers[h.Name]
	switch {
	case h.Slots <= 0:
		slog.Info("worker left", "worker", h.Name)
		delete(p.workers, h.Name)
		for _, t := range p.tickets {
			if t.worker == h.Name {
				t.drop()
			}
		}
	case m == nil:
		slog.Info("worker joined", "worker", h.Name, "slots", h.Slots, "refusal", p.refusal(h))
		p.workers[h.Name] = &workerState{heartbeat: h, seen: time.Now()}
		p.joined.Raise()
	default:
		if h.Model != m.Model || h.FFmpeg != m.FFmpeg || h.Whisper != m.Whisper || !slices.Equal(h.Folders, m.Folders) {
			p.joined.Raise()
		}
		m.heartbeat, m.seen = h, time.Now()
	}
	_ = message.Respond(encode(heartbeatReply{p.timeout, p.refusal(h), p.model})) // The sender retries.
}

// refusal returns why a worker may get no job, or "" if it may.
func (p *Pool) refusal(h heartbeat) string {
	switch {
	case h.Version != p.version:
		return fmt.Sprintf("the worker is version %s and the daemon %s; install the same on both", h.Version, p.version)
	case h.Model != p.model:
		return fmt.Sprintf("the worker has the model %s and the daemon %s; give both the same model setting, and give the worker the networks that the daemon uses (`indexd models get`)", h.Model, p.model)
	case len(h.Folders) == 0:
		return h.Problem
	}
	return ""
}

func (p *Pool) mayDo(m *workerState, next *job.Job) bool {
	path := filepath.ToSlash(next.Path)
	return m != nil && p.refusal(m.heartbeat) == "" && (next.Whisper == "" || next.Whisper == m.Whisper) && slices.ContainsFunc(m.Folders, func(folder string) bool {
		_, inside := below(folder, path)
		return inside
	})
}

// Reaches reports whether some worker may read a path.
func (p *Pool) Reaches(path string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.reaches(&job.Job{Path: path}, nil)
}

func (p *Pool) reaches(next *job.Job, without map[string]bool) bool {
	for name, m := range p.workers {
		if !without[name] && p.mayDo(m, next) {
			return true
		}
	}
	return false
}

// Slots is the number of files that the workers can read at once.
func (p *Pool) Slots() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.slots()
}

func (p *Pool) slots() (slots int) {
	for _, m := range p.workers {
		if p.outage == nil && p.refusal(m.heartbeat) == "" {
			slots += m.Slots
		}
	}
	return slots
}

// Recognisers is the number of slots of the workers that have a Whisper of this name.
func (p *Pool) Recognisers(whisper string) (slots int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, m := range p.workers {
		if m.Whisper != "" && m.Whisper != whisper && whisper != "" {
			err = fmt.Errorf("the worker %s has %s, and the daemon wants %s; give both the same whisper setting", name, m.Whisper, whisper)
		} else if m.Whisper != "" && m.Whisper == whisper && p.outage == nil && p.refusal(m.heartbeat) == "" {
			slots += m.Slots
		}
	}
	if slots > 0 {
		return slots, nil
	}
	return 0, err
}

// Status lists the workers by name.
func (p *Pool) Status() (workers []contract.Worker, problems []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	active := map[string]int{}
	for _, t := range p.tickets {
		active[t.worker]++
	}
	for _, name := range slices.Sorted(maps.Keys(p.workers)) {
		m := p.workers[name]
		w := m.totals
		w.Name, w.Version, w.Model, w.Slots, w.Active = name, m.Version, m.Model, m.Slots, active[name]
		w.Whisper = m.Whisper
		w.Problem = cmp.Or(p.refusal(m.heartbeat), m.Problem, w.Problem)
		if w.WorkSeconds > 0 {
			w.Speed = w.AudioSeconds / w.WorkSeconds * float64(w.Slots)
		}
		workers = append(workers, w)
	}
	switch {
	case p.outage != nil:
		problems = []string{"nothing is analysed: " + p.outage.Error()}
	case len(workers) == 0:
		problems = []string{fmt.Sprintf("no worker is connected, so nothing is analysed; start one with `indexd worker FOLDER --nats %s`", p.servers)}
	case p.slots() == 0:
		problems = []string{"no worker can take a job, so nothing is analysed: " + workers[0].Problem}
	}
	return workers, problems
}
