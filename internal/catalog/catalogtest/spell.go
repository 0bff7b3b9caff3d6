package catalogtest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/label" //nolint:depguard // Only tests import this package.
	"indexd/internal/lists"
	"indexd/internal/roster"
	"indexd/internal/timeline"
	"indexd/speakers"
)

// These read the catalog, and need no search index.

// RecordingID finds the recording in a file, or else the last one that was there.
func (b *Base) RecordingID(name string) (id int64) {
	b.View(func(tx *catalog.Tx) {
		file, found := tx.FileAt(b.File(name))
		if !found {
			file = tx.GoneFilesAt(b.File(name))[0]
		}
		id = file.Recording
	})
	return id
}

// SpeakerID finds a speaker by name or alias.
func (b *Base) SpeakerID(name string) (id int64) {
	b.View(func(tx *catalog.Tx) { id = Must(roster.New(b.Models).Find(tx, name)).ID })
	return id
}

// SpeakerPrints are a speaker's voiceprints, by model.
func (b *Base) SpeakerPrints(name string) (prints map[string]speakers.Voiceprint) {
	b.View(func(tx *catalog.Tx) { prints = tx.SpeakerPrints(b.SpeakerID(name)) })
	return prints
}

// Voices lists a file's voices.
func (b *Base) Voices(name string) (voices []catalog.Voice) {
	b.View(func(tx *catalog.Tx) { voices = tx.Voices(b.RecordingID(name)) })
	return voices
}

// Lanes lists a file's lanes.
func (b *Base) Lanes(name string) (lanes []contract.Lane) {
	b.View(func(tx *catalog.Tx) {
		lanes = label.Lanes(tx, b.RecordingID(name), roster.New(b.Models).Names(tx).Refs)
	})
	return lanes
}

// LaneTexts spells a file's lanes as "label turns".
func (b *Base) LaneTexts(name string) []string {
	return lists.Map(b.Lanes(name), func(lane contract.Lane) string { return lane.Label + Spell(lane.Turns) })
}

// AllLanes is LaneTexts in one line.
func (b *Base) AllLanes(name string) string { return strings.Join(b.LaneTexts(name), ", ") }

// AiringTexts spells the airings of a file's recording as "station file +copies date gone".
func (b *Base) AiringTexts(name string) (texts []string) {
	b.View(func(tx *catalog.Tx) {
		for _, a := range tx.Airings(b.RecordingID(name)) {
			text := fmt.Sprintf("%s %s +%d", a.Station, filepath.Base(a.Paths[0]), len(a.Paths)-1)
			if !a.Guessed {
				text += " " + a.Aired
			}
			if a.Gone {
				text += " gone"
			}
			texts = append(texts, strings.TrimSpace(text))
		}
	})
	return texts
}

// Hits lists every speaker's turns in every airing, by recording.
func (b *Base) Hits() (hits []contract.Hit) {
	b.View(func(tx *catalog.Tx) {
		for _, recording := range tx.RecordingsAfter(0) {
			for _, airing := range tx.Airings(recording.ID) {
				for _, appearance := range tx.Appearances(recording.ID) {
					if speaker, named := tx.Speaker(appearance.Speaker); named {
						hits = append(hits, contract.Hit{Speaker: speaker.Name, SpeakerID: speaker.ID, Airing: airing.Show(recording.Duration), Turns: appearance.Turns.Show()})
					}
				}
			}
		}
	})
	return hits
}

// SpellHits spells hits as "speaker file turns".
func (b *Base) SpellHits(hits []contract.Hit) (texts []string) {
	for _, hit := range hits {
		texts = append(texts, hit.Speaker+" "+filepath.ToSlash(strings.TrimPrefix(hit.Path, b.Dir)[1:])+Spell(hit.Turns))
	}
	return texts
}

// Heard spells all the Hits.
func (b *Base) Heard() []string { return b.SpellHits(b.Hits()) }

// Confirmed is Heard for the turns that a person has confirmed.
func (b *Base) Confirmed() (texts []string) {
	for _, hit := range b.Hits() {
		if hit.Turns = slices.DeleteFunc(hit.Turns, func(turn timeline.Turn) bool { return !turn.Confirmed }); len(hit.Turns) > 0 {
			texts = append(texts, b.SpellHits([]contract.Hit{hit})...)
		}
	}
	return texts
}

// HeardIn lists the names of the files in which a speaker is heard.
func (b *Base) HeardIn(name string) (files []string) {
	for _, hit := range b.Hits() {
		if hit.SpeakerID == b.SpeakerID(name) {
			files = append(files, filepath.Base(hit.Path))
		}
	}
	slices.Sort(files)
	return files
}
