package daemon

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"indexd/internal/config"
	"indexd/internal/contract"
	"indexd/internal/testkit"
	"indexd/webui/api"
)

// testSettings are those of an empty archive.
func testSettings(t *testing.T) *config.Config {
	t.Helper()
	settings := config.Default()
	settings.Data, settings.Listen = filepath.Join(t.TempDir(), "data"), "127.0.0.1:0"
	c := Connect(settings, quiet)
	if err := errors.Join(c.Send(t.Context(), http.MethodPost, "/pause", api.Pause{Paused: new(false)}, nil), c.Close()); err != nil {
		t.Fatal(err)
	}
	return settings
}

func quiet(string, int, int) {}

func statusOf(t *testing.T, c *Connection) (status contract.Status) {
	t.Helper()
	if err := c.Get(t.Context(), "/status", nil, &status); err != nil {
		t.Fatal(err)
	}
	return status
}

func TestDuringACommandReadersAreAnsweredAndWritersWait(t *testing.T) {
	settings := testSettings(t)
	long, reader := Connect(settings, quiet), Connect(settings, quiet)
	statusOf(t, long)
	if statusOf(t, reader); reader.Hosting() || !long.Hosting() {
		t.Error("the reader did not go through the first command")
	}

	// The first command ends only once the writer has said that it is waiting.
	writer := Connect(settings, func(string, int, int) {
		if err := long.Close(); err != nil {
			t.Error(err)
		}
	})
	defer writer.Close()
	if err := writer.Send(t.Context(), http.MethodPost, "/pause", api.Pause{Paused: new(true)}, nil); err != nil {
		t.Fatal(err)
	}
	if !writer.Hosting() || !statusOf(t, reader).Queue.Paused {
		t.Error("the writer did not take the archive over")
	}
}

func TestADaemonWaitsForACommandAndGoesBeforeTheNext(t *testing.T) {
	settings := testSettings(t)
	first, next := Connect(settings, quiet), Connect(settings, quiet)
	defer next.Close()
	statusOf(t, first)

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var daemon sync.WaitGroup
	daemon.Go(func() {
		if err := Serve(ctx, settings, nil, func(Ready) {}); err != nil {
			t.Error(err)
		}
	})
	testkit.Eventually(t, "the daemon waits", func() bool { return daemonIsStarting(settings.Data) })
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	if !statusOf(t, next).Daemon {
		t.Error("a later command went before the daemon")
	}
	stop()
	daemon.Wait()
	if _, err := os.Lstat(filepath.Join(settings.Data, daemonSocket)); err == nil {
		t.Error("the daemon left its socket")
	}
	if statusOf(t, next).Daemon {
		t.Error("the command did not carry on alone")
	}
}
