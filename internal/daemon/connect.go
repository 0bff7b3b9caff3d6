package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"indexd/internal/archive"
	"indexd/internal/config"
	"indexd/internal/refusal"
	"indexd/internal/wait"
	"indexd/webui/api"
)

const (
	// waitNoticeAfter is how long a command waits for the archive before it prints a message.
	waitNoticeAfter = time.Second
	// commandGrace is how long a finished command keeps serving other commands' reads that have already begun.
	commandGrace = time.Hour
)

// Connection is how a command uses the archive: through the API, served by the daemon or, if none runs, by this
// process.
type Connection struct {
	api.Client
	settings *config.Config
	progress func(what string, done, total int)

	mu sync.Mutex
	// release is set once this process has the archive open.
	release func() error
}

// Connect opens nothing until the first request. It calls progress while it waits for the archive, and for work that
// this process does itself.
func Connect(settings *config.Config, progress func(what string, done, total int)) *Connection {
	c := &Connection{settings: settings, progress: progress}
	c.Client = api.Client{URL: browseURL(settings, settings.Listen), Transport: c}
	return c
}

// Close releases the archive for other processes.
func (c *Connection) Close() error {
	if release := c.releaseFunc(); release != nil {
		return release()
	}
	return nil
}

// Hosting reports whether this process has the archive open itself.
func (c *Connection) Hosting() bool { return c.releaseFunc() != nil }

func (c *Connection) releaseFunc() func() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.release
}

// RoundTrip checks who has the archive open on every request, because a daemon may start or stop at any time.
func (c *Connection) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	for start := time.Now(); !c.Hosting(); {
		if conn, err := dial(ctx, c.settings.Data, daemonSocket); err == nil {
			response, err := send(conn, request)
			if err != nil && ctx.Err() == nil {
				err = fmt.Errorf("the daemon stopped before it answered: %w", err)
			}
			return response, err
		}
		// Another command may exit at any moment, so it gets only requests that are safe to repeat.
		if request.Method == http.MethodGet {
			if response, err := c.sendToCommand(request); err == nil {
				return response, nil
			}
		}
		if err := c.host(ctx, startsArchive(request)); err == nil {
			break
		} else if !errors.Is(err, refusal.ErrLocked) {
			return nil, err
		}
		if time.Since(start) > waitNoticeAfter {
			c.progress("waiting for another indexd that is using "+c.settings.Data, 0, 0)
		}
		if !wait.For(ctx, pollEvery) {
			return nil, ctx.Err()
		}
	}
	return c.sendToCommand(request)
}

func (c *Connection) sendToCommand(request *http.Request) (*http.Response, error) {
	conn, err := dial(request.Context(), c.settings.Data, commandSocket)
	if err != nil {
		return nil, err
	}
	return send(conn, request)
}

func send(conn net.Conn, request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.Scheme = "http"
	once := &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return conn, nil },
	}
	return once.RoundTrip(request)
}

// startsArchive reports whether a request makes sense for an archive that is yet to be made. Any other
// must not make one, or a mistyped data folder would pass for an archive with nothing in it.
func startsArchive(request *http.Request) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(request.URL.Path, "/api/v1/"), "/")
	return request.Method == http.MethodPost && slices.Contains([]string{"enroll", "library", "reindex", "pause"}, first)
}

// host opens the archive and serves it, so that searches are answered during a long command.
func (c *Connection) host(ctx context.Context, create bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.release != nil {
		return nil
	}
	if daemonIsStarting(c.settings.Data) {
		return refusal.ErrLocked
	}
	if !create && !archive.Exists(c.settings.Data) {
		return fmt.Errorf("%s holds no archive; name the data folder with --data, or start one with `indexd serve`", c.settings.Data)
	}
	options, err := archiveOptions(c.settings)
	if err != nil {
		return err
	}
	options.Progress = c.progress
	a, err := archive.Open(ctx, options)
	if err != nil {
		return err
	}
	handler, err := handlerOf(a, c.settings.Data)
	if err != nil {
		return errors.Join(err, a.Close())
	}
	listener, err := listen(c.settings.Data, commandSocket)
	if err != nil {
		return errors.Join(err, a.Close())
	}
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	ended := make(chan error, 1)
	go func() { ended <- serveHTTP(serving, listener, api.AsOwner(handler), commandGrace) }()
	c.release = sync.OnceValue(func() error {
		stop()
		return errors.Join(<-ended, a.Close())
	})
	return nil
}

// daemonIsStarting reports whether a daemon holds its lock. Commands then wait, because a steady stream of them could
// keep the daemon from ever opening the archive.
func daemonIsStarting(data string) bool {
	lock := flock.New(filepath.Join(data, lockFile), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
