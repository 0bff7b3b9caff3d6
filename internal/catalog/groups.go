package catalog

// A voice group is the voices that linking takes to be one person. Its ID is that of its first
// voice. In the schema a group is a "chain", and a voice's nearest cohort voices are its "landmarks".

// UnlinkedVoices lists the voices that linking has not seen, the oldest first.
func (tx *Tx) UnlinkedVoices(limit int) []int64 {
	return column[int64](tx, "SELECT id FROM voices WHERE chain IS NULL ORDER BY id LIMIT ?", limit)
}

// Link puts a voice in a group. Its nearest cohort voices are given only if the group is to be
// found through this voice.
func (tx *Tx) Link(voice, group int64, nearestCohort []byte) {
	// Counting a large group again for each new voice would take quadratic time. So it is counted
	// about once each time that it grows by a fiftieth, and after MarkLargeGroups.
	skipCount := tx.number(`SELECT 1 FROM recurring WHERE chain = ? AND recordings >= ? AND random() % (recordings / 50) != 0
		AND chain NOT IN stale_chains`, group, largeGroup) != 0
	tx.exec("UPDATE voices SET chain = ?, landmarks = ? WHERE id = ?", group, nearestCohort, voice)
	if skipCount {
		tx.exec("DELETE FROM stale_chains WHERE chain = ?", group)
	}
}

const largeGroup = 100

// MarkLargeGroups marks the groups whose counts Link lets lag, so that they are made exact.
func (tx *Tx) MarkLargeGroups() {
	tx.owe(Linking, "INSERT OR IGNORE INTO stale_chains (chain) SELECT chain FROM recurring WHERE recordings >= ?", largeGroup)
}

// JoinVoiceGroups moves the voices of one group to another.
func (tx *Tx) JoinVoiceGroups(from, into int64) {
	tx.exec("UPDATE voices SET chain = ? WHERE chain = ?", into, from)
}

// VoiceGroupOf is 0 for a voice that is not linked, or no longer exists.
func (tx *Tx) VoiceGroupOf(voice int64) int64 {
	return tx.number("SELECT coalesce(chain, 0) FROM voices WHERE id = ?", voice)
}

// VoiceGroupPrints lists the voiceprints of a group's first voices.
func (tx *Tx) VoiceGroupPrints(group int64, limit int) []Print {
	return all[Print](tx, "SELECT id, print FROM voices JOIN voiceprints ON voice = id WHERE chain = ? ORDER BY id LIMIT ?", group, limit)
}

// EachNearestCohort visits the voices that were linked with their nearest cohort voices, the oldest first.
func (tx *Tx) EachNearestCohort(visit func(voice int64, model string, nearestCohort []byte)) {
	var voice int64
	var model string
	var nearest []byte
	tx.each([]any{&voice, &model, &nearest}, func() { visit(voice, model, nearest) },
		"SELECT voices.id, model, landmarks FROM voices CROSS JOIN recordings ON recording = recordings.id WHERE length(landmarks) > 0 ORDER BY voices.id")
}

// MarkVoiceGroups marks the groups of a recording's voices to be counted again.
func (tx *Tx) MarkVoiceGroups(recording int64) {
	tx.owe(Linking, "INSERT OR IGNORE INTO stale_chains (chain) SELECT chain FROM voices WHERE recording = ? AND chain IS NOT NULL", recording)
}

// HasStaleVoiceGroups reports whether CountVoiceGroups has work.
func (tx *Tx) HasStaleVoiceGroups() bool { return tx.number("SELECT 1 FROM stale_chains LIMIT 1") != 0 }

// CountVoiceGroups brings some of the marked groups up to date.
func (tx *Tx) CountVoiceGroups(limit int) {
	const members = "FROM voices INDEXED BY unnamed_voices WHERE chain = ?1 AND (unknown OR ignored)"
	for _, group := range column[int64](tx, "DELETE FROM stale_chains WHERE chain IN (SELECT chain FROM stale_chains LIMIT ?) RETURNING chain", limit) {
		tx.exec("DELETE FROM recurring WHERE chain = ?", group)
		tx.exec(`INSERT INTO recurring (chain, ignored, days, recordings, talk) SELECT ?1, max(ignored),
				(SELECT count(DISTINCT substr(aired, 1, 10)) FROM airings WHERE recording IN (SELECT recording `+members+`)),
				count(DISTINCT recording), sum(talk)
			`+members+` HAVING count(DISTINCT recording) > 1 OR max(ignored)`, group)
	}
}

// Recurring is a voice group that is unknown in several recordings, or is ignored.
type Recurring struct {
	Group            int64
	Days, Recordings int
	Talk             int64
}

func (r *Recurring) fields() []any { return []any{&r.Group, &r.Days, &r.Recordings, &r.Talk} }

// Recurring lists those heard on most days first.
func (tx *Tx) Recurring(ignored bool, offset, limit int) (list []Recurring, total int) {
	list = all[Recurring](tx, `SELECT chain, days, recordings, talk FROM recurring WHERE ignored = ?
		ORDER BY days DESC, recordings DESC, talk DESC, chain LIMIT ? OFFSET ?`, ignored, limit, offset)
	return list, int(tx.number("SELECT count(*) FROM recurring WHERE ignored = ?", ignored))
}

// UnnamedIn lists a group's unknown voices: those that are ignored, and then the longest.
func (tx *Tx) UnnamedIn(group int64, limit int) []Voice {
	return all[Voice](tx, selectVoices+`WHERE id IN (SELECT id FROM voices INDEXED BY unnamed_voices
		WHERE chain = ? AND (unknown OR ignored) ORDER BY ignored DESC, talk DESC LIMIT ?) ORDER BY ignored DESC, talk DESC`, group, limit)
}
