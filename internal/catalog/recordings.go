package catalog

import "indexd/internal/span"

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

// RecordingsAfter lists recordings in the order of their IDs.
func (tx *Tx) RecordingsAfter(id int64, limit int) []Recording {
	return all[Recording](tx, selectRecordings+"WHERE id > ? ORDER BY id LIMIT ?", id, limit)
}

// Outline reads a recording's outline.
func (tx *Tx) Outline(recording int64) Outline {
	outline, _ := one[Outline](tx, "SELECT music, loudness FROM recordings WHERE id = ?", recording)
	return outline
}

// PutAnalysis makes a recording if its ID is 0, and otherwise replaces its analysis and drops its voices.
func (tx *Tx) PutAnalysis(r Recording, o Outline) (id int64) {
	tx.exec("DELETE FROM voices WHERE recording = ?", r.ID)
	return tx.number(`INSERT INTO recordings VALUES (nullif(?, 0), 1, ?, ?, ?, ?, ?, ?, ?)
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
	return one[Audio](tx, "SELECT * FROM audio WHERE sum = ?", sum)
}

// AudioWithOpening lists the latest few fingerprints that start alike.
func (tx *Tx) AudioWithOpening(opening string) []Audio {
	return all[Audio](tx, "SELECT * FROM audio WHERE opening = ? ORDER BY recording DESC LIMIT 64", opening)
}

// AddAudio enters a fingerprint.
func (tx *Tx) AddAudio(a Audio) {
	tx.exec("INSERT OR REPLACE INTO audio VALUES (?, ?, ?, ?)", a.Sum, a.Opening, a.Stem, a.Recording)
}

// ForgetAudio drops a recording's fingerprints.
func (tx *Tx) ForgetAudio(recording int64) {
	tx.exec("DELETE FROM audio WHERE recording = ?", recording)
}

// DeleteRecording erases a recording with all that hangs on it. Samples that were taken from it stay.
func (tx *Tx) DeleteRecording(id int64) {
	tx.exec("DELETE FROM recordings WHERE id = ?", id)
	tx.MarkEntries(id)
}

// Tallies are running counts.
type Tallies struct {
	// Files and Jobs are by state. Models counts the recordings of each model in use.
	Files, Jobs, Models map[string]int
	Audio               int64
}

// Tallies reads the running counts.
func (tx *Tx) Tallies() Tallies {
	kinds := map[string]map[string]int{"files": {}, "jobs": {}, "models": {}, "audio": {}}
	var kind, key string
	var n int
	tx.each([]any{&kind, &key, &n}, func() { kinds[kind][key] = n }, "SELECT * FROM tallies WHERE n != 0")
	return Tallies{kinds["files"], kinds["jobs"], kinds["models"], int64(kinds["audio"][""])}
}

// Recount counts afresh all that is kept as a running count.
func (tx *Tx) Recount() {
	tx.exec("DELETE FROM tallies")
	tx.exec(`INSERT INTO tallies SELECT 'files', state, count(*) FROM files GROUP BY state
		UNION ALL SELECT 'jobs', state, count(*) FROM jobs GROUP BY state
		UNION ALL SELECT 'models', model, count(*) FROM recordings GROUP BY model
		UNION ALL SELECT 'audio', '', coalesce(sum(duration), 0) FROM recordings`)
	tx.exec("UPDATE speakers SET recordings = 0, talk = 0")
	tx.exec(`UPDATE speakers SET recordings = n, talk = total
		FROM (SELECT speaker, count(*) AS n, sum(talk) AS total FROM appearances GROUP BY speaker) WHERE speaker = id`)
}
