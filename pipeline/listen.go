package pipeline

import (
	"context"
	"math"
	"slices"

	"indexd/internal/mfcc"
	"indexd/internal/vec"
	"indexd/pipeline/segment"
	"indexd/speakers"
)

const (
	blocksPerSecond = mfcc.Rate / segment.BlockSamples
	pieceBlocks     = 60 * blocksPerSecond
)

// passage is consecutive blocks of a recording, described for all later steps.
type passage struct {
	speakers.Stretch
	// Samples are kept only for the neural network and the papers' segmenters.
	Samples []float32
	// classes has each block's log odds of the generic classes.
	classes vec.Matrix
}

func (p *passage) blocks() int { return p.classes.Rows }

// slice is a view of the blocks from one up to another.
func (p *passage) slice(from, to int) passage {
	const frames, samples = segment.BlockFrames, segment.BlockSamples
	part := passage{classes: p.classes.Slice(from, to)}
	part.Bands, part.Energy = p.Bands.Slice(from*frames, to*frames), p.Energy[from*frames:to*frames]
	part.Sketches = p.Sketches.Slice(from, to)
	if p.Embeddings.Rows > 0 {
		part.Embeddings = p.Embeddings.Slice(from, to)
	}
	if len(p.Samples) > 0 {
		part.Samples = p.Samples[from*samples : to*samples]
	}
	return part
}

// keep cuts the passage down to its first blocks, and adds a copy of another.
func (p *passage) keep(blocks int, next passage) {
	extend := func(values, more []float32) []float32 {
		// Room for a whole window is made at once, unless the recording is short.
		if next.blocks() == pieceBlocks {
			values = slices.Grow(values, max(0, len(more)*(1+windowBlocks/pieceBlocks)-len(values)))
		}
		return append(values, more...)
	}
	join := func(m *vec.Matrix, rows int, more vec.Matrix) {
		*m = vec.Matrix{Rows: rows + more.Rows, Cols: more.Cols, Stride: more.Cols, Data: extend(m.Data[:rows*more.Cols], more.Data)}
	}
	p.Embeddings = vec.Matrix{}
	join(&p.classes, blocks, next.classes)
	join(&p.Sketches, blocks, next.Sketches)
	join(&p.Bands, blocks*segment.BlockFrames, next.Bands)
	p.Energy = extend(p.Energy[:blocks*segment.BlockFrames], next.Energy)
	p.Samples = extend(p.Samples[:min(len(p.Samples), blocks*segment.BlockSamples)], next.Samples)
}

// listener turns audio into passages of a minute.
type listener struct {
	model       *speakers.Model
	source      Source
	keepSamples bool
	// total is the number of samples that were read.
	total    int
	loudness []byte
}

// run hands on each passage, which lasts only for that call.
func (l *listener) run(ctx context.Context, next func(context.Context, passage) error) error {
	bank := mfcc.NewBank(l.model.Hearing.Bank)
	// A frame reaches this far beyond its own hundredth of a second on either side.
	margin := (len(bank.Window) - bank.Hop) / 2
	highPass := mfcc.HighPass(l.model.Hearing.HighPass)
	var levels vec.Matrix
	var p passage
	return segment.EachPiece(ctx, l.source, pieceBlocks*segment.BlockSamples, margin, func(buffer []float32, samples int) error {
		l.total += samples
		l.measure(buffer[margin : margin+samples])
		samples = (samples + segment.BlockSamples - 1) / segment.BlockSamples * segment.BlockSamples

		p.Bands.Resize(samples/bank.Hop, bank.Bands)
		p.Energy = slices.Grow(p.Energy[:0], p.Bands.Rows)[:p.Bands.Rows]
		bank.Fill(p.Bands, p.Energy, buffer[:samples+2*margin])
		p.classes, p.Sketches = l.model.Describe(p.Bands, p.Energy, &levels)
		if l.keepSamples {
			p.Samples = append(p.Samples[:0], buffer[margin:margin+samples]...)
			highPass.Apply(p.Samples)
		}
		return next(ctx, p)
	})
}

// measure adds the loudness of each second.
func (l *listener) measure(samples []float32) {
	for first := 0; first < len(samples); first += mfcc.Rate {
		second := samples[first:min(len(samples), first+mfcc.Rate)]
		decibels := 10 * math.Log10(float64(vec.Dot(second, second))/float64(len(second))+1e-12)
		l.loudness = append(l.loudness, byte(min(max(96+decibels, 0), 96)))
	}
}
