package catalog

import "indexd/speakers"

// Voice is the turns of one person in one recording.
type Voice struct {
	ID, Recording int64
	Talk          int64
	Turns         Turns
	Label
}

// Label is the result of labelling a voice.
type Label struct {
	speakers.Verdict
	// Review is how useful a person's answer would be. 0 keeps the voice out of the queue.
	Review float64
	// Unknown is set when most of the voice has no name, once corrections are applied.
	Unknown, Ignored bool
}

const selectVoices = "SELECT id, recording, talk, turns, outcome, speaker, confidence, review, unknown, ignored FROM voices "

func (v *Voice) fields() []any {
	return []any{&v.ID, &v.Recording, &v.Talk, &v.Turns, &v.Outcome, &v.Speaker, &v.Confidence, &v.Review, &v.Unknown, &v.Ignored}
}

// Voice finds one by its ID.
func (tx *Tx) Voice(id int64) (Voice, bool) { return one[Voice](tx, selectVoices+"WHERE id = ?", id) }

// Voices lists a recording's voices, in the order in which they are first heard.
func (tx *Tx) Voices(recording int64) []Voice {
	return all[Voice](tx, selectVoices+"WHERE recording = ? ORDER BY id", recording)
}

// AddVoice stores a voice. Its ID is above that of every earlier voice.
func (tx *Tx) AddVoice(recording int64, turns Turns, print speakers.Voiceprint) (id int64) {
	id = tx.number("INSERT INTO voices (recording, talk, turns) VALUES (?, ?, ?) RETURNING id", recording, turns.Spans().Length(), turns)
	tx.CallFor(Linking)
	if len(print) > 0 {
		tx.exec("INSERT INTO voiceprints (voice, print) VALUES (?, ?)", id, []byte(print))
	}
	return id
}

// SetLabel stores the result of labelling a voice.
func (tx *Tx) SetLabel(voice int64, l Label) {
	tx.owe(Linking, "UPDATE voices SET outcome = ?, speaker = ?, confidence = ?, review = ?, unknown = ?, ignored = ? WHERE id = ?",
		int(l.Outcome), l.Speaker, l.Confidence, l.Review, l.Unknown, l.Ignored, voice)
}

// HasSuggestion reports that a speaker is suggested for some voice of a recording.
func (tx *Tx) HasSuggestion(recording, speaker int64) bool {
	return tx.number("SELECT 1 FROM voices WHERE recording = ? AND speaker = ? AND outcome = ? LIMIT 1", recording, speaker, int(speakers.Suggested)) != 0
}

// CloseCalls lists the review queue.
func (tx *Tx) CloseCalls(offset, limit int) (list []Voice, total int) {
	list = all[Voice](tx, selectVoices+"WHERE review > 0 ORDER BY review DESC, id LIMIT ? OFFSET ?", limit, offset)
	return list, int(tx.number("SELECT count(*) FROM voices WHERE review > 0"))
}

// Print is the voiceprint of a voice, a sample or a speaker.
type Print struct {
	Owner int64
	Print speakers.Voiceprint
}

func (p *Print) fields() []any { return []any{&p.Owner, (*[]byte)(&p.Print)} }

// Voiceprint is nil if the voice has none.
func (tx *Tx) Voiceprint(voice int64) speakers.Voiceprint {
	return scalar[[]byte](tx, "SELECT print FROM voiceprints WHERE voice = ?", voice)
}

// VoiceprintsAfter lists voiceprints in the order of their voices' IDs.
func (tx *Tx) VoiceprintsAfter(voice int64, limit int) []Print {
	return all[Print](tx, "SELECT voice, print FROM voiceprints WHERE voice > ? ORDER BY voice LIMIT ?", voice, limit)
}

// LastVoice is the highest ID of a voice, which serves to measure progress.
func (tx *Tx) LastVoice() int64 { return tx.number("SELECT coalesce(max(id), 0) FROM voices") }

// Candidates lists the speakers whom a voice may be.
func (tx *Tx) Candidates(voice int64) (list []speakers.Candidate) {
	var c speakers.Candidate
	tx.each([]any{&c.Speaker, &c.Score}, func() { list = append(list, c) }, "SELECT speaker, score FROM candidates WHERE voice = ?", voice)
	return list
}

// AddCandidate does nothing if the voice is no longer there.
func (tx *Tx) AddCandidate(voice int64, c speakers.Candidate) {
	tx.exec("INSERT INTO candidates (voice, speaker, score) SELECT id, ?, ? FROM voices WHERE id = ?", c.Speaker, c.Score, voice)
}

// DropCandidates removes a speaker as a candidate of the voices after one ID and up to another,
// and gives those voices' scores.
func (tx *Tx) DropCandidates(speaker, after, upTo int64) map[int64]float64 {
	scores := map[int64]float64{}
	var voice int64
	var score float64
	tx.each([]any{&voice, &score}, func() { scores[voice] = score },
		"DELETE FROM candidates WHERE speaker = ? AND voice > ? AND voice <= ? RETURNING voice, score", speaker, after, upTo)
	return scores
}

// Unnamed is the Speaker of the appearance that holds the speech with no name.
const Unnamed = 0

// Appearance is all that one speaker says in one recording.
type Appearance struct {
	Speaker int64
	Turns   Turns
}

func (a *Appearance) fields() []any { return []any{&a.Speaker, &a.Turns} }

// Appearances lists those of a recording, by speaker.
func (tx *Tx) Appearances(recording int64) []Appearance {
	return all[Appearance](tx, "SELECT speaker, turns FROM appearances WHERE recording = ? ORDER BY speaker", recording)
}

// Appearance gives a speaker's turns in a recording.
func (tx *Tx) Appearance(recording, speaker int64) Turns {
	return scalar[Turns](tx, "SELECT turns FROM appearances WHERE recording = ? AND speaker = ?", recording, speaker)
}

// PutAppearance replaces a speaker's turns in a recording. There may be none.
func (tx *Tx) PutAppearance(recording, speaker int64, turns Turns) {
	tx.exec("DELETE FROM appearances WHERE recording = ? AND speaker = ?", recording, speaker)
	if len(turns) > 0 {
		tx.exec("INSERT INTO appearances (recording, speaker, talk, turns) VALUES (?, ?, ?, ?)", recording, speaker, turns.Spans().Length(), turns)
	}
}
