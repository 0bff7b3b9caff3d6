package speakers

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Separation says what the segmenter decided about two voices.
type Separation int

const (
	// NotSeparated voices were never in one window, or the segmenter's decision is to be ignored.
	NotSeparated Separation = iota
	// Separated voices got different labels in one window.
	Separated
	// Alternating voices got different labels, and take turns as in a conversation.
	Alternating
)

// LinkScore is the log odds that two voiceprints from one recording are the same person. Compare is not suitable for
// that, because it would link people who share a room. surroundings returns the other voices near the two, and the
// segmenter's decision. It is called only when needed.
func (m *Model) LinkScore(a, b Voiceprint, surroundings func() ([]Voiceprint, Separation)) float64 {
	if !m.views[SketchView].inBoth(a, b) {
		return noScore
	}
	kind, terms := m.Terms(a, b)
	weights := m.Calibration.Linking[kind][:]
	// The surroundings are slow to score and can only lower the result, so most pairs skip them.
	if alone := floats.Dot(weights, terms[:]); alone <= 0 {
		return alone
	}
	others, separation := surroundings()
	// The speaker network ignores the channel, so its score needs no separation penalty.
	if terms[OtherVoicesTerm] = m.otherVoicesScore(a, b, others); separation == NotSeparated || kind >= NeuralWideKind {
		return floats.Dot(weights, terms[:])
	}
	return floats.Dot(weights, terms[:]) - m.separationPenalty(a, b, others, separation)
}

// separationPenalty is the log odds against linking two voices that the segmenter separated. On one channel the
// segmenter is more reliable than voiceprints, because it need not ignore the microphone. The penalty is highest if
// more voices share that channel, or if the two alternate.
func (m *Model) separationPenalty(a, b Voiceprint, others []Voiceprint, separation Separation) float64 {
	// The penalty for alternating shrinks once both voices have more than this many seconds.
	const perNeighbour, maxCounted, forAlternating, seconds = 12, 2, 20, 20
	same, neighbours := m.sameChannel(a, b), 0.0
	for _, other := range others {
		neighbours += m.neighbourWeight(a, other) * m.neighbourWeight(b, other)
	}
	penalty := same * perNeighbour * min(maxCounted, neighbours)
	if separation == Alternating {
		penalty += forAlternating * min(1, 3*same) * min(1, seconds/m.views[SketchView].shorter(a, b))
	}
	return penalty
}

// otherVoicesScore is how well two voices score with the other voices of their recording.
func (m *Model) otherVoicesScore(a, b Voiceprint, others []Voiceprint) float64 {
	view := &m.views[NarrowView]
	var scores []float64
	for _, other := range others {
		if view.inBoth(a, other) {
			scores = append(scores, (view.score(a, other)+view.score(b, other))/2)
		}
	}
	// The best match may be the same person, so the second best is used.
	if slices.Sort(scores); len(scores) == 0 {
		return 0
	}
	return max(0, scores[max(0, len(scores)-2)])
}
