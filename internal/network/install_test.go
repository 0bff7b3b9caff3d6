package network

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"indexd/internal/network/networktest"
)

var payload = bytes.Repeat([]byte("weights "), 20_000)

func payloadRelease() release {
	return release{path: published.path, size: len(payload), sha256: checksum(payload), patience: time.Minute}
}

func startHub(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func sendHalf(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", strconv.Itoa(len(payload)))
	_, _ = w.Write(payload[:len(payload)/2])
}

func sendHalfAndHang(w http.ResponseWriter, r *http.Request) {
	sendHalf(w, r)
	<-r.Context().Done()
}

func noProgress(int, int) {}

func folderWith(t *testing.T, model []byte) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, FileName), model, 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func wantOnly(t *testing.T, dir string, model []byte) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(dir, FileName)); err != nil || !bytes.Equal(got, model) {
		t.Errorf("the file has %d bytes, want %d others: %v", len(got), len(model), err)
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != 1 {
		t.Errorf("the folder holds %v: %v", entries, err)
	}
}

func TestDownloadInstallsTheFileOnce(t *testing.T) {
	var downloads atomic.Int32
	hub := startHub(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/" + published.path:
			http.Redirect(w, r, "/storage", http.StatusFound)
		case "/storage":
			downloads.Add(1)
			_, _ = w.Write(payload)
		}
	})
	for _, dir := range []string{filepath.Join(t.TempDir(), "models"), folderWith(t, []byte("damaged"))} {
		downloads.Store(0)
		var reports []int
		for range 2 {
			err := payloadRelease().download(t.Context(), hub+"/", dir, func(done, _ int) { reports = append(reports, done) })
			if err != nil {
				t.Fatal(err)
			}
		}
		wantOnly(t, dir, payload)
		if downloads.Load() != 1 || len(reports) < 2 || reports[len(reports)-1] != len(payload) {
			t.Errorf("%d downloads, with progress %v", downloads.Load(), reports)
		}
	}
}

func TestFailedDownloadChangesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		hub  http.HandlerFunc
		want string
	}{
		"refused":   {http.NotFound, "404 Not Found"},
		"cut short": {sendHalf, "unexpected EOF"},
		"stalled":   {sendHalfAndHang, "nothing came for 1s"},
		"altered":   {func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bytes.ToUpper(payload)) }, "SHA-256"},
		"endless": {func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil {
				_, _ = w.Write(payload)
			}
		}, "SHA-256"},
	} {
		t.Run(name, func(t *testing.T) {
			r, dir := payloadRelease(), folderWith(t, []byte("earlier"))
			if name == "stalled" {
				r.patience = time.Second
			}
			err := r.download(t.Context(), startHub(t, c.hub), dir, noProgress)
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			wantOnly(t, dir, []byte("earlier"))
		})
	}
}

func TestDownloadStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	dir := filepath.Join(t.TempDir(), "models")
	err := payloadRelease().download(ctx, startHub(t, sendHalfAndHang), dir, func(int, int) { cancel() })
	if _, statErr := os.Stat(dir); !errors.Is(err, context.Canceled) || statErr == nil {
		t.Errorf("got %v, and the folder: %v", err, statErr)
	}
}

func TestCopyTakesTheNetworkAndNothingElse(t *testing.T) {
	source, model, dir := networktest.Dir(t), realModel(t), t.TempDir()
	for _, from := range []string{source, filepath.Join(source, FileName), dir} {
		if err := Copy(from, dir); err != nil {
			t.Fatal(err)
		}
	}
	if err := Copy(folderWith(t, payload), dir); !errors.Is(err, ErrWrongFile) {
		t.Errorf("another file: %v", err)
	}
	if err := Copy(t.TempDir(), dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("an empty folder: %v", err)
	}
	wantOnly(t, dir, model)
}
