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
	// claimFile is locked by the daemon, also while it waits for a command to finish.
	claimFile = "daemon.lock"
	// claimTries outlast a command's glance at the claim. They are counted, not timed, since a
	// busy machine may let any deadline pass before the first.
	claimTries = 30
	pollEvery  = 25 * time.Millisecond
	// grace is how long requests may go on once the daemon is told to stop.
	grace = 3 * time.Second
)

// Ready describes a daemon that has begun to answer.
type Ready struct {
	URL    string
	Access api.Access
}

// Serve runs the daemon until ctx ends. With no remote workers, it analyses by itself.
func Serve(ctx context.Context, settings *config.Config, remote job.Remote, ready func(Ready)) error {
	claim := flock.New(filepath.Join(settings.Data, claimFile))
	defer claim.Close()
	a, err := openAsDaemon(ctx, settings, remote, claim)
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

	// With a thread to spare, a request runs at once and the system puts it ahead of the analysis.
	// Otherwise Go makes it wait 10 ms for a turn, time and again.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3 * runtime.GOMAXPROCS(0)))

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return a.Run(ctx) })
	group.Go(func() error { return serveHTTP(ctx, network, api.Guard(access, handler), grace) })
	group.Go(func() error { return serveHTTP(ctx, local, api.AsOwner(handler), grace) })
	ready(Ready{URL: browseURL(settings, network.Addr().String()), Access: access})
	return group.Wait()
}

// openAsDaemon waits for a command that has the archive open, but not for another daemon.
func openAsDaemon(ctx context.Context, settings *config.Config, remote job.Remote, claim *flock.Flock) (*archive.Archive, error) {
	options, err := archiveOptions(settings)
	if err != nil {
		return nil, err
	}
	options.Daemon, options.Log, options.Pool = true, slog.Default(), remote
	options.Hub = os.Getenv("HF_ENDPOINT")
	for waited := false; ; waited = true {
		// Open comes first, since it decides whether the folder may be made.
		a, err := archive.Open(ctx, options)
		if err != nil && !errors.Is(err, refusal.ErrLocked) {
			return nil, err
		}
		if err := takeClaim(ctx, claim); err != nil {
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

func takeClaim(ctx context.Context, claim *flock.Flock) error {
	for range claimTries {
		if taken, err := claim.TryLock(); taken || err != nil {
			return err
		}
		if !wait.For(ctx, pollEvery) {
			return ctx.Err()
		}
	}
	return fmt.Errorf("another daemon is already running on %s; stop it, or give this one its own --data", filepath.Dir(claim.Path()))
}
