package catalog

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"time"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// migrations lists the files in order. Version n of the schema is the result of the first n.
func migrations() []string {
	files, _ := fs.Glob(migrationFiles, "migrations/*.sql") // Only a bad pattern is an error.
	return files
}

// migrate applies the migrations after a version, each in a transaction of its own.
func (c *Catalog) migrate(ctx context.Context, version int) error {
	if _, err := c.db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	for _, file := range migrations()[version:] {
		version++
		if err := c.Write(ctx, func(tx *Tx) error {
			script, err := migrationFiles.ReadFile(file)
			if err == nil {
				_, err = tx.conn.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", script, version))
			}
			if version == 1 {
				Created.Set(tx, time.Now().UnixMilli())
			}
			return err
		}); err != nil {
			return fmt.Errorf("migration %d: %w", version, err)
		}
	}
	return nil
}
