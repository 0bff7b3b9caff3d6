package catalogtest

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"

	"indexd/internal/job"
	"indexd/speakers"
)

// Workers are job.Workers that read a Script from a file, and analyse any other file as audio.
// Set the fields only while no job runs.
type Workers struct {
	// Count is the number of files that they read at once.
	Count   int
	Whisper bool
	// Intercept, if it is set, sees each job first. It answers for itself by returning true.
	Intercept func(context.Context, job.Job) (*job.Result, bool)

	base *Base
	mu   sync.Mutex
	jobs []job.Job
}

// NewWorkers makes two workers.
func NewWorkers(b *Base) *Workers { return &Workers{Count: 2, base: b} }

// Slots is Count.
func (w *Workers) Slots() int { return w.Count }

// Recognisers is Count if there is a Whisper. Intercept must then answer the jobs of the stage Words.
func (w *Workers) Recognisers(string) (int, error) {
	if !w.Whisper {
		return 0, nil
	}
	return w.Count, nil
}

// Ready never fails.
func (*Workers) Ready() error { return nil }

// Reaches is true of every path.
func (*Workers) Reaches(string) bool { return true }

// Open keeps nothing between the jobs about a file.
func (w *Workers) Open(ctx context.Context, _ *job.Progress) (run func(job.Job) (*job.Result, error), done func()) {
	return func(next job.Job) (*job.Result, error) { return w.run(ctx, next) }, func() {}
}

func (w *Workers) run(ctx context.Context, next job.Job) (*job.Result, error) {
	if w.Intercept != nil {
		if result, answered := w.Intercept(ctx, next); answered {
			return result, ctx.Err()
		}
	}
	w.mu.Lock()
	w.jobs = append(w.jobs, next)
	w.mu.Unlock()
	var s Script
	if data, err := os.ReadFile(next.Path); err == nil && json.Unmarshal(data, &s) == nil {
		return s.Result(next), nil
	}
	// Through JSON, as a result would come from another machine.
	result, err := RunJob(ctx, Must(w.base.Models.Get(next.Model)), next)
	var copied *job.Result
	Check(json.Unmarshal(Must(json.Marshal(result)), &copied))
	return copied, err
}

// Read lists the names of the files that were read up to a stage since the last call.
func (w *Workers) Read(stage job.Stage) (names []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, next := range w.jobs {
		if next.Stage >= stage {
			names = append(names, filepath.Base(next.Path))
		}
	}
	w.jobs = nil
	return names
}

// RunJob does one job on real audio.
func RunJob(ctx context.Context, model *speakers.Model, next job.Job) (*job.Result, error) {
	reader := job.NewReader(model, nil, &job.Progress{})
	defer reader.Close()
	return reader.Run(ctx, next)
}
