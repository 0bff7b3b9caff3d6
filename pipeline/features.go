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

// features are those of some consecutive blocks of a recording: a piece of one minute, a window, or a part of one.
type features struct {
	speakers.Stretch
	// Samples are kept only for the neural network and the papers' segmenters.
	Samples []float32
	// classes has each block's log odds of the generic classes.
	classes vec.Matrix
}

func (f *features) blocks() int { return f.classes.Rows }

// slice is a view of the blocks from one up to another.
func (f *features) slice(from, to int) features {
	const frames, samples = segment.BlockFrames, segment.BlockSamples
	part := features{classes: f.classes.Slice(from, to)}
	part.Bands, part.Energy = f.Bands.Slice(from*frames, to*frames), f.Energy[from*frames:to*frames]
	part.Sketches = f.Sketches.Slice(from, to)
	if f.Embeddings.Rows > 0 {
		part.Embeddings = f.Embeddings.Slice(from, to)
	}
	if len(f.Samples) > 0 {
		part.Samples = f.Samples[from*samples : to*samples]
	}
	return part
}

// appendAt keeps the given number of blocks, and appends a copy of next.
func (f *features) appendAt(blocks int, next features) {
	appendValues := func(values, more []float32) []float32 {
		// Memory for a whole window is allocated at once, unless the recording is short.
		if next.blocks() == pieceBlocks {
			values = slices.Grow(values, max(0, len(more)*(1+windowBlocks/pieceBlocks)-len(values)))
		}
		return append(values, more...)
	}
	join := func(m *vec.Matrix, rows int, more vec.Matrix) {
		*m = vec.Matrix{Rows: rows + more.Rows, Cols: more.Cols, Stride: more.Cols, Data: appendValues(m.Data[:rows*more.Cols], more.Data)}
	}
	f.Embeddings = vec.Matrix{}
	join(&f.classes, blocks, next.classes)
	join(&f.Sketches, blocks, next.Sketches)
	join(&f.Bands, blocks*segment.BlockFrames, next.Bands)
	f.Energy = appendValues(f.Energy[:blocks*segment.BlockFrames], next.Energy)
	f.Samples = appendValues(f.Samples[:min(len(f.Samples), blocks*segment.BlockSamples)], next.Samples)
}

// featureExtractor reads audio and computes its features, in pieces of one minute.
type featureExtractor struct {
	model       *speakers.Model
	source      Source
	keepSamples bool
	// total is the number of samples that were read.
	total    int
	loudness []byte
}

// run calls next with the features of each piece. They are valid only during that call.
func (e *featureExtractor) run(ctx context.Context, next func(context.Context, features) error) error {
	bank := mfcc.NewBank(e.model.Hearing.Bank)
	// A frame needs this many samples on either side of its own 10 ms.
	margin := (len(bank.Window) - bank.Hop) / 2
	highPass := mfcc.HighPass(e.model.Hearing.HighPass)
	var levels vec.Matrix
	var f features
	return segment.EachPiece(ctx, e.source, pieceBlocks*segment.BlockSamples, margin, func(buffer []float32, samples int) error {
		e.total += samples
		e.addLoudness(buffer[margin : margin+samples])
		samples = (samples + segment.BlockSamples - 1) / segment.BlockSamples * segment.BlockSamples

		f.Bands.Resize(samples/bank.Hop, bank.Bands)
		f.Energy = slices.Grow(f.Energy[:0], f.Bands.Rows)[:f.Bands.Rows]
		bank.Fill(f.Bands, f.Energy, buffer[:samples+2*margin])
		f.classes, f.Sketches = e.model.Describe(f.Bands, f.Energy, &levels)
		if e.keepSamples {
			f.Samples = append(f.Samples[:0], buffer[margin:margin+samples]...)
			highPass.Apply(f.Samples)
		}
		return next(ctx, f)
	})
}

func (e *featureExtractor) addLoudness(samples []float32) {
	for first := 0; first < len(samples); first += mfcc.Rate {
		second := samples[first:min(len(samples), first+mfcc.Rate)]
		decibels := 10 * math.Log10(float64(vec.Dot(second, second))/float64(len(second))+1e-12)
		e.loudness = append(e.loudness, byte(min(max(96+decibels, 0), 96)))
	}
}
