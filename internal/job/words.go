package job

import (
	"context"
	"errors"
	"fmt"

	"indexd/internal/recognition"
	"indexd/internal/span"
	"indexd/internal/whisper"
	"indexd/pipeline/audio"
)

// Whisper gives the model for speech recognition.
type Whisper interface {
	// Name tells models apart. It is empty if recognition is switched off.
	Name() string
	// Usable returns the reason why Use would fail, as far as that is known without loading the model.
	Usable() error
	// Use loads the model if need be. It stays loaded until release is called.
	Use() (model *whisper.Model, release func(), err error)
}

// ErrNoWhisper is wrapped when Whisper is not installed, or is switched off.
var ErrNoWhisper = errors.New("not installed")

// Recognise does a job of the stage Words, which needs no other model. Its results are those of Reader.Run.
func Recognise(ctx context.Context, w Whisper, progress *Progress, job Job) (*Result, error) {
	return NewReader(nil, w, progress).runWords(ctx, job)
}

func (r *Reader) runWords(ctx context.Context, job Job) (*Result, error) {
	if job.Whisper != r.whisper.Name() {
		return nil, fmt.Errorf("the job needs %s, and this is %s", job.Whisper, r.whisper.Name())
	}
	model, release, err := r.whisper.Use()
	if err != nil {
		return nil, err
	}
	defer release()
	return guarded(ctx, job, func(result *Result) (err error) {
		speech := job.Recognition.Speech
		start, end := speech[0].Start, speech[len(speech)-1].End
		options := audio.Options{Track: job.Track, Channel: job.Channel, Start: span.Seconds(start), End: span.Seconds(end), Length: job.Length}
		if r.stream, err = audio.Open(ctx, job.Path, options); err != nil {
			return err
		}
		defer r.Close()
		r.progress.Total.Store((end - start) * audio.Rate / 1000)
		result.Words, err = recognition.Run(ctx, model, r, start, job.Recognition)
		return err
	})
}
