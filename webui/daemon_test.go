package webui_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/testkit"
)

// daemon is the built binary, watching the folders of two stations.
type daemon struct {
	t             *testing.T
	url           string
	config, data  string
	radio, others string
}

func startDaemon(t *testing.T, settings string) *daemon {
	t.Helper()
	dir := t.TempDir()
	d := &daemon{t: t, config: filepath.Join(dir, "indexd.yaml"), radio: filepath.Join(dir, "radio"), others: filepath.Join(dir, "others")}
	d.data = filepath.Join(dir, "data")
	testkit.Write(t, filepath.Join(d.radio, "notes.txt"), nil)
	testkit.Write(t, filepath.Join(d.others, "notes.txt"), nil)
	testkit.Write(t, d.config, []byte(settings+`
data: data
settle: 100ms
scan_every: 1s
folders:
  - {path: radio, station: Radio One, time_zone: Europe/Oslo}
  - {path: others, station: Coast FM, time_zone: Europe/Oslo}
`))
	if strings.Contains(settings, "password:") {
		// A test that chooses the password logs in by itself.
		d.url = runServer(t, nil, "serve", "--config", d.config)
	} else {
		d.url = launch(t, "serve", "--config", d.config)
	}
	return d
}

// launch runs a command that serves pages until the test ends. It returns the address of a proxy that has logged in,
// and adds its cookie to every request.
func launch(t *testing.T, args ...string) string {
	t.Helper()
	const password = "the password of the tests"
	target, err := url.Parse(runServer(t, []string{"INDEXD_PASSWORD=" + password}, args...))
	if err != nil {
		t.Fatal(err)
	}
	var session []*http.Cookie
	front := httptest.NewServer(&httputil.ReverseProxy{
		FlushInterval: -1,
		ErrorLog:      slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Host = r.In.Host
			for _, cookie := range session {
				r.Out.AddCookie(cookie)
			}
		},
	})
	t.Cleanup(front.Close)
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.PostForm(front.URL+"/login", url.Values{"password": {password}})
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	session = response.Cookies()
	return front.URL
}

// runServer runs a command that serves pages until the test ends, and returns their address.
func runServer(t *testing.T, env []string, args ...string) string {
	t.Helper()
	var log strings.Builder
	command := exec.CommandContext(t.Context(), testkit.Binary(t), append(args, "--listen", "127.0.0.1:0")...)
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.Env, command.Stderr = append(os.Environ(), env...), &log
	stdout, err := command.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = command.Wait() // It reports the interruption.
		if t.Failed() {
			t.Logf("the daemon's log ends:\n%s", log.String()[max(0, log.Len()-2000):])
		}
	})
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if address, ok := strings.CutPrefix(lines.Text(), "Open "); ok {
			return address
		}
	}
	t.Fatal("the daemon ended without an address")
	return ""
}

func (d *daemon) run(args ...string) {
	d.t.Helper()
	testkit.Run(d.t, testkit.Binary(d.t), append(args, "--config", d.config)...)
}

func ask[T any](d *daemon, path string) (answer T) {
	d.t.Helper()
	response, err := http.Get(d.url + "/api/v1" + path)
	if err != nil {
		d.t.Fatal(err)
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || response.StatusCode != http.StatusOK {
		d.t.Fatalf("%s: %s, %v", path, response.Status, err)
	}
	return answer
}

func (d *daemon) waitForFiles(indexed int) {
	d.t.Helper()
	testkit.Eventually(d.t, fmt.Sprint(indexed, " files are indexed and labelled"), func() bool {
		status := ask[contract.Status](d, "/status")
		return status.Recordings.Indexed == indexed && !status.RelabelPending && len(status.Tasks) == 0
	})
}

// cut saves a stretch of the first newsroom programme, whose presenter speaks throughout.
func cut(t *testing.T, from, to int, path string) string {
	t.Helper()
	source := testkit.WAV(t, "newsroom", "programmes", "news-01")
	testkit.FFmpeg(t, "-ss", fmt.Sprint(from), "-to", fmt.Sprint(to), "-i", source, path)
	return path
}
