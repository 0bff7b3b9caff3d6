package speakers

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Parting says what the segmenter made of two voices.
type Parting int

const (
	// Unparted voices were never in one window, or the segmenter's view does not count.
	Unparted Parting = iota
	// Parted voices were kept apart within a window.
	Parted
	// Conversing voices were kept apart, and take turns as two people do.
	Conversing
)

// Alike is the log odds that two of the model's voiceprints, from one recording, are one person's.
// Compare would join people who share a room, whose scores grow with their talk time as one person's do.
// crowd lists the voiceprints of the other voices around them.
func (m *Model) Alike(a, b Voiceprint, surroundings func() ([]Voiceprint, Parting)) float64 {
	if !m.views[SketchView].inBoth(a, b) {
		return noScore
	}
	kind, terms := m.Terms(a, b)
	weights := m.Calibration.Linking[kind][:]
	// The crowd takes long to score and only counts against, so most pairs do without it.
	if alone := floats.Dot(weights, terms[:]); alone <= 0 {
		return alone
	}
	others, parting := surroundings()
	// The speaker network hears people rather than channels, so it needs no advice.
	if terms[CrowdTerm] = m.crowdScore(a, b, others); parting == Unparted || kind >= NeuralWideKind {
		return floats.Dot(weights, terms[:])
	}
	return floats.Dot(weights, terms[:]) - m.partingOdds(a, b, others, parting)
}

// partingOdds is how much the segmenter's parting of two voices counts against their voiceprints. On
// one channel it is the better judge, because it need not ignore the microphone. The voiceprints say
// least where yet more voices share that channel, or where the two take turns.
func (m *Model) partingOdds(a, b Voiceprint, crowd []Voiceprint, parting Parting) float64 {
	// The odds for taking turns fade once both voices have more than so many seconds.
	const oddsPerCompanion, mostCompanions, conversingOdds, seconds = 12, 2, 20, 20
	same, companions := m.sameChannel(a, b), 0.0
	for _, other := range crowd {
		companions += m.companion(a, other) * m.companion(b, other)
	}
	odds := same * oddsPerCompanion * min(mostCompanions, companions)
	if parting == Conversing {
		odds += conversingOdds * min(1, 3*same) * min(1, seconds/m.views[SketchView].shorter(a, b))
	}
	return odds
}

// crowdScore is how well two voices score with the other voices of their recording.
func (m *Model) crowdScore(a, b Voiceprint, crowd []Voiceprint) float64 {
	view := &m.views[NarrowView]
	var scores []float64
	for _, other := range crowd {
		if view.inBoth(a, other) {
			scores = append(scores, (view.score(a, other)+view.score(b, other))/2)
		}
	}
	// The very nearest may be this same person, so the second nearest counts.
	if slices.Sort(scores); len(scores) == 0 {
		return 0
	}
	return max(0, scores[max(0, len(scores)-2)])
}
