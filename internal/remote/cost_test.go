//go:build long && unix

package remote

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"indexd/internal/archive"
	"indexd/internal/config"
	"indexd/internal/testkit"
	"indexd/pipeline"
	"indexd/speakers"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// process is a program whose CPU time is wanted. It is watched through its log, which costs it nothing.
type process struct {
	b       *testing.B
	command *exec.Cmd
	log     string
}

func start(b *testing.B, program string, args ...string) process {
	p := process{b, exec.CommandContext(b.Context(), program, args...), filepath.Join(b.TempDir(), "log")}
	log := must(os.Create(p.log))
	defer log.Close()
	p.command.Stdout, p.command.Stderr = log, log
	must(0, p.command.Start())
	return p
}

func (p process) await(text string, times int) (log []byte) {
	for ; bytes.Count(log, []byte(text)) < times; time.Sleep(100 * time.Millisecond) {
		before := len(log)
		testkit.Eventually(p.b, "it logs "+text, func() bool {
			log = must(os.ReadFile(p.log))
			return len(log) > before
		})
	}
	return log
}

// stop gives the CPU seconds of the process and its children.
func (p process) stop() float64 {
	must(0, p.command.Process.Signal(syscall.SIGTERM))
	_ = p.command.Wait() // Only the times matter.
	return (p.command.ProcessState.UserTime() + p.command.ProcessState.SystemTime()).Seconds()
}

func startBroker(b *testing.B) (p process, url string) {
	program := filepath.Join(b.TempDir(), "nats-server")
	testkit.Run(b, "go", "build", "-o", program, "github.com/nats-io/nats-server/v2")
	p = start(b, program, "--addr", "127.0.0.1", "--port", "-1", "--jetstream", "--store_dir", b.TempDir())
	return p, "nats://" + string(regexp.MustCompile(`127\.0\.0\.1:\d+`).Find(p.await("Server is ready", 1)))
}

// enrolled gives a function that starts a daemon on a new data folder with the newsroom's speakers.
func enrolled(b *testing.B) func(args ...string) (daemon process, data string) {
	library := b.TempDir()
	testkit.Run(b, testkit.Binary(b), "--data", library, "enroll", "--from", testkit.WAV(b, "newsroom", "enrol"))
	return func(args ...string) (process, string) {
		data := b.TempDir()
		must(0, os.CopyFS(data, os.DirFS(library)))
		return start(b, testkit.Binary(b), append([]string{"--data", data, "serve", "--listen", "127.0.0.1:0"}, args...)...), data
	}
}

// finish stops a daemon once it has indexed so many files, and linked their voices.
func finish(daemon process, data string, files int) float64 {
	daemon.await("file indexed", files)
	db := must(sql.Open("sqlite", "file:"+filepath.Join(data, "catalog.db")+"?mode=ro&_pragma=busy_timeout(60000)"))
	defer db.Close()
	for left := true; left; time.Sleep(200 * time.Millisecond) {
		must(0, db.QueryRow("SELECT EXISTS (SELECT 1 FROM voices WHERE chain IS NULL)").Scan(&left))
	}
	return daemon.stop()
}

// BenchmarkSpreading compares the CPU time of one daemon with that of a daemon, a broker and two
// workers, from start to exit. It keeps the least of each, since other work on the machine only adds.
func BenchmarkSpreading(b *testing.B) {
	serve := enrolled(b)
	for name, folder := range map[string]string{"wav": testkit.WAV(b, "newsroom", "programmes"), "opus": testkit.Corpus(b, "newsroom", "programmes")} {
		b.Run(name, func(b *testing.B) {
			files := len(must(filepath.Glob(filepath.Join(folder, "*."+name))))
			var local, spread []float64
			for b.Loop() {
				daemon, data := serve(folder)
				local = append(local, finish(daemon, data, files))

				broker, url := startBroker(b)
				daemon, data = serve(folder, "--nats", url)
				worker := []string{"--data", b.TempDir(), "worker", folder, "--nats", url}
				one, two := start(b, testkit.Binary(b), worker...), start(b, testkit.Binary(b), worker...)
				parts := []float64{finish(daemon, data, files), one.stop() + two.stop(), broker.stop()}
				spread = append(spread, parts[0]+parts[1]+parts[2])
				b.Logf("local %.2f s; daemon, workers and broker %.2f s", local[len(local)-1], parts)
			}
			b.ReportMetric(slices.Min(local), "local-cpu-s")
			b.ReportMetric(slices.Min(spread), "spread-cpu-s")
			b.ReportMetric(100*(slices.Min(spread)/slices.Min(local)-1), "%-more")
		})
	}
}

// BenchmarkIntake has a worker with many slots answer at once, each time with an hour that is put
// together from real analyses. The daemon stores, labels, links and indexes them.
func BenchmarkIntake(b *testing.B) {
	const hours, slots = 1000, 256
	serve, folder := enrolled(b), b.TempDir()
	var programmes []*pipeline.Analysis
	for _, path := range must(filepath.Glob(filepath.Join(testkit.WAV(b, "newsroom", "programmes"), "*.wav"))) {
		job := archive.Job{Path: path, Model: speakers.Default().ID(), Depth: archive.Full}
		programmes = append(programmes, must(archive.RunJob(b.Context(), speakers.Default(), job)).Analysis)
	}
	for i := range hours {
		testkit.Write(b, filepath.Join(folder, fmt.Sprint(i, ".wav")), []byte("no audio"))
	}
	example := hourOf(programmes, "")
	b.Logf("an hour such as this has %d voices, and is a result of %d KB", len(example.Analysis.Voices), len(encode(example))>>10)
	for b.Loop() {
		broker, url := startBroker(b)
		daemon, data := serve(folder, "--nats", url)
		daemon.await("workers can join", 1)
		ctx, stop := context.WithCancel(b.Context())
		answerAtOnce(ctx, b, url, folder, slots, func(path string) *archive.JobResult { return hourOf(programmes, path) })
		daemon.await("file indexed", 1)
		began := time.Now()
		b.ReportMetric(hours/finish(daemon, data, hours), "hours/daemon-cpu-s")
		b.ReportMetric(hours/time.Since(began).Seconds(), "hours/s")
		b.ReportMetric(hours/broker.stop(), "hours/broker-cpu-s")
		b.ReportMetric(float64(must(os.Stat(filepath.Join(data, "catalog.db"))).Size())/hours/1000, "catalog-KB/hour")
		stop()
	}
}

func hourOf(programmes []*pipeline.Analysis, path string) *archive.JobResult {
	hour := &pipeline.Analysis{Model: programmes[0].Model}
	result := &archive.JobResult{Analysis: hour}
	for _, i := range rand.Perm(len(programmes)) {
		for _, voice := range programmes[i].Voices {
			voice.Turns = slices.Clone(voice.Turns)
			for t := range voice.Turns {
				voice.Turns[t].Start += hour.Duration
				voice.Turns[t].End += hour.Duration
			}
			hour.Voices = append(hour.Voices, voice)
		}
		hour.Loudness = append(hour.Loudness, programmes[i].Loudness...)
		if hour.Duration += programmes[i].Duration; hour.Duration >= 3500 {
			break
		}
	}
	result.Fingerprint.Sum, result.Fingerprint.Opening, result.Fingerprint.Stem = path, path, path
	for range hour.Loudness {
		result.Fingerprint.Marks = append(result.Fingerprint.Marks, rand.Uint64())
	}
	return result
}

func answerAtOnce(ctx context.Context, b *testing.B, url, folder string, slots int, resultFor func(path string) *archive.JobResult) {
	settings := config.Default().NATS
	settings.URL = url
	w := &Worker{
		Folders: Folders{folder: folder}, Model: speakers.Default(), Slots: slots, name: "instant", broker: must(connect(settings, "instant")),
		Version: strings.Fields(string(testkit.Run(b, testkit.Binary(b), "--version")))[1],
	}
	w.timeout.Store(int64(settings.Timeout))
	context.AfterFunc(ctx, w.conn.Close)
	go w.keepInTouch(ctx)
	for range slots {
		go w.takeTickets(ctx, func(ctx context.Context, ticket jetstream.Msg) verdict {
			r := w.take(ticket)
			next := w.insist(ctx, r)
			for r.First = false; next.Verdict == carryOn; next = w.insist(ctx, r) {
				if r.Depth, r.Result = next.Job.Depth, resultFor(next.Job.Path); r.Depth == archive.Opening {
					r.Result.Analysis, r.Result.Fingerprint.Marks = nil, nil
				}
			}
			return next.Verdict
		})
	}
}
