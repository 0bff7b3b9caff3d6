//go:build linux

package main

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/webui/api"
)

// token only has to keep the machine's other users out while a benchmark runs.
var token = rand.Text()

// settle is short only to save waiting. No figure includes it.
const settle = time.Second

// daemon is a running indexd serve.
type daemon struct {
	api.Client
	bench   *bench
	data    string
	process *exec.Cmd
	log     bytes.Buffer
	// startUp is the seconds until it answered.
	startUp float64
}

func (b *bench) serve(data string, folders []folders.Settings) *daemon {
	var watched []map[string]string
	for _, folder := range folders {
		watched = append(watched, map[string]string{"path": folder.Path, "station": folder.Station, "time_zone": folder.Zone})
	}
	// JSON is YAML too.
	settings := map[string]any{
		"listen": "127.0.0.1:0", "token": token, "settle": settle.String(), "reindex": map[string]string{"schedule": "off"}, "folders": watched,
	}
	check(os.WriteFile(filepath.Join(data, "indexd.yaml"), must(json.Marshal(settings)), 0o600))
	d := &daemon{Client: api.Client{Token: token}, bench: b, data: data, process: b.command(b.indexd(), "--data", data, "serve")}
	d.process.Stderr = &d.log
	stdout := must(d.process.StdoutPipe())
	// What the benchmark has just written must not slow the daemon's own writes.
	syscall.Sync()
	d.startUp = timed(func() {
		check(d.process.Start())
		b.daemons = append(b.daemons, d)
		line, _ := bufio.NewReader(stdout).ReadString('\n')
		d.URL = strings.TrimSuffix(strings.TrimSpace(strings.TrimPrefix(line, "Open ")), "/")
	})
	if d.URL == "" {
		check(fmt.Errorf("the daemon did not start: %w", d.stop()))
	}
	return d
}

// serveGenerated runs a daemon on a copy of a generated archive.
func (b *bench) serveGenerated(data string, hours int) *daemon {
	b.emptyIncoming()
	return b.serve(data, b.foldersOf(b.generated(hours)))
}

func (d *daemon) stop() error {
	if d.process.ProcessState != nil {
		return nil
	}
	_ = d.process.Process.Signal(syscall.SIGTERM) // Wait tells if it has ended by itself.
	if err := d.process.Wait(); err != nil {
		return fmt.Errorf("%w: %s", err, d.log.Bytes()[max(0, d.log.Len()-2000):])
	}
	return nil
}

func (d *daemon) cpu() float64 { return cpuOf(d.process.Process.Pid) }

func (d *daemon) peakMemory() float64 { return megabytesOf(d.process.Process.Pid, "VmHWM") }

func (d *daemon) status() (status contract.Status) {
	check(d.Get(d.bench.ctx, "/status", nil, &status))
	return status
}

// await polls the status until it is as wanted.
func (d *daemon) await(wanted func(contract.Status) bool) contract.Status {
	for ; ; time.Sleep(25 * time.Millisecond) {
		status := d.status()
		expect(status.Recordings.Failed == 0 && len(status.Problems) == 0, "%d files failed, and the problems are %q", status.Recordings.Failed, status.Problems)
		if wanted(status) {
			return status
		}
	}
}

func scanned(status contract.Status) bool {
	return !slices.ContainsFunc(status.Folders, func(f contract.FolderStatus) bool { return f.LastScan == nil })
}

func atRest(status contract.Status) bool {
	return scanned(status) && status.Recordings.Pending == 0 && len(status.Tasks) == 0 && !status.RelabelPending
}

// fetch gives the seconds until the whole of a page or an answer has arrived.
func (d *daemon) fetch(address string) float64 {
	request := must(http.NewRequestWithContext(d.bench.ctx, http.MethodGet, d.URL+address, nil))
	request.Header.Set("Authorization", "Bearer "+d.Token)
	began := time.Now()
	response, err := http.DefaultClient.Do(request)
	check(err)
	defer response.Body.Close()
	must(io.Copy(io.Discard, response.Body))
	expect(response.StatusCode == http.StatusOK, "%s: %s", address, response.Status)
	return time.Since(began).Seconds()
}

// run runs a command on the daemon's data folder.
func (d *daemon) run(args ...string) usage {
	return d.bench.execute(append([]string{d.bench.indexd(), "--data", d.data}, args...)...)
}

// dropInto makes files appear whole in a folder, as a move does.
func dropInto(dir string, files ...string) {
	for _, file := range files {
		check(os.Link(file, filepath.Join(dir, filepath.Base(file))))
	}
}
