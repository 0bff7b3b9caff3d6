package catalog

import (
	"encoding/json"
	"time"

	"indexd/internal/contract"
)

// DateChange is what an import of dates did to one file.
type DateChange struct {
	Before File
	// FixedAired and FixedTitle are the file's corrections after the import.
	FixedAired, FixedTitle string
	// Dropped is set if the file had gone, and its row was deleted when it joined the airing of a copy.
	Dropped bool
}

// AddDateImport starts the record of an import.
func (tx *Tx) AddDateImport() (id int64) {
	return tx.number("INSERT INTO date_imports (made) VALUES (?) RETURNING id", time.Now().UnixMilli())
}

// AddDateChange records a change. The path has its own column, because JSON cannot hold one that is not UTF-8.
func (tx *Tx) AddDateChange(dateImport int64, c DateChange) {
	before, err := json.Marshal(c.Before)
	tx.failed(err)
	tx.exec("INSERT INTO date_changes (import, recording, path, before, fixed_aired, fixed_title, dropped) VALUES (?, ?, ?, ?, ?, ?, ?)",
		dateImport, c.Before.Recording, c.Before.Path, before, c.FixedAired, c.FixedTitle, c.Dropped)
}

// DateChanges lists an import's changes, the latest first.
func (tx *Tx) DateChanges(dateImport int64) (changes []DateChange) {
	var row DateChange
	var before []byte
	tx.each([]any{&row.Before.Recording, &row.Before.Path, &before, &row.FixedAired, &row.FixedTitle, &row.Dropped}, func() {
		change := row
		tx.failed(json.Unmarshal(before, &change.Before))
		change.Before.Recording, change.Before.Path = row.Before.Recording, row.Before.Path
		changes = append(changes, change)
	}, "SELECT recording, path, before, fixed_aired, fixed_title, dropped FROM date_changes WHERE import = ? ORDER BY id DESC", dateImport)
	return changes
}

// MoveDateChanges has the changes follow their files to another recording.
func (tx *Tx) MoveDateChanges(from, to int64) {
	tx.exec("UPDATE date_changes SET recording = ? WHERE recording = ?", to, from)
}

// SkipDateChange makes later imports of a file, when they are undone, go back to what it had before this change.
func (tx *Tx) SkipDateChange(dateImport int64, c DateChange) {
	for field, values := range map[string][2]string{
		"$.FixedAired": {c.FixedAired, c.Before.FixedAired}, "$.FixedTitle": {c.FixedTitle, c.Before.FixedTitle},
	} {
		tx.exec(`UPDATE date_changes SET before = CAST(json_set(CAST(before AS TEXT), ?1, ?3) AS BLOB)
			WHERE import > ?4 AND recording = ?5 AND CAST(before AS TEXT) ->> ?1 = ?2`, field, values[0], values[1], dateImport, c.Before.Recording)
	}
}

// DateImports lists the imports that can be undone, the latest first.
func (tx *Tx) DateImports() []contract.DateImport {
	imports := []contract.DateImport{}
	var id, made int64
	var files int
	tx.each([]any{&id, &made, &files}, func() {
		imports = append(imports, contract.DateImport{ID: id, Made: time.UnixMilli(made).UTC(), Files: files})
	}, "SELECT import, made, count(DISTINCT path) FROM date_changes JOIN date_imports i ON i.id = import GROUP BY import ORDER BY import DESC")
	return imports
}

// DeleteDateImport deletes the record of an import.
func (tx *Tx) DeleteDateImport(id int64) { tx.exec("DELETE FROM date_imports WHERE id = ?", id) }
