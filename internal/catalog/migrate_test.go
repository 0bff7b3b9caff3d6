package catalog

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"indexd/internal/span"
)

// raw is a catalog's file, opened with no migration.
type raw struct {
	*sql.DB
	t   *testing.T
	dir string
}

func openRaw(t *testing.T, dir string) raw {
	db, err := sql.Open("sqlite", address(filepath.Join(dir, FileName)))
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	// With no idle connection, the log is emptied into the file after each statement.
	db.SetMaxIdleConns(0)
	return raw{db, t, dir}
}

func (db raw) run(script string) {
	_, err := db.Exec(script)
	check(db.t, err)
}

// firstVersion makes a catalog as the first release did, with a row in every table.
func firstVersion(t *testing.T) raw {
	db := openRaw(t, t.TempDir())
	db.run("PRAGMA journal_mode = WAL")
	for _, path := range []string{"migrations/001_start.sql", "testdata/version1.sql"} {
		script, err := os.ReadFile(path)
		check(t, err)
		db.run(string(script))
	}
	return db
}

// texts runs a query of one column.
func (db raw) texts(query string) (list []string) {
	rows, err := db.Query(query)
	check(db.t, err)
	defer rows.Close()
	for rows.Next() {
		var text string
		check(db.t, rows.Scan(&text))
		list = append(list, text)
	}
	check(db.t, rows.Err())
	return list
}

func (db raw) schema() []string {
	return append(db.texts("PRAGMA user_version"), db.texts("SELECT coalesce(sql, name) FROM sqlite_schema ORDER BY name")...)
}

// contents gives the rows of every table, by the query that reads the columns that the table has now.
func (db raw) contents() map[string][]string {
	contents := map[string][]string{}
	for _, query := range db.texts(`SELECT 'SELECT ' || group_concat('quote(' || c.name || ')', ' || '','' || ') || ' FROM ' || t.name
		FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' GROUP BY t.name`) {
		contents[query] = db.texts(query)
	}
	return contents
}

func TestTheReleasedMigrationNeverChanges(t *testing.T) {
	script, err := migrationFiles.ReadFile(migrations()[0])
	check(t, err)
	// A checkout on Windows may change the ends of lines.
	sum := sha256.Sum256(bytes.ReplaceAll(script, []byte("\r\n"), []byte("\n")))
	if fmt.Sprintf("%x", sum) != "3be1124756d32ce2ea9185f3564761f6e949fa2a5fd66a9f600991701539bc1a" {
		t.Errorf("%s differs from that of commit 79f4958, with which catalogs have been made: add a migration instead", migrations()[0])
	}
}

func TestMigrationsAreNumberedInOrder(t *testing.T) {
	for i, file := range migrations() {
		equal(t, file, strings.HasPrefix(file, fmt.Sprintf("migrations/%03d_", i+1)), true)
	}
}

func TestACatalogOfTheFirstVersionOpensWhole(t *testing.T) {
	old := firstVersion(t)
	before := old.contents()
	r := openRig(t, old.dir)
	equal(t, "the schema", old.schema(), openRaw(t, newRig(t).dir).schema())
	equal(t, "the version", old.schema()[0], fmt.Sprint(len(migrations())))
	for query, rows := range before {
		equal(t, query+" has rows", len(rows) > 0, true)
		switch query[strings.LastIndex(query, " ")+1:] {
		case "stale_labels":
			// The third migration has every recording labelled again.
			rows = []string{"1", "99"}
		case "stale_entries":
			// The fifth marks airings instead of recordings.
			query, rows = "SELECT airing FROM stale_airings", old.texts("SELECT id FROM airings")
		case "sqlite_sequence":
			query += " WHERE name NOT LIKE 'stale%'"
			rows = slices.DeleteFunc(rows, func(row string) bool { return strings.Contains(row, "stale_entries") })
		}
		equal(t, query, old.texts(query), rows)
	}
	r.view(func(tx *Tx) {
		second := span.Set{span.Of(0, 1)}
		equal(t, "faults", tx.Faults(), nil)
		equal(t, "corrections", tx.Corrections(1), []Correction{{ID: 14, Recording: 1, Analysis: 2, Action: Assign, Speaker: 4, Spans: second, Made: 15}})
		equal(t, "turns", tx.Appearance(1, 4), Turns{{Span: second[0], Confirmed: true, Voice: 3}})
		equal(t, "paths", tx.Airings(1)[0].Paths, []string{"/r/a.wav"})
	})
}

func TestAMigrationThatFailsChangesNothing(t *testing.T) {
	old := firstVersion(t)
	// The second migration adds two other columns before it fails on this one.
	old.run("ALTER TABLE decisions ADD COLUMN others BLOB")
	schema, contents := old.schema(), old.contents()
	_, err := Open(t.Context(), filepath.Join(old.dir, FileName))
	equal(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "migration 2: "), true)
	equal(t, "the version and the schema", old.schema(), schema)
	equal(t, "the rows", old.contents(), contents)

	old.run("ALTER TABLE decisions DROP COLUMN others")
	openRig(t, old.dir).view(func(tx *Tx) { equal(t, "corrections after a second try", len(tx.Corrections(1)), 1) })
}

func TestANewerCatalogIsRefusedAndLeftUntouched(t *testing.T) {
	db := firstVersion(t)
	db.run(fmt.Sprint("PRAGMA user_version = ", len(migrations())+1))
	path := filepath.Join(db.dir, FileName)
	before := first(os.ReadFile(path))
	_, err := Open(t.Context(), path)
	equal(t, "Open is refused", errors.Is(err, ErrNewer), true)
	equal(t, "Peek is refused", errors.Is(Peek(t.Context(), db.dir, func(*Tx) error { return nil }), ErrNewer), true)
	equal(t, "it is untouched", bytes.Equal(first(os.ReadFile(path)), before), true)
	equal(t, "files", len(first(os.ReadDir(db.dir))), 1)
}

func TestPeekNeitherMakesNorMigratesNorWaits(t *testing.T) {
	peek := func(dir string) (names []string) {
		check(t, Peek(t.Context(), dir, func(tx *Tx) error {
			names = []string{}
			for _, speaker := range tx.Speakers() {
				names = append(names, fmt.Sprint(speaker.Name, " ", len(tx.Samples(speaker.ID)), " ", BaseModel.Get(tx)))
			}
			return nil
		}))
		return names
	}
	dir := t.TempDir()
	equal(t, "with no catalog", peek(dir), nil)
	equal(t, "files made", len(first(os.ReadDir(dir))), 0)
	check(t, os.WriteFile(filepath.Join(dir, FileName), nil, 0o600))
	equal(t, "with a catalog that is only being made", peek(dir), nil)

	old := firstVersion(t)
	equal(t, "with the first version", peek(old.dir), []string{"Ada 1 m"})
	equal(t, "its version afterwards", old.schema()[0], "1")
	openRig(t, old.dir).update(func(tx *Tx) {
		tx.DeleteSpeaker(4)
		equal(t, "beside a writer", peek(old.dir), []string{"Ada 1 m"})
	})
	equal(t, "after its commit", peek(old.dir), []string{})
}
