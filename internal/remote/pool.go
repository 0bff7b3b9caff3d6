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
	"github.com/nats-io/nats.go/jetstream"

	"indexd/internal/config"
	"indexd/internal/contract"
	"indexd/internal/wait"
)

// Pool is the daemon's side: the workers that are in touch, and the files that they were given.
type Pool struct {
	broker
	version       string
	timeout, beat time.Duration
	started       time.Time
	joined        wait.Signal

	mu    sync.Mutex
	model string
	// trouble is why no work is handed out, and troubled when that was last so.
	trouble  error
	troubled time.Time
	members  map[string]*member
	tickets  map[string]*ticket
}

type member struct {
	hello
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
		broker: b, version: version, timeout: settings.Timeout, beat: settings.Timeout / beatsPerTimeout, started: time.Now(),
		joined: wait.NewSignal(), trouble: errors.New("connecting to NATS"),
		members: map[string]*member{}, tickets: map[string]*ticket{},
	}, nil
}

// Run keeps the queue in being, and listens to the workers.
func (p *Pool) Run(ctx context.Context, model func() string, joined func()) {
	defer p.conn.Close()
	// These fail only on a closed connection, and they outlast a restart of the broker.
	_, _ = p.conn.Subscribe(p.subject("hello"), p.onHello)
	_, _ = p.conn.Subscribe(p.subject("report"), func(m *nats.Msg) { go p.onReport(ctx, m) })
	_, _ = p.conn.Subscribe(p.subject("daemon"), p.onDaemon)
	var logged standing
	for beats := time.Tick(p.beat); ctx.Err() == nil; {
		trouble := p.prepare(ctx)
		if ctx.Err() == nil {
			logged.note(trouble, "workers can join at "+p.servers)
		}
		p.update(model(), trouble)
		for waiting := true; waiting; {
			select {
			case <-p.joined:
				joined()
			case <-beats:
				waiting = false
			case <-ctx.Done():
				return
			}
		}
	}
}

// prepare makes what the broker lacks, as it may after any restart.
func (p *Pool) prepare(ctx context.Context) error {
	if err := p.away(); err != nil {
		return err
	}
	if _, err := ask[bool](ctx, p.broker, "daemon", encode(p.started), p.beat); err == nil {
		return fmt.Errorf("another daemon uses the queue %s at %s; give this one and its workers their own nats.queue", p.queue, p.servers)
	}
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	if consumer, err := p.js.Consumer(ctx, p.queue, consumerName); err == nil && consumer.CachedInfo().Config.AckWait == p.timeout {
		return nil
	}
	// What exists is left as it is, so an operator may give it replicas.
	_, err := p.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: p.queue, TTL: time.Hour})
	if err == nil || errors.Is(err, jetstream.ErrBucketExists) {
		_, err = p.js.CreateStream(ctx, jetstream.StreamConfig{Name: p.queue, Subjects: []string{p.subject("jobs.*")}, Retention: jetstream.WorkQueuePolicy})
	}
	if err == nil || errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		const unlimited, mostIdleSlots = -1, 1 << 20
		_, err = p.js.CreateOrUpdateConsumer(ctx, p.queue, jetstream.ConsumerConfig{
			Durable: consumerName, AckWait: p.timeout, MaxAckPending: unlimited, MaxWaiting: mostIdleSlots,
		})
	}
	if err != nil {
		return fmt.Errorf("making the queue at %s, which needs JetStream (nats-server --jetstream): %w", p.servers, err)
	}
	return nil
}

func (p *Pool) update(model string, trouble error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.trouble != nil {
		p.troubled = time.Now()
	}
	if model != p.model || p.trouble != nil && trouble == nil {
		p.joined.Raise()
	}
	p.model, p.trouble = model, trouble
	for name, m := range p.members {
		if p.silent(m.seen) {
			slog.Warn("worker lost", "worker", name)
			delete(p.members, name)
		}
	}
}

// silent reports that a worker last heard at some moment counts as dead. An outage is not held against it.
func (p *Pool) silent(since time.Time) bool {
	return p.trouble == nil && p.conn.IsConnected() && min(time.Since(since), time.Since(p.troubled)) > p.timeout
}

// onDaemon tells a daemon that came later that the queue is taken.
func (p *Pool) onDaemon(m *nats.Msg) {
	if started, err := decode[time.Time](m.Data); err == nil && started.After(p.started) {
		_ = m.Respond(encode(true)) // It asks again.
	}
}

func (p *Pool) onHello(message *nats.Msg) {
	h, err := decode[hello](message.Data)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil || p.trouble != nil {
		return
	}
	m := p.members[h.Name]
	switch {
	case h.Slots <= 0:
		slog.Info("worker left", "worker", h.Name)
		delete(p.members, h.Name)
		for _, t := range p.tickets {
			if t.worker == h.Name {
				t.drop()
			}
		}
	case m == nil:
		slog.Info("worker joined", "worker", h.Name, "slots", h.Slots, "refusal", p.refusal(h))
		p.members[h.Name] = &member{hello: h, seen: time.Now()}
		p.joined.Raise()
	default:
		if h.Model != m.Model || h.FFmpeg != m.FFmpeg || !slices.Equal(h.Folders, m.Folders) {
			p.joined.Raise()
		}
		m.hello, m.seen = h, time.Now()
	}
	_ = message.Respond(encode(welcome{p.timeout, p.refusal(h), p.model})) // It asks again.
}

// refusal is why a worker gets no job, or empty.
func (p *Pool) refusal(h hello) string {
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

func (p *Pool) mayRead(m *member, path string) bool {
	path = filepath.ToSlash(path)
	return m != nil && p.refusal(m.hello) == "" && slices.ContainsFunc(m.Folders, func(folder string) bool {
		_, inside := below(folder, path)
		return inside
	})
}

// Reaches reports whether some worker may read a path.
func (p *Pool) Reaches(path string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.reaches(path, nil)
}

func (p *Pool) reaches(path string, without map[string]bool) bool {
	for name, m := range p.members {
		if !without[name] && p.mayRead(m, path) {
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
	for _, m := range p.members {
		if p.trouble == nil && p.refusal(m.hello) == "" {
			slots += m.Slots
		}
	}
	return slots
}

// Status lists the workers by name.
func (p *Pool) Status() (workers []contract.Worker, problems []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	active := map[string]int{}
	for _, t := range p.tickets {
		active[t.worker]++
	}
	for _, name := range slices.Sorted(maps.Keys(p.members)) {
		m := p.members[name]
		w := m.totals
		w.Name, w.Version, w.Model, w.Slots, w.Active = name, m.Version, m.Model, m.Slots, active[name]
		w.Problem = cmp.Or(p.refusal(m.hello), m.Problem, w.Problem)
		if w.WorkSeconds > 0 {
			w.Speed = w.AudioSeconds / w.WorkSeconds * float64(w.Slots)
		}
		workers = append(workers, w)
	}
	switch {
	case p.trouble != nil:
		problems = []string{"nothing is analysed: " + p.trouble.Error()}
	case len(workers) == 0:
		problems = []string{fmt.Sprintf("no worker is connected, so nothing is analysed; start one with `indexd worker FOLDER --nats %s`", p.servers)}
	case p.slots() == 0:
		problems = []string{"no worker can take a job, so nothing is analysed: " + workers[0].Problem}
	}
	return workers, problems
}
