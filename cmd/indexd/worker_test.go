package main

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"indexd/internal/config"
	"indexd/internal/contract"
	"indexd/internal/remote"
	"indexd/internal/testkit"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// clusterTimeout is short, since tests wait for it, and long enough for a busy machine.
const clusterTimeout = 3 * time.Second

// cluster is a site whose daemon leaves analysis to workers.
type cluster struct {
	*site
	broker *broker
	url    string
	// workerEnv is added to the environment of the workers that start from now on.
	workerEnv []string
}

func newCluster(t *testing.T, options server.Options) *cluster {
	t.Helper()
	options.JetStream = true
	c := &cluster{site: newSite(t), broker: startBroker(t, options)}
	c.url = c.broker.ClientURL()
	c.configure(fmt.Sprintf("nats: {timeout: %s}", clusterTimeout))
	return c
}

func (s *site) configure(lines string) {
	s.Helper()
	content, err := os.ReadFile(s.config)
	if err != nil {
		s.Fatal(err)
	}
	testkit.Write(s, s.config, append(content, lines+"\n"...))
}

func (c *cluster) daemon() *process { return c.serve("--nats", c.url) }

func (c *cluster) worker(slots int, args ...string) *process {
	c.Helper()
	machine := newSite(c.T)
	machine.env = c.workerEnv
	machine.configure(fmt.Sprintf("workers: %d", slots))
	c.Cleanup(func() {
		if _, err := os.Stat(machine.data); err == nil {
			c.Error("a worker made a data folder")
		}
	})
	return machine.start(append([]string{"worker", "--nats", c.url}, args...)...)
}

// gate stands in for a slow share: while it is shut, a worker's ffmpeg stops after 75 seconds of
// audio, which is past a file's opening.
type gate struct {
	*testing.T
	dir string
}

func (c *cluster) shutGate() gate {
	c.Helper()
	g := gate{c.T, c.TempDir()}
	script := fmt.Sprintf(`#!%s
'%s' "$@" | { head -c 2400000; while [ -e '%[3]s/shut' ]; do : >'%[3]s'/waits.$$; sleep 0.2; done; cat; }
`, testkit.Need(c, "sh"), testkit.Need(c, "ffmpeg"), g.dir)
	if err := os.WriteFile(filepath.Join(g.dir, "ffmpeg"), []byte(script), 0o755); err != nil {
		c.Fatal(err)
	}
	testkit.Write(c, filepath.Join(g.dir, "shut"), nil)
	c.workerEnv = []string{"PATH=" + g.dir + string(os.PathListSeparator) + os.Getenv("PATH")}
	return g
}

// arrivals counts the decoders that have come to the gate.
func (g gate) arrivals() int {
	waiting, _ := filepath.Glob(filepath.Join(g.dir, "waits.*"))
	return len(waiting)
}

func (g gate) await(arrivals int) {
	g.Helper()
	testkit.Eventually(g, fmt.Sprint(arrivals, " decoders came to the gate"), func() bool { return g.arrivals() >= arrivals })
}

func (g gate) open() {
	g.Helper()
	if err := os.Remove(filepath.Join(g.dir, "shut")); err != nil {
		g.Fatal(err)
	}
}

// writeFLAC saves 100 seconds of a programme.
func writeFLAC(t *testing.T, path string, start float64) {
	t.Helper()
	wav := filepath.Join(t.TempDir(), "part.wav")
	cut(t, "programmes/news-01", start, start+100, wav)
	testkit.FFmpeg(t, "-i", wav, "-compression_level", "0", path)
}

func writeTone(t *testing.T, path string, seconds int) {
	t.Helper()
	samples := make([]float32, seconds*audio.Rate)
	for i := range samples {
		samples[i] = float32(math.Sin(float64(i*seconds)/10)) / 4
	}
	var wav bytes.Buffer
	if _, err := wav.Write(audio.EncodeWAV(samples)); err != nil {
		t.Fatal(err)
	}
	testkit.Write(t, path, wav.Bytes())
}

func (p *process) awaitLog(text string, times int) {
	p.Helper()
	p.await("it logs "+text, func() bool { return strings.Count(p.output(), text) >= times })
}

func (p *process) awaitProblem(part string) (problems string) {
	p.Helper()
	p.await("the status says "+part, func() bool {
		problems = strings.Join(fetch[contract.Status](p, "/status").Problems, "\n")
		return strings.Contains(problems, part)
	})
	return problems
}

// rows gives the first column of a query of the catalog.
func (s *site) rows(query string) (rows []string) {
	s.Helper()
	db, err := sql.Open("sqlite", "file:"+filepath.Join(s.data, "catalog.db")+"?mode=ro&_pragma=busy_timeout(60000)")
	if err != nil {
		s.Fatal(err)
	}
	defer db.Close()
	found, err := db.QueryContext(s.Context(), query)
	if err != nil {
		s.Fatal(err)
	}
	defer found.Close()
	for found.Next() {
		rows = append(rows, "")
		if err := found.Scan(&rows[len(rows)-1]); err != nil {
			s.Fatal(err)
		}
	}
	if err := found.Err(); err != nil {
		s.Fatal(err)
	}
	return rows
}

// catalog lists all that analysis has stored, without the ids, which follow the order of arrival.
func (s *site) catalog() []string {
	s.Helper()
	return s.rows(`
		SELECT concat_ws(' ', 'recording', audio, analysis, model, settings, duration, damage, hex(music), hex(loudness)) FROM recordings
		UNION ALL SELECT concat_ws(' ', 'audio', sum, opening, stem) FROM audio
		UNION ALL SELECT concat_ws(' ', 'file', path, size, modified, state, audio, tags) FROM files
		UNION ALL SELECT concat_ws(' ', 'airing', audio, station, aired, source, title, gone) FROM airings JOIN recordings ON recording = recordings.id
		UNION ALL SELECT concat_ws(' ', 'voice', audio, talk, hex(turns), outcome, confidence, (SELECT name FROM speakers WHERE id = speaker), hex(print))
			FROM voices JOIN recordings ON recording = recordings.id JOIN voiceprints ON voice = voices.id
		UNION ALL SELECT concat_ws(' ', 'job', path, state, reason) FROM jobs
		ORDER BY 1`)
}

func TestTwoWorkersGiveTheSameCatalogAsALocalRun(t *testing.T) {
	t.Parallel()
	local, voices := newSite(t), writeVoices(t, t.TempDir())
	const long = 3
	for i := range long {
		writeFLAC(t, filepath.Join(local.watched, fmt.Sprintf("2019-03-0%d_0700 Ørsta.flac", i+1)), float64(100*i))
	}
	testkit.Copy(t, filepath.Join(local.watched, "2019-03-01_0700 Ørsta.flac"), filepath.Join(local.watched, "repeats", "2019-04-01.flac"))
	testkit.Write(t, filepath.Join(local.watched, "broken.wav"), []byte("RIFF\x10\x00\x00\x00WAVEnothing here"))
	counts := contract.Counts{Indexed: long + 1, Failed: 1}
	local.run("enroll", "--from", voices)
	backup := filepath.Join(t.TempDir(), "enrolled.zip")
	local.run("backup", backup)
	d := local.serve()
	d.awaitFiles(counts)
	d.stop()
	wantCatalog, wantFindings, untouched := local.catalog(), local.findings(), snapshot(t, local.watched)
	if !strings.Contains(wantFindings, ada+" in ") {
		t.Fatalf("the local run found only:\n%s", wantFindings)
	}

	// Each event comes while both workers are in the middle of a file.
	type scene struct {
		*cluster
		gate        gate
		d, one, two *process
	}
	for name, event := range map[string]func(*scene){
		"when they are slow": func(s *scene) {
			time.Sleep(2 * clusterTimeout)
			if status := fetch[contract.Status](s.d, "/status"); s.gate.arrivals() != 2 || len(status.Workers) != 2 || status.Queue.Workers != 2 {
				s.Errorf("%d decoders were started, and the status is %+v", s.gate.arrivals(), status)
			}
		},
		"when one is killed":  func(s *scene) { s.one.kill() },
		"when one is stopped": func(s *scene) { s.one.stop() },
		"when the broker restarts": func(s *scene) {
			s.broker.stop()
			s.gate.open()
			s.one.awaitLog("will be sent again", 1)
			time.Sleep(clusterTimeout)
			testkit.Write(s, filepath.Join(s.gate.dir, "shut"), nil)
			s.broker.start()
		},
		"when the broker loses its store": func(s *scene) {
			s.broker.stop()
			s.broker.options.StoreDir = s.TempDir()
			s.broker.start()
		},
		"when every report comes twice": func(s *scene) {
			echo, err := nats.Connect(s.url, nats.NoEcho())
			s.d.must(err)
			s.Cleanup(echo.Close)
			_, err = echo.Subscribe("indexd.report", func(m *nats.Msg) { _ = echo.PublishRequest(m.Subject, "nobody", m.Data) })
			s.d.must(errors.Join(err, echo.Flush()))
		},
		"when the daemon is killed": func(s *scene) {
			s.d.kill()
			s.d = s.daemon()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Every analysis is larger than this broker's messages.
			s := &scene{cluster: newCluster(t, server.Options{MaxPayload: 2048})}
			s.run("restore", backup)
			testkit.Write(t, s.config, fmt.Appendf(nil, "{listen: '127.0.0.1:0', settle: 50ms, folders: ['%s'], nats: {timeout: %s}}", local.watched, clusterTimeout))
			mount := filepath.Join(t.TempDir(), "mount")
			if err := os.Symlink(local.watched, mount); err != nil {
				t.Skip(err)
			}
			s.gate = s.shutGate()
			s.d, s.one, s.two = s.daemon(), s.worker(1, local.watched), s.worker(1, mount, "--map", local.watched+"="+mount)
			s.gate.await(2)
			event(s)
			s.gate.open()
			status := s.d.awaitFiles(counts)
			testkit.Eventually(t, "the queue is empty", func() bool { return s.broker.stream("indexd").Msgs == 0 })
			if s.broker.stream("OBJ_indexd").LastSeq == 0 || status.Queue.TotalFailures > 1 || status.Queue.TotalAnalysed != long {
				t.Errorf("the object store was not used, or the queue is %+v", status.Queue)
			}
			s.d.stop()
			if got := s.catalog(); !slices.Equal(got, wantCatalog) {
				t.Errorf("the catalog is\n%.200q\nand locally\n%.200q", got, wantCatalog)
			}
			if got := s.findings(); got != wantFindings || snapshot(t, local.watched) != untouched {
				t.Errorf("the archive was written to, or search finds\n%s\nand locally\n%s", got, wantFindings)
			}
		})
	}
}

func TestFilesWaitForAWorkerAndANewArrivalGoesFirst(t *testing.T) {
	t.Parallel()
	c := newCluster(t, server.Options{})
	const backlog = 5
	for i := range backlog {
		path := filepath.Join(c.watched, fmt.Sprint("old", i, ".wav"))
		writeTone(t, path, i+1)
		if long := time.Now().AddDate(-1, 0, 0); os.Chtimes(path, long, long) != nil {
			t.Fatal("cannot date ", path)
		}
	}
	d := c.daemon()
	d.awaitProblem("no worker is connected")
	d.expect("/status", "No worker is connected")
	queued := func(files int) {
		d.await("the files are queued", func() bool { return fetch[contract.Status](d, "/status").Queue.Waiting == files })
	}
	queued(backlog)
	writeTone(t, filepath.Join(c.watched, "today.wav"), backlog+1)
	queued(backlog + 1)
	if tried := c.rows("SELECT path FROM jobs WHERE attempts > 0"); len(tried) > 0 {
		t.Errorf("with no worker, attempts were counted for %s", tried)
	}

	worker := c.worker(1, c.watched)
	status := d.awaitFiles(contract.Counts{Indexed: backlog + 1})
	if first := regexp.MustCompile(`\w+\.wav`).FindString(worker.output()); first != "today.wav" {
		t.Errorf("%s was analysed first", first)
	}
	if len(status.Workers) != 1 || status.Workers[0].Analysed != backlog+1 || status.Workers[0].Speed <= 0 || len(status.Problems) > 0 {
		t.Fatalf("the status is %+v", status)
	}
	name := status.Workers[0].Name
	d.expect("/metrics", fmt.Sprintf("indexd_worker_audio_seconds_total{worker=%q} 21\n", name))
	if page := d.expect("/status", name); !strings.Contains(page, "times real time") || !strings.Contains(c.run("status"), name) {
		t.Error("the page lacks the worker's rate, or the command its name")
	}
	worker.stop()
	d.awaitProblem("no worker is connected")
}

func TestAFileThatKillsEveryWorkerIsSetAside(t *testing.T) {
	t.Parallel()
	c := newCluster(t, server.Options{})
	writeFLAC(t, filepath.Join(c.watched, "fatal.flac"), 0)
	gate, d := c.shutGate(), c.daemon()
	const mostDeaths = 8
	deaths := 0
	for worker := c.worker(1, c.watched); ; worker = c.worker(1, c.watched) {
		d.await("the file is read or set aside", func() bool {
			return gate.arrivals() > deaths || fetch[contract.Status](d, "/status").Recordings.Failed > 0
		})
		if gate.arrivals() == deaths || deaths > mostDeaths {
			break
		}
		worker.kill()
		deaths++
	}
	if failures := c.run("failures"); deaths != mostDeaths || !strings.Contains(failures, "died 8 times") {
		t.Errorf("after %d deaths: %s", deaths, failures)
	}
	gate.open()
	c.run("retry")
	d.awaitFiles(contract.Counts{Indexed: 1})
}

func TestAWorkerReadsOnlyUnderItsFolders(t *testing.T) {
	t.Parallel()
	c := newCluster(t, server.Options{})
	radio, outside := filepath.Join(c.watched, "radio"), t.TempDir()
	writeTone(t, filepath.Join(radio, "own.wav"), 1)
	writeTone(t, filepath.Join(c.watched, "radio2", "other.wav"), 2)
	writeTone(t, filepath.Join(outside, "linked.wav"), 3)
	if err := os.Symlink(outside, filepath.Join(radio, "link")); err != nil {
		t.Skip(err)
	}
	d := c.daemon()
	c.worker(1, radio)
	d.awaitProblem("no worker was given the folder " + c.watched)
	d.awaitProblem("a link to a place outside the worker's folders")
	if got := fetch[contract.Status](d, "/status").Recordings; got != (contract.Counts{Indexed: 1, Pending: 1, Failed: 1}) {
		t.Errorf("the files are %+v", got)
	}
	if tried := c.rows("SELECT path FROM jobs WHERE attempts > 0"); len(tried) != 1 {
		t.Errorf("attempts were counted for %s", tried)
	}
	c.worker(1, c.watched, outside)
	d.awaitFiles(contract.Counts{Indexed: 3})
}

func TestWhatOneWorkerCannotReadGoesToAnother(t *testing.T) {
	t.Parallel()
	c := newCluster(t, server.Options{})
	d, elsewhere := c.daemon(), t.TempDir()
	writeTone(t, filepath.Join(elsewhere, "0.wav"), 9)
	misled := c.worker(1, elsewhere, "--map", c.watched+"="+elsewhere)
	writeTone(t, filepath.Join(c.watched, "0.wav"), 1)
	misled.awaitLog("is not the file that the daemon sees", 1)

	c.worker(1, c.watched)
	failures := d.awaitFiles(contract.Counts{Indexed: 1}).Queue.TotalFailures
	for i := 1; i < 5; i++ {
		writeTone(t, filepath.Join(c.watched, fmt.Sprint(i, ".wav")), i+1)
	}
	if status := d.awaitFiles(contract.Counts{Indexed: 5}); status.Queue.TotalFailures != failures || status.AudioSeconds != 15 {
		t.Errorf("the status is %+v", status)
	}
}

func TestAWorkerOfAnotherVersionOrModelTakesNoJobAndSaysWhy(t *testing.T) {
	t.Parallel()
	version := strings.Fields(newSite(t).run("--version"))[1]
	for reason, daemon := range map[string]struct{ version, model string }{
		"and the daemon v0.0.1":     {"v0.0.1", speakers.Default().ID()},
		"and the daemon 0123456789": {version, "0123456789"},
	} {
		c := newCluster(t, server.Options{})
		settings := config.Default().NATS
		settings.URL = c.url
		pool, err := remote.NewPool(settings, daemon.version)
		if err != nil {
			t.Fatal(err)
		}
		go pool.Run(t.Context(), func() string { return daemon.model }, func() {})
		c.worker(1, c.watched).awaitLog(reason, 1)
		workers, problems := pool.Status()
		if pool.Slots() != 0 || pool.Reaches(c.watched) || !strings.Contains(workers[0].Problem, reason) || !strings.Contains(problems[0], reason) {
			t.Errorf("the daemon shows %+v and %q", workers, problems)
		}
	}
}
