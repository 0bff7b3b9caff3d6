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

const selectCorrections = "SELECT id, recording, analysis, action, speaker, spans, made, voice, own, others, scope FROM decisions "

func (c *Correction) fields() []any {
	return []any{&c.ID, &c.Recording, &c.Analysis, &c.Action, &c.Speaker, (*spans)(&c.Spans), &c.Made, &c.Voice, (*spans)(&c.Own), (*spans)(&c.Others), &c.Scope}
}

// Correction finds one by its ID.
func (tx *Tx) Correction(id int64) (Correction, bool) {
	return one[Correction](tx, selectCorrections+"WHERE id = ?", id)
}

// Corrections lists those about a recording, the oldest first.
func (tx *Tx) Corrections(recording int64) []Correction {
	return all[Correction](tx, selectCorrections+"WHERE recording = ? ORDER BY id", recording)
}

// Rejections lists those of a speaker.
func (tx *Tx) Rejections(speaker int64) []Correction {
	return all[Correction](tx, selectCorrections+"WHERE speaker = ? AND action = 'reject' ORDER BY id", speaker)
}

// LatestCorrections lists those of the whole archive, the latest first.
func (tx *Tx) LatestCorrections(offset, limit int) []Correction {
	return all[Correction](tx, selectCorrections+"ORDER BY id DESC LIMIT ? OFFSET ?", limit, offset)
}

// PutCorrection adds a correction if its ID is 0, and otherwise changes it.
func (tx *Tx) PutCorrection(c Correction) (id int64) {
	return tx.number(`INSERT OR REPLACE INTO decisions (id, recording, analysis, action, speaker, spans, made, voice, own, others, scope)
		VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		c.ID, c.Recording, c.Analysis, c.Action, c.Speaker, spans(c.Spans), c.Made, c.Voice, spans(c.Own), spans(c.Others), c.Scope)
}

// DeleteCorrection deletes a correction.
func (tx *Tx) DeleteCorrection(id int64) { tx.exec("DELETE FROM decisions WHERE id = ?", id) }

// HasCorrections reports that some correction names a speaker.
func (tx *Tx) HasCorrections(speaker int64) bool {
	return tx.number("SELECT 1 FROM decisions WHERE speaker = ? AND action != 'forgotten' LIMIT 1", speaker) != 0
}
