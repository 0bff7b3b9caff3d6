package pipeline_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"indexd/internal/parallel"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// panicsAtEnd is a source that panics in place of its end.
type panicsAtEnd struct{ pipeline.Source }

func (p panicsAtEnd) Read(dst []float32) (int, error) {
	n, err := p.Source.Read(dst)
	if err != nil {
		panic("bug")
	}
	return n, nil
}

type embedderFunc func([]float32) ([]float32, error)

func (f embedderFunc) Embed(samples []float32) ([]float32, error) { return f(samples) }

func TestAPanicInAnyGoroutineFailsOnlyThatAnalysis(t *testing.T) {
	speech := reader(t, "reader-1272", 0, 10)
	// This is more windows than can wait between the two goroutines.
	long := slices.Concat(speech, make([]float32, 1300*audio.Rate))
	withEmbedder := func(embed embedderFunc) *speakers.Model {
		model, err := speakers.Default().WithNetworks(speakers.Networks{Embedder: embed})
		if err != nil {
			t.Fatal(err)
		}
		return model
	}
	// An embedding of the wrong length passes segmentation, and is out of range when the voiceprint is made.
	tooLong := func([]float32) ([]float32, error) { return slices.Repeat([]float32{0.05}, 400), nil }
	for name, c := range map[string]struct {
		model  *speakers.Model
		source func() pipeline.Source
		setup  func()
		// in is a function on the stack of the panic.
		in string
	}{
		"in the source":           {speakers.Default(), func() pipeline.Source { return panicsAtEnd{play(long[:400*audio.Rate])} }, func() {}, "EachPiece"},
		"in the network":          {withEmbedder(func([]float32) ([]float32, error) { panic("bug") }), func() pipeline.Source { return play(speech) }, func() {}, "embed"},
		"in the setup hook":       {speakers.Default(), func() pipeline.Source { return play(speech) }, func() { panic("bug") }, "analyze.func1"},
		"linking the last window": {withEmbedder(tooLong), func() pipeline.Source { return play(speech) }, func() {}, "(*linker).add"},
		"linking an early window": {withEmbedder(tooLong), func() pipeline.Source { return play(long) }, func() {}, "(*linker).add"},
	} {
		t.Run(name, func(t *testing.T) {
			// synctest fails the test on a deadlock, and if a goroutine is left behind.
			synctest.Test(t, func(t *testing.T) {
				ctx := pipeline.WithSetup(context.WithoutCancel(t.Context()), c.setup)
				_, analyzing := pipeline.Analyze(ctx, c.model, c.source(), pipeline.Settings{})
				_, sampling := pipeline.MainVoice(ctx, c.model, c.source())
				for _, err := range []error{analyzing, sampling} {
					if caught, ok := errors.AsType[*parallel.Panic](err); !ok || !strings.Contains(string(caught.Stack), c.in) {
						t.Errorf("got %v, want a panic in %s", err, c.in)
					}
				}
			})
		})
	}
	if voices := analyze(t, play(speech), pipeline.Settings{}).Voices; len(voices) != 1 {
		t.Errorf("the next analysis finds %d voices", len(voices))
	}
}

func TestAPanicInLinkingWakesASegmenterThatWaitsForAWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := pipeline.WithSetup(t.Context(), func() {
			synctest.Wait() // Until the other goroutine has filled every window.
			panic("bug")
		})
		_, err := pipeline.Analyze(ctx, speakers.Default(), play(make([]float32, 1300*audio.Rate)), pipeline.Settings{})
		if !errors.As(err, new(*parallel.Panic)) {
			t.Errorf("got %v", err)
		}
	})
}
