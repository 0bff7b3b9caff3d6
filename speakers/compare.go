package speakers

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
)

// kinds lists the views that score each kind of pair. The first view is short and quick. If it scores under the gate,
// as for most pairs, its score is used for the long views too, which saves most of the time.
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
	// The lower limit stops very short voices from gaining too much.
	terms[ConstantTerm], terms[ReliabilityTerm] = 1, max(0.4, m.views[SketchView].reliability(a, b, 15))
	terms[BrevityTerm] = 1 / math.Sqrt(1+m.views[SketchView].shorter(a, b))
	terms[ChannelTerm] = m.closeness(a, b)
	return kind, terms
}

const (
	// noScore is the score of a voice that never speaks alone, and so cannot be compared.
	noScore = -100
	// mixedScore is the highest score of a voice that may be two people: enough for review, but not for a name.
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
	if flags := m.flags(a, b); flags&knownMixed != 0 || flags&sharedWornChannel != 0 && terms[ChannelTerm] > 0.5 {
		return min(score, mixedScore), nil
	}
	return score, nil
}
