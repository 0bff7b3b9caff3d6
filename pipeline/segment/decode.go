package segment

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"indexd/internal/gmm"
	"indexd/internal/vec"
	"indexd/pipeline/mfcc"
)

const (
	// terms is the length of [1, cepstra].
	terms = 16
	// The weights of a block's scores. Frames are far from independent, so theirs is small.
	sketchWeight, embeddingWeight, gaussianWeight = 10, 12, 0.05
	// sharedFrames of everyone's, in each Gaussian, keep a short voice from fitting only itself.
	sharedFrames = 100
	// The costs of a change of speaker: in full flow, in a pause, and where speech stops.
	changeCost, pauseCost, gapCost = 40, 20, 12
	// pauseDepth is how far a pause lies under the peak around it, as a natural log: 30 dB.
	pauseDepth = 7
)

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// decoder gives each block of speech to the speaker whom it fits best, by its sketch and by a
// full-covariance Gaussian of its cepstra, which also hears the microphone and the room. Both
// scores are linear in a block's statistics, so all blocks and speakers take one matrix product.
type decoder struct {
	Window
	// at is the block of each row of stats: its sketch, then the sum of [1, cepstra]ᵀ[1, cepstra].
	at    []int
	stats vec.Matrix
	// costs are those of a change of speaker before each row.
	costs []float32
}

func newDecoder(w Window) *decoder {
	d := &decoder{Window: w}
	for block, speech := range w.Speech {
		if speech {
			d.at = append(d.at, block)
		}
	}
	d.stats, d.costs = vec.NewMatrix(len(d.at), w.Sketches.Cols+w.Embeddings.Cols+terms*terms), make([]float32, len(d.at))
	dct, cepstra, peaks := mfcc.DCT(mfcc.Bands, 0, terms), vec.NewMatrix(BlockFrames, terms), mfcc.Peaks(w.Energy)
	var length float32
	for row, block := range d.at {
		first := block * BlockFrames
		mfcc.Cepstra(cepstra, w.Bands.Slice(first, first+BlockFrames), dct)
		for frame := range BlockFrames {
			cepstra.Row(frame)[0] = 1
		}
		copy(d.stats.Row(row), w.Sketches.Row(block))
		if w.Embeddings.Rows > 0 {
			copy(d.embedding(d.stats.Row(row)), w.Embeddings.Row(block))
		}
		vec.AddTransposedProduct(d.moments(d.stats.Row(row)), cepstra, cepstra)
		length += sqrt(vec.Dot(w.Sketches.Row(block), w.Sketches.Row(block))) / float32(len(d.at))

		depth := peaks[first] - vec.Max(w.Energy[max(0, first-BlockFrames/2):first+BlockFrames/2])
		d.costs[row] = changeCost - (changeCost-pauseCost)*min(1, depth/pauseDepth)
		if row > 0 && d.at[row-1] != block-1 {
			d.costs[row] = gapCost
		}
	}
	for row := range d.at {
		vec.Scale(d.sketch(d.stats.Row(row)), 1/(length+1e-9))
	}
	return d
}

func (d *decoder) moments(row []float32) vec.Matrix {
	return vec.Matrix{Rows: terms, Cols: terms, Stride: terms, Data: row[len(row)-terms*terms:]}
}

func (d *decoder) sketch(row []float32) []float32 { return row[:d.Sketches.Cols] }

func (d *decoder) embedding(row []float32) []float32 {
	return row[d.Sketches.Cols:][:d.Embeddings.Cols]
}

// settle goes from labels for some blocks to labels for all speech. It models the speakers, decodes
// and drops needless speakers, until none is left to drop.
func (d *decoder) settle(labels []int) []int {
	path := make([]int, len(d.at))
	for row, block := range d.at {
		path[row] = labels[block]
	}
	for dropped := true; dropped; {
		scores := d.score(path)
		path = gmm.Viterbi(scores, func(row int) float32 { return d.costs[row] })
		dropped = d.prune(scores, path)
		numbers := numbering{}
		for _, run := range Runs(path) {
			copy(path[run.From:], slices.Repeat([]int{numbers.of(run.Label)}, run.To-run.From))
		}
	}
	labels = slices.Repeat([]int{Nobody}, len(labels))
	for row, block := range d.at {
		labels[block] = path[row]
	}
	return labels
}

// score models each speaker of a path, and scores every row against each.
func (d *decoder) score(path []int) vec.Matrix {
	sums, all := vec.NewMatrix(slices.Max(path)+1, d.stats.Cols), make([]float32, d.stats.Cols)
	for row, label := range path {
		if label != Nobody {
			vec.AddScaled(sums.Row(label), 1, d.stats.Row(row))
		}
	}
	for label := range sums.Rows {
		vec.AddScaled(all, 1, sums.Row(label))
	}
	models := vec.NewMatrix((sums.Rows+vec.TileCols-1)/vec.TileCols*vec.TileCols, sums.Cols)
	for label := range sums.Rows {
		sum, model := sums.Row(label), models.Row(label)
		direction(d.sketch(model), d.sketch(sum), sketchWeight)
		direction(d.embedding(model), d.embedding(sum), embeddingWeight)
		vec.AddScaled(d.moments(sum).Data, sharedFrames/d.moments(all).Data[0], d.moments(all).Data)
		logDensity(d.moments(model), d.moments(sum), gaussianWeight)
	}
	scores := vec.NewMatrix(d.stats.Rows, models.Rows)
	vec.AddProduct(scores, d.stats, models.Transposed())
	return scores.Columns(0, sums.Rows)
}

// direction fills dst with a vector at another length.
func direction(dst, vector []float32, length float32) {
	copy(dst, vector)
	vec.Normalize(dst)
	vec.Scale(dst, length)
}

// logDensity fills dst so that its inner product with the moments of any frames is their weighted
// log likelihood, less a constant for each, under the Gaussian that has the given moments.
func logDensity(dst, moments vec.Matrix, weight float32) {
	means := mat.NewSymDense(terms, nil)
	for i := range terms {
		for j, sum := range moments.Row(i) {
			means.SetSym(i, j, float64(sum/(moments.Data[0]+1e-3)))
		}
		means.SetSym(i, i, means.At(i, i)+0.01*float64(min(i, 1)))
	}
	// With z = [1, x], zᵀE[zzᵀ]⁻¹z is one more than x's squared Mahalanobis distance, and the
	// determinant of E[zzᵀ] is that of the covariance.
	var factors mat.Cholesky
	var inverse mat.SymDense
	if !factors.Factorize(means) || factors.InverseTo(&inverse) != nil {
		return
	}
	for i := range terms {
		for j := range terms {
			dst.Row(i)[j] = -weight / 2 * float32(inverse.At(i, j))
		}
	}
	dst.Data[0] -= weight / 2 * float32(factors.LogDet())
}
