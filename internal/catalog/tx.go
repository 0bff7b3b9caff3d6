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
	if committed = tx.err == nil; committed {
		for _, then := range tx.onCommit {
			then()
		}
	}
	return tx.err
}

// Tx is a transaction. After its first error every method does nothing and gives zero values, and
// Read or Write returns that error and keeps no change. So callers need not check each step.
type Tx struct {
	ctx  context.Context
	conn *connection
	err  error
	// These take effect only if the transaction commits.
	onCommit  []func()
	calledFor [kindsOfWork]bool
}

// OnCommit calls then once the transaction has committed, and before another can start to write.
// Use it for changes outside the catalog, which a rollback could not take back.
func (tx *Tx) OnCommit(then func()) { tx.onCommit = append(tx.onCommit, then) }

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
