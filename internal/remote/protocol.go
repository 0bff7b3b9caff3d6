// Package remote spreads analysis over workers on other machines, through NATS JetStream.
//
// The daemon's Pool puts a ticket for each file on a work queue. JetStream gives it to one worker,
// and to another if that one falls silent. A ticket is only a name: the worker reports to the
// daemon under it, and each answer says what to do next. So a worker that has read a file's opening
// goes on with the same decoder, and a ticket that is out of date is simply unknown.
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
	// beatsPerTimeout is how many signs of life a worker must miss to count as dead.
	beatsPerTimeout = 5
	consumerName    = "workers"
)

// hello is a worker's regular sign of life. Workers of any version must be able to send it.
type hello struct {
	Name, Version, Model string
	// Slots is 0 in the last one.
	Slots int
	// Folders are those that it can read now, as the daemon spells them.
	Folders []string
	FFmpeg  bool
	Problem string
}

// welcome answers a hello.
type welcome struct {
	Timeout time.Duration
	Refusal string
	// Model is the daemon's.
	Model string
}

// report is what a worker says about a ticket: that it has taken it, how far it is, or a result.
type report struct {
	Worker, Ticket string
	// Take tells one delivery of the ticket from another.
	Take        string
	First       bool
	Done, Total int64
	Stage       job.Stage
	Result      *job.Result
	// Object names the report in the object store, if it is too large for a message.
	Object string
}

// order answers a report.
type order struct {
	Verdict verdict
	Job     job.Job
	// Probe is the file's as the daemon sees it.
	Probe string
}

type verdict int

const (
	// pass gives the ticket back for another worker.
	pass verdict = iota
	carryOn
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

// connect fails if the broker refuses the settings. If it is merely away, it is tried for ever.
func connect(settings config.NATS, name string) (b broker, err error) {
	if b.servers, err = settings.Servers(); err != nil {
		return b, err
	}
	options := []nats.Option{
		nats.Name(name), nats.NoEcho(), nats.MaxReconnects(-1), nats.ReconnectWait(time.Second), nats.IgnoreAuthErrorAbort(),
		// What could not be sent is sent anew by its caller, if it is still true then.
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
	if b.conn, err = nats.Connect(settings.URL, options...); isAway(err) {
		b.conn, err = nats.Connect(settings.URL, append(options, nats.RetryOnFailedConnect(true))...)
	}
	if err != nil {
		return b, fmt.Errorf("connecting to NATS at %s: %w", b.servers, err)
	}
	b.queue = settings.Queue
	b.js, err = jetstream.New(b.conn)
	return b, err
}

func isAway(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && (failure.Op == "dial" || failure.Timeout()) || errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF)
}

func (b broker) away() error {
	if b.conn.IsConnected() {
		return nil
	}
	if cause := b.conn.LastError(); cause != nil {
		return fmt.Errorf("NATS at %s cannot be reached: %w", b.servers, cause)
	}
	return fmt.Errorf("NATS at %s cannot be reached", b.servers)
}

func (b broker) subject(name string) string { return b.queue + "." + name }

// ask sends a question to the daemon.
func ask[Answer any](ctx context.Context, b broker, subject string, question []byte, patience time.Duration) (answer Answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply, err := b.conn.RequestWithContext(ctx, b.subject(subject), question)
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

// probe sums a file's size and a little of its middle. It shows up a wrong path mapping, or a share
// that lags, which would put one recording's speakers into another.
func probe(path string) (string, error) {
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

// standing logs a trouble when it begins or changes, and its end.
type standing string

func (s *standing) note(err error, over string) {
	switch {
	case err == nil && *s != standing(over):
		*s = standing(over)
		slog.Info(over)
	case err != nil && *s != standing(err.Error()):
		*s = standing(err.Error())
		slog.Warn("no jobs are exchanged", "reason", err)
	}
}
