package catalog

// MarkAllLabels has every recording labelled again.
func (tx *Tx) MarkAllLabels() {
	tx.exec("INSERT OR IGNORE INTO stale_labels SELECT id FROM recordings")
}

// MarkLabelsOf has the recordings labelled again in which a speaker may appear.
func (tx *Tx) MarkLabelsOf(speaker int64) {
	tx.exec(`INSERT OR IGNORE INTO stale_labels SELECT recording FROM decisions WHERE speaker = ?1
		UNION ALL SELECT recording FROM candidates CROSS JOIN voices ON id = voice WHERE candidates.speaker = ?1`, speaker)
}

// StaleLabels counts the recordings that are marked.
func (tx *Tx) StaleLabels() int { return int(tx.number("SELECT count(*) FROM stale_labels")) }

// TakeStaleLabels unmarks some recordings, which the transaction must label.
func (tx *Tx) TakeStaleLabels(limit int) []int64 {
	return column[int64](tx, "DELETE FROM stale_labels WHERE recording IN (SELECT recording FROM stale_labels LIMIT ?) RETURNING recording", limit)
}

// MarkEntries has a recording's entries in the search index brought up to date.
func (tx *Tx) MarkEntries(recording int64) {
	tx.exec("INSERT OR REPLACE INTO stale_entries (recording) VALUES (?)", recording)
}

// MarkAllEntries has the search index filled afresh.
func (tx *Tx) MarkAllEntries() {
	tx.exec("INSERT OR REPLACE INTO stale_entries (recording) SELECT id FROM recordings")
}

// StaleEntries lists the recordings that were marked first, and gives the mark of the last of them.
func (tx *Tx) StaleEntries(limit int) (recordings []int64, mark int64) {
	var recording int64
	tx.each([]any{&mark, &recording}, func() { recordings = append(recordings, recording) }, "SELECT * FROM stale_entries ORDER BY mark LIMIT ?", limit)
	return recordings, mark
}

// StaleEntriesRange gives the first and the last mark, or zeros.
func (tx *Tx) StaleEntriesRange() (first, last int64) {
	return tx.number("SELECT mark FROM stale_entries ORDER BY mark LIMIT 1"), tx.number("SELECT mark FROM stale_entries ORDER BY mark DESC LIMIT 1")
}

// UnmarkEntries clears the marks up to one. A recording that changed meanwhile has a later mark.
func (tx *Tx) UnmarkEntries(mark int64) { tx.exec("DELETE FROM stale_entries WHERE mark <= ?", mark) }

// EntriesStale reports that a recording is marked.
func (tx *Tx) EntriesStale(recording int64) bool {
	return tx.number("SELECT 1 FROM stale_entries WHERE recording = ?", recording) != 0
}
