// Package gmm has Gaussian models of frames: diagonal mixtures, full-covariance moments for the
// Bayesian information criterion, and Viterbi decoding over either.
package gmm

import (
	"math"

	"indexd/internal/vec"
)

// Mixture is a mixture of Gaussians with diagonal covariances, a row for each. It is read-only,
// and fastest when their number is a multiple of vec.TileCols.
type Mixture struct {
	Weights          []float32
	Means, Variances vec.Matrix
	// The log densities of a frame x are [x, x²]·linear + constant.
	linear   vec.Matrix
	constant []float32
}

// New prepares a mixture for scoring.
func New(weights []float32, means, variances vec.Matrix) *Mixture {
	size, dims := means.Rows, means.Cols
	m := &Mixture{weights, means, variances, vec.NewMatrix(2*dims, size), make([]float32, size)}
	for k := range size {
		constant := math.Log(float64(weights[k]))
		for d, mean := range means.Row(k) {
			variance := variances.Row(k)[d]
			m.linear.Row(d)[k], m.linear.Row(dims + d)[k] = mean/variance, -0.5/variance
			constant -= 0.5 * (math.Log(2*math.Pi*float64(variance)) + float64(mean*mean/variance))
		}
		m.constant[k] = float32(constant)
	}
	return m
}

// batch is the number of frames that are scored together, within the first-level cache.
const batch = 32

// score visits each frame, as [x, x²], with its components' densities divided by the largest, their sum, and the log
// of the largest.
func (m *Mixture) score(frames vec.Matrix, each func(i int, powers, densities []float32, sum, peak float32)) {
	dims := m.Means.Cols
	powers, densities := vec.NewMatrix(batch, 2*dims), vec.NewMatrix(batch, len(m.Weights))
	for first := 0; first < frames.Rows; first += batch {
		n := min(batch, frames.Rows-first)
		for i := range n {
			row := powers.Row(i)
			copy(row, frames.Row(first+i))
			copy(row[dims:], frames.Row(first+i))
			vec.Multiply(row[dims:], frames.Row(first+i))
		}
		densities.Fill(m.constant)
		vec.AddProduct(densities.Slice(0, n), powers.Slice(0, n), m.linear)
		for i := range n {
			row := densities.Row(i)
			peak := vec.Max(row)
			each(first+i, powers.Row(i), row, vec.Exp(row, peak), peak)
		}
	}
}

// LogLikelihoods is the log density of each frame.
func (m *Mixture) LogLikelihoods(frames vec.Matrix) []float32 {
	sums, peaks := make([]float32, frames.Rows), make([]float32, frames.Rows)
	m.score(frames, func(i int, _, _ []float32, sum, peak float32) { sums[i], peaks[i] = sum, peak })
	vec.Log(sums, 1)
	vec.AddScaled(sums, 1, peaks)
	return sums
}

// EachShares visits each frame with the posterior probability of each component.
func (m *Mixture) EachShares(frames vec.Matrix, each func(frame int, shares []float32)) {
	m.score(frames, func(i int, _, densities []float32, sum, _ float32) {
		vec.Scale(densities, 1/sum)
		each(i, densities)
	})
}

// Stats are sufficient statistics: each component's count of frames, and the sums of their x or [x, x²].
type Stats struct {
	Counts []float32
	Sums   vec.Matrix
}

// NewStats makes the empty statistics that adapting the means needs.
func (m *Mixture) NewStats() Stats {
	return Stats{make([]float32, len(m.Weights)), vec.NewMatrix(len(m.Weights), m.Means.Cols)}
}

// Add pools other statistics into these.
func (s Stats) Add(other Stats) {
	vec.AddScaled(s.Counts, 1, other.Counts)
	vec.AddScaled(s.Sums.Data, 1, other.Sums.Data)
}

// Components with a posterior probability under leastShare are skipped.
const leastShare = 0.01

// Accumulate adds frames to the statistics.
func (m *Mixture) Accumulate(stats Stats, frames vec.Matrix) {
	var near []int
	m.score(frames, func(_ int, powers, densities []float32, sum, _ float32) {
		near = vec.Above(near[:0], densities, leastShare*min(sum, 1/leastShare))
		for _, k := range near {
			share := densities[k] / sum
			stats.Counts[k] += share
			vec.AddScaled(stats.Sums.Row(k), share, powers[:stats.Sums.Cols])
		}
	})
}

// Shifts is how far maximum a posteriori adaptation moves each mean: (Σx − nμ) / (n + relevance).
func (m *Mixture) Shifts(stats Stats, relevance float32) vec.Matrix {
	shifts := vec.NewMatrix(m.Means.Rows, m.Means.Cols)
	for k, n := range stats.Counts {
		vec.AddScaled(shifts.Row(k), 1/(n+relevance), stats.Sums.Row(k)[:shifts.Cols])
		vec.AddScaled(shifts.Row(k), -n/(n+relevance), m.Means.Row(k))
	}
	return shifts
}
