// Package tracking labels speakers frame by frame, with a mixture for each speaker and for each
// generic class of sound, as the tracking paper does. It is there to be compared with the default,
// and needs the audio, so the daemon does not use it. docs/methods.md describes it.
package tracking

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"indexd/internal/gmm"
	"indexd/internal/timeline"
	"indexd/pipeline"
	"indexd/pipeline/segment"
	"indexd/speakers"
)

// DefaultGaussians is the size at which the paper did best.
const DefaultGaussians = 32

// Settings choose a method of the paper.
type Settings struct {
	// Settings say how the audio is cut into segments. An empty Segmenter means "bic" here.
	pipeline.Settings
	// Classifier is one of Classifiers.
	Classifier string
	// Gaussians is one of Sizes, or 0 for DefaultGaussians.
	Gaussians int
}

// Check reports a setting that New would refuse.
func (s Settings) Check() error {
	if !slices.Contains(Classifiers(), s.Classifier) {
		return fmt.Errorf("classifier %q is not one of %s", s.Classifier, strings.Join(Classifiers(), ", "))
	}
	if s.Gaussians != 0 && !slices.Contains(Sizes(), s.Gaussians) {
		return fmt.Errorf("gaussians %d is not one of %v", s.Gaussians, Sizes())
	}
	return s.Settings.Check()
}

// source is a generic class or, if it has a name, one speaker in one class.
type source struct {
	Class
	name    string
	mixture *gmm.Mixture
}

// Tracker finds the speakers who were enrolled in it. Enrol may run concurrently; once all are
// enrolled, so may the other methods.
type Tracker struct {
	model    *speakers.Model
	settings Settings

	mu sync.Mutex
	// sources are in the order of their names, so the generic classes come first.
	sources []source
	generic int
}

// New makes a tracker that knows only the model's generic classes.
func New(model *speakers.Model, settings Settings) (*Tracker, error) {
	settings.Segmenter = cmp.Or(settings.Segmenter, "bic")
	settings.Gaussians = cmp.Or(settings.Gaussians, DefaultGaussians)
	if err := settings.Check(); err != nil {
		return nil, err
	}
	t := &Tracker{model: model, settings: settings, generic: len(Classes())}
	for _, class := range Classes() {
		mixture := model.Classes[class.Key(settings.Gaussians)]
		if mixture == nil {
			return nil, fmt.Errorf("classifier %s needs the generic class %s, which the model lacks: train one on speech of both sexes, music and noise", settings.Classifier, class.Key(settings.Gaussians))
		}
		t.sources = append(t.sources, source{Class: class, mixture: mixture})
	}
	return t, nil
}

// Track finds the voices of a recording, in the order of their first turns.
func (t *Tracker) Track(ctx context.Context, audio pipeline.Source) (Result, error) {
	return t.track(ctx, audio, func(w *window) ([]run, error) {
		if t.settings.Segmenter == "bic" {
			return w.between(segment.NewBIC(w.frames).Changes(cmp.Or(t.settings.Threshold, segment.BICThreshold))), nil
		}
		return w.turns(ctx, t.model, t.settings.Settings)
	})
}

// TrackTurns is Track with the segments given. They must not overlap.
func (t *Tracker) TrackTurns(ctx context.Context, audio pipeline.Source, turns []timeline.Span) (Result, error) {
	return t.track(ctx, audio, func(w *window) ([]run, error) { return w.runs(turns, w.firstBlock), nil })
}

func (t *Tracker) track(ctx context.Context, audio pipeline.Source, cut func(*window) ([]run, error)) (Result, error) {
	var found []run
	blocks, err := eachWindow(ctx, audio, func(w *window) error {
		segments, err := cut(w)
		found = append(found, t.classify(t.settings.Classifier, w, w.scores(t.sources), segments)...)
		return err
	})
	return t.result(found, blocks), err
}

// Sweep is Track for each of Classifiers and, within that, for each threshold of the BIC segmenter.
// It scores the frames only once.
func (t *Tracker) Sweep(ctx context.Context, audio pipeline.Source, thresholds []float64) ([]Result, error) {
	found := make([][]run, len(Classifiers())*len(thresholds))
	blocks, err := eachWindow(ctx, audio, func(w *window) error {
		scores, bic := w.scores(t.sources), segment.NewBIC(w.frames)
		for i, threshold := range thresholds {
			segments := w.between(bic.Changes(threshold))
			for c, classifier := range Classifiers() {
				trial := c*len(thresholds) + i
				found[trial] = append(found[trial], t.classify(classifier, w, scores, segments)...)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	trials := make([]Result, len(found))
	for i := range found {
		trials[i] = t.result(found[i], blocks)
	}
	return trials, nil
}
