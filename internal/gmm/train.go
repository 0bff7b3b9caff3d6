package gmm

import (
	"cmp"
	"math"
	"slices"

	"indexd/internal/vec"
)

const (
	// varianceFloor is the least variance of a component, as a share of the data's.
	varianceFloor   = 0.01
	leastVariance   = 1e-6
	roundsPerSplit  = 4
	splitDeviations = 0.5
)

// Train fits a mixture to at least one frame: it splits the heaviest components until there are
// enough, and ends with so many rounds of expectation maximisation. It uses no random numbers.
func Train(frames vec.Matrix, size, rounds int) *Mixture {
	ones := vec.NewMatrix(1, frames.Cols)
	ones.Fill(slices.Repeat([]float32{1}, frames.Cols))
	floor := slices.Repeat([]float32{leastVariance}, frames.Cols)
	m := New([]float32{1}, vec.NewMatrix(1, frames.Cols), ones).reestimate(frames, floor)
	vec.AddScaled(floor, varianceFloor, m.Variances.Data)
	for len(m.Weights) < size {
		m = m.split(min(len(m.Weights), size-len(m.Weights)))
		// A few hundred frames for each component are enough to place it.
		step := max(1, frames.Rows/(500*len(m.Weights)))
		some := vec.Matrix{Rows: frames.Rows / step, Cols: frames.Cols, Stride: frames.Stride * step, Data: frames.Data}
		for range roundsPerSplit {
			m = m.reestimate(some, floor)
		}
	}
	for range rounds {
		m = m.reestimate(frames, floor)
	}
	return m
}

// reestimate is a round of expectation maximisation.
func (m *Mixture) reestimate(frames vec.Matrix, floor []float32) *Mixture {
	size, dims := m.Means.Rows, m.Means.Cols
	stats := Stats{make([]float32, size), vec.NewMatrix(size, 2*dims)}
	m.Accumulate(stats, frames)
	weights, means, variances := make([]float32, size), vec.NewMatrix(size, dims), vec.NewMatrix(size, dims)
	// A small weight on the old component keeps it in place if it gets no frames.
	const trace = 1e-3
	for k, n := range stats.Counts {
		n += trace
		weights[k] = n / float32(frames.Rows)
		for d, old := range m.Means.Row(k) {
			mean := (stats.Sums.Row(k)[d] + trace*old) / n
			square := (stats.Sums.Row(k)[dims+d] + trace*(m.Variances.Row(k)[d]+old*old)) / n
			means.Row(k)[d], variances.Row(k)[d] = mean, max(square-mean*mean, floor[d])
		}
	}
	return New(weights, means, variances)
}

// split halves the heaviest components, each along its widest dimension.
func (m *Mixture) split(count int) *Mixture {
	weights, means, variances := slices.Clone(m.Weights), m.Means, m.Variances
	means.Data, variances.Data = slices.Clone(means.Data), slices.Clone(variances.Data)
	order := make([]int, len(weights))
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	for _, k := range order[:count] {
		weights[k] /= 2
		weights = append(weights, weights[k])
		means.Append(m.Means.Row(k))
		variances.Append(m.Variances.Row(k))
		widest := slices.Index(variances.Row(k), slices.Max(variances.Row(k)))
		step := splitDeviations * float32(math.Sqrt(float64(variances.Row(k)[widest])))
		means.Row(k)[widest] -= step
		means.Row(means.Rows - 1)[widest] += step
	}
	return New(weights, means, variances)
}
