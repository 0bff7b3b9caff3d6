package catalog

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// The states of a file.
const (
	Present = "present"
	// Gone files were in a readable folder, and are no more.
	Gone = "gone"
	// Excluded files were indexed before an exclusion hid them.
	Excluded = "excluded"
)

// Stamp is a version of a file. Modified is in Unix nanoseconds.
type Stamp struct{ Size, Modified int64 }

// StampOf reads the stamp of a file on the disk.
func StampOf(path string) (Stamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}, err
	}
	return Stamp{info.Size(), info.ModTime().UnixNano()}, nil
}

// Broadcast is where and when something was aired, and under what title.
type Broadcast struct {
	Station, Zone string
	Aired, Source string
	Guessed       bool
	Title         string
}

func (b *Broadcast) fields() []any {
	return []any{&b.Station, &b.Zone, &b.Aired, &b.Source, &b.Guessed, &b.Title}
}

// File is a copy of a recording.
type File struct {
	ID   int64
	Path string
	Stamp
	State             string
	Recording, Airing int64
	Audio             string
	Track, Channel    int
	// Tags are in JSON, so that a file can be dated again without being read.
	Tags string
	// Broadcast is what the file and its folder say, and the rest what a person said.
	Broadcast
	FixedAired, FixedTitle string
}

const selectFiles = `SELECT id, path, size, modified, state, recording, airing, audio, track, channel, tags,
	fixed_aired, fixed_title, station, zone, aired, source, guessed, title FROM files `

func (f *File) fields() []any {
	return append([]any{&f.ID, &f.Path, &f.Size, &f.Modified, &f.State, &f.Recording, &f.Airing, &f.Audio,
		&f.Track, &f.Channel, &f.Tags, &f.FixedAired, &f.FixedTitle}, f.Broadcast.fields()...)
}

func stem(path string) string {
	return norm.NFC.String(strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))))
}

// below gives the bounds of the paths in a folder.
func below(dir string) (from, to string) {
	dir = strings.TrimSuffix(dir, string(filepath.Separator))
	return dir + string(filepath.Separator), dir + string(filepath.Separator+1)
}

// FileAt finds the file that was last seen at a path, unless it has gone.
func (tx *Tx) FileAt(path string) (File, bool) {
	return one[File](tx, selectFiles+"WHERE path = ? AND state != 'gone'", path)
}

// GoneFilesAt lists the files that have gone from a path, the latest first.
func (tx *Tx) GoneFilesAt(path string) []File {
	return all[File](tx, selectFiles+"WHERE path = ? AND state = 'gone' ORDER BY id DESC", path)
}

// Files lists a recording's files.
func (tx *Tx) Files(recording int64) []File {
	return all[File](tx, selectFiles+"WHERE recording = ? ORDER BY id", recording)
}

// FilesAfter lists files in the order of their IDs.
func (tx *Tx) FilesAfter(id int64, limit int) []File {
	return all[File](tx, selectFiles+"WHERE id > ? ORDER BY id LIMIT ?", id, limit)
}

// FilesWithStem lists the files that have this one's name, apart from letter case and extension.
func (tx *Tx) FilesWithStem(path string) []File {
	return all[File](tx, selectFiles+"WHERE stem = ? ORDER BY id", stem(path))
}

// FilesLike lists the files of this one's stem, size and time.
func (tx *Tx) FilesLike(path string, stamp Stamp) []File {
	return all[File](tx, selectFiles+"WHERE stem = ? AND size = ? AND modified = ?", stem(path), stamp.Size, stamp.Modified)
}

// PossibleCopies lists the latest files of this one's stem and length whose date may be the same.
func (tx *Tx) PossibleCopies(f File, duration, tolerance int64) []File {
	return all[File](tx, selectFiles+`WHERE stem = ? AND path != ?
		AND (? OR guessed OR substr(aired, 1, min(length(?4), 10)) = substr(?4, 1, min(length(aired), 10)))
		AND (SELECT abs(duration - ?) <= ? FROM recordings WHERE id = recording) ORDER BY id DESC LIMIT 64`,
		stem(f.Path), f.Path, f.Guessed, f.Aired, duration, tolerance)
}

// Stamps gives the version of every file at or below a path that is indexed or has a job.
func (tx *Tx) Stamps(root string) map[string]Stamp {
	stamps := map[string]Stamp{}
	var path string
	var stamp Stamp
	from, to := below(root)
	// SQLite uses a partial index only if the query repeats its condition.
	for _, table := range []string{"files WHERE state != 'gone' AND state = 'present' AND", "jobs WHERE"} {
		for _, paths := range [][2]string{{root, root + "\x01"}, {from, to}} {
			tx.each([]any{&path, &stamp.Size, &stamp.Modified}, func() { stamps[path] = stamp },
				"SELECT path, size, modified FROM "+table+" path >= ? AND path < ?", paths[0], paths[1])
		}
	}
	return stamps
}

// PutFile adds a file if its ID is 0, and otherwise changes it.
func (tx *Tx) PutFile(f File) {
	tx.exec(`INSERT INTO files (id, path, stem, size, modified, state, recording, airing, audio, track, channel, tags,
			station, zone, aired, source, guessed, title, fixed_aired, fixed_title)
		VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET path = ?2, stem = ?3, size = ?4, modified = ?5, state = ?6, recording = ?7,
			airing = ?8, audio = ?9, track = ?10, channel = ?11, tags = ?12, station = ?13, zone = ?14, aired = ?15,
			source = ?16, guessed = ?17, title = ?18, fixed_aired = ?19, fixed_title = ?20`,
		f.ID, f.Path, stem(f.Path), f.Size, f.Modified, f.State, f.Recording, f.Airing, f.Audio, f.Track, f.Channel, f.Tags,
		f.Station, f.Zone, f.Aired, f.Source, f.Guessed, f.Title, f.FixedAired, f.FixedTitle)
}

// DeleteFile deletes a file from the catalog.
func (tx *Tx) DeleteFile(id int64) { tx.exec("DELETE FROM files WHERE id = ?", id) }

// RecordingsToPurge lists the recordings that have a file which is gone or excluded.
func (tx *Tx) RecordingsToPurge() []int64 {
	return column[int64](tx, "SELECT DISTINCT recording FROM files WHERE state != 'present'")
}
