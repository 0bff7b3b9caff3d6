// Package daemon shares one data folder between processes. Only one can have the archive open:
// the daemon, or else a command. The others reach it through a socket, or wait their turn.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"indexd/internal/archive"
	"indexd/internal/config"
	"indexd/internal/job"
	"indexd/internal/refusal"
	"indexd/internal/wait"
	"indexd/webui/api"
)

const (
	// lockFile is locked by the daemon, also while it waits for a command to finish.
	lockFile = "daemon.lock"
	// lockTries is needed because a command holds the lock briefly to test it. It is a count and not a timeout,
	// because on a busy machine a timeout could pass before the first try.
	lockTries = 30
	pollEvery = 25 * time.Millisecond
	// grace is how long requests may go on once the daemon is told to stop.
	grace = 3 * time.Second
)

// Ready describes a daemon that has started to serve requests.
type Ready struct {
	// URL is for browsers. It is the proxy's if there is one, and Address is where the daemon itself listens.
	URL, Address string
	Access       api.Access
}

// Serve runs the daemon until ctx ends. If remote is nil, the daemon does the analysis itself.
func Serve(ctx context.Context, settings *config.Config, remote job.Remote, ready func(Ready)) error {
	lock := flock.New(filepath.Join(settings.Data, lockFile))
	defer lock.Close()
	a, err := openAsDaemon(ctx, settings, remote, lock)
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	return errors.Join(serve(ctx, a, settings, ready), a.Close())
}

func serve(ctx context.Context, a *archive.Archive, settings *config.Config, ready func(Ready)) error {
	network, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer network.Close()
	access, err := accessOn(network.Addr().(*net.TCPAddr), settings)
	if err != nil {
		return err
	}
	handler, err := handlerOf(a, settings.Data)
	if err != nil {
		return err
	}
	local, err := listen(settings.Data, daemonSocket)
	if err != nil {
		return err
	}

	// With spare threads, a request runs at once and the OS schedules it ahead of the analysis. Without them, it waits
	// again and again for Go's 10 ms preemption.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3 * runtime.GOMAXPROCS(0)))

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return a.Run(ctx) })
	group.Go(func() error { return serveHTTP(ctx, network, api.Guard(access, handler), grace) })
	group.Go(func() error { return serveHTTP(ctx, local, withSecrets(access, api.AsOwner(handler)), grace) })
	ready(Ready{URL: browseURL(settings, network.Addr().String()), Address: network.Addr().String(), Access: access})
	return group.Wait()
}

// openAsDaemon waits for a command that has the archive open, but not for another daemon.
func openAsDaemon(ctx context.Context, settings *config.Config, remote job.Remote, lock *flock.Flock) (*archive.Archive, error) {
	options, err := archiveOptions(settings)
	if err != nil {
		return nil, err
	}
	options.Daemon, options.Log, options.Pool = true, slog.Default(), remote
	options.Hub = os.Getenv("HF_ENDPOINT")
	for waited := false; ; waited = true {
		// Open comes before the lock, because it decides whether the data folder may be created.
		a, err := archive.Open(ctx, options)
		if err != nil && !errors.Is(err, refusal.ErrLocked) {
			return nil, err
		}
		if err := takeLock(ctx, lock); err != nil {
			if a != nil {
				err = errors.Join(err, a.Close())
			}
			return nil, err
		}
		if a != nil {
			return a, nil
		}
		if !waited {
			slog.Info("waiting for a command to finish with the data folder", "data", settings.Data)
		}
		if !wait.For(ctx, pollEvery) {
			return nil, ctx.Err()
		}
	}
}

func takeLock(ctx context.Context, lock *flock.Flock) error {
	for range lockTries {
		if taken, err := lock.TryLock(); taken || err != nil {
			return err
		}
		if !wait.For(ctx, pollEvery) {
			return ctx.Err()
		}
	}
	return fmt.Errorf("another daemon is already running on %s; stop it, or give this one its own --data", filepath.Dir(lock.Path()))
}
