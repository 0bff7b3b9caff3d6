package eval

import (
	"context"
	"sync/atomic"

	"indexd/internal/parallel"
	"indexd/pipeline"
	"indexd/pipeline/audio"
)

// Progress is told what is going on, and how much of it is done. It is called concurrently.
type Progress func(what string, done, total int)

// Set is recordings to measure methods on.
type Set struct {
	References []*Reference
	// Enrolled are the speakers whom a method should name.
	Enrolled []string
	// Audio chooses the track and the channel.
	Audio audio.Options
	// Workers is the number of recordings that are analysed at once; 0 means one for each core.
	Workers int
	// Progress may be nil.
	Progress Progress
}

// Method finds the voices of a recording. Only a method that labels the reference's own turns may read the reference.
type Method func(ctx context.Context, reference *Reference, sound pipeline.Source) ([]Voice, error)

// Measure runs a method over the set.
func (s *Set) Measure(ctx context.Context, method Method) (*Report, error) {
	reports, err := s.measureTrials(ctx, func(ctx context.Context, reference *Reference, sound pipeline.Source) ([][]Voice, error) {
		voices, err := method(ctx, reference, sound)
		return [][]Voice{voices}, err
	})
	if err != nil {
		return nil, err
	}
	return reports[0], nil
}

// measureTrials is Measure for several methods that share their work.
func (s *Set) measureTrials(ctx context.Context, methods func(context.Context, *Reference, pipeline.Source) ([][]Voice, error)) ([]*Report, error) {
	found := make([][][]Voice, len(s.References))
	count := s.Progress.counter("analysed", len(found))
	err := parallel.Each(ctx, len(found), s.Workers, func(ctx context.Context, i int) error {
		defer count()
		sound, err := audio.Open(ctx, s.References[i].Audio, s.Audio)
		if err != nil {
			return err
		}
		defer sound.Close()
		found[i], err = methods(ctx, s.References[i], sound)
		return err
	})
	if err != nil {
		return nil, err
	}
	reports := make([]*Report, len(found[0]))
	for trial := range reports {
		scorer := NewScorer(s.Enrolled)
		for i, reference := range s.References {
			scorer.Add(reference, found[i][trial])
		}
		reports[trial] = scorer.Report()
	}
	return reports, nil
}

// counter returns a function to call each time that one of n things is done.
func (p Progress) counter(what string, n int) func() {
	var done atomic.Int64
	return func() {
		if p != nil {
			p(what, int(done.Add(1)), n)
		}
	}
}
