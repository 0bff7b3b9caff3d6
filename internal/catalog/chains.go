package catalog

// A chain is the voices that linking takes to be one person. Its ID is that of its first voice.

// UnlinkedVoices lists the voices that linking has not seen, the oldest first.
func (tx *Tx) UnlinkedVoices(limit int) []int64 {
	return column[int64](tx, "SELECT id FROM voices WHERE chain IS NULL ORDER BY id LIMIT ?", limit)
}

// Link puts a voice in a chain. Landmarks are given only for a voice by which the chain is found.
func (tx *Tx) Link(voice, chain int64, landmarks []byte) {
	// Counting a long chain for each new voice would cost the square of its length. It is counted
	// about once for each fiftieth that it grows, and by MarkLongChains.
	skipCount := tx.number(`SELECT 1 FROM recurring WHERE chain = ? AND recordings >= ? AND random() % (recordings / 50) != 0
		AND chain NOT IN stale_chains`, chain, longChain) != 0
	tx.exec("UPDATE voices SET chain = ?, landmarks = ? WHERE id = ?", chain, landmarks, voice)
	if skipCount {
		tx.exec("DELETE FROM stale_chains WHERE chain = ?", chain)
	}
}

const longChain = 100

// MarkLongChains has the counts made exact that Link lets lag.
func (tx *Tx) MarkLongChains() {
	tx.exec("INSERT OR IGNORE INTO stale_chains SELECT chain FROM recurring WHERE recordings >= ?", longChain)
}

// JoinChains moves the voices of one chain to another.
func (tx *Tx) JoinChains(from, into int64) {
	tx.exec("UPDATE voices SET chain = ? WHERE chain = ?", into, from)
}

// ChainOf is 0 for a voice that is not linked, or no longer there.
func (tx *Tx) ChainOf(voice int64) int64 {
	return tx.number("SELECT coalesce(chain, 0) FROM voices WHERE id = ?", voice)
}

// ChainPrints lists the voiceprints of a chain's first voices.
func (tx *Tx) ChainPrints(chain int64, limit int) []Print {
	return all[Print](tx, "SELECT id, print FROM voices JOIN voiceprints ON voice = id WHERE chain = ? ORDER BY id LIMIT ?", chain, limit)
}

// EachLandmarks visits the voices that have landmarks, the oldest first.
func (tx *Tx) EachLandmarks(visit func(voice int64, model string, landmarks []byte)) {
	var voice int64
	var model string
	var landmarks []byte
	tx.each([]any{&voice, &model, &landmarks}, func() { visit(voice, model, landmarks) },
		"SELECT voices.id, model, landmarks FROM voices CROSS JOIN recordings ON recording = recordings.id WHERE length(landmarks) > 0 ORDER BY voices.id")
}

// MarkChains has the chains of a recording's voices counted again.
func (tx *Tx) MarkChains(recording int64) {
	tx.exec("INSERT OR IGNORE INTO stale_chains SELECT chain FROM voices WHERE recording = ? AND chain IS NOT NULL", recording)
}

// HasStaleChains reports that CountChains has work.
func (tx *Tx) HasStaleChains() bool { return tx.number("SELECT 1 FROM stale_chains LIMIT 1") != 0 }

// CountChains brings some of the marked chains up to date.
func (tx *Tx) CountChains(limit int) {
	const members = "FROM voices INDEXED BY unnamed_voices WHERE chain = ?1 AND (unknown OR ignored)"
	for _, chain := range column[int64](tx, "DELETE FROM stale_chains WHERE chain IN (SELECT chain FROM stale_chains LIMIT ?) RETURNING chain", limit) {
		tx.exec("DELETE FROM recurring WHERE chain = ?", chain)
		tx.exec(`INSERT INTO recurring SELECT ?1, max(ignored),
				(SELECT count(DISTINCT substr(aired, 1, 10)) FROM airings WHERE recording IN (SELECT recording `+members+`)),
				count(DISTINCT recording), sum(talk)
			`+members+` HAVING count(DISTINCT recording) > 1 OR max(ignored)`, chain)
	}
}

// Recurring is a chain that is unknown in several recordings, or is ignored.
type Recurring struct {
	Chain            int64
	Days, Recordings int
	Talk             int64
}

func (r *Recurring) fields() []any { return []any{&r.Chain, &r.Days, &r.Recordings, &r.Talk} }

// Recurring lists those heard on most days first.
func (tx *Tx) Recurring(ignored bool, offset, limit int) (list []Recurring, total int) {
	list = all[Recurring](tx, `SELECT chain, days, recordings, talk FROM recurring WHERE ignored = ?
		ORDER BY days DESC, recordings DESC, talk DESC, chain LIMIT ? OFFSET ?`, ignored, limit, offset)
	return list, int(tx.number("SELECT count(*) FROM recurring WHERE ignored = ?", ignored))
}

// UnnamedIn lists a chain's unknown voices: those that are ignored, and then the longest.
func (tx *Tx) UnnamedIn(chain int64, limit int) []Voice {
	return all[Voice](tx, selectVoices+`WHERE id IN (SELECT id FROM voices INDEXED BY unnamed_voices
		WHERE chain = ? AND (unknown OR ignored) ORDER BY ignored DESC, talk DESC LIMIT ?) ORDER BY ignored DESC, talk DESC`, chain, limit)
}
