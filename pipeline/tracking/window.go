package tracking

import (
	"context"
	"math"

	"indexd/internal/mfcc"
	"indexd/internal/parallel"
	"indexd/internal/timeline"
	"indexd/internal/vec"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/pipeline/segment"
	"indexd/speakers"
)

const blocksPerSecond = mfcc.Rate / segment.BlockSamples

// run is a segment. Once it is classified, its label is an index into the tracker's sources.
type run = segment.Run[int]

func spanOf(r run) timeline.Span {
	return timeline.Span{Start: float64(r.From) / blocksPerSecond, End: float64(r.To) / blocksPerSecond}
}

// window is some minutes of a recording.
type window struct {
	firstBlock int
	samples    []float32
	frames     vec.Matrix
}

// eachWindow returns the length of the audio. A panic in reading or in visit is returned as a *parallel.Panic.
func eachWindow(ctx context.Context, source pipeline.Source, visit func(*window) error) (blocks int, err error) {
	err = parallel.Catch(func() (err error) {
		blocks, err = segment.EachWindow(ctx, source, func(firstBlock int, samples []float32) error {
			return visit(&window{firstBlock, samples, mfcc.TrackingFeatures(samples)})
		})
		return err
	})
	return blocks, err
}

func (w *window) blocks() int { return w.frames.Rows / segment.BlockFrames }

// scores has a row for each block, with each source's log likelihood of it.
func (w *window) scores(sources []source) vec.Matrix {
	scores := vec.NewMatrix(w.blocks(), len(sources))
	for i, s := range sources {
		for frame, score := range s.mixture.LogLikelihoods(w.frames) {
			scores.Row(frame / segment.BlockFrames)[i] += score
		}
	}
	return scores
}

// between cuts the whole window at the changes.
func (w *window) between(changes []int) []run {
	runs := []run{{To: w.blocks()}}
	for i, at := range changes {
		runs[i].To = at
		runs = append(runs, run{From: at, To: w.blocks()})
	}
	return runs
}

// runs converts the parts of spans that lie in the window to blocks. firstBlock is the window's start, on the same
// clock as the spans.
func (w *window) runs(spans []timeline.Span, firstBlock int) []run {
	block := func(seconds float64) int {
		return min(max(int(math.Round(seconds*blocksPerSecond))-firstBlock, 0), w.blocks())
	}
	var runs []run
	for _, span := range spans {
		if r := (run{From: block(span.Start), To: block(span.End)}); r.From < r.To {
			runs = append(runs, r)
		}
	}
	return runs
}

// turns are those that one of the pipeline's segmenters finds.
func (w *window) turns(ctx context.Context, model *speakers.Model, settings pipeline.Settings) ([]run, error) {
	analysis, err := pipeline.Analyze(ctx, model, new(audio.Samples(w.samples)), settings)
	if err != nil {
		return nil, err
	}
	var spans []timeline.Span
	for _, voice := range analysis.Voices {
		for _, turn := range voice.Turns {
			spans = append(spans, turn.Span)
		}
	}
	return w.runs(spans, 0), nil
}
