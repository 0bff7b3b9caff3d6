package catalog

// Counts are kept up to date by triggers, so that the status is cheap in a large archive.
type Counts struct {
	// Files and Jobs are by state. Models counts the recordings of each model in use.
	Files, Jobs, Models map[string]int
	Audio               int64
	// RecognitionJobs have RecognitionTalk left in all.
	RecognitionJobs int
	RecognitionTalk int64
}

// Recordings counts those of all models.
func (c Counts) Recordings() (total int) {
	for _, n := range c.Models {
		total += n
	}
	return total
}

// Counts reads the running counts.
func (tx *Tx) Counts() Counts {
	kinds := map[string]map[string]int{"files": {}, "jobs": {}, "models": {}, "audio": {}, "recognition": {}}
	var kind, key string
	var n int
	tx.each([]any{&kind, &key, &n}, func() { kinds[kind][key] = n }, "SELECT kind, key, n FROM tallies WHERE n != 0")
	return Counts{kinds["files"], kinds["jobs"], kinds["models"], int64(kinds["audio"][""]), kinds["recognition"]["recordings"], int64(kinds["recognition"]["talk"])}
}

// Recount counts afresh all that is kept as a running count.
func (tx *Tx) Recount() {
	tx.exec("DELETE FROM tallies")
	tx.exec(`INSERT INTO tallies (kind, key, n) SELECT 'files', state, count(*) FROM files GROUP BY state
		UNION ALL SELECT 'jobs', state, count(*) FROM jobs GROUP BY state
		UNION ALL SELECT 'models', model, count(*) FROM recordings GROUP BY model
		UNION ALL SELECT 'recognition', 'recordings', count(*) FROM recognition_jobs
		UNION ALL SELECT 'recognition', 'talk', coalesce(sum(talk), 0) FROM recognition_jobs
		UNION ALL SELECT 'audio', '', coalesce(sum(duration), 0) FROM recordings`)
	tx.exec("UPDATE speakers SET recordings = 0, talk = 0")
	tx.exec(`UPDATE speakers SET recordings = n, talk = total
		FROM (SELECT speaker, count(*) AS n, sum(talk) AS total FROM appearances GROUP BY speaker) WHERE speaker = id`)
}

// CountEntries counts the entries that the search index should hold: for each airing, one for each
// speaker and one for the speech with no name.
func (tx *Tx) CountEntries() int {
	return int(tx.number(`SELECT coalesce(sum(1 + (SELECT count(*) FROM appearances WHERE recording = airings.recording AND speaker != ?)), 0)
		FROM airings`, Unnamed))
}
