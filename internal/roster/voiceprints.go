package roster

import (
	"bytes"
	"maps"

	"indexd/internal/catalog"
	"indexd/internal/lists"
	"indexd/pipeline"
	"indexd/speakers"
)

// Voiceprints is the speakers' voiceprints at one revision. It is read-only.
type Voiceprints struct {
	Revision int64
	Speakers map[int64]Enrolled
}

// Enrolled is a speaker who has a voiceprint.
type Enrolled struct {
	revision int64
	// Prints are by model.
	Prints map[string]speakers.Voiceprint
}

// Voiceprints returns them as a transaction sees them. It reads only the speakers who have changed.
func (r *Roster) Voiceprints(tx *catalog.Tx) *Voiceprints {
	r.mu.Lock()
	defer r.mu.Unlock()
	fresh := &Voiceprints{catalog.LibraryRevision.Get(tx), map[int64]Enrolled{}}
	if r.prints.Revision == fresh.Revision {
		return r.prints
	}
	for _, s := range tx.Revisions() {
		speaker, cached := r.prints.Speakers[s.Speaker]
		if !cached || speaker.revision != s.Revision {
			speaker = Enrolled{s.Revision, tx.SpeakerPrints(s.Speaker)}
		}
		fresh.Speakers[s.Speaker] = speaker
	}
	if tx.Err() == nil {
		r.prints = fresh
	}
	return fresh
}

// Score returns each voiceprint's candidates. Speakers are the outer loop, so that each is fetched
// from memory once.
func (v *Voiceprints) Score(model *speakers.Model, prints []speakers.Voiceprint) ([][]speakers.Candidate, error) {
	candidates, modelID := make([][]speakers.Candidate, len(prints)), model.ID()
	for id, speaker := range v.Speakers {
		own := speaker.Prints[modelID]
		for i, print := range prints {
			if len(own) == 0 || len(print) == 0 {
				continue
			}
			score, err := model.Compare(print, own)
			if err != nil {
				return nil, err
			}
			if score >= speakers.CandidateScore {
				candidates[i] = append(candidates[i], speakers.Candidate{Speaker: id, Score: score})
			}
		}
	}
	return candidates, nil
}

// ScoreVoices is Score for the voices of an analysis, which may be nil.
func (v *Voiceprints) ScoreVoices(model *speakers.Model, analysis *pipeline.Analysis) ([][]speakers.Candidate, error) {
	if analysis == nil {
		return nil, nil
	}
	return v.Score(model, lists.Map(analysis.Voices, func(voice pipeline.Voice) speakers.Voiceprint { return voice.Print }))
}

// Rebuild makes a speaker's voiceprints from their samples'. If they change, every voice
// will be scored again. A voiceprint whose model cannot be loaded just now stays as it is.
func (r *Roster) Rebuild(tx *catalog.Tx, speaker int64) (changed bool, err error) {
	old, prints := tx.SpeakerPrints(speaker), map[string]speakers.Voiceprint{}
	for id, samples := range tx.SamplePrints(speaker) {
		if model, err := r.models.Get(id); err != nil {
			if old[id] != nil {
				prints[id] = old[id]
			}
		} else if prints[id], err = model.Combine(samples); err != nil {
			return false, err
		}
	}
	if maps.EqualFunc(old, prints, func(a, b speakers.Voiceprint) bool { return bytes.Equal(a, b) }) {
		return false, nil
	}
	tx.SetSpeakerPrints(speaker, prints)
	return true, nil
}

// RebuildAll is Rebuild for every speaker, and counts those who changed.
func (r *Roster) RebuildAll(tx *catalog.Tx) (changed int, err error) {
	for _, speaker := range tx.Speakers() {
		if rebuilt, err := r.Rebuild(tx, speaker.ID); err != nil {
			return changed, err
		} else if rebuilt {
			changed++
		}
	}
	return changed, nil
}

// RemoveSample erases a sample, and rebuilds its speaker from the rest.
func (r *Roster) RemoveSample(tx *catalog.Tx, sample catalog.Sample) error {
	tx.DeleteSample(sample.ID)
	_, err := r.Rebuild(tx, sample.Speaker)
	return err
}
