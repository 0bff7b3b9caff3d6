package speakers

import (
	"cmp"
	"slices"

	"indexd/internal/vec"
)

const (
	// companySize is the number of a recording's other voices that a voice is told apart from.
	companySize = 3
	// companionScore is about what two people score at one microphone, and more than most do at two.
	companionScore = 4
	// Nothing is taken out of a voice if its company scores under chanceScore on average, and the
	// full amount from sharedScore.
	chanceScore, sharedScore = 2, 5
	// crowdedScore is where the company is taken to share a voice's microphone.
	crowdedScore = 3
)

// companion is 1 for two voices of a recording that share a channel and resemble each other as
// such voices do, and 0 for two that plainly do not.
func (m *Model) companion(a, b Voiceprint) float64 {
	view, same := &m.views[NarrowView], m.sameChannel(a, b)
	if same == 0 || !view.inBoth(a, b) {
		return 0
	}
	return same * min(1, max(0, view.score(a, b)/companionScore))
}

// PrintAmong sums up the evidence of a voice, given the voiceprints of the recording's other
// voices. What it has in common with the nearest of those who share its channel is the room, the
// microphone or the language, and not the person, so that is taken out. A stranger in an enrolled
// speaker's studio then no longer resembles them, and nor does anyone who talks with them.
func (m *Model) PrintAmong(e *Evidence, own Voiceprint, others []Voiceprint) Voiceprint {
	type member struct {
		print         Voiceprint
		score, weight float64
	}
	var company []member
	for _, other := range others {
		if weight := m.companion(own, other); weight > 0 {
			company = append(company, member{other, weight * m.views[NarrowView].score(own, other), weight})
		}
	}
	slices.SortStableFunc(company, func(a, b member) int { return cmp.Compare(b.score, a.score) })
	company = company[:min(len(company), companySize)]
	// Both means are drawn towards zero, since a lone companion may be this same person.
	weights, score := 1.0, 0.0
	for _, c := range company {
		weights, score = weights+c.weight, score+c.score/(0.5+float64(len(company)))
	}
	strength := min(1, (score-chanceScore)/(sharedScore-chanceScore))
	if strength <= 0 || m.Calibration.Company == [Views]float32{} {
		return own
	}
	voiceprint := m.print(e, func(view int, vector []float32) {
		v := &m.views[view]
		vec.Normalize(vector)
		for _, c := range company {
			p := v.in(c.print)
			vec.AddScaled(vector, -m.Calibration.Company[view]*float32(strength*c.weight/weights)*p.get(partScale), v.decode(p[partVector:]))
		}
	})
	if !m.Neural() && score > crowdedScore && m.isWorn(voiceprint) {
		m.doubt(voiceprint, crowdedAndWorn)
	}
	return voiceprint
}
