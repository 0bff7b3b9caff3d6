package speakers

import (
	"math"

	"indexd/internal/gmm"
	"indexd/internal/mfcc"
	"indexd/internal/vec"
)

// relevance is the number of frames at which a Gaussian's own mean and the world's weigh the same.
const relevance = 4

// World is a universal background model: a mixture of all voices in one frequency band. Each voice's mixture is
// adapted from it.
type World struct {
	FrontEnd FrontEnd
	Mixture  *gmm.Mixture
	// Centre is the average supervector.
	Centre []float32
	// Damping has the directions in which supervectors vary with the conditions, or with what
	// many voices share.
	Damping []Direction

	transform vec.Matrix
	scales    []float32
}

// Direction is a direction to remove from supervectors. Values is its vector, in signed bytes. Weight is the share to
// remove, divided by the vector's squared length.
type Direction struct {
	Values []byte
	Weight float32
}

// NewWorld prepares a world model, which has no centre or damping yet.
func NewWorld(bank mfcc.Config, front FrontEnd, mixture *gmm.Mixture) *World {
	w := &World{FrontEnd: front, Mixture: mixture, transform: front.transform(bank)}
	w.scales = make([]float32, len(mixture.Variances.Data))
	for i, variance := range mixture.Variances.Data {
		w.scales[i] = float32(math.Sqrt(float64(mixture.Weights[i/mixture.Means.Cols] / variance)))
	}
	return w
}

// LoudFeatures calls use with the features of the louder frames of some stretches, normalised together, and with each
// stretch's list of those frames. Both are valid only during that call.
func (w *World) LoudFeatures(stretches []Stretch, use func(features vec.Matrix, frames [][]int)) {
	loud, buffers := loudFrames(stretches, math.MaxInt), scratches.Get().(*scratch)
	defer scratches.Put(buffers)
	use(w.FrontEnd.features(buffers, w.FrontEnd.floored(&buffers.floored, stretches, loud), loud, w.transform), loud)
}

// Supervector is the adapted mixture as one unit vector. It is scaled so that the dot product of two is the linear
// approximation of the likelihood ratio between one voice's mixture and the world's, on the other voice.
func (w *World) Supervector(stats gmm.Stats) []float32 {
	vector := w.Mixture.Shifts(stats, relevance).Data
	for i, scale := range w.scales {
		vector[i] *= scale
	}
	vec.Normalize(vector)
	return vector
}

// damped is the supervector after the centre and the Damping directions are removed.
func (w *World) damped(stats gmm.Stats) []float32 {
	vector := w.Supervector(stats)
	vec.AddScaled(vector, -1, w.Centre)
	for _, d := range w.Damping {
		vec.AddWidened(vector, -d.Weight*vec.DotWidened(vector, d.Values), d.Values)
	}
	return vector
}
