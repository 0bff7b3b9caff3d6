package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"indexd/internal/mfcc"
	"indexd/internal/parallel"
	"indexd/pipeline/segment"
	"indexd/speakers"
)

// Source is 16 kHz mono audio.
type Source = segment.Source

// Settings are the choices that change an Analysis. The zero value is the default.
type Settings struct {
	// Segmenter is one of segment.Names; empty means "auto".
	Segmenter string `json:"segmenter,omitempty"`
	// Speakers is the number of people in the recording; 0 means not known.
	Speakers int `json:"speakers,omitempty"`
	// Threshold, unless it is 0, replaces the default threshold of the bic and distbic segmenters.
	Threshold float64 `json:"threshold,omitempty"`
}

// MaxSpeakers is the greatest number of people that Settings may give.
const MaxSpeakers = 100

// Check reports a setting that Analyze would refuse.
func (s Settings) Check() error {
	if _, ok := segment.ByName(s.method()); !ok {
		return fmt.Errorf("there is no segmenter %q; choose one of %s", s.Segmenter, strings.Join(segment.Names(), ", "))
	}
	if s.Speakers < 0 || s.Speakers > MaxSpeakers {
		return fmt.Errorf("the number of speakers is %d; give 1 to %d, or 0 if it is not known", s.Speakers, MaxSpeakers)
	}
	return nil
}

func (s Settings) method() string { return cmp.Or(s.Segmenter, segment.Auto) }

type setupKey struct{}

// WithSetup makes Analyze call setup at the start of its second goroutine. Use it for what a goroutine does not
// inherit, such as its thread's priority.
func WithSetup(ctx context.Context, setup func()) context.Context {
	return context.WithValue(ctx, setupKey{}, setup)
}

// Analyze finds the voices of a recording and their turns. It may run concurrently on one model.
// A panic in any of its goroutines is returned as a *parallel.Panic.
func Analyze(ctx context.Context, model *speakers.Model, source Source, settings Settings) (*Analysis, error) {
	return analyze(ctx, source, &linker{model: model, settings: settings})
}

func analyze(ctx context.Context, source Source, linker *linker) (analysis *Analysis, err error) {
	model, settings := linker.model, linker.settings
	if err := settings.Check(); err != nil {
		return nil, err
	}
	if model.LacksNetwork() {
		return nil, speakers.ErrNoNetwork
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Both channels have room for every window, so sending never blocks.
	segmented, spare := make(chan segmentedWindow, windowBuffers), make(chan *features, windowBuffers)
	for range windowBuffers {
		spare <- &features{}
	}
	// Voiceprints and linking take half the time, so they run on one window while the next is decoded and segmented.
	linked := make(chan error, 1)
	go func() {
		defer cancel()
		linked <- parallel.Catch(func() error {
			if setup, ok := ctx.Value(setupKey{}).(func()); ok {
				setup()
			}
			for w := range segmented {
				linker.add(w)
				spare <- w.window
			}
			return nil
		})
	}()
	extractor := featureExtractor{model: model, source: source, keepSamples: model.Neural() || settings.method() != segment.Auto}
	segmenter := windowSegmenter{model: model, settings: settings, window: <-spare, segmented: segmented, spare: spare}
	err = parallel.Catch(func() error {
		defer close(segmented)
		if err := extractor.run(ctx, segmenter.add); err != nil {
			return err
		}
		return segmenter.finish(ctx)
	})
	// If linking failed, err only says that the context was cancelled.
	if err := cmp.Or(<-linked, err); err != nil {
		return nil, err
	}
	err = parallel.Catch(func() error {
		analysis = linker.analysis(float64(extractor.total) / mfcc.Rate)
		analysis.Loudness = extractor.loudness
		return nil
	})
	return analysis, err
}
