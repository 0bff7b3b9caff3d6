package catalog

import "indexd/internal/span"

// The actions of corrections.
const (
	Confirm = "confirm"
	Reject  = "reject"
	Assign  = "assign"
	Nobody  = "nobody"
	Ignore  = "ignore"
	// Forgotten replaces a correction that named a speaker who has since been deleted. That speech
	// belongs to none of the speakers who existed then: those with IDs up to the correction's Speaker.
	Forgotten = "forgotten"
)

// The scopes of corrections. One that an earlier version stored has none.
const (
	OfVoice = "voice"
	OfSpans = "spans"
)

// Correction is what a person said about some spans of a recording. A later one has a higher ID.
// The schema and the API call it a "decision".
type Correction struct {
	ID, Recording int64
	// Analysis is the recording's, when the correction was made.
	Analysis int64
	Action   string
	Speaker  int64
	Spans    span.Set
	Scope    string
	Made     int64
	Whose
	// FirstSpeaker is whom it named before they were merged, or 0. It and Waived are kept in the row
	// so that they follow the correction when its file changes.
	FirstSpeaker int64
	Waived       Waived
}

// Whose says whose speech a correction means. It is empty unless two people talked at once in the
// correction's spans, by the analysis that it was made on.
type Whose struct {
	// Voice is the one that is meant, in that analysis, and Own is all its turns.
	Voice int64
	Own   span.Set
	// Others are the turns of other voices in the correction's spans.
	Others span.Set
}

const selectCorrections = "SELECT id, recording, analysis, action, speaker, spans, made, voice, own, others, scope, first_speaker, waived FROM decisions "

func (c *Correction) fields() []any {
	return []any{&c.ID, &c.Recording, &c.Analysis, &c.Action, &c.Speaker, (*spans)(&c.Spans), &c.Made, &c.Voice, (*spans)(&c.Own), (*spans)(&c.Others), &c.Scope,
		&c.FirstSpeaker, &c.Waived}
}

// Correction finds one by its ID.
func (tx *Tx) Correction(id int64) (Correction, bool) {
	return one[Correction](tx, selectCorrections+"WHERE id = ?", id)
}

// Corrections lists those about a recording, the oldest first.
func (tx *Tx) Corrections(recording int64) []Correction {
	return all[Correction](tx, selectCorrections+"WHERE recording = ? ORDER BY id", recording)
}

// CorrectionsOf lists those that name a speaker, the oldest first.
func (tx *Tx) CorrectionsOf(speaker int64) []Correction {
	return all[Correction](tx, selectCorrections+"WHERE speaker = ? AND action != 'forgotten' ORDER BY id", speaker)
}

// Copies lists the same correction in other recordings, such as a mirror of a file that has grown since.
func (tx *Tx) Copies(c Correction) []Correction {
	return all[Correction](tx, selectCorrections+`WHERE speaker = ?1 AND made = ?2 AND action = ?3 AND recording != ?4
		AND EXISTS (SELECT 1 FROM inherited WHERE inherited.recording IN (?4, decisions.recording) AND inherited.made = ?2)`,
		c.Speaker, c.Made, c.Action, c.Recording)
}

// LatestCorrections lists those of the whole archive, the latest first, but none that a merge has waived whole.
func (tx *Tx) LatestCorrections(offset, limit int) []Correction {
	return all[Correction](tx, selectCorrections+"WHERE length(spans) > 0 OR length(waived) = 0 ORDER BY id DESC LIMIT ? OFFSET ?", limit, offset)
}

// PutCorrection adds a correction if its ID is 0, and otherwise changes it.
func (tx *Tx) PutCorrection(c Correction) (id int64) {
	return tx.number(`INSERT OR REPLACE INTO decisions (id, recording, analysis, action, speaker, spans, made, voice, own, others, scope,
			first_speaker, waived)
		VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		c.ID, c.Recording, c.Analysis, c.Action, c.Speaker, spans(c.Spans), c.Made, c.Voice, spans(c.Own), spans(c.Others), c.Scope,
		c.FirstSpeaker, c.Waived)
}

// DeleteCorrection deletes a correction.
func (tx *Tx) DeleteCorrection(id int64) { tx.exec("DELETE FROM decisions WHERE id = ?", id) }

// HasCorrections reports that some correction names a speaker.
func (tx *Tx) HasCorrections(speaker int64) bool {
	return tx.number("SELECT 1 FROM decisions WHERE speaker = ? AND action != 'forgotten' LIMIT 1", speaker) != 0
}
