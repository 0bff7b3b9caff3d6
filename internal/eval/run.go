package eval

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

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

// Method finds the voices of a recording. Only one that classifies the reference's own turns
// looks at the reference.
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
	err := inParallel(ctx, "analysed", len(found), s.Workers, s.Progress, func(ctx context.Context, i int) error {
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

// inParallel does n things, and stops at the first error.
func inParallel(ctx context.Context, what string, n, workers int, progress Progress, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(workers, runtime.GOMAXPROCS(0)))
	var done atomic.Int64
	for i := range n {
		group.Go(func() error {
			err := ctx.Err()
			if err == nil {
				err = do(ctx, i)
			}
			if err == nil && progress != nil {
				progress(what, int(done.Add(1)), n)
			}
			return err
		})
	}
	return group.Wait()
}
