package catalog

import (
	"cmp"
	"context"
	"errors"
)

// Read runs use in a read transaction, which sees one snapshot of the catalog.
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

// Write runs change in a write transaction. Once that has committed, it wakes the loops whose work
// the change called for. Nothing else wakes them.
func (c *Catalog) Write(ctx context.Context, change func(*Tx) error) error {
	return c.withWriter(ctx, func(conn *connection) error {
		return conn.transact(ctx, "BEGIN IMMEDIATE", func(tx *Tx) error {
			err := change(tx)
			for work, called := range tx.calledFor {
				if called {
					tx.OnCommit(c.due[work].Raise)
				}
			}
			return err
		})
	})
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

// Rehearse is Write with a rollback at the end, to find out what a change would do.
func (c *Catalog) Rehearse(ctx context.Context, change func(*Tx) error) error {
	rehearsed := errors.New("rehearsed")
	if err := c.Write(ctx, func(tx *Tx) error { return cmp.Or(change(tx), rehearsed) }); !errors.Is(err, rehearsed) {
		return err
	}
	return nil
}

// View is Read for a function that has no error of its own.
func (c *Catalog) View(ctx context.Context, use func(*Tx)) error {
	return c.Read(ctx, func(tx *Tx) error { use(tx); return nil })
}

// Update is Write for a function that has no error of its own.
func (c *Catalog) Update(ctx context.Context, change func(*Tx)) error {
	return c.Write(ctx, func(tx *Tx) error { change(tx); return nil })
}

// Query is Read for a function that returns a value.
func Query[T any](ctx context.Context, c *Catalog, get func(*Tx) (T, error)) (T, error) {
	return withResult(ctx, c.Read, get)
}

// Change is Write for a change that a person asked for. It returns once the change is published, so
// that their next search shows it.
func Change[T any](ctx context.Context, c *Catalog, change func(*Tx) (T, error)) (T, error) {
	value, err := withResult(ctx, c.Write, change)
	if err == nil {
		_ = c.Publish(ctx) // The change stands. The status shows the problem, and the work stays marked.
	}
	return value, err
}

func withResult[T any](ctx context.Context, run func(context.Context, func(*Tx) error) error, use func(*Tx) (T, error)) (T, error) {
	var value, zero T
	if err := run(ctx, func(tx *Tx) (err error) { value, err = use(tx); return err }); err != nil {
		return zero, err
	}
	return value, nil
}

// SetPublisher sets what Publish does. Call it before the catalog is shared.
func (c *Catalog) SetPublisher(publish func(context.Context) error) { c.publish = publish }

// Publish brings what is derived from the catalog, such as the search index, up to date with it.
func (c *Catalog) Publish(ctx context.Context) error {
	if c.publish == nil {
		return nil
	}
	return c.publish(ctx)
}
