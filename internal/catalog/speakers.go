package catalog

import (
	"math/rand/v2"

	"indexd/internal/contract"
	"indexd/speakers"
)

// Speaker is a person with a name.
type Speaker struct {
	ID int64
	// UID is the same in every archive that imports the speaker.
	UID, Name   string
	Aliases     []string
	Note, Group string
	// Recordings and Talk are derived, and PutSpeaker ignores them.
	Recordings int
	Talk       int64
}

const selectSpeakers = "SELECT id, uid, name, aliases, note, party, recordings, talk FROM speakers "

func (s *Speaker) fields() []any {
	return []any{&s.ID, &s.UID, &s.Name, (*texts)(&s.Aliases), &s.Note, &s.Group, &s.Recordings, &s.Talk}
}

// Ref names the speaker for output.
func (s Speaker) Ref() contract.SpeakerRef {
	return contract.SpeakerRef{ID: s.ID, Name: s.Name, Group: s.Group}
}

// Speaker finds one by their ID.
func (tx *Tx) Speaker(id int64) (Speaker, bool) {
	return one[Speaker](tx, selectSpeakers+"WHERE id = ?", id)
}

// SpeakerWithUID finds one by their UID, or by that of a speaker who was merged into them.
func (tx *Tx) SpeakerWithUID(uid string) (Speaker, bool) {
	return one[Speaker](tx, selectSpeakers+"WHERE uid = ?1 OR id IN (SELECT holder FROM merges WHERE uid = ?1)", uid)
}

// Speakers lists everyone, by ID.
func (tx *Tx) Speakers() []Speaker { return all[Speaker](tx, selectSpeakers+"ORDER BY id") }

// SpeakerCount counts everyone.
func (tx *Tx) SpeakerCount() int { return int(tx.number("SELECT count(*) FROM speakers")) }

// SpeakersWithKey lists those who were stored with a key.
func (tx *Tx) SpeakersWithKey(key string) []Speaker {
	return all[Speaker](tx, selectSpeakers+"WHERE id IN (SELECT speaker FROM name_keys WHERE key = ?) ORDER BY id", key)
}

// A revision is random, so that one from a transaction that failed never comes again.
func newRevision() int64 { return rand.Int64() }

// PutSpeaker adds a speaker, or changes the one with that ID. They are found by the keys.
func (tx *Tx) PutSpeaker(s Speaker, keys []string) (id int64) {
	id = tx.number(`INSERT INTO speakers (id, uid, name, aliases, note, party) VALUES (nullif(?, 0), ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET name = ?3, aliases = ?4, note = ?5, party = ?6 RETURNING id`,
		s.ID, s.UID, s.Name, texts(s.Aliases), s.Note, s.Group)
	tx.exec("DELETE FROM name_keys WHERE speaker = ?", id)
	for _, key := range keys {
		tx.exec("INSERT OR IGNORE INTO name_keys (key, speaker) VALUES (?, ?)", key, id)
	}
	NamesRevision.Set(tx, newRevision())
	return id
}

// DeleteSpeaker erases a speaker with their samples and voiceprints. Where a person had named
// them, the correction becomes Forgotten.
func (tx *Tx) DeleteSpeaker(id int64) {
	tx.markLabelsOf(id)
	tx.exec("DELETE FROM decisions WHERE speaker = ? AND action = 'reject'", id)
	tx.exec("UPDATE decisions SET action = 'forgotten', speaker = (SELECT max(id) FROM speakers) WHERE speaker = ? AND action != 'forgotten'", id)
	tx.exec("DELETE FROM speakers WHERE id = ?", id)
	NamesRevision.Set(tx, newRevision())
	LibraryRevision.Set(tx, newRevision())
	tx.RecountEnrolled()
	tx.MarkErased()
}

// SpeakerPrints gives a speaker's voiceprints, by model.
func (tx *Tx) SpeakerPrints(speaker int64) map[string]speakers.Voiceprint {
	prints := map[string]speakers.Voiceprint{}
	var model string
	var print []byte
	tx.each([]any{&model, &print}, func() { prints[model] = print }, "SELECT model, print FROM speaker_prints WHERE speaker = ?", speaker)
	return prints
}

// SetSpeakerPrints replaces a speaker's voiceprints, and has every voice scored against them.
func (tx *Tx) SetSpeakerPrints(speaker int64, prints map[string]speakers.Voiceprint) {
	replaced := tx.exec("DELETE FROM speaker_prints WHERE speaker = ?", speaker)
	for model, print := range prints {
		tx.exec("INSERT INTO speaker_prints (speaker, model, print) VALUES (?, ?, ?)", speaker, model, []byte(print))
	}
	tx.MarkUnscored(speaker)
	LibraryRevision.Set(tx, newRevision())
	if replaced == 0 || len(prints) == 0 {
		tx.RecountEnrolled()
	}
}

// RecountEnrolled updates the Enrolled setting. If the new number changes how much evidence a name
// needs, every recording is marked to be labelled again.
func (tx *Tx) RecountEnrolled() {
	before, now := Enrolled.Get(tx), tx.number("SELECT count(DISTINCT speaker) FROM speaker_prints")
	Enrolled.Set(tx, now)
	if speakers.PriorPeople(int(before)) != speakers.PriorPeople(int(now)) {
		tx.MarkAllLabels()
	}
}

// Scoring is how far the voices have been scored against a revision of a speaker's voiceprints.
type Scoring struct{ Speaker, Revision, To int64 }

func (s *Scoring) fields() []any { return []any{&s.Speaker, &s.Revision, &s.To} }

// Revisions lists the speakers who have a voiceprint.
func (tx *Tx) Revisions() []Scoring {
	return all[Scoring](tx, "SELECT id, revision, 0 FROM speakers WHERE id IN (SELECT speaker FROM speaker_prints) ORDER BY id")
}

// Unscored lists the speakers against whom some voices are yet to be scored, those furthest behind first.
func (tx *Tx) Unscored(limit int) []Scoring {
	return all[Scoring](tx, "SELECT id, revision, scored_to FROM speakers WHERE scored_to IS NOT NULL ORDER BY scored_to LIMIT ?", limit)
}

// AdvanceScoring notes progress, unless the speaker has changed meanwhile.
func (tx *Tx) AdvanceScoring(s Scoring, to int64, finished bool) bool {
	return tx.exec("UPDATE speakers SET scored_to = iif(?, NULL, ?) WHERE id = ? AND revision = ? AND scored_to = ?",
		finished, to, s.Speaker, s.Revision, s.To) == 1
}

// DropModel erases the voiceprints of samples and speakers under a model that no voice uses.
func (tx *Tx) DropModel(model string) {
	tx.exec("DELETE FROM sample_prints WHERE model = ?", model)
	tx.exec("UPDATE speakers SET revision = random() WHERE id IN (SELECT speaker FROM speaker_prints WHERE model = ?)", model)
	tx.exec("DELETE FROM speaker_prints WHERE model = ?", model)
	LibraryRevision.Set(tx, newRevision())
	tx.RecountEnrolled()
}

// SampleModels lists the models under which samples have voiceprints.
func (tx *Tx) SampleModels() []string {
	return column[string](tx, "SELECT DISTINCT model FROM sample_prints")
}

// MarkAllUnscored has every voice scored against every speaker again.
func (tx *Tx) MarkAllUnscored() {
	tx.owe(Labelling, "UPDATE speakers SET scored_to = 0, revision = random()")
}

// MarkUnscored has every voice scored against a speaker again.
func (tx *Tx) MarkUnscored(speaker int64) {
	tx.owe(Labelling, "UPDATE speakers SET scored_to = 0, revision = random() WHERE id = ?", speaker)
}

// GroupsBesides lists the groups of all speakers but one.
func (tx *Tx) GroupsBesides(speaker int64) []string {
	return column[string](tx, "SELECT DISTINCT party FROM speakers WHERE id != ?", speaker)
}
