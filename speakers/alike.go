package speakers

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
