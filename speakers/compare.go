package speakers

// calibration turns the views' scores into a log likelihood ratio. docs/training.md says how the
// numbers were fitted.
type calibration struct {
	weights [Views]float64
	bias    float64
}

var (
	wideCalibration   = calibration{weights: [Views]float64{WideView: 1.1, NarrowView: 0.1, SketchView: 0.5}, bias: -3}
	narrowCalibration = calibration{weights: [Views]float64{NarrowView: 1.4, SketchView: 0.2}, bias: -3}
)

// Compare is the natural log of how much likelier two voiceprints are if they are one person's
// than if they are two people's. It is symmetric, does not depend on who else is enrolled, takes
// a microsecond or two, and refuses voiceprints of another model.
func (m *Model) Compare(a, b Voiceprint) (float64, error) {
	if err := m.check(a); err != nil {
		return 0, err
	}
	if err := m.check(b); err != nil {
		return 0, err
	}
	c := &narrowCalibration
	if wide := &m.views[WideView]; wide.in(a).get(partSeconds) > 0 && wide.in(b).get(partSeconds) > 0 {
		c = &wideCalibration
	}
	total := c.bias
	for i, weight := range c.weights {
		if v := &m.views[i]; weight != 0 {
			total += weight * v.score(v.in(a), v.in(b))
		}
	}
	return total, nil
}
