package library

import (
	"context"
	"maps"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/label"
	"indexd/internal/roster"
	"indexd/pipeline"
	"indexd/speakers"
)

// Snapshot is the speakers of a data folder under one model, for labelling without storing.
type Snapshot struct {
	model  *speakers.Model
	prints roster.Voiceprints
	refs   roster.Refs
}

// Read takes a snapshot without taking the data folder's lock, so it works beside a daemon. A folder
// that does not exist has no speakers, and is not made.
func Read(ctx context.Context, dataDir string, model *speakers.Model) (*Snapshot, error) {
	s := &Snapshot{model: model, prints: roster.Voiceprints{Speakers: map[int64]roster.Enrolled{}}, refs: roster.Refs{}}
	return s, catalog.Peek(ctx, dataDir, func(tx *catalog.Tx) (err error) {
		for _, speaker := range tx.Speakers() {
			prints := tx.SpeakerPrints(speaker.ID)
			if prints[model.ID()] == nil {
				if prints[model.ID()], err = printFromAudio(ctx, tx, model, speaker.ID); err != nil {
					return err
				}
			}
			if prints[model.ID()] != nil {
				s.refs[speaker.ID], s.prints.Speakers[speaker.ID] = speaker.Ref(), roster.Enrolled{Prints: prints}
			}
		}
		return nil
	})
}

// printFromAudio makes a speaker's voiceprint under a model that the data folder has not used.
func printFromAudio(ctx context.Context, tx *catalog.Tx, model *speakers.Model, speaker int64) (speakers.Voiceprint, error) {
	var prints []speakers.Voiceprint
	for _, sample := range tx.UsableSamples(speaker) {
		print, err := printOf(ctx, model, usedAudio(tx, sample))
		if err != nil {
			return nil, err
		}
		if print != nil {
			prints = append(prints, print)
		}
	}
	if len(prints) == 0 {
		return nil, nil
	}
	return model.Combine(prints)
}

// Speakers yields the name and voiceprint of each speaker who has samples, in the order of their IDs.
func (s *Snapshot) Speakers(yield func(name string, print speakers.Voiceprint) bool) {
	for _, id := range slices.Sorted(maps.Keys(s.refs)) {
		if !yield(s.refs[id].Name, s.prints.Speakers[id].Prints[s.model.ID()]) {
			return
		}
	}
}

// Lanes labels an analysis as the archive would: a lane for each voice, in the same order.
func (s *Snapshot) Lanes(analysis *pipeline.Analysis) ([]contract.Lane, error) {
	candidates, err := s.prints.ScoreVoices(s.model, analysis)
	if err != nil {
		return nil, err
	}
	return label.Preview(analysis, candidates, s.refs), nil
}

// EachSample visits the audio of every sample in a data folder, as a WAV file, without taking the lock.
func EachSample(ctx context.Context, dataDir string, visit func(speaker contract.SpeakerRef, wav []byte) error) error {
	return catalog.Peek(ctx, dataDir, func(tx *catalog.Tx) error {
		for _, speaker := range tx.Speakers() {
			for _, sample := range tx.UsableSamples(speaker.ID) {
				if err := visit(speaker.Ref(), usedAudio(tx, sample)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
