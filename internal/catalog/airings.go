package catalog

import (
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"indexd/internal/contract"
	"indexd/internal/names"
	"indexd/internal/span"
)

// Airing is one broadcast of a recording.
type Airing struct {
	ID, Recording int64
	Broadcast
	Gone bool
	// Paths are its files, the best first.
	Paths []string
	Added int64
}

const selectAirings = "SELECT id, recording, gone, paths, added, station, zone, aired, source, guessed, title FROM airings "

func (a *Airing) fields() []any {
	return append([]any{&a.ID, &a.Recording, &a.Gone, (*texts)(&a.Paths), &a.Added}, a.Broadcast.fields()...)
}

// Show converts an airing for output. The duration is its recording's.
func (a Airing) Show(duration int64) contract.Airing {
	airing := contract.Airing{
		AiringID: a.ID, RecordingID: a.Recording, Path: a.Paths[0], Copies: a.Paths[1:], Title: a.Title, Station: a.Station,
		AiredSource: a.Source, AiredGuessed: a.Guessed, Duration: span.Seconds(duration), AudioGone: a.Gone,
		Added: time.UnixMilli(a.Added).UTC().Format(time.RFC3339), TimeZone: a.Zone, Version: a.Version(),
	}
	if a.Aired != "" {
		airing.Aired = &a.Aired
	}
	return airing
}

// Version changes with all that a person can edit.
func (a Airing) Version() string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Append(nil, a.Aired, "\x00", a.Guessed, "\x00", a.Title)))
}

// Airing finds one by its ID.
func (tx *Tx) Airing(id int64) (Airing, bool) {
	return one[Airing](tx, selectAirings+"WHERE id = ?", id)
}

// Airings lists a recording's airings, the earliest first and guesses last.
func (tx *Tx) Airings(recording int64) []Airing {
	return all[Airing](tx, selectAirings+"WHERE recording = ? ORDER BY guessed, aired, station, id", recording)
}

// AiringIDs lists a recording's airings.
func (tx *Tx) AiringIDs(recording int64) []int64 {
	return column[int64](tx, "SELECT id FROM airings WHERE recording = ?", recording)
}

// PutAiring adds an airing if its ID is 0, and otherwise changes it. A trigger marks its entries.
func (tx *Tx) PutAiring(a Airing) (id int64) {
	tx.CallFor(Labelling)
	return tx.number(`INSERT INTO airings (id, recording, station, zone, aired, source, guessed, title, gone, paths, added)
		VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET recording = ?2, station = ?3, zone = ?4, aired = ?5, source = ?6, guessed = ?7, title = ?8,
			gone = ?9, paths = ?10, added = ?11
		RETURNING id`,
		a.ID, a.Recording, a.Station, a.Zone, a.Aired, a.Source, a.Guessed, a.Title, a.Gone, texts(a.Paths), a.Added)
}

// DeleteAiring deletes an airing. A trigger marks its entries.
func (tx *Tx) DeleteAiring(id int64) { tx.owe(Labelling, "DELETE FROM airings WHERE id = ?", id) }

// FilesAround lists the files of every airing that a file with an exact date may join or change: the airings of
// its day, those with a file of the same date, and those with a vague date, which may be copies of it.
func (tx *Tx) FilesAround(f File) []File {
	return all[File](tx, selectFiles+`WHERE id IN (
		SELECT id FROM files WHERE recording = ?1 AND aired = ?2
		UNION ALL SELECT id FROM files WHERE recording = ?1 AND airing != 0 AND airing IN (
			SELECT ?3
			UNION ALL SELECT airing FROM files WHERE recording = ?1 AND aired = ?2
			UNION ALL SELECT id FROM airings WHERE recording = ?1 AND aired BETWEEN substr(?2, 1, 10) AND substr(?2, 1, 10) || 'U'
			UNION ALL SELECT id FROM airings INDEXED BY vaguely_dated_airings WHERE recording = ?1 AND length(aired) < 10
			UNION ALL SELECT airing FROM files INDEXED BY vaguely_dated_files
				WHERE recording = ?1 AND iif(fixed_aired = '', guessed OR length(aired) < 10, length(replace(fixed_aired, 'c. ', '')) < 10))
		) ORDER BY id`, f.Recording, f.Aired, f.Airing)
}

// Overlap is an earlier airing that was still on the air when another began on its station.
type Overlap struct {
	Airing, Recording int64
	// Lead is how much earlier it began, and Duration how long it is.
	Lead, Duration int64
}

func (o *Overlap) fields() []any { return []any{&o.Airing, &o.Recording, &o.Lead, &o.Duration} }

// EarlierOverlaps lists the airings that run into this one, the nearest first. The limit keeps the work small
// where many files claim one time.
func (tx *Tx) EarlierOverlaps(airing int64) []Overlap {
	return all[Overlap](tx, "SELECT earlier, recording, lead, duration FROM overlaps WHERE later = ? ORDER BY lead, earlier DESC LIMIT 8", airing)
}

// LaterOverlaps lists the airings that this one runs into.
func (tx *Tx) LaterOverlaps(airing int64) []int64 {
	return column[int64](tx, "SELECT later FROM overlaps WHERE earlier = ?", airing)
}

// Named is when a speaker was first named in a recording, in Unix milliseconds. It is 0 if that is not known.
func (tx *Tx) Named(recording, speaker int64) int64 {
	return tx.number("SELECT named FROM namings WHERE recording = ? AND speaker = ?", recording, speaker)
}

// Stations lists the stations' names, stepping from each to the next without reading every airing.
func (tx *Tx) Stations() []string {
	return column[string](tx, `WITH RECURSIVE found (name) AS (
			SELECT '' UNION ALL SELECT (SELECT min(station) FROM airings WHERE station > name) FROM found WHERE name IS NOT NULL)
		SELECT name FROM found WHERE name != ''`)
}

// AiringStations gives the station of every airing that has one.
func (tx *Tx) AiringStations() map[int64]string {
	stations := map[int64]string{}
	for _, station := range tx.Stations() {
		for _, airing := range column[int64](tx, "SELECT id FROM airings WHERE station = ?", station) {
			stations[airing] = station
		}
	}
	return stations
}

// FilesEndingIn lists the files whose path ends in a name or in part of a path, apart from letter case. It may be
// spelled as on Windows. Excluded files are left out.
func (tx *Tx) FilesEndingIn(typed string) []File {
	path := filepath.Join(string(filepath.Separator), strings.ReplaceAll(typed, `\`, "/"))
	ending := names.Spelling(path)
	return slices.DeleteFunc(tx.FilesWithStem(path), func(f File) bool {
		return f.State == Excluded || !strings.HasSuffix(names.Spelling(string(filepath.Separator)+f.Path), ending)
	})
}
