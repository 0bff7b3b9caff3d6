// Package catalog is the SQLite database that holds the truth about an archive.
package catalog

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNewer is a catalog that a later version of the program has written.
var ErrNewer = errors.New("was written by a newer version of indexd: upgrade, or use another data folder")

const idleReaders = 8

// Catalog has one writer and any number of readers, which never wait for it.
type Catalog struct {
	db *sql.DB
	// writer holds the one connection that writes, while nobody uses it.
	writer  chan *connection
	readers chan *connection
}

// Open opens or makes a catalog, and migrates it.
func Open(ctx context.Context, path string) (*Catalog, error) {
	// SQLite gives its other files the mode of this one.
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return nil, err
		}
	}
	return open(ctx, path, (*Catalog).migrate)
}

// OpenToRead opens a catalog that another process may be writing, and does not migrate it. So use
// it only for the settings, the speakers and the samples, which every version stores alike. One
// that has no tables yet does not exist.
func OpenToRead(ctx context.Context, path string) (*Catalog, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	return open(ctx, path, func(_ *Catalog, _ context.Context, version int, _ []string) error {
		if version == 0 {
			return os.ErrNotExist
		}
		return nil
	})
}

func open(ctx context.Context, path string, prepare func(*Catalog, context.Context, int, []string) error) (_ *Catalog, err error) {
	db, err := sql.Open("sqlite", address(path))
	if err != nil {
		return nil, err
	}
	c := &Catalog{db: db, writer: make(chan *connection, 1), readers: make(chan *connection, idleReaders)}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("%s: %w", path, err), c.Close())
		}
	}()
	writer, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	c.writer <- writer
	steps, err := readMigrations()
	if err != nil {
		return nil, err
	}
	var version int
	if err := c.Read(ctx, func(tx *Tx) error { version = int(tx.number("PRAGMA user_version")); return nil }); err != nil {
		return nil, err
	}
	if version > len(steps) {
		return nil, ErrNewer
	}
	return c, prepare(c, ctx, version, steps)
}

func address(path string) string {
	settings := url.Values{"_pragma": {
		"busy_timeout(10000)", "foreign_keys(1)", "synchronous(FULL)",
		// What is deleted is overwritten, because voiceprints are biometric data.
		"secure_delete(1)",
		"journal_size_limit(4194304)", "cache_size(-8192)",
	}}
	absolute, _ := filepath.Abs(path)
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: settings.Encode()}).String()
}

func readMigrations() (steps []string, err error) {
	files, err := migrations.ReadDir("migrations")
	for _, file := range files {
		step, err := migrations.ReadFile("migrations/" + file.Name())
		if err != nil {
			return nil, err
		}
		steps = append(steps, string(step))
	}
	return steps, err
}

func (c *Catalog) migrate(ctx context.Context, version int, steps []string) error {
	if _, err := c.db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	for ; version < len(steps); version++ {
		if err := c.Write(ctx, func(tx *Tx) error {
			_, err := tx.conn.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", steps[version], version+1))
			return err
		}); err != nil {
			return fmt.Errorf("migration %d: %w", version+1, err)
		}
	}
	return nil
}

// Close must not be called while a transaction runs.
func (c *Catalog) Close() (err error) {
	for {
		select {
		case conn := <-c.readers:
			err = errors.Join(err, conn.close())
		case conn := <-c.writer:
			err = errors.Join(err, conn.close())
		default:
			return errors.Join(err, c.db.Close())
		}
	}
}

// Read runs use on one snapshot of the catalog.
func (c *Catalog) Read(ctx context.Context, use func(*Tx) error) (err error) {
	var conn *connection
	select {
	case conn = <-c.readers:
	default:
		if conn, err = c.connect(ctx); err != nil {
			return err
		}
	}
	defer func() {
		select {
		case c.readers <- conn:
		default:
			err = errors.Join(err, conn.close())
		}
	}()
	return conn.transact(ctx, "BEGIN", use)
}

// Write runs change as one durable step, or not at all.
func (c *Catalog) Write(ctx context.Context, change func(*Tx) error) error {
	return c.withWriter(ctx, func(conn *connection) error { return conn.transact(ctx, "BEGIN IMMEDIATE", change) })
}

func (c *Catalog) withWriter(ctx context.Context, use func(*connection) error) error {
	select {
	case conn := <-c.writer:
		defer func() { c.writer <- conn }()
		return use(conn)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Scrub empties the write-ahead log, which holds older copies of what was deleted.
func (c *Catalog) Scrub(ctx context.Context) error {
	return c.withWriter(ctx, func(conn *connection) error {
		var busy, pages, moved int
		if err := conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved); err != nil || busy == 0 {
			return err
		}
		return errors.New("a long read, such as a backup, keeps deleted data in the catalog's log for now")
	})
}

// CopyTo writes a snapshot of the catalog to a new or empty file, while writing goes on.
func (c *Catalog) CopyTo(ctx context.Context, path string) error {
	_, err := c.db.ExecContext(ctx, "VACUUM INTO ?", path)
	return nameFullDisk(err)
}

// Faults lists the damage that SQLite finds.
func (tx *Tx) Faults() []string {
	faults := column[string](tx, "SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check != 'ok' LIMIT 20")
	return append(faults, column[string](tx, `SELECT DISTINCT "table" || ' has rows whose ' || parent || ' are missing' FROM pragma_foreign_key_check`)...)
}
