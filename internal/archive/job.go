package archive

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// Depth is how much a Job finds out. The shallow ones tell whether audio is already known.
type Depth int

// The depths.
const (
	// Opening reads a minute, for Fingerprint.Opening.
	Opening Depth = iota
	// Identity decodes everything, for the whole Fingerprint.
	Identity
	// Full also analyses.
	Full
)

// Job is the reading of one file. It and its result are plain data, so it can run on any machine.
type Job struct {
	Path     string            `json:"path"`
	Track    int               `json:"track"`
	Channel  int               `json:"channel"`
	Settings pipeline.Settings `json:"settings"`
	Model    string            `json:"model"`
	Depth    Depth             `json:"depth"`
}

// JobResult holds what the job's Depth asked for, or else a Fault.
type JobResult struct {
	Tags        audio.Tags         `json:"tags"`
	Fingerprint audio.Fingerprint  `json:"fingerprint"`
	Damage      string             `json:"damage,omitempty"`
	Analysis    *pipeline.Analysis `json:"analysis,omitempty"`
	Fault       *Fault             `json:"fault,omitempty"`
}

// Fault says why a file could not be read, and what can help.
type Fault struct {
	Reason string `json:"reason"`
	Remedy Remedy `json:"remedy"`
}

// Remedy decides when a file is tried again.
type Remedy string

// The remedies.
const (
	// TryLater is for faults of the storage, the machine or the model.
	TryLater Remedy = "later"
	// InstallFFmpeg waits until ffmpeg is there.
	InstallFFmpeg Remedy = "ffmpeg"
	// SetAside waits until the file changes, or a person asks.
	SetAside Remedy = "none"
)

func faultOf(err error) *Fault {
	switch {
	case errors.Is(err, audio.ErrNeedsFFmpeg):
		return &Fault{err.Error(), InstallFFmpeg}
	case errors.Is(err, audio.ErrNotAudio), errors.Is(err, audio.ErrNoTrack), errors.Is(err, audio.ErrTooLong):
		return &Fault{err.Error(), SetAside}
	}
	return &Fault{err.Error(), TryLater}
}

// RunJob does a job in this process. Its error is the context's, or a model that is not the job's.
func RunJob(ctx context.Context, model *speakers.Model, job Job) (*JobResult, error) {
	r := &reader{model: model}
	defer r.close()
	return r.run(ctx, job)
}

// reader runs the jobs about one file. It keeps the file open after Opening, which consumes nothing.
type reader struct {
	model  *speakers.Model
	stream *audio.Stream
	// heard and expected count samples. Other goroutines read them.
	heard, expected atomic.Int64
}

func (r *reader) run(ctx context.Context, job Job) (result *JobResult, err error) {
	if job.Model != r.model.ID() {
		return nil, fmt.Errorf("the job needs the model %s, and this is %s", job.Model, r.model.ID())
	}
	defer func() {
		if cause := recover(); cause != nil {
			result = &JobResult{Fault: &Fault{fmt.Sprintf("%s: the analysis broke down: %v", job.Path, cause), SetAside}}
		}
	}()
	result = &JobResult{}
	if err := r.fill(ctx, job, result); err != nil {
		return &JobResult{Fault: faultOf(err)}, ctx.Err()
	}
	return result, nil
}

func (r *reader) fill(ctx context.Context, job Job, result *JobResult) (err error) {
	if r.stream == nil {
		if r.stream, err = audio.Open(ctx, job.Path, audio.Options{Track: job.Track, Channel: job.Channel}); err != nil {
			return err
		}
		r.expected.Store(int64(r.stream.Duration() * audio.Rate))
	}
	result.Tags = r.stream.Tags()
	if job.Depth == Opening {
		result.Fingerprint.Opening, err = r.stream.Opening()
		return err
	}
	defer r.close()
	if job.Depth == Full {
		if result.Analysis, err = pipeline.Analyze(ctx, r.model, r, job.Settings); err != nil {
			return err
		}
	}
	result.Fingerprint, err = r.stream.Fingerprint()
	result.Damage = r.stream.Damage()
	return err
}

// Read makes the reader a pipeline.Source that counts.
func (r *reader) Read(samples []float32) (int, error) {
	n, err := r.stream.Read(samples)
	r.heard.Add(int64(n))
	return n, err
}

func (r *reader) close() {
	if r.stream != nil {
		_ = r.stream.Close() // It was only read.
		r.stream = nil
	}
}
