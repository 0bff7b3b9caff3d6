package archive

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"indexd/internal/atomicfile"
	"indexd/internal/catalog"
	"indexd/internal/models"
	"indexd/internal/refusal"
	"indexd/internal/zipfile"
)

// Created is when the archive was made, in Unix milliseconds, or 0 if an earlier version made it.
// It also tells one archive from another, and stays the same after a restore.
func (a *Archive) Created(ctx context.Context) (created int64, err error) {
	err = a.catalog.View(ctx, func(tx *catalog.Tx) { created = catalog.Created.Get(tx) })
	return created, err
}

// Backup writes all that cannot be derived again as one zip file, while work goes on.
func (a *Archive) Backup(ctx context.Context, w io.Writer) (err error) {
	if err := os.MkdirAll(a.path(scratchDir), 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(a.path(scratchDir), "backup")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	defer a.switcher.HoldFiles()()
	// A damaged copy of a model is not worth keeping. But if it cannot be mended, the rest still is.
	_, _ = a.repairModels(ctx)
	snapshot := filepath.Join(dir, catalog.FileName)
	if err := a.catalog.CopyTo(ctx, snapshot); err != nil {
		return fmt.Errorf("copying the catalog, which needs as much free space as it takes up: %w", err)
	}
	created, err := a.Created(ctx)
	if err != nil {
		return err
	}
	out := zipfile.NewWriter(w, created)
	if err := copyToZip(out, catalog.FileName, snapshot); err != nil {
		return err
	}
	kept, _ := os.ReadDir(a.path(models.KeptDir)) // There is no folder before the first recording.
	for _, model := range kept {
		if !strings.HasSuffix(model.Name(), atomicfile.DraftSuffix) {
			if err := copyToZip(out, path.Join(models.KeptDir, model.Name()), a.path(models.KeptDir, model.Name())); err != nil {
				return err
			}
		}
	}
	return out.Close()
}

func copyToZip(out *zip.Writer, name, source string) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := zipfile.Add(out, name)
	if err == nil {
		_, err = io.Copy(to, from)
	}
	return err
}

// Restore unpacks a backup into a data folder that holds no catalog. The catalog takes its name
// last, once it is known to be sound.
func Restore(ctx context.Context, backupFile, dataDir string) (err error) {
	in, err := zip.OpenReader(backupFile)
	if err == nil {
		defer in.Close()
		_, err = fs.Stat(in, catalog.FileName)
	}
	if err != nil {
		return refusal.Invalid("%s is not a backup of indexd: %v", backupFile, err)
	}
	lock, err := claimFolder(dataDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	target, scratch := filepath.Join(dataDir, catalog.FileName), filepath.Join(dataDir, scratchDir)
	if hasCatalog(dataDir) {
		return refusal.Conflict("%s has a catalog already: restore into another folder, or move this one away first", dataDir)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	kept, _ := fs.ReadDir(in, models.KeptDir) // A backup of an empty archive has none.
	for _, model := range kept {
		if err := unpack(in, path.Join(models.KeptDir, model.Name()), filepath.Join(dataDir, models.KeptDir, filepath.Base(model.Name()))); err != nil {
			return err
		}
	}
	draft := filepath.Join(scratch, catalog.FileName)
	if err := unpack(in, catalog.FileName, draft); err != nil {
		return err
	}
	if err := checkCatalog(ctx, draft); err != nil {
		return cmp.Or(ctx.Err(), refusal.Invalid("%s cannot be restored: %v", backupFile, err))
	}
	// A log that an earlier catalog left would be played into this one.
	for _, stale := range []string{target + "-wal", target + "-shm", filepath.Join(dataDir, indexDir)} {
		if err := os.RemoveAll(stale); err != nil {
			return err
		}
	}
	return os.Rename(draft, target)
}

func unpack(in fs.FS, name, target string) error {
	from, err := in.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(target, 0o600, func(to io.Writer) error {
		if _, err := io.Copy(to, from); err != nil {
			return fmt.Errorf("unpacking %s: %w", name, err)
		}
		return nil
	})
}

func checkCatalog(ctx context.Context, path string) error {
	c, err := catalog.Open(ctx, path)
	if err != nil {
		return err
	}
	return errors.Join(c.Read(ctx, func(tx *catalog.Tx) error {
		if faults := tx.Faults(); len(faults) > 0 {
			return fmt.Errorf("its catalog is damaged: %s", faults[0])
		}
		return nil
	}), c.Close())
}
