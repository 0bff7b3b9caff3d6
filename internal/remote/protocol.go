// Package remote spreads analysis over workers on other machines, through NATS JetStream.
//
// The daemon's Pool puts a ticket for each file on a work queue. JetStream delivers it to one worker, and to another
// if the first stops responding. A ticket is only an ID. The worker sends reports with that ID to the daemon, and each
// reply says what to do next. So a worker that has read the start of a file continues with the same decoder, and the
// daemon simply does not know the ID of an outdated ticket.
package remote

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"indexd/internal/config"
	"indexd/internal/job"
)

const (
	// heartbeatsPerTimeout is how many heartbeats a worker must miss to count as dead.
	heartbeatsPerTimeout = 5
	consumerName         = "workers"
)

// heartbeat is the message that a worker sends regularly. It must stay compatible between versions.
type heartbeat struct {
	Name, Version, Model string
	// Slots is 0 when the worker is shutting down.
	Slots int
	// Folders are the daemon's paths of the folders that the worker can read now.
	Folders []string
	FFmpeg  bool
	// Whisper is empty unless the worker can recognise speech.
	Whisper string
	Problem string
}

type heartbeatReply struct {
	Timeout time.Duration
	Refusal string
	// Model is the daemon's.
	Model string
}

// report is what a worker says about a ticket: that it has taken it, how far it is, or a result.
type report struct {
	Worker, Ticket string
	// Take identifies one delivery of the ticket.
	Take        string
	First       bool
	Done, Total int64
	Stage       job.Stage
	Result      *job.Result
	// Object names the report in the object store, if it is too large for a message.
	Object string
}

// instruction is the daemon's reply to a report.
type instruction struct {
	Verdict action
	Job     job.Job
	// Probe is the file's fingerprint on the daemon's machine.
	Probe string
}

type action int

const (
	// giveBack gives the ticket back for another worker.
	giveBack action = iota
	proceed
	finished
)

// broker is a connection, and the names that one daemon and its workers use on it.
type broker struct {
	conn  *nats.Conn
	js    jetstream.JetStream
	queue string
	// servers holds no credentials.
	servers string
}

// connect fails if the broker refuses the settings. If the broker is unreachable, it retries in the background.
func connect(settings config.NATS, name string) (b broker, err error) {
	if b.servers, err = settings.Servers(); err != nil {
		return b, err
	}
	options := []nats.Option{
		nats.Name(name), nats.NoEcho(), nats.MaxReconnects(-1), nats.ReconnectWait(time.Second), nats.IgnoreAuthErrorAbort(),
		// Nothing is buffered while disconnected: the caller sends a message again if it still applies.
		nats.ReconnectBufSize(-1), nats.PingInterval(settings.Timeout),
		nats.UserInfo(settings.User, settings.Password), nats.Token(settings.Token),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { slog.Warn("NATS reports", "error", err) }),
	}
	if settings.Credentials != "" {
		options = append(options, nats.UserCredentials(settings.Credentials))
	}
	if settings.CA != "" {
		options = append(options, nats.RootCAs(settings.CA))
	}
	if settings.Certificate != "" {
		options = append(options, nats.ClientCert(settings.Certificate, settings.Key))
	}
	if b.conn, err = nats.Connect(settings.URL, options...); isUnreachable(err) {
		b.conn, err = nats.Connect(settings.URL, append(options, nats.RetryOnFailedConnect(true))...)
	}
	if err != nil {
		return b, fmt.Errorf("connecting to NATS at %s: %w", b.servers, err)
	}
	b.queue = settings.Queue
	b.js, err = jetstream.New(b.conn)
	return b, err
}

func isUnreachable(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && (failure.Op == "dial" || failure.Timeout()) || errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF)
}

func (b broker) unreachable() error {
	if b.conn.IsConnected() {
		return nil
	}
	if cause := b.conn.LastError(); cause != nil {
		return fmt.Errorf("NATS at %s cannot be reached: %w", b.servers, cause)
	}
	return fmt.Errorf("NATS at %s cannot be reached", b.servers)
}

func (b broker) subject(name string) string { return b.queue + "." + name }

// request sends a message to the daemon, and waits for the reply.
func request[Answer any](ctx context.Context, b broker, subject string, message []byte, timeout time.Duration) (answer Answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := b.conn.RequestWithContext(ctx, b.subject(subject), message)
	if err != nil {
		return answer, err
	}
	return decode[Answer](reply.Data)
}

// encode uses gob since JSON would spoil a file name that is not UTF-8.
func encode(message any) []byte {
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(message) // Plain structs cannot fail.
	return data.Bytes()
}

func decode[Message any](data []byte) (message Message, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&message)
	return message, err
}

// fingerprint is a file's size and a hash of a part of its middle. It detects a wrong path mapping or a stale network
// share, which would store one recording's voices under another.
func fingerprint(path string) (string, error) {
	// Opening a named pipe would block, so look first.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	middle, err := io.ReadAll(io.NewSectionReader(file, info.Size()/2, 16<<10))
	return fmt.Sprintf("%d %x", info.Size(), sha256.Sum256(middle)), err
}

// connectionLog logs a problem once when it begins or changes, and once when it ends. Its value is the last message.
type connectionLog string

func (s *connectionLog) note(err error, okMessage string) {
	switch {
	case err == nil && *s != connectionLog(okMessage):
		*s = connectionLog(okMessage)
		slog.Info(okMessage)
	case err != nil && *s != connectionLog(err.Error()):
		*s = connectionLog(err.Error())
		slog.Warn("no jobs are exchanged", "reason", err)
	}
}
