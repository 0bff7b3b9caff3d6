package catalog

import "indexd/internal/span"

// The actions of decisions.
const (
	Confirm = "confirm"
	Reject  = "reject"
	Assign  = "assign"
	Nobody  = "nobody"
	Ignore  = "ignore"
	// Forgotten speech was named after a person who has since been deleted. So it belongs to none
	// of the speakers who existed then: those up to the decision's Speaker.
	Forgotten = "forgotten"
)

// Decision is a person's word on some spans of a recording. A later one has a higher ID.
type Decision struct {
	ID, Recording int64
	// Analysis is the recording's, when the decision was made.
	Analysis int64
	Action   string
	Speaker  int64
	Spans    span.Set
	Made     int64
	Whose
}

// Whose says whose speech a decision means. It is empty unless two people talked at once in the
// decision's spans, by the analysis that it was made on.
type Whose struct {
	// Voice is the one that is meant, in that analysis, and Own is all its turns.
	Voice int64
	Own   span.Set
	// Others are the turns of other voices that overlap the speech that is meant.
	Others span.Set
}

func (d *Decision) fields() []any {
	return []any{&d.ID, &d.Recording, &d.Analysis, &d.Action, &d.Speaker, (*spans)(&d.Spans), &d.Made, &d.Voice, (*spans)(&d.Own), (*spans)(&d.Others)}
}

// Decision finds one by its ID.
func (tx *Tx) Decision(id int64) (Decision, bool) {
	return one[Decision](tx, "SELECT * FROM decisions WHERE id = ?", id)
}

// Decisions lists those about a recording, the oldest first.
func (tx *Tx) Decisions(recording int64) []Decision {
	return all[Decision](tx, "SELECT * FROM decisions WHERE recording = ? ORDER BY id", recording)
}

// LatestDecisions lists those of the whole archive, the latest first.
func (tx *Tx) LatestDecisions(offset, limit int) []Decision {
	return all[Decision](tx, "SELECT * FROM decisions ORDER BY id DESC LIMIT ? OFFSET ?", limit, offset)
}

// PutDecision adds a decision if its ID is 0, and otherwise changes it.
func (tx *Tx) PutDecision(d Decision) (id int64) {
	return tx.number("INSERT OR REPLACE INTO decisions VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
		d.ID, d.Recording, d.Analysis, d.Action, d.Speaker, spans(d.Spans), d.Made, d.Voice, spans(d.Own), spans(d.Others))
}

// DeleteDecision forgets a decision.
func (tx *Tx) DeleteDecision(id int64) { tx.exec("DELETE FROM decisions WHERE id = ?", id) }

// HasDecisions reports that some decision names a speaker.
func (tx *Tx) HasDecisions(speaker int64) bool {
	return tx.number("SELECT 1 FROM decisions WHERE speaker = ? AND action != 'forgotten' LIMIT 1", speaker) != 0
}
