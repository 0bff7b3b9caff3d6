package daemon

import (
	"context"
	"net"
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

func testSettings(t *testing.T) *config.Config {
	t.Helper()
	settings := config.Default()
	settings.Data, settings.Listen = filepath.Join(t.TempDir(), "data"), "127.0.0.1:0"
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

func TestOnlyLoopbackGoesWithoutALogin(t *testing.T) {
	settings := testSettings(t)
	settings.Data = t.TempDir()
	for address, want := range map[string]bool{"127.0.0.1": false, "::1": false, "0.0.0.0": true, "::": true, "192.0.2.7": true} {
		access, err := accessOn(&net.TCPAddr{IP: net.ParseIP(address)}, settings)
		if err != nil || access.LoginRequired() != want || access.Password == "" || access.Token == access.Password {
			t.Errorf("%s: got %+v, %v", address, access, err)
		}
	}
}
