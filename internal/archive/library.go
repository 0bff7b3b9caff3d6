package archive

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"indexd/internal/catalog"
	"indexd/pipeline"
	"indexd/speakers"
)

// library is the speakers' voiceprints at one revision. It is read-only.
type library struct {
	revision int64
	speakers map[int64]enrolledSpeaker
}

type enrolledSpeaker struct {
	revision int64
	// prints are by model.
	prints map[string]speakers.Voiceprint
}

// libraryAt gives the library as a transaction sees it, and reads only the speakers who have changed.
func (a *Archive) libraryAt(tx *catalog.Tx) *library {
	a.libraryMu.Lock()
	defer a.libraryMu.Unlock()
	fresh := &library{catalog.LibraryRevision.Get(tx), map[int64]enrolledSpeaker{}}
	if a.library == nil {
		a.library = &library{}
	}
	if a.library.revision == fresh.revision {
		return a.library
	}
	for _, s := range tx.Revisions() {
		speaker, cached := a.library.speakers[s.Speaker]
		if !cached || speaker.revision != s.Revision {
			speaker = enrolledSpeaker{s.Revision, tx.SpeakerPrints(s.Speaker)}
		}
		fresh.speakers[s.Speaker] = speaker
	}
	if tx.Err() == nil {
		a.library = fresh
	}
	return fresh
}

// score gives each voiceprint's candidates. Speakers are the outer loop, so that each is fetched
// from memory once.
func (l *library) score(model *speakers.Model, prints []speakers.Voiceprint) ([][]speakers.Candidate, error) {
	candidates, modelID := make([][]speakers.Candidate, len(prints)), model.ID()
	for id, speaker := range l.speakers {
		own := speaker.prints[modelID]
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

func (l *library) scoreAll(model *speakers.Model, analysis *pipeline.Analysis) ([][]speakers.Candidate, error) {
	if analysis == nil {
		return nil, nil
	}
	return l.score(model, mapped(analysis.Voices, func(v pipeline.Voice) speakers.Voiceprint { return v.Print }))
}

// rebuildSpeaker makes a speaker's voiceprints from their samples'. If they change, every voice
// will be scored again. One under a model that cannot be had just now stays as it is.
func (a *Archive) rebuildSpeaker(tx *catalog.Tx, speaker int64) (changed bool, err error) {
	old, prints := tx.SpeakerPrints(speaker), map[string]speakers.Voiceprint{}
	for id, samples := range tx.SamplePrints(speaker) {
		if model, err := a.models.get(id); err != nil {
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
	if len(old) == 0 || len(prints) == 0 {
		countEnrolled(tx)
	}
	return true, nil
}

// countEnrolled has everything labelled again when the library's size changes what a name needs.
func countEnrolled(tx *catalog.Tx) {
	before, now := catalog.Enrolled.Get(tx), tx.CountEnrolled()
	catalog.Enrolled.Set(tx, now)
	if speakers.PriorPeople(int(before)) != speakers.PriorPeople(int(now)) {
		tx.MarkAllLabels()
	}
}

// Library is the speakers of a data folder under one model, for labelling without storing.
type Library struct {
	model    *speakers.Model
	library  library
	speakers []LibrarySpeaker
}

// LibrarySpeaker is an enrolled speaker with their voiceprint.
type LibrarySpeaker struct {
	SpeakerRef
	Print speakers.Voiceprint
}

// peek reads a data folder without its lock. One that does not exist has nothing to read.
func peek(ctx context.Context, dataDir string, use func(*catalog.Tx) error) error {
	c, err := catalog.OpenToRead(ctx, filepath.Join(dataDir, catalogFile))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(c.Read(ctx, use), c.Close())
}

// ReadLibrary reads the speakers without taking the data folder's lock, so it works beside a
// daemon. A folder that does not exist gives an empty library, and is not made.
func ReadLibrary(ctx context.Context, dataDir string, model *speakers.Model) (*Library, error) {
	l := &Library{model: model, library: library{speakers: map[int64]enrolledSpeaker{}}}
	return l, peek(ctx, dataDir, func(tx *catalog.Tx) (err error) {
		for _, speaker := range tx.Speakers() {
			prints := tx.SpeakerPrints(speaker.ID)
			if prints[model.ID()] == nil {
				if prints[model.ID()], err = printFromAudio(ctx, tx, model, speaker.ID); err != nil {
					return err
				}
			}
			if print := prints[model.ID()]; print != nil {
				l.speakers = append(l.speakers, LibrarySpeaker{refOf(speaker), print})
				l.library.speakers[speaker.ID] = enrolledSpeaker{prints: prints}
			}
		}
		return nil
	})
}

// printFromAudio makes a speaker's voiceprint under a model that the data folder has not met.
func printFromAudio(ctx context.Context, tx *catalog.Tx, model *speakers.Model, speaker int64) (speakers.Voiceprint, error) {
	var prints []speakers.Voiceprint
	for _, sample := range usableSamples(tx, speaker) {
		print, err := printOf(ctx, model, tx.SampleAudio(sample.ID))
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

// usableSamples lists a speaker's samples that have audio and are not withdrawn.
func usableSamples(tx *catalog.Tx, speaker int64) []catalog.Sample {
	return slices.DeleteFunc(tx.Samples(speaker), func(s catalog.Sample) bool { return s.Withdrawn || s.Digest == "" })
}

// Speakers lists those who have samples.
func (l *Library) Speakers() []LibrarySpeaker { return l.speakers }

// Lanes labels an analysis as Recording would show it: a lane for each voice, in the same order.
func (l *Library) Lanes(analysis *pipeline.Analysis) ([]Lane, error) {
	candidates, err := l.library.scoreAll(l.model, analysis)
	if err != nil {
		return nil, err
	}
	voices := make([]catalog.Voice, len(candidates))
	for i, voice := range analysis.Voices {
		voices[i] = catalog.Voice{ID: int64(i + 1), Turns: turnRows(voice)}
	}
	judge(voices, candidates, nil, len(l.speakers))
	refs := map[int64]SpeakerRef{}
	for _, speaker := range l.speakers {
		refs[speaker.ID] = speaker.SpeakerRef
	}
	return lanes(voices, appearances(voices, nil), refs), nil
}

// EachSample visits the audio of every sample in a data folder, as a WAV file, without taking the lock.
func EachSample(ctx context.Context, dataDir string, visit func(speaker SpeakerRef, wav []byte) error) error {
	return peek(ctx, dataDir, func(tx *catalog.Tx) error {
		for _, speaker := range tx.Speakers() {
			for _, sample := range usableSamples(tx, speaker.ID) {
				if err := visit(refOf(speaker), tx.SampleAudio(sample.ID)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
