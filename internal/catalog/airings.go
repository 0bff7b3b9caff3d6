package catalog

import (
	"fmt"
	"hash/crc32"
	"time"

	"indexd/internal/contract"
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

// PutAiring adds an airing if its ID is 0, and otherwise changes it.
func (tx *Tx) PutAiring(a Airing) (id int64) {
	return tx.number(`INSERT OR REPLACE INTO airings (id, recording, station, zone, aired, source, guessed, title, gone, paths, added)
		VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		a.ID, a.Recording, a.Station, a.Zone, a.Aired, a.Source, a.Guessed, a.Title, a.Gone, texts(a.Paths), a.Added)
}

// DeleteAiring deletes an airing.
func (tx *Tx) DeleteAiring(id int64) { tx.exec("DELETE FROM airings WHERE id = ?", id) }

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
