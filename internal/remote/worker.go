package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"indexd/internal/config"
	"indexd/internal/job"
	"indexd/internal/wait"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// retryDelay is the wait before a message is sent again, or a ticket that was passed on is offered again.
const retryDelay = 500 * time.Millisecond

// Worker takes jobs from a daemon's Pool. It writes nothing to disk.
type Worker struct {
	Folders Folders
	// Model is the one that it starts with. It changes to the daemon's if FindModel does not return nil for that ID.
	Model     *speakers.Model
	FindModel func(id string) *speakers.Model
	Version   string
	// Slots is the number of files that it reads at once.
	Slots int

	broker
	name string
	// followed is the daemon's model, once that has differed from Model.
	followed atomic.Pointer[speakers.Model]
	// timeout is the daemon's, and admitted is set while the daemon accepts this worker.
	timeout  atomic.Int64
	admitted atomic.Bool
}

// Run works until ctx ends, and then gives back the files in hand.
func (w *Worker) Run(ctx context.Context, settings config.NATS) (err error) {
	host, _ := os.Hostname() // The random part alone tells workers apart.
	w.name = host + "-" + strings.ToLower(rand.Text()[:6])
	if w.broker, err = connect(settings, "indexd worker "+w.name); err != nil {
		return err
	}
	defer w.conn.Close()
	w.timeout.Store(int64(settings.Timeout))
	slog.Info("started", "worker", w.name, "version", w.Version, "model", w.Model.ID(), "slots", w.Slots, "nats", w.servers)
	var slots sync.WaitGroup
	for range w.Slots {
		slots.Go(func() { w.takeTickets(ctx, w.hold) })
	}
	// It is not waited for, since a dead share can hold it.
	go w.keepInTouch(ctx)
	slots.Wait()
	_, _ = ask[welcome](context.WithoutCancel(ctx), w.broker, "hello", encode(hello{Name: w.name}), time.Second) // Silence says the same.
	return nil
}

func (w *Worker) model() *speakers.Model { return cmp.Or(w.followed.Load(), w.Model) }

// follow reports whether the worker has changed to the model with this ID.
func (w *Worker) follow(id string) bool {
	if id == w.model().ID() {
		return false
	}
	model := w.FindModel(id)
	if model == nil {
		return false
	}
	w.followed.Store(model)
	slog.Info("the model has changed", "model", id)
	return true
}

func (w *Worker) patience() time.Duration { return time.Duration(w.timeout.Load()) }

func (w *Worker) beat() time.Duration { return w.patience() / beatsPerTimeout }

func (w *Worker) keepInTouch(ctx context.Context) {
	var logged standing
	for delay := time.Duration(0); wait.For(ctx, delay); {
		h := hello{Name: w.name, Version: w.Version, Model: w.model().ID(), Slots: w.Slots, FFmpeg: audio.HaveFFmpeg()}
		h.Folders, h.Problem = w.Folders.online()
		answer, err := ask[welcome](ctx, w.broker, "hello", encode(h), w.beat())
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			delay, err = retryDelay, cmp.Or(w.away(), fmt.Errorf("no daemon answers on the queue %s at %s", w.queue, w.servers))
		case w.follow(answer.Model):
			delay = 0
			continue
		default:
			w.timeout.Store(int64(answer.Timeout))
			if delay = w.beat(); answer.Refusal != "" {
				err = errors.New(answer.Refusal)
			}
		}
		w.admitted.Store(err == nil)
		logged.note(err, "taking jobs")
	}
}

func (w *Worker) takeTickets(ctx context.Context, hold func(context.Context, jetstream.Msg) verdict) {
	var consumer jetstream.Consumer
	for ctx.Err() == nil {
		if consumer == nil && w.admitted.Load() {
			consumer, _ = w.js.Consumer(ctx, w.queue, consumerName) // The daemon makes it, and reports if it cannot.
		}
		if consumer == nil || !w.admitted.Load() {
			wait.For(ctx, retryDelay/5)
			continue
		}
		// A broker that restarts forgets who was waiting, so no wait is long.
		waiting, cancel := context.WithTimeout(ctx, 2*w.beat())
		ticket, err := consumer.Next(jetstream.FetchContext(waiting))
		cancel()
		// An acknowledgement that is lost only brings the ticket round again.
		switch {
		case err == nil && hold(ctx, ticket) == finished:
			_ = ticket.Ack()
		case err == nil:
			_ = ticket.NakWithDelay(retryDelay)
		case !errors.Is(err, nats.ErrTimeout):
			wait.For(ctx, retryDelay)
		}
	}
}

func (w *Worker) take(ticket jetstream.Msg) report {
	return report{Worker: w.name, Ticket: strings.TrimPrefix(ticket.Subject(), w.subject("jobs.")), Take: rand.Text(), First: true}
}

// hold has a ticket's jobs done, and meanwhile tells JetStream and the daemon that it lives.
func (w *Worker) hold(ctx context.Context, ticket jetstream.Msg) verdict {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := w.take(ticket)
	first := w.insist(ctx, r)
	if r.First = false; first.Verdict != carryOn {
		return first.Verdict
	}
	var progress job.Progress
	reader, ended := job.NewReader(w.model(), &progress), make(chan verdict, 1)
	// It is not waited for, since a dead share can hold it.
	go func(r report, next order) {
		defer reader.Close()
		for next.Verdict == carryOn {
			r.Stage, r.Result = next.Job.Stage, w.do(ctx, reader, next)
			next = w.insist(ctx, r)
		}
		ended <- next.Verdict
	}(r, first)
	for beats := time.Tick(w.beat()); ; {
		select {
		case last := <-ended:
			return last
		case <-ctx.Done():
			return pass
		case <-beats:
		}
		_ = ticket.InProgress() // The next beat makes up for it.
		r.Done, r.Total = progress.Done.Load(), progress.Total.Load()
		if answer, err := ask[order](ctx, w.broker, "report", encode(r), w.beat()); err == nil && answer.Verdict != carryOn {
			return answer.Verdict
		}
	}
}

func (w *Worker) do(ctx context.Context, reader *job.Reader, o order) *job.Result {
	here, path := o.Job, o.Job.Path
	var result *job.Result
	var err error
	if here.Path, err = w.find(o); err == nil {
		slog.Debug("reading", "path", here.Path, "stage", here.Stage)
		result, err = reader.Run(ctx, here)
	}
	switch {
	case err != nil:
		result = &job.Result{Fault: &job.Fault{Reason: path + ": " + err.Error(), Remedy: job.TryLater}}
	case result.Fault != nil:
		result.Fault.Reason = strings.ReplaceAll(result.Fault.Reason, here.Path, path)
	case result.Analysis != nil:
		slog.Info("file analysed", "path", here.Path)
	}
	if result.Fault != nil && ctx.Err() == nil {
		slog.Warn("file not read", "reason", result.Fault.Reason)
	}
	return result
}

func (w *Worker) find(o order) (string, error) {
	path, err := w.Folders.locate(o.Job.Path)
	if err != nil {
		return "", err
	}
	seen, err := probe(path)
	if err == nil && seen != o.Probe {
		err = fmt.Errorf("%s is not the file that the daemon sees; it is changing, or --map is wrong", path)
	}
	return path, err
}

// insist sends a report until the daemon answers, so a result outlasts a restart of the broker.
func (w *Worker) insist(ctx context.Context, r report) order {
	data := encode(r)
	for tries := 1; ctx.Err() == nil; tries++ {
		answer, err := w.send(ctx, data)
		if err == nil {
			return answer
		}
		if tries == 1 && ctx.Err() == nil {
			slog.Warn("a report did not reach the daemon, and will be sent again", "error", err)
		}
		wait.For(ctx, min(time.Duration(tries)*retryDelay, w.beat()))
	}
	return order{Verdict: pass}
}

func (w *Worker) send(ctx context.Context, data []byte) (order, error) {
	if limit := w.conn.MaxPayload(); int64(len(data)) > limit {
		ctx, cancel := context.WithTimeout(ctx, 4*w.patience())
		defer cancel()
		store, err := w.js.ObjectStore(ctx, w.queue)
		if err != nil {
			return order{}, err
		}
		object := jetstream.ObjectMeta{Name: rand.Text(), Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(min(limit, 128<<10))}}
		if _, err := store.Put(ctx, object, bytes.NewReader(data)); err != nil {
			return order{}, err
		}
		defer func() { _ = store.Delete(ctx, object.Name) }() // Otherwise it expires.
		data = encode(report{Object: object.Name})
	}
	return ask[order](ctx, w.broker, "report", data, w.patience())
}
