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

// retryDelay is the wait before a message is sent again, or a ticket that was given back is offered again.
const retryDelay = 500 * time.Millisecond

// Worker takes jobs from a daemon's Pool. It writes nothing to disk.
type Worker struct {
	Folders Folders
	// Model is the model at the start. The worker switches to the daemon's model if FindModel finds its ID.
	Model     *speakers.Model
	FindModel func(id string) *speakers.Model
	Whisper   job.Whisper
	Version   string
	// Slots is the number of files that it reads at once.
	Slots int

	broker
	name string
	// daemonModel is the daemon's model, once that has differed from Model.
	daemonModel atomic.Pointer[speakers.Model]
	// timeout is the daemon's, and admitted is set while the daemon accepts this worker.
	timeout  atomic.Int64
	admitted atomic.Bool
}

// Run works until ctx ends, and then gives back the files that it has not finished.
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
		slots.Go(func() { w.takeTickets(ctx, w.process) })
	}
	// Nothing waits for this goroutine, because a dead network share can block it forever.
	go w.sendHeartbeats(ctx)
	slots.Wait()
	_, _ = request[heartbeatReply](context.WithoutCancel(ctx), w.broker, "hello", encode(heartbeat{Name: w.name}), time.Second) // If this is lost, the daemon times out.
	return nil
}

func (w *Worker) model() *speakers.Model { return cmp.Or(w.daemonModel.Load(), w.Model) }

// switchModel changes to the model with this ID, and reports whether the model changed.
func (w *Worker) switchModel(id string) bool {
	if id == w.model().ID() {
		return false
	}
	model := w.FindModel(id)
	if model == nil {
		return false
	}
	w.daemonModel.Store(model)
	slog.Info("the model has changed", "model", id)
	return true
}

func (w *Worker) currentTimeout() time.Duration { return time.Duration(w.timeout.Load()) }

func (w *Worker) heartbeatEvery() time.Duration { return w.currentTimeout() / heartbeatsPerTimeout }

func (w *Worker) sendHeartbeats(ctx context.Context) {
	var logged connectionLog
	for delay := time.Duration(0); wait.For(ctx, delay); {
		h := heartbeat{Name: w.name, Version: w.Version, Model: w.model().ID(), Slots: w.Slots, FFmpeg: audio.HaveFFmpeg()}
		h.Folders, h.Problem = w.Folders.online()
		if err := w.Whisper.Usable(); err == nil {
			h.Whisper = w.Whisper.Name()
		} else if !errors.Is(err, job.ErrNoWhisper) {
			h.Problem = cmp.Or(h.Problem, err.Error())
		}
		answer, err := request[heartbeatReply](ctx, w.broker, "hello", encode(h), w.heartbeatEvery())
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			delay, err = retryDelay, cmp.Or(w.unreachable(), fmt.Errorf("no daemon answers on the queue %s at %s", w.queue, w.servers))
		case w.switchModel(answer.Model):
			delay = 0
			continue
		default:
			w.timeout.Store(int64(answer.Timeout))
			if delay = w.heartbeatEvery(); answer.Refusal != "" {
				err = errors.New(answer.Refusal)
			}
		}
		w.admitted.Store(err == nil)
		logged.note(err, "taking jobs")
	}
}

func (w *Worker) takeTickets(ctx context.Context, process func(context.Context, jetstream.Msg) action) {
	var consumer jetstream.Consumer
	for ctx.Err() == nil {
		if consumer == nil && w.admitted.Load() {
			consumer, _ = w.js.Consumer(ctx, w.queue, consumerName) // The daemon makes it, and reports if it cannot.
		}
		if consumer == nil || !w.admitted.Load() {
			wait.For(ctx, retryDelay/5)
			continue
		}
		// A broker that restarts forgets pending fetches, so each fetch is short.
		waiting, cancel := context.WithTimeout(ctx, 2*w.heartbeatEvery())
		ticket, err := consumer.Next(jetstream.FetchContext(waiting))
		cancel()
		// If an acknowledgement is lost, the ticket is only delivered again.
		switch {
		case err == nil && process(ctx, ticket) == finished:
			_ = ticket.Ack()
		case err == nil:
			_ = ticket.NakWithDelay(retryDelay)
		case !errors.Is(err, nats.ErrTimeout):
			wait.For(ctx, retryDelay)
		}
	}
}

func (w *Worker) firstReport(ticket jetstream.Msg) report {
	return report{Worker: w.name, Ticket: strings.TrimPrefix(ticket.Subject(), w.subject("jobs.")), Take: rand.Text(), First: true}
}

// process runs a ticket's jobs, and meanwhile tells JetStream and the daemon that the worker is alive.
func (w *Worker) process(ctx context.Context, ticket jetstream.Msg) action {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := w.firstReport(ticket)
	stopped := make(chan *nats.Msg, 1)
	if stops, err := w.conn.ChanSubscribe(w.subject("stop."+r.Ticket), stopped); err == nil {
		defer func() { _ = stops.Unsubscribe() }() // It fails only on a closed connection.
	}
	first := w.sendUntilAnswered(ctx, r)
	if r.First = false; first.Verdict != proceed {
		return first.Verdict
	}
	var progress job.Progress
	reader, ended := job.NewReader(w.model(), w.Whisper, &progress), make(chan action, 1)
	// Nothing waits for this goroutine, because a dead network share can block it forever.
	go func(r report, next instruction) {
		defer reader.Close()
		for next.Verdict == proceed {
			r.Stage, r.Result = next.Job.Stage, w.do(ctx, reader, next)
			next = w.sendUntilAnswered(ctx, r)
		}
		ended <- next.Verdict
	}(r, first)
	for ticks := time.Tick(w.heartbeatEvery()); ; {
		select {
		case last := <-ended:
			return last
		case <-ctx.Done():
			return giveBack
		case <-stopped:
			return finished
		case <-ticks:
		}
		_ = ticket.InProgress() // It is sent again at the next tick.
		r.Done, r.Total = progress.Done.Load(), progress.Total.Load()
		if answer, err := request[instruction](ctx, w.broker, "report", encode(r), w.heartbeatEvery()); err == nil && answer.Verdict != proceed {
			return answer.Verdict
		}
	}
}

func (w *Worker) do(ctx context.Context, reader *job.Reader, o instruction) *job.Result {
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

func (w *Worker) find(o instruction) (string, error) {
	path, err := w.Folders.locate(o.Job.Path)
	if err != nil {
		return "", err
	}
	seen, err := fingerprint(path)
	if err == nil && seen != o.Probe {
		err = fmt.Errorf("%s is not the file that the daemon sees; it is changing, or --map is wrong", path)
	}
	return path, err
}

// sendUntilAnswered retries a report, so that a result survives a restart of the broker.
func (w *Worker) sendUntilAnswered(ctx context.Context, r report) instruction {
	data := encode(r)
	for tries := 1; ctx.Err() == nil; tries++ {
		answer, err := w.send(ctx, data)
		if err == nil {
			return answer
		}
		if tries == 1 && ctx.Err() == nil {
			slog.Warn("a report did not reach the daemon, and will be sent again", "error", err)
		}
		wait.For(ctx, min(time.Duration(tries)*retryDelay, w.heartbeatEvery()))
	}
	return instruction{Verdict: giveBack}
}

func (w *Worker) send(ctx context.Context, data []byte) (instruction, error) {
	if limit := w.conn.MaxPayload(); int64(len(data)) > limit {
		ctx, cancel := context.WithTimeout(ctx, 4*w.currentTimeout())
		defer cancel()
		store, err := w.js.ObjectStore(ctx, w.queue)
		if err != nil {
			return instruction{}, err
		}
		object := jetstream.ObjectMeta{Name: rand.Text(), Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(min(limit, 128<<10))}}
		if _, err := store.Put(ctx, object, bytes.NewReader(data)); err != nil {
			return instruction{}, err
		}
		defer func() { _ = store.Delete(ctx, object.Name) }() // Otherwise it expires.
		data = encode(report{Object: object.Name})
	}
	return request[instruction](ctx, w.broker, "report", data, w.currentTimeout())
}
