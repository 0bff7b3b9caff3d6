package catalog

import (
	"cmp"

	"indexd/internal/names"
)

// The states of a job.
const (
	Queued = "queued"
	// Waiting jobs need something that is not there: ffmpeg, or else a share that answers, which
	// is tried again at NextTry.
	Waiting = "waiting"
	Failed  = "failed"
)

// The priorities of jobs, the most urgent first.
const (
	Arrival = iota
	Backlog
	// Again is the analysis of a recording that is already indexed.
	Again
)

// Job is a file that is yet to be read. A new version of the file makes a job with a new ID.
type Job struct {
	ID   int64
	Path string
	Stamp
	Changed  int64
	Priority int
	State    string
	Attempts int
	NextTry  int64
	Reason   string
}

const selectJobs = "SELECT id, path, size, modified, changed, priority, state, attempts, next_try, reason FROM jobs "

func (j *Job) fields() []any {
	return []any{&j.ID, &j.Path, &j.Size, &j.Modified, &j.Changed, &j.Priority, &j.State, &j.Attempts, &j.NextTry, &j.Reason}
}

// JobAt finds a path's job.
func (tx *Tx) JobAt(path string) (Job, bool) {
	return one[Job](tx, selectJobs+"WHERE path = ?", path)
}

// AddJob queues an indexed file, in place of any job that it has.
func (tx *Tx) AddJob(path string, stamp Stamp, priority int) {
	indexed, _ := tx.FileAt(path)
	tx.AddJobOf(path, Version{stamp, indexed.Changed}, priority)
}

// AddJobOf queues a new version of a file, in place of any job that it has.
func (tx *Tx) AddJobOf(path string, v Version, priority int) {
	tx.DeleteJobAt(path)
	tx.owe(Reading, `INSERT INTO jobs (path, size, modified, changed, priority, state, attempts, next_try, reason)
		VALUES (?, ?, ?, ?, ?, 'queued', 0, 0, '')`, path, v.Size, v.Modified, v.Changed, priority)
}

// UpdateJob stores a job's state, attempts, next try and reason.
func (tx *Tx) UpdateJob(j Job) {
	tx.exec("UPDATE jobs SET state = ?, attempts = ?, next_try = ?, reason = ? WHERE id = ?", j.State, j.Attempts, j.NextTry, j.Reason, j.ID)
}

// DeleteJobAt drops a path's job.
func (tx *Tx) DeleteJobAt(path string) { tx.exec("DELETE FROM jobs WHERE path = ?", path) }

// DueJobs lists the queued jobs that may run now, the most urgent and latest first, and then the
// waiting ones whose time has come.
func (tx *Tx) DueJobs(now int64, limit int) []Job {
	return append(
		all[Job](tx, selectJobs+"INDEXED BY jobs_in_order WHERE state = 'queued' AND next_try <= ? ORDER BY priority, id DESC LIMIT ?", now, limit),
		all[Job](tx, selectJobs+"INDEXED BY jobs_to_try WHERE next_try > 0 AND next_try <= ? AND state = 'waiting' LIMIT ?", now, limit)...)
}

// Unread holds the paths of the files that are yet to be read for the first time, by what a move keeps.
type Unread struct {
	byStem  map[string]string
	byStamp map[Stamp]string
}

// Unread leaves out the files that were set aside.
func (tx *Tx) Unread() Unread {
	u := Unread{map[string]string{}, map[Stamp]string{}}
	var path string
	var stamp Stamp
	tx.each([]any{&path, &stamp.Size, &stamp.Modified}, func() { u.byStem[names.Stem(path)], u.byStamp[stamp] = path, path },
		"SELECT path, size, modified FROM jobs WHERE state != 'failed' AND priority != ?", Again)
	return u
}

// Any reports that there is one.
func (u Unread) Any() bool { return len(u.byStem) > 0 }

// Like finds one that has the stem, or the size and time, of one of some files.
func (u Unread) Like(files []File) (path string, found bool) {
	for _, file := range files {
		path = cmp.Or(path, u.byStamp[file.Stamp], u.byStem[names.Stem(file.Path)])
	}
	return path, path != ""
}

// NextTry is the first moment after now at which a job falls due, or 0.
func (tx *Tx) NextTry(now int64) int64 {
	return tx.number("SELECT next_try FROM jobs WHERE next_try > 0 AND next_try > ? ORDER BY next_try LIMIT 1", now)
}

// WaitingReason is why one of the waiting jobs waits.
func (tx *Tx) WaitingReason() string {
	return scalar[string](tx, "SELECT reason FROM jobs WHERE state = 'waiting' LIMIT 1")
}

// PostponeJobs keeps the jobs below a folder from running before a moment.
func (tx *Tx) PostponeJobs(dir string, until int64) {
	from, to := below(dir)
	tx.exec("UPDATE jobs SET next_try = ? WHERE path >= ? AND path < ? AND state != 'failed' AND next_try < ?1", until, from, to)
}

// ResumeJobs lets the jobs run now that wait, were postponed or are backing off after a fault.
// A job during which the process has died keeps its delay, unless the clock has been set back.
func (tx *Tx) ResumeJobs(now int64) {
	tx.CallFor(Reading)
	tx.exec("UPDATE jobs SET state = 'queued', attempts = 0, next_try = 0, reason = '' WHERE state = 'waiting'")
	tx.exec("UPDATE jobs SET next_try = 0 WHERE next_try > 0 AND (attempts < 2 OR reason != '' OR next_try > ? + 300000)", now)
	tx.owe(Subtitling, "UPDATE stale_subtitles SET next_try = 1 WHERE next_try > 1")
	tx.owe(Recognising, "UPDATE recognition_jobs SET next_try = 0 WHERE next_try > 0 AND (attempts < 2 OR reason != '')")
}

// RetryJobs gives a job that has had trouble a fresh start, or every such job if id is 0.
func (tx *Tx) RetryJobs(id int64) int {
	return tx.owe(Reading, "UPDATE jobs SET state = 'queued', attempts = 0, next_try = 0, reason = '' WHERE reason != '' AND ? IN (0, id)", id)
}

const failures = selectJobs + `WHERE reason != '' UNION ALL
	SELECT 0, path, size, modified, 0, 0, 'damaged', 0, 0, damage FROM recordings CROSS JOIN files ON recording = recordings.id
	WHERE damage != '' AND state = 'present' AND files.audio = recordings.audio UNION ALL
	SELECT 0, source, 0, 0, 0, 0, 'damaged', 0, 0, problem FROM transcripts WHERE problem != ''`

// Failures lists the jobs that have gone wrong, and then, with the state "damaged" and ID 0, the
// files that are indexed only in part and the subtitles that cannot be read.
func (tx *Tx) Failures(offset, limit int) (list []Job, total int) {
	list = all[Job](tx, "SELECT id, path, size, modified, changed, priority, state, attempts, next_try, reason FROM ("+failures+") ORDER BY state = 'damaged', path LIMIT ? OFFSET ?", limit, offset)
	return list, int(tx.number("SELECT count(*) FROM (" + failures + ")"))
}

// SetPaused stops or resumes the daemon's taking of jobs.
func (tx *Tx) SetPaused(paused bool) {
	Paused.Set(tx, paused)
	tx.CallFor(Recognising)
	tx.CallFor(Reading)
}
