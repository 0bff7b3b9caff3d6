package tracking

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"indexd/internal/gmm"
	"indexd/internal/vec"
	"indexd/pipeline"
	"indexd/pipeline/segment"
)

const (
	// Rounds is the number of rounds of expectation maximisation that each mixture gets.
	Rounds          = 8
	framesPerSecond = blocksPerSecond * segment.BlockFrames
	// leastConditionSeconds is the speech that the paper requires for a mixture. A speaker's most common class gets a
	// mixture even with less.
	leastConditionSeconds = 20
)

// Enrol trains a speaker's mixtures on all of their samples: one for each generic class that they
// speak in for long enough. It wraps pipeline.ErrTooLittleSpeech if there is none.
func (t *Tracker) Enrol(ctx context.Context, name string, samples ...pipeline.Source) error {
	t.mu.Lock()
	generic := slices.Clone(t.sources[:t.generic])
	t.mu.Unlock()

	byClass := make([]vec.Matrix, len(generic))
	for _, sample := range samples {
		_, err := eachWindow(ctx, sample, func(w *window) error {
			for _, part := range loop(w.scores(generic), run{To: w.blocks()}) {
				for frame := part.From * segment.BlockFrames; generic[part.Label].Speech() && frame < part.To*segment.BlockFrames; frame++ {
					byClass[part.Label].Append(w.frames.Row(frame))
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	most := slices.MaxFunc(byClass, func(a, b vec.Matrix) int { return a.Rows - b.Rows }).Rows
	if most < pipeline.MinSampleSpeech*framesPerSecond {
		return fmt.Errorf("%w: %.1f s in one class, and %d s are needed", pipeline.ErrTooLittleSpeech, float64(most)/framesPerSecond, pipeline.MinSampleSpeech)
	}
	var own []source
	for i, frames := range byClass {
		if frames.Rows >= min(most, leastConditionSeconds*framesPerSecond) {
			own = append(own, source{generic[i].Class, name, gmm.Train(frames, t.settings.Gaussians, Rounds)})
		}
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	t.sources = append(t.sources, own...)
	slices.SortStableFunc(t.sources, func(a, b source) int { return strings.Compare(a.name, b.name) })
	return nil
}
