//go:build long

package remote

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"math"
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
	"golang.org/x/sys/unix"

	"indexd/internal/config"
	"indexd/internal/job"
	"indexd/internal/models"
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

// cpu is the CPU seconds that a running process has used.
func (p process) cpu() float64 {
	var used unix.Timespec
	const schedulerClock = 2
	must(0, unix.ClockGettime(int32(^p.command.Process.Pid<<3|schedulerClock), &used))
	return time.Duration(used.Nano()).Seconds()
}

// awaitLinks waits until so many voices are linked, or all, and counts those that are.
func awaitLinks(data string, enough int) (linked, voices int) {
	db := must(sql.Open("sqlite", "file:"+filepath.Join(data, "catalog.db")+"?mode=ro&_pragma=busy_timeout(60000)"))
	defer db.Close()
	for ; ; time.Sleep(100 * time.Millisecond) {
		if must(0, db.QueryRow("SELECT count(chain), count(*) FROM voices").Scan(&linked, &voices)); linked >= min(enough, voices) {
			return linked, voices
		}
	}
}

// BenchmarkSpreading compares the CPU time of one daemon with that of a daemon, a broker and two
// workers, from start to exit. The audio is the kind that is quickest to analyse.
func BenchmarkSpreading(b *testing.B) {
	serve, folder := enrolled(b), testkit.WAV(b, "newsroom", "programmes")
	finish := func(daemon process, data string) float64 {
		daemon.await("file indexed", len(must(filepath.Glob(filepath.Join(folder, "*.wav")))))
		awaitLinks(data, math.MaxInt)
		return daemon.stop()
	}
	var local, spread float64
	for b.Loop() {
		broker, url := startBroker(b)
		// They run side by side, so that other work on the machine slows both alike.
		alone, ownData := serve(folder)
		daemon, data := serve(folder, "--nats", url)
		worker := []string{"--data", b.TempDir(), "worker", folder, "--nats", url}
		one, two := start(b, testkit.Binary(b), worker...), start(b, testkit.Binary(b), worker...)
		parts := []float64{finish(daemon, data), one.stop() + two.stop(), broker.stop()}
		whole := finish(alone, ownData)
		b.Logf("local %.2f s; daemon, workers and broker %.2f s", whole, parts)
		local, spread = local+whole, spread+parts[0]+parts[1]+parts[2]
	}
	b.ReportMetric(100*(spread/local-1), "%-more-cpu")
}

// BenchmarkIntake has a worker with many slots answer at once, each time with an hour that is put
// together from real analyses. The daemon stores, labels, links and indexes them.
func BenchmarkIntake(b *testing.B) {
	const hours, slots = 150, 64
	serve, folder := enrolled(b), b.TempDir()
	var programmes []*pipeline.Analysis
	for _, path := range must(filepath.Glob(filepath.Join(testkit.WAV(b, "newsroom", "programmes"), "*.wav"))) {
		reader := job.NewReader(speakers.Default(), nil, &job.Progress{})
		programmes = append(programmes, must(reader.Run(b.Context(), job.Job{Path: path, Model: speakers.Default().ID(), Stage: job.Analysis})).Analysis)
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
		idle := daemon.cpu()
		ctx, stop := context.WithCancel(b.Context())
		answerAtOnce(ctx, b, url, folder, slots, func(path string) *job.Result { return hourOf(programmes, path) })
		daemon.await("file indexed", hours)
		stop()
		// Linking lags behind, so it is timed alone, over whole steps. It costs more once there are more voices.
		linked, voices := awaitLinks(data, 0)
		perVoice := func(from int) float64 {
			from, _ = awaitLinks(data, from)
			before := daemon.cpu()
			to, _ := awaitLinks(data, from+500)
			if to == from {
				b.Fatal("linking kept up, so its cost cannot be told apart")
			}
			cost := (daemon.cpu() - before) / float64(to-from)
			b.Logf("voices %d to %d of %d were linked at %.1f ms each", from, to, voices, 1000*cost)
			return cost
		}
		stored := daemon.cpu() - idle
		b.ReportMetric(1000*(stored-perVoice(linked+1)*float64(linked))/hours, "store-ms/hour")
		b.ReportMetric(1000*perVoice(4000)*float64(voices)/hours, "link-ms/hour")
		b.ReportMetric(1000*broker.stop()/hours, "broker-ms/hour")
		daemon.stop()
	}
}

func hourOf(programmes []*pipeline.Analysis, path string) *job.Result {
	hour := &pipeline.Analysis{Model: programmes[0].Model}
	result := &job.Result{Analysis: hour}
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

func answerAtOnce(ctx context.Context, b *testing.B, url, folder string, slots int, resultFor func(path string) *job.Result) {
	settings := config.Default().NATS
	settings.URL = url
	w := &Worker{
		Folders: Folders{folder: folder}, Model: speakers.Default(), Slots: slots, name: "instant", broker: must(connect(settings, "instant")),
		FindModel: func(string) *speakers.Model { return nil },
		Whisper:   models.NewWhisper("", models.WhisperOff),
		Version:   strings.Fields(string(testkit.Run(b, testkit.Binary(b), "--version")))[1],
	}
	w.timeout.Store(int64(settings.Timeout))
	context.AfterFunc(ctx, w.conn.Close)
	go w.sendHeartbeats(ctx)
	for range slots {
		go w.takeTickets(ctx, func(ctx context.Context, ticket jetstream.Msg) action {
			r := w.firstReport(ticket)
			next := w.sendUntilAnswered(ctx, r)
			for r.First = false; next.Verdict == proceed; next = w.sendUntilAnswered(ctx, r) {
				if r.Stage, r.Result = next.Job.Stage, resultFor(next.Job.Path); r.Stage == job.Opening {
					r.Result.Analysis, r.Result.Fingerprint.Marks = nil, nil
				}
			}
			return next.Verdict
		})
	}
}
