package catalog

import (
	"path/filepath"
	"strings"

	"indexd/internal/names"
)

// SubtitleFile is an SRT or WebVTT file in a watched folder.
type SubtitleFile struct {
	Path string
	Version
}

func (f *SubtitleFile) fields() []any { return []any{&f.Path, &f.Size, &f.Modified, &f.Changed} }

// PutSubtitleFile adds or changes one. stems are those that a recording may have for the file to belong to it.
func (tx *Tx) PutSubtitleFile(f SubtitleFile, stems []string) {
	tx.exec("INSERT INTO subtitle_files (path, size, modified, changed) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET size = ?2, modified = ?3, changed = ?4",
		f.Path, f.Size, f.Modified, f.Changed)
	for _, stem := range stems {
		tx.exec("INSERT OR IGNORE INTO subtitle_stems (stem, path) VALUES (?, ?)", stem, f.Path)
	}
	tx.markRecordingsBeside(f.Path)
}

// DeleteSubtitleFile is for one that has gone or is excluded.
func (tx *Tx) DeleteSubtitleFile(path string) {
	tx.markRecordingsBeside(path)
	tx.exec("DELETE FROM subtitle_files WHERE path = ?", path)
}

func (tx *Tx) markRecordingsBeside(path string) {
	from, to := below(filepath.Dir(path))
	tx.owe(Subtitling, `INSERT OR REPLACE INTO stale_subtitles (recording) SELECT recording
		FROM subtitle_stems s CROSS JOIN files f INDEXED BY files_by_stem_and_path ON f.stem = s.stem AND f.path >= ? AND f.path < ? WHERE s.path = ?`, from, to, path)
}

// SubtitleFilesNear lists those that may belong to a file, and some in the folders below its own.
func (tx *Tx) SubtitleFilesNear(path string) []SubtitleFile {
	from, to := below(filepath.Dir(path))
	return all[SubtitleFile](tx, `SELECT path, size, modified, changed FROM subtitle_stems CROSS JOIN subtitle_files USING (path)
		WHERE stem = ? AND subtitle_stems.path >= ? AND subtitle_stems.path < ?`, names.Stem(path), from, to)
}

// markSubtitles has a recording's subtitles read again after one of its files has changed, if it may have any.
func (tx *Tx) markSubtitles(f File) {
	from, to := below(filepath.Dir(f.Path))
	tx.owe(Subtitling, `INSERT OR REPLACE INTO stale_subtitles (recording) SELECT ?1 WHERE ?2
		OR EXISTS (SELECT 1 FROM subtitle_stems WHERE stem = ?3 AND path >= ?4 AND path < ?5)
		OR EXISTS (SELECT 1 FROM transcripts WHERE recording = ?1 AND source != '')`, f.Recording, f.HasSubtitleTracks(), names.Stem(f.Path), from, to)
}

// SubtitleMark stands for a recording whose subtitles are to be read.
type SubtitleMark struct{ ID, Recording int64 }

func (m *SubtitleMark) fields() []any { return []any{&m.ID, &m.Recording} }

// StaleSubtitles lists some marks that are due. Those that were never put off come first.
func (tx *Tx) StaleSubtitles(now int64, limit int) []SubtitleMark {
	return all[SubtitleMark](tx, "SELECT mark, recording FROM stale_subtitles WHERE next_try <= ? ORDER BY next_try, mark LIMIT ?", now, limit)
}

// PendingSubtitles counts the marks that were never put off.
func (tx *Tx) PendingSubtitles() int {
	return int(tx.number("SELECT count(*) FROM stale_subtitles WHERE next_try = 0"))
}

// AwaitsSubtitles reports that a recording's subtitles are about to be read.
func (tx *Tx) AwaitsSubtitles(recording int64) bool {
	return tx.number("SELECT 1 FROM stale_subtitles WHERE recording = ? AND next_try <= 1", recording) != 0
}

// HasSubtitleTracks is also true of some files that were indexed before anyone looked.
func (f File) HasSubtitleTracks() bool { return strings.Contains(f.Tags, `"subtitles":`) }

// PutOffSubtitles keeps a mark from being due before a moment.
func (tx *Tx) PutOffSubtitles(m SubtitleMark, until int64) {
	tx.exec("UPDATE stale_subtitles SET next_try = ? WHERE mark = ?", until, m.ID)
	tx.markRecognition(m.Recording)
}

// HasSubtitleMark is false once the recording has been marked again.
func (tx *Tx) HasSubtitleMark(m SubtitleMark) bool {
	return tx.number("SELECT 1 FROM stale_subtitles WHERE mark = ?", m.ID) != 0
}

// UnmarkSubtitles clears a mark.
func (tx *Tx) UnmarkSubtitles(m SubtitleMark) {
	tx.exec("DELETE FROM stale_subtitles WHERE mark = ?", m.ID)
	tx.markRecognition(m.Recording)
}

// MarkAllSubtitles has the subtitles chosen again wherever there are several.
func (tx *Tx) MarkAllSubtitles() {
	tx.owe(Subtitling, "INSERT OR IGNORE INTO stale_subtitles (recording, next_try) SELECT recording, 1 FROM transcripts WHERE source != '' GROUP BY recording HAVING count(*) > 1")
}

// UnreadSubtitles counts the subtitles that cannot be read, and gives the problem of one.
func (tx *Tx) UnreadSubtitles() (count int, problem string) {
	tx.each([]any{&count, &problem}, func() {}, "SELECT count(*), coalesce(min(problem), '') FROM transcripts WHERE problem != ''")
	return count, problem
}
