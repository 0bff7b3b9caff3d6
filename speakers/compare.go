package speakers

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
)

// kinds have the views by which each kind of pair is scored. The first view is a short one. Most
// pairs are plainly two people, so if it scores under the gate, that score stands in for the long
// views', which saves most of the time.
var kinds = [Kinds]struct {
	views []int
	gate  float64
}{
	WideKind:         {[]int{SketchView, WideView, NarrowView}, -3},
	NarrowKind:       {[]int{SketchView, NarrowView}, -6},
	NeuralWideKind:   {[]int{NeuralView, WideView}, -1},
	NeuralNarrowKind: {[]int{NeuralView, NarrowView}, -1},
}

// Terms gives the kind and the terms of two of the model's voiceprints.
func (m *Model) Terms(a, b Voiceprint) (kind int, terms Terms) {
	if !m.views[WideView].inBoth(a, b) {
		kind = NarrowKind
	}
	if neural := &m.views[NeuralView]; neural.inBoth(a, b) {
		kind += NeuralWideKind
		terms[NeuralLikenessTerm] = neural.likeness(a, b, 3)
	} else {
		terms[SketchLikenessTerm] = m.views[SketchView].likeness(a, b, 2)
	}
	views := kinds[kind].views
	first := m.views[views[0]].score(a, b)
	for i, view := range views {
		if terms[view] = first; i > 0 && first >= kinds[kind].gate {
			terms[view] = m.views[view].score(a, b)
		}
	}
	// Brevity counts in a voice's favour only so far.
	terms[ConstantTerm], terms[ReliabilityTerm] = 1, max(0.4, m.views[SketchView].reliability(a, b, 15))
	terms[BrevityTerm] = 1 / math.Sqrt(1+m.views[SketchView].shorter(a, b))
	terms[ChannelTerm] = m.closeness(a, b)
	return kind, terms
}

const (
	// noScore is that of a voice that was never heard alone, and so can be compared with none.
	noScore = -100
	// mixedScore is the most for a voice that may be two people: enough for review, and not for a name.
	mixedScore = 3
)

// Compare is the natural log of how much likelier two voiceprints are if they are one person's
// than if they are two people's. It is symmetric, does not depend on who else is enrolled, takes
// under a microsecond, and refuses voiceprints of another model.
func (m *Model) Compare(a, b Voiceprint) (float64, error) {
	if err := cmp.Or(m.check(a), m.check(b)); err != nil {
		return 0, err
	}
	if !m.views[SketchView].inBoth(a, b) {
		return noScore, nil
	}
	kind, terms := m.Terms(a, b)
	score := floats.Dot(m.Calibration.Naming[kind][:], terms[:])
	// On its own channel, a blend of two people scores as well as either would.
	if doubts := m.doubts(a, b); doubts&knownMixed != 0 || doubts&crowdedAndWorn != 0 && terms[ChannelTerm] > 0.5 {
		return min(score, mixedScore), nil
	}
	return score, nil
}
