package webui_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/models"
	"indexd/internal/network"
	"indexd/internal/network/networktest"
	"indexd/internal/testkit"
)

func TestTheNetworksAreDownloadedOnlyWhenAPersonAsks(t *testing.T) {
	published := networktest.Dir(t)
	segmentation, err := os.ReadFile(network.Segmentation.Path(published))
	if err != nil {
		t.Fatal(err)
	}
	// The hub is down at first. Later it sends half of the segmentation network, and waits.
	var requests atomic.Int64
	var up atomic.Bool
	goOn := make(chan struct{})
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); !up.Load() {
			http.Error(w, "down", http.StatusServiceUnavailable)
			return
		}
		_, _ = w.Write(segmentation[:len(segmentation)/2]) // The daemon checks what it gets.
		select {
		case <-goOn:
			_, _ = w.Write(segmentation[len(segmentation)/2:])
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(hub.Close)
	t.Setenv("HF_ENDPOINT", hub.URL)
	d := startDaemon(t, "")
	b := openBrowser(t, d.url)

	b.open("/")
	b.see("#networks", "built-in model alone")
	b.audit("networks-offer")
	cut(t, 8, 30, filepath.Join(d.radio, "news.wav"))
	d.waitForFiles(1)
	d.run("correct", "assign", "Ada", "--voice", "1")
	b.open("/")
	b.see("#hits", "Ada")
	b.audit("networks-home")
	for _, refused := range []struct{ site, body, want string }{
		{"cross-site", "", "cross_site"},
		{"same-origin", `{"hub": "` + hub.URL + `"}`, "invalid"},
	} {
		if got := postNetworks(t, d, refused.site, refused.body); !strings.Contains(got, refused.want) {
			t.Errorf("%+v was answered with %s", refused, got)
		}
	}
	if n := requests.Load(); n > 0 {
		t.Fatalf("the hub had %d requests before anyone asked", n)
	}

	b.click("#networks", "Download the networks")
	b.see("#model [role=alert]", "503")
	b.see("#model [role=alert]", ask[contract.Status](d, "/status").Download.Error)
	b.audit("networks-failed")

	testkit.Copy(t, network.Speaker.Path(published), network.Speaker.Path(d.data+".part"))
	if err := os.Rename(d.data+".part", models.NetworkFolder(d.data)); err != nil {
		t.Fatal(err)
	}
	b.see("#model", "speaker network only")
	up.Store(true)
	b.click("#model", "Download the networks")
	b.see("#model", "3 of 6 MB")
	b.audit("networks-progress")
	close(goOn)
	b.see("#model", "in use")
	b.gone("#model :is(button, [role=alert])")
	b.open("/")
	b.gone("#networks")
}

func postNetworks(t *testing.T, d *daemon, site, body string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, d.url+"/api/v1/networks", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Sec-Fetch-Site", site)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(answer)
}
