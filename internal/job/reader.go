package job

import (
	"context"
	"fmt"
	"sync/atomic"

	"indexd/internal/parallel"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// Progress counts the samples of a file that have been read, and those that it is expected to hold.
type Progress struct{ Done, Total atomic.Int64 }

// Reader runs the jobs about one file in this process. It keeps the file open after Opening, which
// consumes nothing, so new audio is decoded only once.
type Reader struct {
	model    *speakers.Model
	whisper  Whisper
	progress *Progress
	stream   *audio.Stream
}

// NewReader must be followed by Close.
func NewReader(model *speakers.Model, w Whisper, progress *Progress) *Reader {
	return &Reader{model: model, whisper: w, progress: progress}
}

// Run does one job. Whatever is wrong with the file, a panic included, is the result's Fault. The
// error is that of ctx, or says that the job needs a model that is not there.
func (r *Reader) Run(ctx context.Context, job Job) (*Result, error) {
	if job.Model != r.model.ID() {
		return nil, fmt.Errorf("the job needs the model %s, and this is %s", job.Model, r.model.ID())
	}
	switch job.Stage {
	case Words:
		return r.runWords(ctx, job)
	case Subtitles:
		r.progress.Total.Store(int64(job.Length * audio.Rate))
		return guarded(ctx, job, func(result *Result) (err error) {
			result.Subtitles, err = audio.ReadSubtitles(ctx, job.Path)
			return err
		})
	}
	return guarded(ctx, job, func(result *Result) error { return r.run(ctx, job, result) })
}

func guarded(ctx context.Context, job Job, fill func(*Result) error) (*Result, error) {
	result := &Result{}
	if err := parallel.Catch(func() error { return fill(result) }); err != nil {
		return &Result{Fault: FaultOf(job.Path, err)}, ctx.Err()
	}
	return result, nil
}

func (r *Reader) run(ctx context.Context, job Job, result *Result) (err error) {
	if r.stream == nil {
		if r.stream, err = audio.Open(ctx, job.Path, audio.Options{Track: job.Track, Channel: job.Channel}); err != nil {
			return err
		}
		r.progress.Total.Store(int64(r.stream.Duration() * audio.Rate))
	}
	result.Tags = r.stream.Tags()
	if job.Stage == Opening {
		result.Fingerprint.Opening, err = r.stream.Opening()
		return err
	}
	defer r.Close()
	if job.Stage == Analysis {
		if result.Analysis, err = pipeline.Analyze(ctx, r.model, r, job.Settings); err != nil {
			return err
		}
	}
	result.Fingerprint, err = r.stream.Fingerprint()
	result.Damage = r.stream.Damage()
	return err
}

// Read makes the reader a pipeline.Source that counts its progress.
func (r *Reader) Read(samples []float32) (int, error) {
	n, err := r.stream.Read(samples)
	r.progress.Done.Add(int64(n))
	return n, err
}

// Close releases the file.
func (r *Reader) Close() {
	if r.stream != nil {
		_ = r.stream.Close() // It was only read.
		r.stream = nil
	}
}
