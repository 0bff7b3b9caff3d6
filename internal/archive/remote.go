package archive

import (
	"context"
	"fmt"
	"time"

	"indexd/internal/catalog"
	"indexd/speakers"
)

// Remote is a changing set of workers on other machines. The queue stays in the catalog, and
// hands out only as many files as the workers can read at once.
type Remote interface {
	// Run keeps in touch with the workers until ctx ends. It calls joined when they can do more than before.
	Run(ctx context.Context, model func() string, joined func())
	// Slots is the number of files that the workers can read at once.
	Slots() int
	// Reaches reports whether some worker may read a path.
	Reaches(path string) bool
	// Reader runs the jobs about one file, one after the other, until ctx ends. Its error is ctx's or Unread.
	// While no worker reads, progress is told that NotReading samples were heard.
	Reader(ctx context.Context, progress func(heard, expected int64)) func(Job) (*JobResult, error)
	Status() (workers []Worker, problems []string)
}

// NotReading is the progress of a file that waits for a worker, which it may do for any time.
const NotReading = -1

// Unread is a file that goes back into the queue. Only the workers that died over it count as attempts.
type Unread struct{ Deaths int }

func (u Unread) Error() string { return fmt.Sprintf("no worker read the file; %d died", u.Deaths) }

// Worker is a process that takes jobs from the daemon. Its totals count since the daemon met it.
type Worker struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Model   string `json:"model"`
	// Slots is how many files it can read at once, and Active how many it is reading.
	Slots  int `json:"slots"`
	Active int `json:"active"`
	// Analysed files held AudioSeconds, and took WorkSeconds of its slots' time.
	Analysed     int     `json:"analysed"`
	AudioSeconds float64 `json:"audio_seconds"`
	WorkSeconds  float64 `json:"work_seconds"`
	// Speed is the seconds of audio that it analyses in a second with every slot in use, or 0 until that is known.
	Speed float64 `json:"speed"`
	// Problem says why it takes no job, or why it gave the last one back.
	Problem string `json:"problem"`
}

// Reader runs the jobs about one file in a worker.
type Reader struct{ reader reader }

// NewReader must be followed by Close.
func NewReader(model *speakers.Model) *Reader { return &Reader{reader{model: model}} }

// Run is RunJob, but goes on where an Opening job stopped.
func (r *Reader) Run(ctx context.Context, job Job) (*JobResult, error) { return r.reader.run(ctx, job) }

// Progress counts samples. It may be called during Run.
func (r *Reader) Progress() (heard, expected int64) {
	return r.reader.heard.Load(), r.reader.expected.Load()
}

// Close lets go of the file.
func (r *Reader) Close() { r.reader.close() }

// slots is the number of files that are read at once.
func (a *Archive) slots() int {
	if a.options.Remote != nil {
		return a.options.Remote.Slots()
	}
	return a.options.Workers
}

// runner gives the function that runs the jobs about one file.
func (a *Archive) runner(ctx context.Context, local *reader) func(Job) (*JobResult, error) {
	switch {
	case a.options.Remote != nil:
		return a.options.Remote.Reader(ctx, func(heard, expected int64) {
			local.heard.Store(heard)
			local.expected.Store(expected)
		})
	case a.options.Analyze != nil:
		return func(job Job) (*JobResult, error) { return a.options.Analyze(ctx, job) }
	}
	return func(job Job) (*JobResult, error) { return local.run(ctx, job) }
}

func (a *Archive) runRemote(ctx context.Context) {
	if a.options.Remote == nil {
		return
	}
	modelID := func() string {
		model, err := a.models.current()
		if err != nil {
			return "" // Status shows the error.
		}
		return model.ID()
	}
	a.options.Remote.Run(ctx, modelID, func() {
		a.note(ctx, "resuming files", a.write(ctx, func(tx *catalog.Tx) { tx.ResumeJobs(time.Now().UnixMilli()) }))
		a.queue.due.raise()
	})
}

func (a *Archive) showRemote(s *Status) {
	remote := a.options.Remote
	if remote == nil {
		return
	}
	workers, problems := remote.Status()
	s.Workers, s.Problems = workers, append(s.Problems, problems...)
	if remote.Slots() == 0 {
		return
	}
	for _, folder := range s.Folders {
		if !remote.Reaches(folder.Path) {
			s.Problems = append(s.Problems, fmt.Sprintf("no worker was given the folder %s, so files in it may wait; start one with it, or with --map", folder.Path))
		}
	}
}
