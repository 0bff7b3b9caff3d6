package catalog

// RecognitionJob is a recording that has speech to recognise.
type RecognitionJob struct {
	Recording int64
	// The job of the highest Priority runs first.
	Priority int64
	// Talk is all that is left to recognise.
	Talk int64
	// Attempts counts the tries since the last that succeeded, and Reason says why the last one failed.
	Attempts int
	NextTry  int64
	Reason   string
}

const selectRecognitionJobs = "SELECT recording, priority, talk, attempts, next_try, reason FROM recognition_jobs "

func (j *RecognitionJob) fields() []any {
	return []any{&j.Recording, &j.Priority, &j.Talk, &j.Attempts, &j.NextTry, &j.Reason}
}

// RecognitionJob finds a recording's.
func (tx *Tx) RecognitionJob(recording int64) (RecognitionJob, bool) {
	return one[RecognitionJob](tx, selectRecognitionJobs+"WHERE recording = ?", recording)
}

// DueRecognitionJobs lists the first that may run now, above some priority. Of equal ones, the latest recording is first.
func (tx *Tx) DueRecognitionJobs(now, above int64, limit int) []RecognitionJob {
	return all[RecognitionJob](tx, selectRecognitionJobs+"WHERE next_try <= ? AND priority > ? ORDER BY priority DESC, recording DESC LIMIT ?", now, above, limit)
}

// PutRecognitionJob adds or changes a job. One with no Talk is deleted.
func (tx *Tx) PutRecognitionJob(j RecognitionJob) {
	if j.Talk == 0 {
		tx.exec("DELETE FROM recognition_jobs WHERE recording = ?", j.Recording)
		return
	}
	tx.exec(`INSERT INTO recognition_jobs (recording, priority, talk, attempts, next_try, reason) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET priority = ?2, talk = ?3, attempts = ?4, next_try = ?5, reason = ?6`, j.Recording, j.Priority, j.Talk, j.Attempts, j.NextTry, j.Reason)
}

// TroubledRecognition counts the jobs whose last try failed, and gives the reason of one.
func (tx *Tx) TroubledRecognition() (count int, reason string) {
	tx.each([]any{&count, &reason}, func() {}, "SELECT count(*), coalesce(min(reason), '') FROM recognition_jobs WHERE reason != ''")
	return count, reason
}

// RecognitionRequest is a person's wish to have a speaker's words in a recording, or with Speaker 0 all of them.
type RecognitionRequest struct{ Speaker, Made int64 }

func (r *RecognitionRequest) fields() []any { return []any{&r.Speaker, &r.Made} }

// RecognitionRequests lists those about a recording.
func (tx *Tx) RecognitionRequests(recording int64) []RecognitionRequest {
	return all[RecognitionRequest](tx, "SELECT speaker, made FROM recognition_requests WHERE recording = ?", recording)
}

// RequestRecognition also ends any wait after a failure.
func (tx *Tx) RequestRecognition(recording int64, r RecognitionRequest) {
	tx.exec("INSERT OR REPLACE INTO recognition_requests (recording, speaker, made) SELECT id, ?2, ?3 FROM recordings WHERE id = ?1", recording, r.Speaker, r.Made)
	tx.exec("UPDATE recognition_jobs SET attempts = 0, next_try = 0 WHERE recording = ?", recording)
	tx.markRecognition(recording)
}

// DeleteRecognitionRequest is for one that is fulfilled.
func (tx *Tx) DeleteRecognitionRequest(recording int64, r RecognitionRequest) {
	tx.exec("DELETE FROM recognition_requests WHERE recording = ? AND speaker = ?", recording, r.Speaker)
}

// RecordingsOf lists those in which a speaker appears.
func (tx *Tx) RecordingsOf(speaker int64) []int64 {
	return column[int64](tx, `SELECT recording FROM namings n WHERE speaker = ?1
		AND EXISTS (SELECT 1 FROM appearances a WHERE a.recording = n.recording AND a.speaker = ?1)`, speaker)
}

// markRecognition has a recording's job planned again. An archive that has never had a recogniser keeps no plan.
func (tx *Tx) markRecognition(recording int64) {
	tx.owe(Recognising, "INSERT OR IGNORE INTO stale_recognition (recording) SELECT ? FROM meta WHERE key = ?", recording, string(RecognitionPlan))
}

// MarkAllRecognition has every recording's job planned again.
func (tx *Tx) MarkAllRecognition() {
	tx.exec("INSERT OR IGNORE INTO stale_recognition (recording) SELECT id FROM recordings")
}

// HasStaleRecognition reports that some recording is marked.
func (tx *Tx) HasStaleRecognition() bool {
	return tx.number("SELECT 1 FROM stale_recognition LIMIT 1") != 0
}

// TakeStaleRecognition unmarks some recordings, which the transaction must plan.
func (tx *Tx) TakeStaleRecognition(limit int) []int64 {
	return column[int64](tx, "DELETE FROM stale_recognition WHERE recording IN (SELECT recording FROM stale_recognition LIMIT ?) RETURNING recording", limit)
}

// Unplanned counts the recordings whose jobs are yet to be planned with some settings.
func (tx *Tx) Unplanned(settings string) int {
	if RecognitionPlan.Get(tx) != settings {
		return tx.Counts().Recordings()
	}
	return int(tx.number("SELECT count(*) FROM stale_recognition WHERE recording NOT IN (SELECT recording FROM recognition_jobs)"))
}
