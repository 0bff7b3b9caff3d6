package speakers

import (
	"encoding/binary"
	"math"
	"slices"
)

// A voiceprint has several views of a voice, each a vector.
const (
	// WideView and NarrowView are the voice's mixtures, in the whole band and in the telephone's.
	WideView = iota
	NarrowView
	// SketchView is the voice network's output.
	SketchView
	// NeuralView is the neural network's. Only a neural model has it.
	NeuralView
	Views
)

// view says where one view lies in a voiceprint, and how it is scored.
type view struct {
	coding
	offset, size int
	cohort       []part
}

// part is a view's bytes in a voiceprint: four numbers, then the coded vector.
type part []byte

const (
	// partSeconds is the speech that went into the view. With none, the view is absent.
	partSeconds = 4 * iota
	// partScale gives the vector a length of one.
	partScale
	// partMean and partSpread are the mean and deviation of its cosines with the nearest cohort voices.
	partMean
	partSpread
	partVector
)

func (p part) get(at int) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(p[at:])) }

func (p part) set(at int, value float32) {
	binary.LittleEndian.PutUint32(p[at:], math.Float32bits(value))
}

func (v *view) in(voiceprint Voiceprint) part { return part(voiceprint[v.offset : v.offset+v.size]) }

// inBoth tells whether two voiceprints have the view.
func (v *view) inBoth(a, b Voiceprint) bool {
	return v.size > 0 && v.in(a).get(partSeconds) > 0 && v.in(b).get(partSeconds) > 0
}

func (v *view) cosine(a, b part) float32 {
	return v.dot(a[partVector:], b[partVector:]) * (a.get(partScale) * b.get(partScale))
}

func (v *view) cohortCosines(p part) []float32 {
	cosines := make([]float32, len(v.cohort))
	for i, other := range v.cohort {
		cosines[i] = v.cosine(p, other)
	}
	return cosines
}

// Scores are normalised against the nearest nearShare of the cohort.
const nearShare = 0.15

func (v *view) code(p part, vector []float32, seconds float32) {
	v.encode(p[partVector:], vector)
	p.set(partSeconds, seconds)
	p.set(partScale, float32(1/math.Sqrt(float64(1+v.dot(p[partVector:], p[partVector:])))))
}

// write encodes a vector, and stores its statistics against the cohort.
func (v *view) write(p part, vector []float32, seconds float32) {
	v.code(p, vector, seconds)
	if len(v.cohort) == 0 {
		return
	}
	cosines := v.cohortCosines(p)
	slices.Sort(cosines)
	// The nearest cohort voice may be the same person, so it is left out.
	near := cosines[int((1-nearShare)*float64(len(cosines)))-1 : len(cosines)-1]
	var mean, variance float32
	for _, c := range near {
		mean += c / float32(len(near))
	}
	for _, c := range near {
		variance += (c - mean) * (c - mean) / float32(len(near))
	}
	p.set(partMean, mean)
	p.set(partSpread, float32(math.Sqrt(float64(variance)+1e-8)))
}

// score is the cosine of two voices after adaptive symmetric normalisation: how many standard deviations it lies
// above each voice's cosines with its nearest cohort voices.
func (v *view) score(first, second Voiceprint) float64 {
	a, b := v.in(first), v.in(second)
	cosine := v.cosine(a, b)
	return float64((cosine-a.get(partMean))/a.get(partSpread)+(cosine-b.get(partMean))/b.get(partSpread)) / 2
}

// reliability is the expected cosine of two voiceprints of the same voice, given their lengths. seconds is the length
// at which a voiceprint is half noise.
func (v *view) reliability(a, b Voiceprint, seconds float32) float64 {
	x, y := float64(v.in(a).get(partSeconds)), float64(v.in(b).get(partSeconds))
	return math.Sqrt(x / (x + float64(seconds)) * (y / (y + float64(seconds))))
}

// likeness estimates the cosine that two voices would have with unlimited speech.
func (v *view) likeness(a, b Voiceprint, chanceSeconds float32) float64 {
	return float64(v.cosine(v.in(a), v.in(b))) / v.reliability(a, b, chanceSeconds)
}

// shorter is the speech, in seconds, of the voiceprint that has less.
func (v *view) shorter(a, b Voiceprint) float64 {
	return float64(min(v.in(a).get(partSeconds), v.in(b).get(partSeconds)))
}
