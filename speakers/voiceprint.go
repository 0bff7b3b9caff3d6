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

// Evidence holds the sufficient statistics of a voice's speech. Unlike voiceprints, they can be added without loss.
type Evidence struct {
	seconds [Views]float32
	stats   [2]gmm.Stats
	// vectors are the sums of the views that have no mixture.
	vectors [Views][]float32
	spectra spectra
}

// NewEvidence makes empty evidence.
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

// AddSpeech adds speech to the evidence. All stretches must be of telephone quality if narrow is set, and none if
// not.
func (m *Model) AddSpeech(e *Evidence, stretches []Stretch, narrow bool) {
	var seconds float32
	for _, s := range stretches {
		seconds += float32(s.Bands.Rows) * mfcc.Hop / mfcc.Rate
		for block := range s.Sketches.Rows {
			vec.AddScaled(e.vectors[SketchView], 1, s.Sketches.Row(block))
		}
		for block := range s.Embeddings.Rows {
			embedding := s.Embeddings.Row(block)
			vec.AddScaled(e.vectors[NeuralView], 1, embedding)
			// Its length is one if the speaker network ran on the block, and zero if not.
			e.seconds[NeuralView] += vec.Dot(embedding, embedding) / 10
		}
	}
	e.seconds[SketchView] += seconds
	loud, buffers := loudFrames(stretches, thinnedFrames), scratches.Get().(*scratch)
	defer scratches.Put(buffers)
	for i, s := range stretches {
		e.spectra.addFrames(s, loud[i])
	}
	// Both bands have the same floor.
	stretches = m.Worlds[WideView].FrontEnd.floored(&buffers.floored, stretches, loud)
	for band, world := range m.Worlds {
		// A wide-band voice gets both views, or it could never be matched with a telephone call.
		if band == NarrowView || !narrow {
			world.Mixture.Accumulate(e.stats[band], world.FrontEnd.features(buffers, stretches, loud, world.transform))
			e.seconds[band] += seconds
		}
	}
}

// Print makes a voiceprint from evidence.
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
		} else if i == NeuralView {
			m.RemoveWear(vector)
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

// metadataSize is the size of what a voiceprint holds besides its views: a byte of flags, and its channel.
const metadataSize = 1 + channelSize

// These flags mark a voiceprint that may be of more than one person.
const (
	// knownMixed is set if two people were merged.
	knownMixed = 1 << iota
	// sharedWornChannel is set if others share the voice's microphone and the recording is worn. The built-in
	// segmenter then often merges two people.
	sharedWornChannel
)

// metadata is empty in format 1.
func (m *Model) metadata(voiceprint Voiceprint) []byte {
	return voiceprint[m.metadataFrom:m.metadataTo]
}

// flags returns the flags that are set in either voiceprint.
func (m *Model) flags(a, b Voiceprint) byte {
	if m.metadataFrom == m.metadataTo {
		return 0
	}
	return a[m.metadataFrom] | b[m.metadataFrom]
}

func (m *Model) setFlag(voiceprint Voiceprint, flag byte) {
	copy(m.metadata(voiceprint), []byte{m.flags(voiceprint, voiceprint) | flag})
}

// MarkMixed notes that a voiceprint is of more than one person, so that it gets no name and no links.
func (m *Model) MarkMixed(voiceprint Voiceprint) { m.setFlag(voiceprint, knownMixed) }

func (m *Model) check(voiceprint Voiceprint) error {
	if len(voiceprint) != m.printSize || [idSize]byte(voiceprint) != m.id {
		return fmt.Errorf("model %s cannot use a voiceprint of model %q with %d bytes", m.ID(), voiceprint.Model(), len(voiceprint))
	}
	return nil
}

// A sample of enoughSeconds gets half of the greatest weight. The weight is limited because another recording tells
// more about a speaker than more speech from the same one.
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
