package catalog

// A change does not do all the work that follows from it. It marks that work in the same transaction,
// so that no crash can lose it, and its commit wakes the loop that does the work.

// Work is a kind of background work.
type Work int

const (
	// Reading is the analysis of queued files.
	Reading Work = iota
	// Labelling is scoring and labelling voices, and then publishing the result.
	Labelling
	// Linking is putting voices into groups, and counting the groups.
	Linking
	// Reanalysing is queueing the recordings of an older model, after the model has changed.
	Reanalysing
	// Subtitling is reading the subtitles that came with recordings.
	Subtitling
	// Recognising is speech recognition.
	Recognising
	kindsOfWork
)

// Due receives a value when a committed change has called for some work. Only one loop may wait on it.
func (c *Catalog) Due(work Work) <-chan struct{} { return c.due[work] }

// CallFor wakes the loop that does some work, if the transaction commits.
func (tx *Tx) CallFor(work Work) { tx.calledFor[work] = true }

// owe is exec for a statement that calls for some work if it changes a row.
func (tx *Tx) owe(work Work, query string, args ...any) (changed int) {
	if changed = tx.exec(query, args...); changed > 0 {
		tx.CallFor(work)
	}
	return changed
}

// MarkErased has the next Scrub wipe the older copies of what this transaction deletes.
func (tx *Tx) MarkErased() {
	erasures.Set(tx, 1)
	tx.CallFor(Labelling)
}

// MarkWordsErased has the words that this transaction deletes wiped from the files of the search index too, with
// any that were replaced before.
func (tx *Tx) MarkWordsErased() {
	if hadWords.Get(tx) {
		IndexErasures.Set(tx, IndexErasures.Get(tx)+1)
	}
}

// MarkAllLabels has every recording labelled again.
func (tx *Tx) MarkAllLabels() {
	tx.owe(Labelling, "INSERT OR IGNORE INTO stale_labels (recording) SELECT id FROM recordings")
}

// MarkLabels has a recording labelled again.
func (tx *Tx) MarkLabels(recording int64) {
	tx.owe(Labelling, "INSERT OR IGNORE INTO stale_labels (recording) VALUES (?)", recording)
}

// markLabelsOf has the recordings labelled again in which a speaker may appear.
func (tx *Tx) markLabelsOf(speaker int64) {
	tx.owe(Labelling, `INSERT OR IGNORE INTO stale_labels (recording) SELECT recording FROM decisions WHERE speaker = ?1
		UNION ALL SELECT recording FROM candidates CROSS JOIN voices ON id = voice WHERE candidates.speaker = ?1`, speaker)
}

// StaleLabels counts the recordings that are marked.
func (tx *Tx) StaleLabels() int { return int(tx.number("SELECT count(*) FROM stale_labels")) }

// TakeStaleLabels unmarks some recordings, which the transaction must label.
func (tx *Tx) TakeStaleLabels(limit int) []int64 {
	return column[int64](tx, "DELETE FROM stale_labels WHERE recording IN (SELECT recording FROM stale_labels LIMIT ?) RETURNING recording", limit)
}

// MarkEntries has the entries of a recording's airings brought up to date in the search index, with who says its
// words. Triggers mark an airing that changes itself.
func (tx *Tx) MarkEntries(recording int64) {
	tx.owe(Labelling, "INSERT INTO stale_airings (airing) SELECT id FROM airings WHERE recording = ?", recording)
	tx.markWordsIfAny(recording)
	tx.markRecognition(recording)
}

func (tx *Tx) markWords(recording int64) {
	tx.owe(Labelling, "INSERT INTO stale_airings (airing, words_of) VALUES (0, ?)", recording)
}

func (tx *Tx) markWordsIfAny(recording int64) {
	if tx.MayHaveWords(recording) {
		tx.markWords(recording)
	}
}

// Stale is what is out of date in the search index: the entries of some airings, and the words of some recordings.
type Stale struct{ Airings, Words []int64 }

// StaleInIndex lists what was marked first, and gives the last of those marks. It stops after some number of marks, or
// once their words pass some size.
func (tx *Tx) StaleInIndex(marks int, wordBytes int64) (stale Stale, last int64) {
	var mark, airing, recording int64
	tx.each([]any{&mark, &airing, &recording}, func() {
		switch {
		case wordBytes < 0:
			return
		case airing != 0:
			stale.Airings = append(stale.Airings, airing)
		default:
			stale.Words, wordBytes = append(stale.Words, recording), wordBytes-tx.WordBytes(recording)
		}
		last = mark
	}, "SELECT mark, airing, words_of FROM stale_airings ORDER BY mark LIMIT ?", marks)
	return stale, last
}

// StaleAiringsRange gives the first and the last mark, or zeros.
func (tx *Tx) StaleAiringsRange() (first, last int64) {
	return tx.number("SELECT mark FROM stale_airings ORDER BY mark LIMIT 1"), tx.number("SELECT mark FROM stale_airings ORDER BY mark DESC LIMIT 1")
}

// UnmarkAirings clears the marks up to one. An airing that changed meanwhile has a later mark too.
func (tx *Tx) UnmarkAirings(mark int64) { tx.exec("DELETE FROM stale_airings WHERE mark <= ?", mark) }
