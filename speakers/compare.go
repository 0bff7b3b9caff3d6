package speakers

// calibration turns the views' scores into a log likelihood ratio. docs/training.md says how the
// numbers were fitted.
type calibration struct {
	weights [Views]float64
	bias    float64
	// length is taken off in proportion to the voiceprints' reliability: with more speech, the
	// scores of people who merely sound alike grow too.
	length float64
	// Most pairs are plainly two people. If a short view scores under the gate, that score stands
	// in for the long views', which saves most of the time.
	short int
	gate  float64
}

// calibrations are by whether both voices have the neural view, then by their common band.
var calibrations = [2][2]calibration{
	{
		WideView:   {weights: [Views]float64{WideView: 0.8, NarrowView: 0.16, SketchView: 0.25}, bias: 7, length: 18.8, short: SketchView, gate: -3},
		NarrowView: {weights: [Views]float64{NarrowView: 1, SketchView: 0.3}, bias: 6.5, length: 16.5, short: SketchView, gate: -6},
	},
	{
		WideView:   {weights: [Views]float64{WideView: 0.2, NeuralView: 1.55}, bias: 3.2, length: 15, short: NeuralView, gate: -1},
		NarrowView: {weights: [Views]float64{NarrowView: 0.9, NeuralView: 1.7}, bias: 0, length: 13, short: NeuralView, gate: -1},
	},
}

// Compare is the natural log of how much likelier two voiceprints are if they are one person's
// than if they are two people's. It is symmetric, does not depend on who else is enrolled, takes
// a microsecond or less, and refuses voiceprints of another model.
func (m *Model) Compare(a, b Voiceprint) (float64, error) {
	if err := m.check(a); err != nil {
		return 0, err
	}
	if err := m.check(b); err != nil {
		return 0, err
	}
	c := &calibrations[0][m.commonBand(a, b)]
	if m.views[NeuralView].inBoth(a, b) {
		c = &calibrations[1][m.commonBand(a, b)]
	}
	// Brevity counts in a voice's favour only so far.
	total := c.bias - c.length*max(0.4, m.views[SketchView].reliability(a, b, 15))
	short := m.views[c.short].score(a, b)
	for i, weight := range c.weights {
		if i == c.short || short < c.gate {
			total += weight * short
		} else if weight != 0 {
			total += weight * m.views[i].score(a, b)
		}
	}
	return total, nil
}

var Knob func(string, float32) float32

// Alike is positive if two voices of one recording are one person. Compare would join people who
// share a room, whose scores grow with their talk time just as one person's do, only less. So the
// more speech there is, the more is asked.
func (m *Model) Alike(a, b Voiceprint) float64 {
	v, scale := &m.views[m.commonBand(a, b)], 1.0
	if m.commonBand(a, b) == NarrowView {
		scale = float64(Knob("lnarrow", 1.3))
	}
	if n := &m.views[NeuralView]; n.inBoth(a, b) {
		return float64(n.cosine(n.in(a), n.in(b)))/n.reliability(a, b, Knob("ln0", 2)) - float64(Knob("nlink", 0.7)) + float64(Knob("lg", 0.005))*scale*v.score(a, b)
	}
	sketch := &m.views[SketchView]
	likeness := float64(sketch.cosine(sketch.in(a), sketch.in(b))) / sketch.reliability(a, b, 2)
	return scale*v.score(a, b) + float64(Knob("lsk", 15))*(likeness-0.75) - float64(Knob("lr", 14))*(v.reliability(a, b, 30)-0.3) - float64(Knob("link", 7))
}

// commonBand is the widest band in which two voices were both heard.
func (m *Model) commonBand(a, b Voiceprint) int {
	if m.views[WideView].inBoth(a, b) {
		return WideView
	}
	return NarrowView
}
