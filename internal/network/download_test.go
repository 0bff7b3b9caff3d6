package network

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"indexd/internal/testkit"
)

var payload = bytes.Repeat([]byte("weights "), 20_000)

// withPayload is a network's file as if the payload were published for it.
func withPayload(f File) File {
	f.size, f.sha256 = int64(len(payload)), checksum(payload)
	return f
}

func downloadPayloads(ctx context.Context, hub, dir string, progress func(done, total int)) error {
	return downloader{hub, time.Minute}.download(ctx, []File{withPayload(Segmentation), withPayload(Speaker)}, dir, progress)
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

func folderWith(t *testing.T, f File, model []byte) string {
	t.Helper()
	dir := t.TempDir()
	testkit.Write(t, f.Path(dir), model)
	return dir
}

// wantOnly checks the whole content of a folder, by file name.
func wantOnly(t *testing.T, dir string, want map[string][]byte) {
	t.Helper()
	for name, model := range want {
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.Equal(got, model) {
			t.Errorf("%s has %d bytes, want %d others: %v", name, len(got), len(model), err)
		}
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != len(want) {
		t.Errorf("the folder holds %v: %v", entries, err)
	}
}

func TestDownloadFetchesWhatIsMissingOnce(t *testing.T) {
	var downloads atomic.Int32
	hub := startHub(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/" + Speaker.hubPath, "/" + Segmentation.hubPath:
			http.Redirect(w, r, "/storage", http.StatusFound)
		case "/storage":
			downloads.Add(1)
			_, _ = w.Write(payload)
		}
	})
	for dir, missing := range map[string]int{
		filepath.Join(t.TempDir(), "models"): 2, folderWith(t, Speaker, []byte("damaged")): 2, folderWith(t, Speaker, payload): 1,
	} {
		downloads.Store(0)
		var reports []int
		for range 2 {
			if err := downloadPayloads(t.Context(), hub+"/", dir, func(done, total int) { reports = append(reports, total-done) }); err != nil {
				t.Fatal(err)
			}
		}
		wantOnly(t, dir, map[string][]byte{Speaker.name: payload, Segmentation.name: payload})
		slices.Reverse(reports)
		if int(downloads.Load()) != missing || len(reports) < 2 || reports[0] != 0 || !slices.IsSorted(reports) {
			t.Errorf("%d downloads, want %d; the bytes left were %v", downloads.Load(), missing, reports)
		}
	}
}

func TestOneRefusedDownloadDoesNotStopTheOther(t *testing.T) {
	for i, refused := range Files {
		hub := startHub(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/"+refused.hubPath {
				w.WriteHeader(http.StatusForbidden)
			}
			_, _ = w.Write(payload)
		})
		dir := t.TempDir()
		err := downloadPayloads(t.Context(), hub, dir, noProgress)
		wantOnly(t, dir, map[string][]byte{Files[1-i].name: payload})
		for _, want := range []string{refused.title, "403", "--from", refused.hubPath, refused.elsewhere} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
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
		"stalled":   {sendHalfAndHang, "no data arrived for 1s"},
		"altered":   {func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bytes.ToUpper(payload)) }, "SHA-256"},
		"endless": {func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil {
				_, _ = w.Write(payload)
			}
		}, "SHA-256"},
	} {
		t.Run(name, func(t *testing.T) {
			d, dir := downloader{startHub(t, c.hub), time.Minute}, folderWith(t, Speaker, []byte("earlier"))
			if name == "stalled" {
				d.stallLimit = time.Second
			}
			err := d.download(t.Context(), []File{withPayload(Speaker)}, dir, noProgress)
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			wantOnly(t, dir, map[string][]byte{Speaker.name: []byte("earlier")})
		})
	}
}

func TestDownloadStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	dir := filepath.Join(t.TempDir(), "models")
	err := downloadPayloads(ctx, startHub(t, sendHalfAndHang), dir, func(int, int) { cancel() })
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("got %v, and the files %v", err, left)
	}
}
