package segment

import (
	"math"
	"slices"

	"indexd/internal/mfcc"
	"indexd/internal/vec"
	"indexd/speakers"
)

// cells are short runs of speech, each of which gets one label. A cell has a row of statistics, and the rows of
// several cells can be added up. A row has three parts:
//
//   - For each Gaussian of the window's mixture, the number of frames that it accounts for, and how
//     far they lie from its mean in this window. These tell apart people who share a microphone.
//   - The sum of its blocks' sketches.
//   - The sum of its blocks' embeddings, where the speaker network has run.
type cells struct {
	runs  []Run[int]
	stats vec.Matrix
	// costs are those of a change of speaker before each cell.
	costs []float32
	layout
}

// layout gives the sizes of the parts of a row of statistics.
type layout struct{ gaussians, cepstra, sketchSize, embeddingSize int }

func (l layout) counts(row []float32) []float32 { return row[:l.gaussians] }

// shifts has a value for each Gaussian, for one cepstrum after another.
func (l layout) shifts(row []float32) []float32 { return row[l.gaussians:][:l.gaussians*l.cepstra] }

func (l layout) sketch(row []float32) []float32 {
	return row[l.gaussians*(1+l.cepstra):][:l.sketchSize]
}

func (l layout) embedding(row []float32) []float32 { return row[len(row)-l.embeddingSize:] }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// blockCells makes a cell of each block of speech, using the memory of stats. The embeddings are left zero.
func blockCells(w Window, embeddingSize int, stats *vec.Matrix) *cells {
	c := &cells{layout: layout{len(w.World.Mixture.Weights), w.World.Mixture.Means.Cols, w.Sketches.Cols, embeddingSize}}
	for block, speech := range w.Speech {
		if speech {
			c.runs = append(c.runs, Run[int]{From: block, To: block + 1})
		}
	}
	stats.Resize(len(c.runs), c.gaussians*(1+c.cepstra)+c.sketchSize+c.embeddingSize)
	clear(stats.Data)
	c.stats = *stats
	w.speechCepstra(func(cepstra vec.Matrix, frames []int) { c.addShifts(w, cepstra, frames) })
	var length float32
	for _, run := range c.runs {
		length += sqrt(vec.Dot(w.Sketches.Row(run.From), w.Sketches.Row(run.From))) / float32(len(c.runs))
	}
	peaks := mfcc.Peaks(w.Energy)
	for i, run := range c.runs {
		vec.AddScaled(c.sketch(c.stats.Row(i)), 1/(length+1e-9), w.Sketches.Row(run.From))
		c.costs = append(c.costs, changeCost(w, peaks, run.From))
	}
	return c
}

// changeCost is the cost of a change of speaker at the start of a block.
func changeCost(w Window, peaks []float32, block int) float32 {
	// The costs within speech, in a pause, and where speech stops or the segmentation network finds a change.
	const flowCost, pauseCost, gapCost = 70, 33, 6
	// pauseDepth is how far a pause lies under the peak around it, as a natural log: 30 dB.
	const pauseDepth = 7
	if block == 0 || !w.Speech[block-1] {
		return gapCost
	}
	if before, now := w.Locals[block-1], w.Locals[block]; before != now && before != Nobody && now != Nobody && before/chunkSpeakers == now/chunkSpeakers {
		return gapCost
	}
	first := block * BlockFrames
	depth := peaks[first] - vec.Max(w.Energy[first-BlockFrames/2:first+BlockFrames/2])
	return flowCost - (flowCost-pauseCost)*min(1, depth/pauseDepth)
}

// speechCepstra calls use with the cepstra of the louder frames of the speech, and with those frames' numbers.
// The cepstra are normalised all together, so they keep what differs between the window's speakers.
func (w Window) speechCepstra(use func(cepstra vec.Matrix, frames []int)) {
	runs := slices.DeleteFunc(Runs(w.Speech), func(run Run[bool]) bool { return !run.Label })
	stretches := make([]speakers.Stretch, len(runs))
	for i, run := range runs {
		from, to := run.From*BlockFrames, run.To*BlockFrames
		stretches[i] = speakers.Stretch{Bands: w.Bands.Slice(from, to), Energy: w.Energy[from:to]}
	}
	w.World.LoudFeatures(stretches, func(cepstra vec.Matrix, loud [][]int) {
		frames := make([]int, 0, cepstra.Rows)
		for i, run := range runs {
			for _, frame := range loud[i] {
				frames = append(frames, run.From*BlockFrames+frame)
			}
		}
		use(cepstra, frames)
	})
}

// addShifts fills in the counts and shifts of cells of one block.
func (c *cells) addShifts(w Window, cepstra vec.Matrix, frames []int) {
	table := func(row []float32) vec.Matrix {
		return vec.Matrix{Rows: 1 + c.cepstra, Cols: c.gaussians, Stride: c.gaussians, Data: row}
	}
	cellOf := make([]int, len(w.Speech))
	for i, run := range c.runs {
		cellOf[run.From] = i
	}
	shares, terms := vec.NewMatrix(BlockFrames, c.gaussians), vec.NewMatrix(BlockFrames, 1+c.cepstra)
	n := 0
	w.World.Mixture.EachShares(cepstra, func(i int, frameShares []float32) {
		copy(shares.Row(n), frameShares)
		terms.Row(n)[0] = 1
		copy(terms.Row(n)[1:], cepstra.Row(i))
		n++
		if block := frames[i] / BlockFrames; i+1 == len(frames) || frames[i+1]/BlockFrames != block {
			vec.AddTransposedProduct(table(c.stats.Row(cellOf[block])), terms.Slice(0, n), shares.Slice(0, n))
			n = 0
		}
	})
	total := table(sumRows(c.stats, Run[int]{To: c.stats.Rows}))
	scales, means := vec.NewMatrix(c.cepstra, c.gaussians), vec.NewMatrix(c.cepstra, c.gaussians)
	for d := range c.cepstra {
		for k, count := range total.Row(0) {
			const relevance = 4
			scales.Row(d)[k] = 1 / sqrt(w.World.Mixture.Variances.Row(k)[d])
			means.Row(d)[k] = -(total.Row(1 + d)[k] + relevance*w.World.Mixture.Means.Row(k)[d]) / (count + relevance)
		}
	}
	for i := range c.runs {
		row := c.stats.Row(i)
		for d := range c.cepstra {
			vec.AddMultiplied(table(row).Row(1+d), means.Row(d), c.counts(row))
		}
		vec.Multiply(c.shifts(row), scales.Data)
	}
}

// pieces cuts runs of cells with one label into pieces of about so many blocks. A piece's From and
// To count cells, and no piece crosses a gap in the speech.
func (c *cells) pieces(labels []int, blocks int) (pieces []Run[int]) {
	from := 0
	for i, run := range c.runs {
		if i+1 == len(c.runs) || labels[i+1] != labels[i] || c.runs[i+1].From != run.To {
			count := min(i+1-from, (run.To-c.runs[from].From+blocks/2)/blocks)
			pieces, from = append(pieces, splitEvenly(Run[int]{from, i + 1, labels[i]}, count)...), i+1
		}
	}
	return pieces
}

// splitEvenly cuts a run into count pieces, and at least one.
func splitEvenly(run Run[int], count int) []Run[int] {
	length, pieces := run.To-run.From, make([]Run[int], max(1, count))
	for i := range pieces {
		pieces[i] = Run[int]{run.From + i*length/len(pieces), run.From + (i+1)*length/len(pieces), run.Label}
	}
	return pieces
}

// blocks is the length of a piece.
func (c *cells) blocks(piece Run[int]) int { return c.runs[piece.To-1].To - c.runs[piece.From].From }

// joined makes a cell of each piece.
func (c *cells) joined(pieces []Run[int], stats *vec.Matrix) *cells {
	stats.Resize(len(pieces), c.stats.Cols)
	j := &cells{stats: *stats, layout: c.layout}
	for i, piece := range pieces {
		j.runs = append(j.runs, Run[int]{From: c.runs[piece.From].From, To: c.runs[piece.To-1].To})
		fillSum(j.stats.Row(i), c.stats, piece)
		// A change may fall on any block near the cell's start.
		cost := c.costs[piece.From]
		for _, near := range c.costs[max(0, piece.From-2):min(piece.To, piece.From+3)] {
			cost = min(cost, near)
		}
		j.costs = append(j.costs, cost)
	}
	return j
}

func sumRows(vectors vec.Matrix, run Run[int]) []float32 {
	return fillSum(make([]float32, vectors.Cols), vectors, run)
}

func fillSum(sum []float32, vectors vec.Matrix, run Run[int]) []float32 {
	clear(sum)
	for row := run.From; row < run.To; row++ {
		vec.AddScaled(sum, 1, vectors.Row(row))
	}
	return sum
}

// adapt is maximum a posteriori adaptation. It turns a row's shifts from sums into means, shrunk as if there were
// relevance more frames at zero.
func (l layout) adapt(row []float32, relevance float32) {
	counts := l.counts(row)
	for k, count := range counts {
		counts[k] = 1 / (max(0, count) + relevance)
	}
	for shifts := range slices.Chunk(l.shifts(row), l.gaussians) {
		vec.Multiply(shifts, counts)
	}
}
