package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"indexd/internal/names"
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
	// Changed is the system's change time, and Digest tells whether a new one means new content.
	// An earlier version of the program stored neither.
	Changed           int64
	Digest            Digest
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

const selectFiles = `SELECT id, path, size, modified, changed, digest, state, recording, airing, audio, track, channel, tags,
	fixed_aired, fixed_title, station, zone, aired, source, guessed, title FROM files `

func (f *File) fields() []any {
	return append([]any{&f.ID, &f.Path, &f.Size, &f.Modified, &f.Changed, &f.Digest, &f.State, &f.Recording, &f.Airing, &f.Audio,
		&f.Track, &f.Channel, &f.Tags, &f.FixedAired, &f.FixedTitle}, f.Broadcast.fields()...)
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

// HasFiles counts those that are gone or excluded too.
func (tx *Tx) HasFiles(recording int64) bool {
	return tx.number("SELECT 1 FROM files WHERE recording = ? LIMIT 1", recording) != 0
}

// FilesAiredLike lists some files of a recording that have this one's path or time, or its station and
// a date that is a guess or may be the same. Of each kind it takes a few, those that have gone first.
func (tx *Tx) FilesAiredLike(recording int64, f File) []File {
	const ofStation, few = "INDEXED BY files_by_airing_date WHERE recording = ? AND station = ? AND ", " ORDER BY state LIMIT 32"
	files := slices.Concat(
		slices.DeleteFunc(tx.GoneFilesAt(f.Path), func(old File) bool { return old.Recording != recording }),
		all[File](tx, selectFiles+"INDEXED BY files_by_time WHERE recording = ? AND modified = ?"+few, recording, f.Modified),
		all[File](tx, selectFiles+ofStation+"guessed = 1"+few, recording, f.Station))
	if f.Guessed {
		return files
	}
	day := f.Aired[:min(len(f.Aired), len(time.DateOnly))]
	return slices.Concat(files,
		all[File](tx, selectFiles+ofStation+"guessed = 0 AND aired IN (substr(?3, 1, 3) || '0s', substr(?3, 1, 4), substr(?3, 1, 7), ?3, ?4)"+few, recording, f.Station, day, f.Aired),
		all[File](tx, selectFiles+ofStation+"guessed = 0 AND aired > ?3 AND aired < ?3 || '~'"+few, recording, f.Station, f.Aired))
}

// FilesAfter lists files in the order of their IDs.
func (tx *Tx) FilesAfter(id int64, limit int) []File {
	return all[File](tx, selectFiles+"WHERE id > ? ORDER BY id LIMIT ?", id, limit)
}

// FilesWithStem lists the files that have this one's name, apart from letter case and extension.
func (tx *Tx) FilesWithStem(path string) []File {
	return all[File](tx, selectFiles+"WHERE stem = ? ORDER BY id", names.Stem(path))
}

// FilesLike lists the files of this one's stem, size and time.
func (tx *Tx) FilesLike(path string, stamp Stamp) []File {
	return all[File](tx, selectFiles+"WHERE stem = ? AND size = ? AND modified = ?", names.Stem(path), stamp.Size, stamp.Modified)
}

// PossibleCopies lists the latest files of this one's stem and length whose date may be the same.
func (tx *Tx) PossibleCopies(f File, duration, tolerance int64) []File {
	return all[File](tx, selectFiles+`WHERE stem = ? AND path != ?
		AND (? OR guessed OR substr(aired, 1, min(length(?4), 10)) = substr(?4, 1, min(length(aired), 10)))
		AND (SELECT abs(duration - ?) <= ? FROM recordings WHERE id = recording) ORDER BY id DESC LIMIT 64`,
		names.Stem(f.Path), f.Path, f.Guessed, f.Aired, duration, tolerance)
}

// Version is what a scan can see of a file without opening it.
type Version struct {
	Stamp
	Changed int64
}

// Versions gives that of every file at or below a path that is indexed, has a job or holds subtitles.
func (tx *Tx) Versions(root string) map[string]Version {
	versions := map[string]Version{}
	var path string
	var v Version
	from, to := below(root)
	// SQLite uses a partial index only if the query repeats its condition.
	for _, table := range []string{"files WHERE state != 'gone' AND state = 'present' AND", "jobs WHERE", "subtitle_files WHERE"} {
		for _, paths := range [][2]string{{root, root + "\x01"}, {from, to}} {
			tx.each([]any{&path, &v.Size, &v.Modified, &v.Changed}, func() { versions[path] = v },
				"SELECT path, size, modified, changed FROM "+table+" path >= ? AND path < ?", paths[0], paths[1])
		}
	}
	return versions
}

// SetChanged stores the change time of a file whose content is as it was.
func (tx *Tx) SetChanged(path string, changed int64) {
	tx.exec("UPDATE files SET changed = ? WHERE path = ? AND state != 'gone'", changed, path)
	tx.exec("UPDATE jobs SET changed = ? WHERE path = ?", changed, path)
}

// PutFile adds a file if its ID is 0, and otherwise changes it.
func (tx *Tx) PutFile(f File) {
	tx.exec(`INSERT INTO files (id, path, stem, size, modified, state, recording, airing, audio, track, channel, tags,
			station, zone, aired, source, guessed, title, fixed_aired, fixed_title, changed, digest)
		VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET path = ?2, stem = ?3, size = ?4, modified = ?5, state = ?6, recording = ?7,
			airing = ?8, audio = ?9, track = ?10, channel = ?11, tags = ?12, station = ?13, zone = ?14, aired = ?15,
			source = ?16, guessed = ?17, title = ?18, fixed_aired = ?19, fixed_title = ?20, changed = ?21, digest = ?22`,
		f.ID, f.Path, names.Stem(f.Path), f.Size, f.Modified, f.State, f.Recording, f.Airing, f.Audio, f.Track, f.Channel, f.Tags,
		f.Station, f.Zone, f.Aired, f.Source, f.Guessed, f.Title, f.FixedAired, f.FixedTitle, f.Changed, string(f.Digest))
	tx.markSubtitles(f)
	tx.markRecognition(f.Recording)
}

// DeleteFile deletes a file from the catalog.
func (tx *Tx) DeleteFile(id int64) {
	if f, found := one[File](tx, selectFiles+"WHERE id = ?", id); found {
		tx.exec("DELETE FROM files WHERE id = ?", id)
		tx.markSubtitles(f)
	}
}

// GoneFiles lists them all.
func (tx *Tx) GoneFiles() []File { return all[File](tx, selectFiles+"WHERE state = 'gone'") }

// FilesBelow lists the files that are or were in a folder.
func (tx *Tx) FilesBelow(dir string) []File {
	from, to := below(dir)
	// SQLite uses a partial index only if the query repeats its condition.
	const within = " AND path >= ?1 AND path < ?2"
	return all[File](tx, selectFiles+"WHERE state = 'gone'"+within+" UNION ALL "+selectFiles+"WHERE state != 'gone'"+within, from, to)
}
