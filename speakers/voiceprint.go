package speakers

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"indexd/internal/gmm"
	"indexd/internal/mfcc"
	"indexd/internal/vec"
)

// Voiceprint is the fixed-size summary of a voice, a sample or a speaker: at most 8 KB.
type Voiceprint []byte

// Model is the ID of the model that made the voiceprint.
func (v Voiceprint) Model() string { return hex.EncodeToString(v[:min(len(v), idSize)]) }

// Evidence is what has been heard of a voice. Unlike voiceprints, evidence adds up without loss.
type Evidence struct {
	seconds [Views]float32
	stats   [2]gmm.Stats
	// vectors are the sums of the views that have no mixture.
	vectors [Views][]float32
	spectra spectra
}

// NewEvidence is that of no speech.
func (m *Model) NewEvidence() *Evidence {
	return &Evidence{
		stats:   [2]gmm.Stats{m.Worlds[WideView].Mixture.NewStats(), m.Worlds[NarrowView].Mixture.NewStats()},
		vectors: [Views][]float32{SketchView: make([]float32, m.VoiceNetwork.Outputs()), NeuralView: make([]float32, max(0, m.views[NeuralView].size-partVector))},
	}
}

// Add pools other evidence of the same voice.
func (e *Evidence) Add(other *Evidence) {
	e.spectra.add(&other.spectra)
	vec.AddScaled(e.seconds[:], 1, other.seconds[:])
	for i, vector := range e.vectors {
		vec.AddScaled(vector, 1, other.vectors[i])
	}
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
			vec.AddScaled(e.vectors[SketchView], 1, s.Sketches.Row(block))
		}
		for block := range s.Embeddings.Rows {
			embedding := s.Embeddings.Row(block)
			vec.AddScaled(e.vectors[NeuralView], 1, embedding)
			// Its length is one if the block was heard, and zero if not.
			e.seconds[NeuralView] += vec.Dot(embedding, embedding) / 10
		}
	}
	e.seconds[SketchView] += seconds
	loud, room := loudFrames(stretches, thinnedFrames), scratches.Get().(*scratch)
	defer scratches.Put(room)
	for i, s := range stretches {
		e.spectra.hear(s, loud[i])
	}
	// Both bands have the same floor.
	stretches = m.Worlds[WideView].FrontEnd.floored(&room.floored, stretches, loud)
	for band, world := range m.Worlds {
		// A wide voice is heard in both bands, or it could never be linked to a call.
		if band == NarrowView || !narrow {
			world.Mixture.Accumulate(e.stats[band], world.FrontEnd.features(room, stretches, loud, world.transform))
			e.seconds[band] += seconds
		}
	}
}

// Print sums up evidence.
func (m *Model) Print(e *Evidence) Voiceprint { return m.print(e, func(int, []float32) {}) }

// print lets adjust change each view's vector before it is coded.
func (m *Model) print(e *Evidence, adjust func(view int, vector []float32)) Voiceprint {
	voiceprint := m.newVoiceprint()
	for i := range m.views {
		if e.seconds[i] == 0 {
			continue
		}
		v, vector := &m.views[i], slices.Clone(e.vectors[i])
		if i < SketchView {
			vector = m.Worlds[i].damped(e.stats[i])
		}
		adjust(i, vector)
		v.write(v.in(voiceprint), vector, e.seconds[i])
	}
	m.setChannel(voiceprint, e.spectra.means())
	return voiceprint
}

func (m *Model) newVoiceprint() Voiceprint {
	voiceprint := make(Voiceprint, m.printSize)
	copy(voiceprint, m.id[:])
	return voiceprint
}

// notesSize is the size of what a voiceprint says besides its views: a byte of doubts, and its channel.
const notesSize = 1 + channelSize

// The doubts that a voiceprint is of one person.
const (
	// knownMixed is set if two people were merged.
	knownMixed = 1 << iota
	// crowdedAndWorn is set if others share the voice's microphone, on a carrier that hides much of
	// what tells them apart. The built-in segmenter then often takes two for one.
	crowdedAndWorn
)

// notes are empty in format 1.
func (m *Model) notes(voiceprint Voiceprint) []byte { return voiceprint[m.notesFrom:m.notesTo] }

// doubts are those of two voiceprints together.
func (m *Model) doubts(a, b Voiceprint) byte {
	if m.notesFrom == m.notesTo {
		return 0
	}
	return a[m.notesFrom] | b[m.notesFrom]
}

func (m *Model) doubt(voiceprint Voiceprint, doubt byte) {
	copy(m.notes(voiceprint), []byte{m.doubts(voiceprint, voiceprint) | doubt})
}

// MarkMixed notes that a voiceprint is of more than one person, so that it gets no name and no links.
func (m *Model) MarkMixed(voiceprint Voiceprint) { m.doubt(voiceprint, knownMixed) }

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
		if v.size == 0 {
			continue
		}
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
	mean := make([]float32, channelSize)
	for _, voiceprint := range prints {
		vec.AddWidened(mean, 1/float32(len(prints)), m.channel(voiceprint))
	}
	m.setChannel(combined, mean)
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
		if v := &m.views[i]; v.inBoth(voice, voice) {
			vec.AddScaled(nearness, 1/v.in(voice).get(partSpread), v.cohortCosines(v.in(voice)))
		}
	}
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(nearness[b], nearness[a]) })
	return order[:landmarks], nil
}
