package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"indexd/internal/config"
	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/library"
	"indexd/internal/models"
	"indexd/internal/parallel"
	"indexd/internal/wait"
	"indexd/internal/whisper"
	"indexd/internal/words"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/webui/api"
)

type analyzeCommand struct {
	Files    []string `arg:"" name:"file" type:"path" help:"Recordings of any format."`
	Format   string   `enum:"rttm,json,vtt,srt,txt,audacity," default:"" help:"rttm, json, vtt, srt, txt or audacity. The default is rttm, or with --words txt."`
	Words    bool     `help:"Also find what is said: from subtitles beside or inside a file, or else by speech recognition."`
	Language string   `placeholder:"CODE" help:"With --words, the language that is spoken, such as de. The default is to detect it."`
	Out      string   `type:"path" placeholder:"DIR" help:"Write DIR/NAME.FORMAT for each file instead of printing."`
	methodFlags
	trackFlags
}

// trackFlags choose the audio within a file. analyze and eval share them.
type trackFlags struct {
	Track   int `placeholder:"N" help:"The audio track, from 1. The default mixes them."`
	Channel int `placeholder:"N" help:"The channel, from 1. The default mixes them."`
}

func (f trackFlags) audioOptions() audio.Options {
	return audio.Options{Track: f.Track, Channel: f.Channel}
}

func (*analyzeCommand) Help() string {
	return "It names voices from the speakers in --data, and stores nothing."
}

func (c *analyzeCommand) Validate() (err error) {
	c.Format = cmp.Or(c.Format, map[bool]string{false: "rttm", true: "txt"}[c.Words])
	if c.Words && (c.Format == "rttm" || c.Format == "audacity") {
		return fmt.Errorf("%s has no place for words; use vtt, srt, txt or json", c.Format)
	}
	if c.Language != "" {
		if c.Language, err = whisper.LanguageCode(c.Language); err != nil || !c.Words {
			return cmp.Or(err, errors.New("--language goes with --words"))
		}
	}
	if c.Out == "" && len(c.Files) > 1 && c.Format != "rttm" && c.Format != "json" {
		return fmt.Errorf("%s holds one recording, so several files need --out", c.Format)
	}
	if c.Track < 0 || c.Channel < 0 {
		return errors.New("tracks and channels count from 1")
	}
	// Results are named after the file's stem, both as output files and inside RTTM. Some file systems ignore case.
	byStem := map[string]string{}
	for _, file := range c.Files {
		stem := strings.ToLower(api.Stem(file))
		if other, taken := byStem[stem]; taken && (c.Out != "" || c.Format == "rttm") {
			return fmt.Errorf("the results for %s and %s would have the same name; analyse them in separate runs", other, file)
		}
		byStem[stem] = file
	}
	return c.check()
}

func (c *analyzeCommand) Run(ctx context.Context, settings *config.Config) error {
	label, err := c.labeller(ctx, settings)
	if err != nil {
		return err
	}
	if c.Out != "" {
		if err := settings.CheckOutput(ctx, c.Out); err != nil {
			return err
		}
		if err := os.MkdirAll(c.Out, 0o777); err != nil {
			return err
		}
	}
	networks, _ := settings.NetworkFolder()
	recogniser := models.NewWhisper(networks, settings.Whisper)
	progress, failed := &analysisProgress{progress: newProgress(), files: len(c.Files)}, 0
	for result, err := range parallel.InOrder(ctx, len(c.Files), settings.Workers, func(ctx context.Context, i int) (analyzed, error) {
		return c.analyze(ctx, label, recogniser, c.Files[i], progress)
	}) {
		file := c.Files[progress.done.Load()]
		progress.clear()
		if result.damage != "" {
			fmt.Fprintln(os.Stderr, printable("warning: "+file+": "+result.damage))
		}
		if err != nil {
			if !strings.Contains(err.Error(), file) {
				err = fmt.Errorf("%s: %w", file, err)
			}
			if failed++; len(c.Files) == 1 || ctx.Err() != nil {
				return err
			}
			fmt.Fprintln(os.Stderr, printable(err.Error()))
		} else if err := c.write(file, result.text); err != nil {
			return err
		}
		progress.done.Add(1)
	}
	progress.clear()
	if failed > 0 {
		return fmt.Errorf("%d of %d files failed", failed, len(c.Files))
	}
	return ctx.Err()
}

// labeller finds the voices in some audio, and returns a lane with the label of each.
type labeller func(context.Context, pipeline.Source) (*pipeline.Analysis, []contract.Lane, error)

func (c *analyzeCommand) labeller(ctx context.Context, settings *config.Config) (labeller, error) {
	model, err := settings.LoadModel(ctx)
	if err != nil {
		return nil, err
	}
	if c.usesTracking() {
		return trackingLabeller(ctx, settings.Data, model, c.trackingSettings())
	}
	library, err := library.Read(ctx, settings.Data, model)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, source pipeline.Source) (*pipeline.Analysis, []contract.Lane, error) {
		analysis, err := pipeline.Analyze(ctx, model, source, c.settings())
		if err != nil {
			return nil, nil, err
		}
		lanes, err := library.Lanes(analysis)
		return analysis, lanes, err
	}, nil
}

// analysisProgress counts the audio read as well as the files done, because one file may take minutes.
type analysisProgress struct {
	*progress
	files         int
	done, samples atomic.Int64
}

type countingSource struct {
	pipeline.Source
	progress *analysisProgress
}

func (c countingSource) Read(samples []float32) (int, error) {
	n, err := c.Source.Read(samples)
	const minute = 60 * audio.Rate
	if total := c.progress.samples.Add(int64(n)); total%minute < int64(n) {
		c.progress.show("read "+clock(float64(total/minute*60))+" of audio; files done", int(c.progress.done.Load()), c.progress.files)
	}
	return n, err
}

// transcribe shows how far recognition has come in a file.
func (p *analysisProgress) transcribe(ctx context.Context, f words.File, recogniser job.Whisper) (*contract.Transcript, error) {
	var heard job.Progress
	var showing sync.WaitGroup
	defer showing.Wait()
	running, stop := context.WithCancel(ctx)
	defer stop()
	showing.Go(func() {
		for wait.For(running, time.Second) {
			p.show("recognised "+clock(float64(heard.Done.Load()/audio.Rate))+" of "+filepath.Base(f.Path)+"; files done", int(p.done.Load()), p.files)
		}
	})
	return f.Transcript(ctx, recogniser, &heard)
}

type analyzed struct {
	text   []byte
	damage string
}

func (c *analyzeCommand) analyze(ctx context.Context, label labeller, recogniser job.Whisper, file string, progress *analysisProgress) (analyzed, error) {
	stream, err := audio.Open(ctx, file, c.audioOptions())
	if err != nil {
		return analyzed{}, err
	}
	defer stream.Close()
	analysis, lanes, err := label(ctx, countingSource{stream, progress})
	if err != nil {
		return analyzed{}, err
	}
	var said *contract.Transcript
	if c.Words {
		f := words.File{Path: file, Track: c.Track, Channel: c.Channel, Duration: analysis.Duration, Tags: stream.Tags(), Language: c.Language, Lanes: lanes}
		if said, err = progress.transcribe(ctx, f, recogniser); err != nil {
			return analyzed{}, err
		}
	}
	var text bytes.Buffer
	if c.Format == "json" {
		err = writeReport(&text, file, stream.Damage(), analysis, lanes, said)
	} else {
		err = api.LaneFormats[c.Format].Write(&text, api.Stem(file), lanes, said)
	}
	return analyzed{text.Bytes(), stream.Damage()}, err
}

func (c *analyzeCommand) write(file string, text []byte) error {
	write := func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	}
	if c.Out == "" {
		return write(os.Stdout)
	}
	path := filepath.Join(c.Out, api.Stem(file)+"."+c.Format)
	// A file of this name next to the recording is probably someone's own annotation.
	if old, err := os.ReadFile(path); err == nil && !bytes.Equal(old, text) && filepath.Dir(file) == c.Out {
		return fmt.Errorf("%s lies beside its recording and is left as it is; remove it, or choose another --out", path)
	}
	return writeOutput(path, 0o644, write)
}
