package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/testkit"
	"indexd/pipeline/audio"
	"indexd/webui/api"
)

// siteToken is the token of every site's daemon.
const siteToken = "the-token-of-the-tests"

// site is one installation, driven through the built binary: a data folder and a watched folder.
type site struct {
	*testing.T
	data, watched, config string
	env                   []string
	// binary is the program to run, if it is not the one built from this source.
	binary string
	// attributes say which user runs it, if that is not the test's.
	attributes *syscall.SysProcAttr
}

func newSite(t *testing.T) *site {
	t.Helper()
	return siteIn(t, t.TempDir())
}

func siteIn(t *testing.T, root string) *site {
	t.Helper()
	s := &site{T: t, data: filepath.Join(root, "data"), watched: filepath.Join(root, "archive"), config: filepath.Join(root, "indexd.yaml")}
	if err := os.Mkdir(s.watched, 0o755); err != nil {
		t.Fatal(err)
	}
	testkit.Write(t, s.config, []byte("listen: 127.0.0.1:0\nsettle: 50ms\nreindex: {schedule: 'off'}\nfolders: [archive]\n"))
	return s
}

func (s *site) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(s.Context(), cmp.Or(s.binary, testkit.Binary(s)), args...)
	command.Env = slices.Concat(os.Environ(), []string{"INDEXD_DATA=" + s.data, "INDEXD_CONFIG=" + s.config, "INDEXD_TOKEN=" + siteToken}, s.env)
	command.SysProcAttr = s.attributes
	return command
}

// try runs a command. A failure holds its standard error.
func (s *site) try(args ...string) (string, error) {
	var stderr bytes.Buffer
	command := s.command(args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("indexd %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(output), err
}

func (s *site) run(args ...string) string {
	s.Helper()
	output, err := s.try(args...)
	if err != nil {
		s.Fatal(err)
	}
	return output
}

// printed runs a command with --json.
func printed[T any](s *site, args ...string) (result T) {
	s.Helper()
	if err := json.Unmarshal([]byte(s.run(append(args, "--json")...)), &result); err != nil {
		s.Fatal(err)
	}
	return result
}

// process is a command in the background.
type process struct {
	*testing.T
	// Client is set once a daemon answers. It holds every answer against the OpenAPI file.
	api.Client
	command *exec.Cmd
	log     string
	ended   chan struct{}
}

func (s *site) start(args ...string) *process {
	s.Helper()
	p := &process{T: s.T, command: s.command(args...), log: filepath.Join(s.TempDir(), "log"), ended: make(chan struct{})}
	log, err := os.Create(p.log)
	if err != nil {
		s.Fatal(err)
	}
	defer log.Close()
	p.command.Stdout, p.command.Stderr = log, log
	if err := p.command.Start(); err != nil {
		s.Fatal(err)
	}
	go func() {
		_ = p.command.Wait() // ProcessState tells.
		close(p.ended)
	}()
	s.Cleanup(func() {
		p.kill()
		if output := p.output(); s.Failed() {
			s.Logf("indexd %s:\n%s", args[0], output[max(0, len(output)-2000):])
		}
	})
	return p
}

func (s *site) serve(args ...string) *process {
	s.Helper()
	return s.start(append([]string{"serve"}, args...)...).answering()
}

var announcement = regexp.MustCompile(`Open (http\S+)\n`)

func (p *process) answering() *process {
	p.Helper()
	p.await("the daemon answers", func() bool { return announcement.MatchString(p.output()) })
	p.Client = api.Client{URL: announcement.FindStringSubmatch(p.output())[1], Token: siteToken, Transport: newConformance(p.T)}
	return p
}

// await is testkit.Eventually, but gives up when the process ends.
func (p *process) await(what string, done func() bool) {
	p.Helper()
	testkit.Eventually(p, what, func() bool {
		select {
		case <-p.ended:
			p.Fatalf("it ended before %s", what)
		default:
		}
		return done()
	})
}

func (p *process) output() string {
	content, _ := os.ReadFile(p.log)
	return string(content)
}

func (p *process) kill() {
	_ = p.command.Process.Kill() // It may have ended.
	<-p.ended
}

// stop sends SIGTERM, and expects a clean end.
func (p *process) stop() {
	p.Helper()
	if err := p.command.Process.Signal(syscall.SIGTERM); err != nil {
		p.Fatal(err)
	}
	if <-p.ended; !p.command.ProcessState.Success() {
		p.Fatalf("after SIGTERM: %v", p.command.ProcessState)
	}
}

func fetch[T any](p *process, path string) (result T) {
	p.Helper()
	if err := p.Get(p.Context(), path, nil, &result); err != nil {
		p.Fatalf("GET %s: %v", path, err)
	}
	return result
}

// awaitFiles waits until the files are as counted, and all work is done.
func (p *process) awaitFiles(want contract.Counts) (status contract.Status) {
	p.Helper()
	p.await(fmt.Sprintf("the files are %+v", want), func() bool {
		status = fetch[contract.Status](p, "/status")
		return status.Recordings == want && status.Queue.Waiting == 0 && !status.RelabelPending && !status.Reindex.Running
	})
	return status
}

// cut saves part of a file of the newsroom set.
func cut(t *testing.T, source string, start, end float64, to string) {
	t.Helper()
	samples, err := audio.ReadAll(t.Context(), testkit.WAV(t, "newsroom", source), audio.Options{Start: start, End: end})
	var wav bytes.Buffer
	if err == nil {
		_, err = wav.Write(audio.EncodeWAV(samples))
	}
	if err != nil {
		t.Fatal(err)
	}
	testkit.Write(t, to, wav.Bytes())
}

// The small scene: Ada presents on three days. Ben is her guest on Tuesday, and a stranger after.
const (
	ada, ben  = "Ada Okafor", "Björn Íto"
	tuesday   = "2019-03-05_0700_news.wav"
	wednesday = "2019-03-06_0700_news.wav"
	thursday  = "2019-03-07_0700_news.wav"
)

func writeProgrammes(t *testing.T, folder string) {
	t.Helper()
	cut(t, "programmes/news-01", 8, 72.3, filepath.Join(folder, tuesday))
	cut(t, "programmes/news-01", 80.6, 124, filepath.Join(folder, wednesday))
	cut(t, "programmes/news-01", 124, 158.2, filepath.Join(folder, thursday))
}

func writeVoices(t *testing.T, folder string) string {
	t.Helper()
	cut(t, "enrol/reader-3663/clip", 0, 40, filepath.Join(folder, ada, "clip.wav"))
	cut(t, "enrol/reader-1993/clip", 0, 40, filepath.Join(folder, ben, "clip.wav"))
	return folder
}

// findings is what a user finds, without ids and times, in a form that can be compared.
func (s *site) findings() string {
	s.Helper()
	var lines []string
	for _, hit := range printed[contract.Results](s, "search").Hits {
		line := fmt.Sprintf("%s in %s, %.3f, confirmed %v:", hit.Speaker, filepath.Base(hit.Path), hit.Confidence, hit.Confirmed)
		for _, turn := range hit.Turns {
			line += " " + spanOf(turn).String()
		}
		lines = append(lines, line)
	}
	for _, speaker := range printed[contract.SpeakerList](s, "speakers").Speakers {
		lines = append(lines, fmt.Sprintf("%s has %d samples and %d recordings", speaker.Name, speaker.SampleCount, speaker.Recordings))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// snapshot describes a tree well enough to show any write to it.
func snapshot(t *testing.T, root string) string {
	t.Helper()
	var text strings.Builder
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			fmt.Fprintln(&text, path, info.Size(), info.Mode(), info.ModTime().UnixNano())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return text.String()
}
