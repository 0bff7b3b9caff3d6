package speakers

import (
	"cmp"

	"gonum.org/v1/gonum/floats"
)

// Terms are what a score is a weighted sum of: each view's normalised score, then a constant, and
// last the voiceprints' reliability. With more speech, even the scores of people who merely sound
// alike grow, so its weight is negative.
type Terms [Views + 2]float64

const constantTerm, reliabilityTerm = Views, Views + 1

// A pair of voices is of one kind, by the band in which both were heard and by whether both have
// the neural view.
const (
	wideKind = iota
	narrowKind
	neuralWideKind
	neuralNarrowKind
	Kinds
)

// kinds say how each kind is scored. internal/calibrate fits the weights, which make the sum a log
// likelihood ratio.
var kinds = [Kinds]struct {
	// The first view is a short one. Most pairs are plainly two people, so if it scores under
	// the gate, that score stands in for the long views', which saves most of the time.
	views   []int
	gate    float64
	weights Terms
}{
	wideKind:         {[]int{SketchView, WideView, NarrowView}, -3, Terms{0.62, 0.17, 0.61, 0, 5.02, -14.77}},
	narrowKind:       {[]int{SketchView, NarrowView}, -6, Terms{0, 0.88, 0.02, 0, 3.46, -10.55}},
	neuralWideKind:   {[]int{NeuralView, WideView}, -1, Terms{0.27, 0, 0, 1.48, 0.61, -12.21}},
	neuralNarrowKind: {[]int{NeuralView, NarrowView}, -1, Terms{0, 0.85, 0, 1.13, -0.44, -8.69}},
}

// Terms gives the kind and the terms of two of the model's voiceprints.
func (m *Model) Terms(a, b Voiceprint) (kind int, terms Terms) {
	if !m.views[WideView].inBoth(a, b) {
		kind = narrowKind
	}
	if m.views[NeuralView].inBoth(a, b) {
		kind += neuralWideKind
	}
	views := kinds[kind].views
	first := m.views[views[0]].score(a, b)
	for i, view := range views {
		if terms[view] = first; i > 0 && first >= kinds[kind].gate {
			terms[view] = m.views[view].score(a, b)
		}
	}
	// Brevity counts in a voice's favour only so far.
	terms[constantTerm], terms[reliabilityTerm] = 1, max(0.4, m.views[SketchView].reliability(a, b, 15))
	return kind, terms
}

// Compare is the natural log of how much likelier two voiceprints are if they are one person's
// than if they are two people's. It is symmetric, does not depend on who else is enrolled, takes
// under a microsecond, and refuses voiceprints of another model.
func (m *Model) Compare(a, b Voiceprint) (float64, error) {
	if err := cmp.Or(m.check(a), m.check(b)); err != nil {
		return 0, err
	}
	kind, terms := m.Terms(a, b)
	return floats.Dot(kinds[kind].weights[:], terms[:]), nil
}
