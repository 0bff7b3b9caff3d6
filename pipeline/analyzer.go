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

// Source is 16 kHz mono audio between -1 and 1. Read follows io.Reader's rules.
type Source = segment.Source

// Settings are the choices that change an Analysis. The zero value is the default.
type Settings struct {
	// Segmenter is one of segment.Names; empty means "auto".
	Segmenter string `json:"segmenter,omitempty"`
	// Speakers is the number of people in the recording; 0 means not known.
	Speakers int `json:"speakers,omitempty"`
	// Threshold replaces the default of a segmenter that detects changes by one, unless it is 0.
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

// WithSetup has Analyze call a function first in the second goroutine that it works in. A thread's
// priority, for one, does not carry over by itself.
func WithSetup(ctx context.Context, setup func()) context.Context {
	return context.WithValue(ctx, setupKey{}, setup)
}

// Analyze finds the voices of a recording and their turns. It may run concurrently on one model.
// A panic in any of its goroutines is returned as a *parallel.Panic.
func Analyze(ctx context.Context, model *speakers.Model, source Source, settings Settings) (*Analysis, error) {
	return analyze(ctx, source, &cast{model: model, settings: settings})
}

func analyze(ctx context.Context, source Source, cast *cast) (analysis *Analysis, err error) {
	model, settings := cast.model, cast.settings
	if err := settings.Check(); err != nil {
		return nil, err
	}
	if model.LacksNetwork() {
		return nil, speakers.ErrNoNetwork
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Both channels have room for every window, so sending never blocks.
	divided, spare := make(chan division, windows), make(chan *passage, windows)
	for range windows {
		spare <- &passage{}
	}
	// Voiceprints and linking take half the time, so they run on one window while the next is decoded and segmented.
	linked := make(chan error, 1)
	go func() {
		defer cancel()
		linked <- parallel.Catch(func() error {
			if setup, ok := ctx.Value(setupKey{}).(func()); ok {
				setup()
			}
			for d := range divided {
				cast.add(d)
				spare <- d.window
			}
			return nil
		})
	}()
	listener := listener{model: model, source: source, keepSamples: model.Neural() || settings.method() != segment.Auto}
	divider := divider{model: model, settings: settings, window: <-spare, divided: divided, spare: spare}
	err = parallel.Catch(func() error {
		defer close(divided)
		if err := listener.run(ctx, divider.add); err != nil {
			return err
		}
		return divider.finish(ctx)
	})
	// If linking failed, err only says that the context was cancelled.
	if err := cmp.Or(<-linked, err); err != nil {
		return nil, err
	}
	err = parallel.Catch(func() error {
		analysis = cast.analysis(float64(listener.total) / mfcc.Rate)
		analysis.Loudness = listener.loudness
		return nil
	})
	return analysis, err
}
