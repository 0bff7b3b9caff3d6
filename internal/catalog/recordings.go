package catalog

import (
	"context"

	"indexd/internal/refusal"
	"indexd/internal/span"
)

// Recording is one piece of audio. Times are in milliseconds, here and in every other row.
type Recording struct {
	ID int64
	// Analysis counts the times that it was analysed.
	Analysis        int64
	Model, Settings string
	// Audio is the fingerprint of what was analysed.
	Audio    string
	Duration int64
	Damage   string
}

const selectRecordings = "SELECT id, analysis, model, settings, audio, duration, damage FROM recordings "

func (r *Recording) fields() []any {
	return []any{&r.ID, &r.Analysis, &r.Model, &r.Settings, &r.Audio, &r.Duration, &r.Damage}
}

// Outline is what a recording's page draws besides the voices.
type Outline struct {
	Music    span.Set
	Loudness []byte
}

func (o *Outline) fields() []any { return []any{(*spans)(&o.Music), &o.Loudness} }

// Recording finds one by its ID.
func (tx *Tx) Recording(id int64) (Recording, bool) {
	return one[Recording](tx, selectRecordings+"WHERE id = ?", id)
}

// ShownRecording finds a recording that users may see. Every request for a recording or a voice by
// its ID passes through here. A recording whose files are all excluded has no airing, and is refused.
func (tx *Tx) ShownRecording(id int64) (Recording, []Airing, error) {
	recording, found := tx.Recording(id)
	airings := tx.Airings(id)
	if !found || len(airings) == 0 {
		return recording, nil, refusal.NoSuch("recording", id)
	}
	return recording, airings, nil
}

// HasAirings is false for a recording whose files are all excluded.
func (tx *Tx) HasAirings(recording int64) bool {
	return tx.number("SELECT 1 FROM airings WHERE recording = ? LIMIT 1", recording) != 0
}

// RecordingsPerStep is how many recordings one transaction handles, so that others do not wait long.
const RecordingsPerStep = 128

// RecordingsAfter lists the next RecordingsPerStep recordings, in the order of their IDs.
func (tx *Tx) RecordingsAfter(id int64) []Recording {
	return all[Recording](tx, selectRecordings+"WHERE id > ? ORDER BY id LIMIT ?", id, RecordingsPerStep)
}

// UpdateRecordings visits every recording, with a write transaction for each RecordingsPerStep.
func (c *Catalog) UpdateRecordings(ctx context.Context, visit func(*Tx, Recording)) (err error) {
	for last, more := int64(0), true; more && err == nil; {
		err = c.Update(ctx, func(tx *Tx) {
			recordings := tx.RecordingsAfter(last)
			more = len(recordings) > 0
			for _, recording := range recordings {
				last = recording.ID
				visit(tx, recording)
			}
		})
	}
	return err
}

// Outline reads a recording's outline.
func (tx *Tx) Outline(recording int64) Outline {
	outline, _ := one[Outline](tx, "SELECT music, loudness FROM recordings WHERE id = ?", recording)
	return outline
}

// PutAnalysis makes a recording if its ID is 0, and otherwise replaces its analysis and drops its voices.
func (tx *Tx) PutAnalysis(r Recording, o Outline) (id int64) {
	tx.owe(Linking, "DELETE FROM voices WHERE recording = ?", r.ID)
	return tx.number(`INSERT INTO recordings (id, analysis, model, settings, audio, duration, damage, music, loudness)
		VALUES (nullif(?, 0), 1, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET analysis = analysis + 1, model = ?2, settings = ?3, audio = ?4, duration = ?5,
			damage = ?6, music = ?7, loudness = ?8
		RETURNING id`, r.ID, r.Model, r.Settings, r.Audio, r.Duration, r.Damage, spans(o.Music), blob(o.Loudness))
}

// Audio is a fingerprint under which a recording is known.
type Audio struct {
	Sum, Opening, Stem string
	Recording          int64
}

func (a *Audio) fields() []any { return []any{&a.Sum, &a.Opening, &a.Stem, &a.Recording} }

// Audio finds a fingerprint by its sum.
func (tx *Tx) Audio(sum string) (Audio, bool) {
	return one[Audio](tx, "SELECT sum, opening, stem, recording FROM audio WHERE sum = ?", sum)
}

// AudioWithOpening lists the latest few fingerprints that start alike.
func (tx *Tx) AudioWithOpening(opening string) []Audio {
	return all[Audio](tx, "SELECT sum, opening, stem, recording FROM audio WHERE opening = ? ORDER BY recording DESC LIMIT 64", opening)
}

// AddAudio enters a fingerprint.
func (tx *Tx) AddAudio(a Audio) {
	tx.exec("INSERT OR REPLACE INTO audio (sum, opening, stem, recording) VALUES (?, ?, ?, ?)", a.Sum, a.Opening, a.Stem, a.Recording)
}

// ForgetAudio deletes one fingerprint.
func (tx *Tx) ForgetAudio(sum string) { tx.exec("DELETE FROM audio WHERE sum = ?", sum) }

// DeleteAudio deletes a recording's fingerprints.
func (tx *Tx) DeleteAudio(recording int64) {
	tx.exec("DELETE FROM audio WHERE recording = ?", recording)
}

// DeleteRecording deletes a recording with its files, voices, words and corrections. Samples that were taken from it stay.
func (tx *Tx) DeleteRecording(id int64) {
	tx.markWordsIfAny(id)
	tx.owe(Linking, "DELETE FROM recordings WHERE id = ?", id)
	tx.CallFor(Labelling) // A trigger has marked its airings.
}
