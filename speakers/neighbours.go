package speakers

import (
	"cmp"
	"slices"

	"indexd/internal/vec"
)

const (
	// maxNeighbours is the greatest number of other voices that are subtracted from a voice.
	maxNeighbours = 3
	// neighbourScore is about what two people score at one microphone. At two microphones most score less.
	neighbourScore = 4
	// Nothing is subtracted if the neighbours' mean score is under chanceScore, and the full amount from sharedScore.
	chanceScore, sharedScore = 2, 5
	// Above sharedChannelScore, the neighbours count as sharing the voice's microphone.
	sharedChannelScore = 3
)

// neighbourWeight is 1 for two voices of a recording that share a channel and score as such voices do. It is 0 for
// two that clearly do not.
func (m *Model) neighbourWeight(a, b Voiceprint) float64 {
	view, same := &m.views[NarrowView], m.sameChannel(a, b)
	if same == 0 || !view.inBoth(a, b) {
		return 0
	}
	return same * min(1, max(0, view.score(a, b)/neighbourScore))
}

// CompensatedPrint makes a voice's voiceprint with its neighbours subtracted: the most similar other voices on its
// channel. What it shares with them is the room, the microphone or the language, not the person. Without this, a
// stranger in an enrolled speaker's studio would match that speaker. own is the result of Print.
func (m *Model) CompensatedPrint(e *Evidence, own Voiceprint, others []Voiceprint) Voiceprint {
	type neighbour struct {
		print         Voiceprint
		score, weight float64
	}
	var neighbours []neighbour
	for _, other := range others {
		if weight := m.neighbourWeight(own, other); weight > 0 {
			neighbours = append(neighbours, neighbour{other, weight * m.views[NarrowView].score(own, other), weight})
		}
	}
	slices.SortStableFunc(neighbours, func(a, b neighbour) int { return cmp.Compare(b.score, a.score) })
	neighbours = neighbours[:min(len(neighbours), maxNeighbours)]
	// Both means are shrunk towards zero, since a single neighbour may be the same person.
	weights, score := 1.0, 0.0
	for _, n := range neighbours {
		weights, score = weights+n.weight, score+n.score/(0.5+float64(len(neighbours)))
	}
	strength := min(1, (score-chanceScore)/(sharedScore-chanceScore))
	if strength <= 0 || m.Calibration.Company == [Views]float32{} {
		return own
	}
	voiceprint := m.print(e, func(view int, vector []float32) {
		v := &m.views[view]
		vec.Normalize(vector)
		for _, n := range neighbours {
			p := v.in(n.print)
			vec.AddScaled(vector, -m.Calibration.Company[view]*float32(strength*n.weight/weights)*p.get(partScale), v.decode(p[partVector:]))
		}
	})
	if !m.Neural() && score > sharedChannelScore && m.isWorn(voiceprint) {
		m.setFlag(voiceprint, sharedWornChannel)
	}
	return voiceprint
}
