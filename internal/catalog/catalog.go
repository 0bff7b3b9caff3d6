// Package catalog is the SQLite database that holds the truth about an archive.
package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"indexd/internal/contract"
	"indexd/internal/wait"
)

// ErrNewer is a catalog that a later version of the program has written.
var ErrNewer = errors.New("was written by a newer version of indexd: upgrade, or use another data folder")

// FileName is the catalog's name in the data folder.
const FileName = contract.BackupMember

const idleReaders = 8

// Catalog has one writer and any number of readers, which never wait for it.
type Catalog struct {
	db *sql.DB
	// writer holds the one connection that writes, while nobody uses it.
	writer  chan *connection
	readers chan *connection
	due     [kindsOfWork]wait.Signal
	publish func(context.Context) error
	// copying is held for reading while a backup copies the catalog.
	copying sync.RWMutex
}

// Open opens or makes a catalog, and migrates it.
func Open(ctx context.Context, path string) (*Catalog, error) {
	// SQLite gives its other files the mode of this one.
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return nil, err
		}
	}
	c, version, err := open(ctx, path)
	if err != nil {
		return nil, err
	}
	if err := c.migrate(ctx, version); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), c.Close())
	}
	return c, nil
}

// Peek reads the catalog of a data folder that another process may be writing. It does not migrate,
// so use it only for the settings, the speakers and the samples, which read alike in every version.
// If there is no catalog yet, read is not called.
func Peek(ctx context.Context, dataDir string, read func(*Tx) error) error {
	path := filepath.Join(dataDir, FileName)
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	c, version, err := open(ctx, path)
	if err != nil {
		return err
	}
	if version > 0 {
		err = c.Read(ctx, func(tx *Tx) error {
			if version < 4 {
				tx.exec(`CREATE TEMP VIEW samples AS SELECT id, speaker, source, digest, talk, added, recording, spans, decision,
					withdrawn, x'' AS left_out FROM main.samples`)
			}
			return read(tx)
		})
	}
	return errors.Join(err, c.Close())
}

// open also returns the version of the schema, which is 0 for a new catalog.
func open(ctx context.Context, path string) (_ *Catalog, version int, err error) {
	db, err := sql.Open("sqlite", address(path))
	if err != nil {
		return nil, 0, err
	}
	c := &Catalog{db: db, writer: make(chan *connection, 1), readers: make(chan *connection, idleReaders)}
	for work := range c.due {
		c.due[work] = wait.NewSignal()
	}
	writer, err := c.connect(ctx)
	if err == nil {
		c.writer <- writer
		err = c.View(ctx, func(tx *Tx) { version = int(tx.number("PRAGMA user_version")) })
	}
	if err == nil && version > len(migrations()) {
		err = ErrNewer
	}
	if err != nil {
		return nil, 0, errors.Join(fmt.Errorf("%s: %w", path, err), c.Close())
	}
	return c, version, nil
}

func address(path string) string {
	settings := url.Values{"_pragma": {
		"busy_timeout(10000)", "foreign_keys(1)", "synchronous(FULL)",
		// On macOS a plain fsync leaves the data in the drive's cache.
		"fullfsync(1)",
		// What is deleted is overwritten, because voiceprints are biometric data.
		"secure_delete(1)",
		"journal_size_limit(4194304)", "cache_size(-8192)",
	}}
	absolute, _ := filepath.Abs(path)
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: settings.Encode()}).String()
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

// Scrub empties the write-ahead log if it holds older copies of what was erased. During a backup it
// does nothing, since it would keep every writer waiting. The end of the backup calls for it again.
func (c *Catalog) Scrub(ctx context.Context) error {
	owed, err := Query(ctx, c, func(tx *Tx) (int64, error) { return erasures.Get(tx), nil })
	if owed == 0 {
		return err
	}
	return c.withWriter(ctx, func(conn *connection) error {
		// The writer comes first, so that only a backup can hold this lock, and not another Scrub.
		if !c.copying.TryLock() {
			return nil
		}
		defer c.copying.Unlock()
		var busy, pages, moved int
		if err := conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved); err != nil {
			return err
		}
		if busy != 0 {
			return errors.New("a long read, such as a check, keeps erased data in the catalog's log for now")
		}
		return conn.transact(ctx, "BEGIN IMMEDIATE", func(tx *Tx) error { erasures.Set(tx, 0); return nil })
	})
}

// CopyTo writes a snapshot of the catalog to a new or empty file, while writing goes on.
func (c *Catalog) CopyTo(ctx context.Context, path string) error {
	defer c.due[Labelling].Raise() // A Scrub may have been put off.
	c.copying.RLock()
	defer c.copying.RUnlock()
	_, err := c.db.ExecContext(ctx, "VACUUM INTO ?", path)
	return nameFullDisk(err)
}

// Faults lists the damage that SQLite finds.
func (tx *Tx) Faults() []string {
	faults := column[string](tx, "SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check != 'ok' LIMIT 20")
	return append(faults, column[string](tx, `SELECT DISTINCT "table" || ' has rows whose ' || parent || ' are missing' FROM pragma_foreign_key_check`)...)
}
