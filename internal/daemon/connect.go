package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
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
	// quietWait is how long a command waits for its turn before it says so.
	quietWait = time.Second
	// guestGrace is how long a finished command goes on answering another's reading.
	guestGrace = time.Hour
)

// Connection is a command's one route to the use cases: the API, as served by the daemon or, if
// none runs, by this process.
type Connection struct {
	api.Client
	settings *config.Config
	progress func(what string, done, total int)

	mu sync.Mutex
	// release is set once this process has the archive open.
	release func() error
}

// Connect touches nothing until the first request. Progress hears of waiting, and of this process's own work.
func Connect(settings *config.Config, progress func(what string, done, total int)) *Connection {
	c := &Connection{settings: settings, progress: progress}
	c.Client = api.Client{URL: browseURL(settings, settings.Listen), Transport: c}
	return c
}

// Close lets other processes have the archive.
func (c *Connection) Close() error {
	if release := c.held(); release != nil {
		return release()
	}
	return nil
}

// Hosting reports whether this process has the archive open itself.
func (c *Connection) Hosting() bool { return c.held() != nil }

func (c *Connection) held() func() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.release
}

// RoundTrip looks for the archive anew each time, since a daemon may start or stop meanwhile.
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
		// Another command may end at any moment, so it is asked only what can be asked again.
		if request.Method == http.MethodGet {
			if response, err := c.sendToCommand(request); err == nil {
				return response, nil
			}
		}
		if err := c.host(ctx); err == nil {
			break
		} else if !errors.Is(err, refusal.ErrLocked) {
			return nil, err
		}
		if time.Since(start) > quietWait {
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

// host opens the archive and serves it, so that searches are answered during a long command.
func (c *Connection) host(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.release != nil {
		return nil
	}
	if daemonIsDue(c.settings.Data) {
		return refusal.ErrLocked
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
	go func() { ended <- serveHTTP(serving, listener, api.AsOwner(handler), guestGrace) }()
	c.release = sync.OnceValue(func() error {
		stop()
		return errors.Join(<-ended, a.Close())
	})
	return nil
}

// daemonIsDue gives way to a daemon that is starting, which a stream of commands could keep out.
func daemonIsDue(data string) bool {
	claim := flock.New(filepath.Join(data, claimFile), flock.SetFlag(os.O_RDONLY))
	defer claim.Close()
	free, err := claim.TryRLock()
	return err == nil && !free
}
