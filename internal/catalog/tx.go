package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"syscall"

	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

// connection keeps its statements prepared, which halves the cost of a small query.
type connection struct {
	*sql.Conn
	statements map[string]*sql.Stmt
}

func (c *Catalog) connect(ctx context.Context) (*connection, error) {
	conn, err := c.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	return &connection{conn, map[string]*sql.Stmt{}}, nil
}

func (conn *connection) close() (err error) {
	for _, statement := range conn.statements {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, conn.Close())
}

func (conn *connection) transact(ctx context.Context, begin string, use func(*Tx) error) error {
	tx := &Tx{ctx: ctx, conn: conn}
	if tx.exec(begin); tx.err != nil {
		return tx.err
	}
	committed := false
	defer func() {
		if !committed {
			// After some errors SQLite has rolled back by itself, and this one fails.
			(&Tx{ctx: context.WithoutCancel(ctx), conn: conn}).exec("ROLLBACK")
		}
	}()
	if err := use(tx); err != nil && tx.err == nil {
		return err
	}
	tx.exec("COMMIT")
	committed = tx.err == nil
	return tx.err
}

// Tx is a transaction. After its first error every method does nothing and gives zero values, and
// Read or Write returns that error and keeps no change. So callers need not check each step.
type Tx struct {
	ctx  context.Context
	conn *connection
	err  error
}

// Err is the first error. Ask for it before keeping anything outside the transaction.
func (tx *Tx) Err() error { return tx.err }

func (tx *Tx) failed(err error) bool {
	if err != nil && tx.err == nil {
		err = nameFullDisk(err)
		tx.err = fmt.Errorf("catalog: %w", err)
	}
	return tx.err != nil
}

// nameFullDisk lets callers know a full disk as they would from any other write.
func nameFullDisk(err error) error {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok && cause.Code() == sqlitelib.SQLITE_FULL {
		return fmt.Errorf("the data folder's disk is full: %w", syscall.ENOSPC)
	}
	return err
}

// Statements run with no context of their own, because the driver starts a goroutine for each that has one.
func (tx *Tx) prepare(query string) *sql.Stmt {
	if tx.failed(tx.ctx.Err()) {
		return nil
	}
	statement := tx.conn.statements[query]
	if statement == nil {
		var err error
		if statement, err = tx.conn.PrepareContext(context.WithoutCancel(tx.ctx), query); tx.failed(err) {
			return nil
		}
		tx.conn.statements[query] = statement
	}
	return statement
}

// exec gives the number of rows changed.
func (tx *Tx) exec(query string, args ...any) int {
	statement := tx.prepare(query)
	if statement == nil {
		return 0
	}
	result, err := statement.Exec(args...)
	if tx.failed(err) {
		return 0
	}
	changed, err := result.RowsAffected()
	tx.failed(err)
	return int(changed)
}

// each scans every row into fields, and then calls visit.
func (tx *Tx) each(fields []any, visit func(), query string, args ...any) {
	statement := tx.prepare(query)
	if statement == nil {
		return
	}
	rows, err := statement.Query(args...)
	if tx.failed(err) {
		return
	}
	defer rows.Close()
	for rows.Next() && !tx.failed(rows.Scan(fields...)) {
		visit()
	}
	tx.failed(rows.Err())
}

// row is a pointer to a struct that lists its fields in the order of its columns.
type row[T any] interface {
	*T
	fields() []any
}

func all[T any, P row[T]](tx *Tx, query string, args ...any) (list []T) {
	var value T
	tx.each(P(&value).fields(), func() { list = append(list, value) }, query, args...)
	return list
}

func one[T any, P row[T]](tx *Tx, query string, args ...any) (value T, found bool) {
	tx.each(P(&value).fields(), func() { found = true }, query, args...)
	return value, found
}

func column[T any](tx *Tx, query string, args ...any) (list []T) {
	var value T
	tx.each([]any{&value}, func() { list = append(list, value) }, query, args...)
	return list
}

// scalar gives the zero value if there is no row.
func scalar[T any](tx *Tx, query string, args ...any) (value T) {
	tx.each([]any{&value}, func() {}, query, args...)
	return value
}

func (tx *Tx) number(query string, args ...any) int64 { return scalar[int64](tx, query, args...) }

// A Setting is a named value that outlasts a restart.
type Setting[T string | int64 | bool] string

// The settings.
const (
	// IndexStamp tells whether the search index is in step.
	IndexStamp Setting[string] = "index stamp"
	// Folders are the last daemon's, in JSON.
	Folders Setting[string] = "folders"
	// BaseModel is empty for the built-in one. NeuralModel is its neural tier, if that is in use.
	BaseModel   Setting[string] = "base model"
	NeuralModel Setting[string] = "neural model"
	// QueuedModel is the one for which older analyses were last queued.
	QueuedModel Setting[string] = "queued model"
	// ScoringSkipped is set when voices were passed over, because their model was missing.
	ScoringSkipped Setting[bool] = "scoring skipped"
	Paused         Setting[bool] = "paused"
	// ScheduleKept is the moment up to which no scheduled run is owed.
	ScheduleKept Setting[int64] = "schedule kept"
	// Erasures counts the erasures whose data the write-ahead log may still hold.
	Erasures Setting[int64] = "erasures"
	// Enrolled counts the speakers who have a voiceprint.
	Enrolled Setting[int64] = "enrolled"
	// NamesRevision and LibraryRevision change with the speakers' names and with their voiceprints.
	NamesRevision   Setting[int64] = "names revision"
	LibraryRevision Setting[int64] = "library revision"
)

// Get gives the zero value if the setting was never set.
func (s Setting[T]) Get(tx *Tx) T {
	return scalar[T](tx, "SELECT value FROM meta WHERE key = ?", string(s))
}

// Set stores the value.
func (s Setting[T]) Set(tx *Tx, value T) {
	tx.exec("INSERT OR REPLACE INTO meta VALUES (?, ?)", string(s), value)
}
