package segment

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"indexd/internal/gmm"
	"indexd/internal/vec"
	"indexd/pipeline/mfcc"
)

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// terms is the length of [1, cepstra].
const terms = 16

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
			if peaks[first+frame]-w.Energy[first+frame] > K("quiet", 99) {
				clear(cepstra.Row(frame))
			}
		}
		copy(d.stats.Row(row), w.Sketches.Row(block))
		if w.Embeddings.Rows > 0 {
			copy(d.embedding(d.stats.Row(row)), w.Embeddings.Row(block))
		}
		vec.AddTransposedProduct(d.moments(d.stats.Row(row)), cepstra, cepstra)
		length += sqrt(vec.Dot(w.Sketches.Row(block), w.Sketches.Row(block))) / float32(len(d.at))

		// People take turns in pauses.
		depth := peaks[first] - vec.Max(w.Energy[max(0, first-BlockFrames/2):first+BlockFrames/2])
		d.costs[row] = K("cost", 30) * (1 - K("dip", 0.5)*min(1, depth/K("dipdepth", 7)))
		if row > 0 && d.at[row-1] != block-1 {
			d.costs[row] = K("cost", 30) * K("gap", 0.3)
		}
	}
	for row := range d.at {
		vec.Scale(d.stats.Row(row)[:w.Sketches.Cols], 1/(length+1e-9))
	}
	return d
}

func (d *decoder) moments(row []float32) vec.Matrix {
	return vec.Matrix{Rows: terms, Cols: terms, Stride: terms, Data: row[len(row)-terms*terms:]}
}

func (d *decoder) embedding(row []float32) []float32 {
	return row[d.Sketches.Cols:][:d.Embeddings.Cols]
}

// settle decodes twice, since better boundaries make better models.
func (d *decoder) settle(labels []int) []int { return d.decode(d.decode(labels)) }

// decode models each label from its blocks, and labels all speech anew.
func (d *decoder) decode(labels []int) []int {
	sums, all := vec.NewMatrix(slices.Max(labels)+1, d.stats.Cols), make([]float32, d.stats.Cols)
	for row, block := range d.at {
		if labels[block] != Nobody {
			vec.AddScaled(sums.Row(labels[block]), 1, d.stats.Row(row))
		}
	}
	for label := range sums.Rows {
		vec.AddScaled(all, 1, sums.Row(label))
	}
	models := vec.NewMatrix((sums.Rows+vec.TileCols-1)/vec.TileCols*vec.TileCols, sums.Cols)
	for label := range sums.Rows {
		sum, model := sums.Row(label), models.Row(label)
		sketch := model[:d.Sketches.Cols]
		copy(sketch, sum)
		vec.Normalize(sketch)
		vec.Scale(sketch, K("sketch", 10))
		copy(d.embedding(model), d.embedding(sum))
		vec.Normalize(d.embedding(model))
		vec.Scale(d.embedding(model), K("nweight", 20))
		// Some frames of everyone keep a short voice from fitting only itself.
		vec.AddScaled(d.moments(sum).Data, K("prior", 100)/(1+d.moments(all).Data[0]), d.moments(all).Data)
		logDensity(d.moments(model), d.moments(sum), K("gauss", 0.1))
	}
	scores := vec.NewMatrix(d.stats.Rows, models.Rows)
	vec.AddProduct(scores, d.stats, models.Transposed())
	scores = scores.Columns(0, sums.Rows)
	var path []int
	for {
		path = gmm.Viterbi(scores, func(row int) float32 { return d.costs[row] })
		label, found := d.needless(scores, path)
		if !found {
			break
		}
		for row := range scores.Rows {
			scores.Row(row)[label] = ruledOut
		}
	}
	decoded, numbers := slices.Repeat([]int{Nobody}, len(labels)), numbering{}
	for row, label := range path {
		decoded[d.at[row]] = numbers.of(label)
	}
	return decoded
}

const ruledOut = -1e6

// needless finds the speaker who adds least to a path, if that is less than a model gains just by
// fitting its own blocks and more than the fewest speakers are left.
func (d *decoder) needless(scores vec.Matrix, path []int) (label int, found bool) {
	gains, blocks := make([]float32, scores.Cols), make([]int, scores.Cols)
	totals := make([]float32, scores.Cols)
	for _, run := range Runs(path) {
		clear(totals)
		for row := run.From; row < run.To; row++ {
			vec.AddScaled(totals, 1, scores.Row(row))
		}
		// Giving the run to a neighbour saves a change.
		if run.From > 0 {
			totals[path[run.From-1]] += d.costs[run.From]
		}
		if run.To < len(path) {
			totals[path[run.To]] += d.costs[run.To]
		}
		own := totals[run.Label]
		totals[run.Label] = float32(math.Inf(-1))
		gains[run.Label] += own - vec.Max(totals)
		blocks[run.Label] += run.To - run.From
	}
	speakers, least := 0, K("gain", 100)
	for l, gain := range gains {
		if blocks[l] == 0 {
			continue
		}
		speakers++
		if gain -= K("gainrate", 0.5) * float32(blocks[l]); gain < least {
			label, least, found = l, gain, true
		}
	}
	return label, found && speakers > 1 && (!d.Whole || speakers > d.Speakers)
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
