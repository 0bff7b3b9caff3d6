package pipeline

import (
	"context"
	"math"

	"indexd/internal/mfcc"
	"indexd/internal/vec"
	"indexd/pipeline/segment"
	"indexd/speakers"
)

// embed runs the speaker network on each probe, and copies the embedding to the probe's blocks.
func (f *features) embed(ctx context.Context, model *speakers.Model, probes []segment.Probe) error {
	var samples []float32
	for i, probe := range probes {
		if err := ctx.Err(); err != nil {
			return err
		}
		samples = samples[:0]
		for _, block := range probe.Blocks {
			samples = append(samples, f.slice(block, block+1).Samples...)
		}
		if f.lacksTopBand(probe.Blocks) {
			addHiss(samples, model.Hearing.Dither)
		}
		embedding, err := model.Networks().Embedder.Embed(samples)
		if err != nil {
			return err
		}
		if probes[i].Embedding = embedding; f.Embeddings.Rows == 0 {
			f.Embeddings = vec.NewMatrix(f.blocks(), len(embedding))
		}
		for _, block := range probe.Blocks {
			copy(f.Embeddings.Row(block), embedding)
		}
	}
	return nil
}

// lacksTopBand reports whether the highest band of some blocks is empty, as after a codec or a telephone line.
func (f *features) lacksTopBand(blocks []int) bool {
	// emptyDepth is a natural log: 60 dB.
	const emptyDepth = 14
	top, peak := float32(math.Inf(-1)), float32(math.Inf(-1))
	for _, block := range blocks {
		part := f.slice(block, block+1)
		for frame, energy := range part.Energy {
			top, peak = max(top, part.Bands.Row(frame)[mfcc.Bands-2]), max(peak, energy)
		}
	}
	return top < peak-emptyDepth
}

// addHiss adds white noise whose level is the given share of the samples' level. The noise is the same each time.
func addHiss(samples []float32, share float64) {
	// Uniform noise has a third of the power of its peak.
	gain, noise := float32(math.Sqrt(3*float64(vec.Dot(samples, samples))/float64(len(samples)))*share), vec.Noise(1)
	for i := range samples {
		samples[i] += float32(gain * noise.Next())
	}
}
