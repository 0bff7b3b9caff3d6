package job

import (
	"context"
	"fmt"

	"indexd/internal/contract"
	"indexd/speakers"
)

// Workers run jobs: Local in this process, or Remote ones on other machines. The queue stays in the
// catalog, and hands out only as many files as the workers can read at once.
type Workers interface {
	// Slots is the number of files that the workers can read at once.
	Slots() int
	// Recognisers is the number of those slots that have a Whisper of this name. If none has, the error may say why.
	Recognisers(whisper string) (slots int, err error)
	// Ready returns the reason why no job can run just now, if there is one.
	Ready() error
	// Reaches reports whether some worker may read a path.
	Reaches(path string) bool
	// Open returns a function that runs the jobs about one file, one after the other, and another
	// to call after the last. The caller then ends ctx. An error of run is not the file's fault.
	Open(ctx context.Context, progress *Progress) (run func(Job) (*Result, error), done func())
}

// Remote is a changing set of workers on other machines.
type Remote interface {
	Workers
	// Run keeps in touch with the workers until ctx ends. It calls joined when they can do more than before.
	Run(ctx context.Context, model func() string, joined func())
	Status() (workers []contract.Worker, problems []string)
}

// NotStarted is the Progress.Done of a file that waits for a remote worker, which may take any time.
const NotStarted = -1

// Unread is the error for a file that goes back into the queue. Only the workers that died while
// reading it count as attempts.
type Unread struct{ Deaths int }

func (u Unread) Error() string { return fmt.Sprintf("no worker read the file; %d died", u.Deaths) }

// Local is the workers of this process.
type Local struct {
	Count int
	// Model returns the current model, with the networks that it needs.
	Model   func() (*speakers.Model, error)
	Whisper Whisper
}

// Slots is Count.
func (l Local) Slots() int { return l.Count }

// Recognisers is Count while Whisper can run.
func (l Local) Recognisers(string) (slots int, err error) {
	if err := l.Whisper.Usable(); err != nil {
		return 0, err
	}
	return l.Count, nil
}

// Ready fails while the model cannot run.
func (l Local) Ready() error {
	_, err := l.Model()
	return err
}

// Reaches is true of every path.
func (Local) Reaches(string) bool { return true }

// Open reads the file with a Reader.
func (l Local) Open(ctx context.Context, progress *Progress) (run func(Job) (*Result, error), done func()) {
	model, err := l.Model()
	reader := NewReader(model, l.Whisper, progress)
	return func(job Job) (*Result, error) {
		switch {
		case err != nil:
			return nil, err
		case job.Model != model.ID():
			return nil, Unread{} // The model has just changed.
		}
		return reader.Run(ctx, job)
	}, reader.Close
}
