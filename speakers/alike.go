package speakers

// Alike is positive if two of the model's voiceprints, from one recording, are one person's.
// Compare would join people who share a room, whose scores grow with their talk time just as one
// person's do, only less. So the more speech there is, the more is asked.
func (m *Model) Alike(a, b Voiceprint) float64 {
	band, scale := &m.views[WideView], 1.0
	if !band.inBoth(a, b) {
		band, scale = &m.views[NarrowView], narrowScale
	}
	total := scale*band.score(a, b) - leastAsked - moreAsked*band.reliability(a, b, 30)
	total += sketchWeight * (m.views[SketchView].likeness(a, b, 2) - sketchLikeness)
	if neural := &m.views[NeuralView]; neural.inBoth(a, b) {
		total += neuralWeight * (neural.likeness(a, b, 3) - neuralLikeness)
	}
	return total
}

const (
	// narrowScale makes up for the lower scores of the narrow band.
	narrowScale           = 1.3
	leastAsked, moreAsked = 4.8, 14
	// A likeness counts for a merge above these values, and against it under them.
	sketchLikeness, sketchWeight = 0.75, 15
	neuralLikeness, neuralWeight = 0.68, 100
)

// likeness is the cosine that two voices would have with endless speech.
func (v *view) likeness(a, b Voiceprint, chanceSeconds float32) float64 {
	return float64(v.cosine(v.in(a), v.in(b))) / v.reliability(a, b, chanceSeconds)
}
