//go:build linux

// Command bench times the built indexd through its commands, a watched folder, the API and the
// pages, and prints the figures with their targets as Markdown. docs/speed.md describes it.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type options struct {
	Parts      []string          `arg:"" optional:"" help:"Any of ${parts}. The default is all."`
	Corpus     string            `type:"existingdir" env:"INDEXD_CORPUS" default:"../shared/corpus" help:"The speech corpus."`
	Cache      string            `type:"path" default:"${cache}" help:"Folder for the generated inputs. It needs 16 GB."`
	Network    string            `type:"existingdir" env:"INDEXD_TEST_NETWORK" help:"Folder with the networks, to time the neural tier."`
	Peer       map[string]string `placeholder:"NAME=PROGRAM" help:"Another diarizer, which is run as PROGRAM WAV_DIR OUT_DIR."`
	Whisper    string            `type:"existingdir" env:"INDEXD_TEST_WHISPER" help:"Folder with Whisper, to time speech recognition."`
	Recogniser map[string]string `placeholder:"NAME=PROGRAM" help:"Another speech recogniser, which is run as a peer is, and writes WebVTT."`
	Small      bool              `help:"Use small inputs, to try the benchmark itself. No target is judged."`
	Prepare    bool              `help:"Only generate the inputs that the cache lacks."`
}

// sizes are those of the inputs. Lengths are in seconds, and archives in hours.
type sizes struct {
	short, hour, day   int
	searched, compared int
	speakers           int
	// arrivals is the number of short recordings that are ingested during the searches.
	arrivals int
	// watch is the least time for which the idle daemon is watched.
	watch   time.Duration
	repeats int
	disk    uint64
}

var (
	fullSizes  = sizes{360, 3600, 24 * 3600, 100_000, 10_000, 5000, 100, time.Minute, 3, 16e9}
	smallSizes = sizes{60, 120, 600, 100, 50, 200, 4, time.Second, 1, 1e9}
)

type part struct {
	name    string
	measure func(*bench)
}

// The search part leaves its daemon running, so that it idles for minutes while the later parts run.
var parts = []part{
	{"enrol", (*bench).enrol}, {"search", (*bench).search}, {"analysis", (*bench).analysis}, {"library", (*bench).library},
	{"cores", (*bench).cores}, {"day", (*bench).longRecording}, {"start", (*bench).startUp}, {"drop", (*bench).drop},
	{"methods", (*bench).methods}, {"peers", (*bench).peers}, {"idle", (*bench).idle},
	{"words", (*bench).words}, {"recognition", (*bench).recognition},
}

// bench is one run. Its steps panic through check, which ends only the part that they belong to.
type bench struct {
	options
	sizes
	report
	ctx context.Context
	// scratch has the same path in every run, since the generated catalogs name a folder in it.
	scratch string
	memos   map[string]any
	daemons []*daemon
}

func main() {
	cache, _ := os.UserCacheDir()
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	var o options
	parser := kong.Parse(&o, kong.Vars{"parts": strings.Join(names, ", "), "cache": filepath.Join(cache, "indexd", "bench")})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, os.Stdout)
	stop()
	parser.FatalIfErrorf(err)
}

func run(ctx context.Context, o options, out io.Writer) error {
	for _, name := range o.Parts {
		if !slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) {
			return fmt.Errorf("there is no part %q; --help lists them", name)
		}
	}
	b := &bench{options: o, sizes: fullSizes, report: report{judged: !o.Small}, ctx: ctx, memos: map[string]any{}}
	if o.Small {
		b.sizes, b.Cache = smallSizes, filepath.Join(o.Cache, "small")
	}
	b.scratch = filepath.Join(b.Cache, "scratch")
	if err := b.attempt(part{"inputs", (*bench).prepare}); err != nil || o.Prepare {
		return err
	}
	var failures []error
	for _, p := range parts {
		if ctx.Err() == nil && (len(o.Parts) == 0 || slices.Contains(o.Parts, p.name)) {
			failures = append(failures, b.attempt(p))
		}
	}
	for _, d := range b.daemons {
		failures = append(failures, d.stop())
	}
	b.write(out)
	return errors.Join(append(failures, ctx.Err(), os.RemoveAll(b.scratch))...)
}

// prepare makes what the cache lacks of the inputs that the chosen parts need.
func (b *bench) prepare() {
	check(os.MkdirAll(b.Cache, 0o700))
	check(os.RemoveAll(b.scratch))
	var disk syscall.Statfs_t
	check(syscall.Statfs(b.Cache, &disk))
	if room := disk.Bavail*uint64(disk.Bsize) + uint64(folderSize(b.Cache)); room < b.disk {
		check(fmt.Errorf("%s has room for %d GB and needs %d; choose another with --cache", b.Cache, room/1e9, b.disk/1e9))
	}
	check(os.MkdirAll(b.incoming(), 0o700))
	if b.Prepare {
		for _, hours := range []int{b.compared / 10, b.compared, b.searched / 10, b.searched} {
			b.generated(hours)
		}
		b.encoded(mp3)
		b.encoded(studioWAV)
		b.recording(b.short)
		b.recording(b.day)
		b.arriving()
		b.strangers()
	}
}

type failure struct{ error }

func (b *bench) attempt(p part) (err error) {
	began := time.Now()
	defer func() {
		switch cause := recover().(type) {
		case nil:
			log.Printf("%s took %.0f s", p.name, time.Since(began).Seconds())
		case failure:
			err = fmt.Errorf("%s: %w", p.name, cmp.Or(b.ctx.Err(), cause.error))
		default:
			panic(cause)
		}
	}()
	p.measure(b)
	return nil
}

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// expect guards a figure against having timed the wrong thing.
func expect(holds bool, format string, args ...any) {
	if !holds {
		check(fmt.Errorf(format, args...))
	}
}

// once works something out at most once in a run.
func once[T any](b *bench, name string, work func() T) T {
	if _, known := b.memos[name]; !known {
		b.memos[name] = work()
	}
	return b.memos[name].(T)
}
