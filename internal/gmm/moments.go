package gmm

import (
	"math"
	"slices"

	"indexd/internal/vec"
)

// MaxDims is the most dimensions that Moments take.
const MaxDims = 39

// Moments are the sufficient statistics of a full-covariance Gaussian: the lower triangle, row by row, of the sum of
// [1, x]ᵀ[1, x]. The moments of separate frames can be added.
type Moments []float64

// NewMoments makes the moments of no frames.
func NewMoments(dims int) Moments { return make(Moments, (dims+1)*(dims+2)/2) }

// MomentsOf sums up frames.
func MomentsOf(frames vec.Matrix) Moments {
	m := NewMoments(frames.Cols)
	for i := range frames.Rows {
		m.AddFrame(frames.Row(i))
	}
	return m
}

// Count is the number of frames.
func (m Moments) Count() float64 { return m[0] }

// Dims is the length of a frame.
func (m Moments) Dims() int { return int(math.Sqrt(float64(2*len(m)))) - 1 }

// AddFrame counts one more frame.
func (m Moments) AddFrame(frame []float32) {
	m[0]++
	at := 1
	for i, x := range frame {
		row := m[at+1 : at+i+2]
		m[at] += float64(x)
		for j, y := range frame[:len(row)] {
			row[j] += float64(x * y)
		}
		at += i + 2
	}
}

// Add pools other frames into these, or with a sign of -1 takes them out again.
func (m Moments) Add(sign float64, other Moments) {
	for i, v := range other[:len(m)] {
		m[i] += sign * v
	}
}

// ridge keeps the covariance of few or constant frames invertible.
const ridge = 1e-4

// LogDet is the log determinant of the frames' covariance, or 0 if there are none.
func (m Moments) LogDet() float64 {
	n := m.Count()
	if n < 0.5 {
		return 0
	}
	// In the LDLᵀ factors, the first pivot removes the mean, and the others multiply up to
	// the determinant of n times the covariance.
	var lower [(MaxDims + 1) * (MaxDims + 2) / 2]float64
	var scaled, inverses [MaxDims + 1]float64
	inverses[0] = 1 / n
	determinant := 1.0
	for i, at := 1, 1; at < len(m); i, at = i+1, at+i+1 {
		pivot := m[at+i] + ridge*n
		for j, from := 0, 0; j < i; j, from = j+1, from+j+1 {
			sum := m[at+j]
			for k, v := range lower[from : from+j] {
				sum -= v * scaled[k]
			}
			scaled[j], lower[at+j] = sum, sum*inverses[j]
			pivot -= sum * sum * inverses[j]
		}
		pivot = max(pivot, ridge*n)
		inverses[i] = 1 / pivot
		determinant *= pivot / n
	}
	return math.Log(determinant)
}

// Cost is the negative log likelihood of the frames under their own Gaussian, less a constant
// for each frame.
func (m Moments) Cost() float64 { return m.Count() * m.LogDet() / 2 }

// LikelihoodRatio is the log of how much better two Gaussians fit than one.
func LikelihoodRatio(a, b Moments) float64 {
	both := slices.Clone(a)
	both.Add(1, b)
	return both.Cost() - a.Cost() - b.Cost()
}

// Penalty is what the Bayesian information criterion charges for a Gaussian on so many frames.
func Penalty(dims int, frames float64) float64 {
	return float64(dims*(dims+3)) / 4 * math.Log(frames)
}

// DeltaBIC is positive if a and b are better taken as two sources, with the penalty weighted.
func DeltaBIC(a, b Moments, weight float64) float64 {
	return LikelihoodRatio(a, b) - weight*Penalty(a.Dims(), a.Count()+b.Count())
}
