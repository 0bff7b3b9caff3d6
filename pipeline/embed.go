package pipeline

import (
	"context"
	"math"

	"indexd/internal/mfcc"
	"indexd/internal/vec"
	"indexd/pipeline/segment"
	"indexd/speakers"
)

// embed has the speaker network hear the probes, and gives each of their blocks the embedding.
func (p *passage) embed(ctx context.Context, model *speakers.Model, probes []segment.Probe) error {
	var samples []float32
	for i, probe := range probes {
		if err := ctx.Err(); err != nil {
			return err
		}
		samples = samples[:0]
		for _, block := range probe.Blocks {
			samples = append(samples, p.slice(block, block+1).Samples...)
		}
		if p.lacksTopBand(probe.Blocks) {
			addHiss(samples, model.Hearing.Dither)
		}
		embedding, err := model.Networks().Embedder.Embed(samples)
		if err != nil {
			return err
		}
		if probes[i].Embedding = embedding; p.Embeddings.Rows == 0 {
			p.Embeddings = vec.NewMatrix(p.blocks(), len(embedding))
		}
		for _, block := range probe.Blocks {
			copy(p.Embeddings.Row(block), embedding)
		}
	}
	return nil
}

// lacksTopBand tells whether a codec or a line has left nothing in the highest band of some blocks.
func (p *passage) lacksTopBand(blocks []int) bool {
	// emptyDepth is a natural log: 60 dB.
	const emptyDepth = 14
	top, peak := float32(math.Inf(-1)), float32(math.Inf(-1))
	for _, block := range blocks {
		part := p.slice(block, block+1)
		for frame, energy := range part.Energy {
			top, peak = max(top, part.Bands.Row(frame)[mfcc.Bands-2]), max(peak, energy)
		}
	}
	return top < peak-emptyDepth
}

// addHiss adds the same white noise each time, at a share of the samples' level.
func addHiss(samples []float32, share float64) {
	// Evenly spread values have a third of the power of their greatest.
	gain, noise := float32(math.Sqrt(3*float64(vec.Dot(samples, samples))/float64(len(samples)))*share), vec.Noise(1)
	for i := range samples {
		samples[i] += float32(gain * noise.Next())
	}
}
