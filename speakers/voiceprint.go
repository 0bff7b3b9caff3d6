package speakers

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"

	"indexd/internal/gmm"
	"indexd/internal/vec"
	"indexd/pipeline/mfcc"
)

// Voiceprint is the fixed-size summary of a voice, a sample or a speaker: at most 8 KB.
type Voiceprint []byte

// Model is the ID of the model that made the voiceprint.
func (v Voiceprint) Model() string { return hex.EncodeToString(v[:min(len(v), idSize)]) }

// Evidence is what has been heard of a voice. Unlike voiceprints, evidence adds up without loss.
type Evidence struct {
	seconds [Views]float32
	stats   [2]gmm.Stats
	sketch  []float32
}

// NewEvidence is that of no speech.
func (m *Model) NewEvidence() *Evidence {
	return &Evidence{
		stats:  [2]gmm.Stats{m.Worlds[WideView].Mixture.NewStats(), m.Worlds[NarrowView].Mixture.NewStats()},
		sketch: make([]float32, m.VoiceNetwork.Outputs()),
	}
}

// Add pools other evidence of the same voice.
func (e *Evidence) Add(other *Evidence) {
	vec.AddScaled(e.seconds[:], 1, other.seconds[:])
	vec.AddScaled(e.sketch, 1, other.sketch)
	for band, stats := range e.stats {
		stats.Add(other.stats[band])
	}
}

// Hear adds speech to the evidence. The stretches share their conditions: all are of telephone
// quality or none is.
func (m *Model) Hear(e *Evidence, stretches []Stretch, narrow bool) {
	var seconds float32
	for _, s := range stretches {
		seconds += float32(s.Bands.Rows) * mfcc.Hop / mfcc.Rate
		for block := range s.Sketches.Rows {
			vec.AddScaled(e.sketch, 1, s.Sketches.Row(block))
		}
	}
	e.seconds[SketchView] += seconds
	loud := loudFrames(stretches)
	for band, world := range m.Worlds {
		// A wide voice is heard in both bands, or it could never be linked to a call.
		if band == NarrowView || !narrow {
			world.Mixture.Accumulate(e.stats[band], world.FrontEnd.features(stretches, loud, world.transform))
			e.seconds[band] += seconds
		}
	}
}

// Print sums up evidence.
func (m *Model) Print(e *Evidence) Voiceprint {
	voiceprint := m.newVoiceprint()
	for i := range m.views {
		v := &m.views[i]
		switch {
		case e.seconds[i] == 0:
		case i == SketchView:
			v.write(v.in(voiceprint), e.sketch, e.seconds[i])
		default:
			v.write(v.in(voiceprint), m.Worlds[i].damped(e.stats[i]), e.seconds[i])
		}
	}
	return voiceprint
}

func (m *Model) newVoiceprint() Voiceprint {
	voiceprint := make(Voiceprint, m.printSize)
	copy(voiceprint, m.id[:])
	return voiceprint
}

func (m *Model) check(voiceprint Voiceprint) error {
	if len(voiceprint) != m.printSize || [idSize]byte(voiceprint) != m.id {
		return fmt.Errorf("model %s cannot use a voiceprint of model %q with %d bytes", m.ID(), voiceprint.Model(), len(voiceprint))
	}
	return nil
}

// enoughSeconds is the speech at which a sample has half of the greatest weight: another occasion
// tells more about a speaker than more of the same one does.
const enoughSeconds = 20

// Combine makes a speaker's voiceprint from those of their samples, or a group's from its voices'.
func (m *Model) Combine(prints []Voiceprint) (Voiceprint, error) {
	if len(prints) == 0 {
		return nil, errors.New("there are no voiceprints to combine")
	}
	for _, voiceprint := range prints {
		if err := m.check(voiceprint); err != nil {
			return nil, err
		}
	}
	if len(prints) == 1 {
		return slices.Clone(prints[0]), nil
	}
	// In a fixed order, the sums round the same way whichever sample came first.
	prints = slices.SortedFunc(slices.Values(prints), slices.Compare)
	combined := m.newVoiceprint()
	for i := range m.views {
		v := &m.views[i]
		var total float32
		sum := v.decode(v.in(combined)[partVector:])
		clear(sum)
		for _, voiceprint := range prints {
			p := v.in(voiceprint)
			seconds := p.get(partSeconds)
			vec.AddScaled(sum, p.get(partScale)*seconds/(seconds+enoughSeconds), v.decode(p[partVector:]))
			total += seconds
		}
		if total > 0 {
			v.write(v.in(combined), sum, total)
		}
	}
	return combined, nil
}

const landmarks = 16

// Landmarks are the 16 cohort voices nearest to a voice, nearest first, each below 4096. Voices of
// one person tend to share some, which finds likely matches without comparing all pairs.
func (m *Model) Landmarks(voice Voiceprint) ([]int, error) {
	if err := m.check(voice); err != nil {
		return nil, err
	}
	nearness, order := make([]float32, len(m.Cohort)), make([]int, len(m.Cohort))
	for i := range m.views {
		if v, p := &m.views[i], m.views[i].in(voice); p.get(partSeconds) > 0 {
			vec.AddScaled(nearness, 1/p.get(partSpread), v.cohortCosines(p))
		}
	}
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(nearness[b], nearness[a]) })
	return order[:landmarks], nil
}

// Scores gives each view's normalised score, or NaN where either voice lacks it, and seconds.
func (m *Model) Scores(a, b Voiceprint) (s [Views + 2]float64) {
	for i := range m.views {
		v := &m.views[i]
		s[i] = math.NaN()
		if v.in(a).get(partSeconds) > 0 && v.in(b).get(partSeconds) > 0 {
			s[i] = v.score(v.in(a), v.in(b))
		}
	}
	s[Views], s[Views+1] = float64(m.views[SketchView].in(a).get(partSeconds)), float64(m.views[SketchView].in(b).get(partSeconds))
	return s
}
