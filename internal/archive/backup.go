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
	"time"

	"indexd/internal/catalog"
)

// Voiceprints and audio hardly compress, so files are stored as they are.
func zipHeader(name string) *zip.FileHeader {
	header := &zip.FileHeader{Name: name, Modified: time.Now()}
	header.SetMode(0o600)
	return header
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
	defer a.relabelDue.raise()
	a.backingUp.RLock()
	defer a.backingUp.RUnlock()
	snapshot := filepath.Join(dir, catalogFile)
	if err := a.catalog.CopyTo(ctx, snapshot); err != nil {
		return fmt.Errorf("copying the catalog, which needs as much free space as it takes up: %w", err)
	}
	out := zip.NewWriter(w)
	if err := copyToZip(out, catalogFile, snapshot); err != nil {
		return err
	}
	models, _ := os.ReadDir(a.models.dir) // There is no folder before the first recording.
	for _, model := range models {
		if !strings.HasSuffix(model.Name(), draftSuffix) {
			if err := copyToZip(out, path.Join(modelsDir, model.Name()), filepath.Join(a.models.dir, model.Name())); err != nil {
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
	to, err := out.CreateHeader(zipHeader(name))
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
		_, err = fs.Stat(in, catalogFile)
	}
	if err != nil {
		return refuse(ErrInvalid, "%s is not a backup of indexd: %v", backupFile, err)
	}
	lock, err := lockFolder(dataDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	target, scratch := filepath.Join(dataDir, catalogFile), filepath.Join(dataDir, scratchDir)
	if _, err := os.Stat(target); err == nil {
		return refuse(ErrConflict, "%s has a catalog already: restore into another folder, or move this one away first", dataDir)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	models, _ := fs.ReadDir(in, modelsDir) // A backup of an empty archive has none.
	for _, model := range models {
		if err := unpack(in, path.Join(modelsDir, model.Name()), filepath.Join(dataDir, modelsDir, filepath.Base(model.Name()))); err != nil {
			return err
		}
	}
	draft := filepath.Join(scratch, catalogFile)
	if err := unpack(in, catalogFile, draft); err != nil {
		return err
	}
	if err := vet(ctx, draft); err != nil {
		return cmp.Or[error](ctx.Err(), refuse(ErrInvalid, "%s cannot be restored: %v", backupFile, err))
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
	return writeWhole(target, func(to *os.File) error {
		if _, err := io.Copy(to, from); err != nil {
			return fmt.Errorf("unpacking %s: %w", name, err)
		}
		return nil
	})
}

func vet(ctx context.Context, path string) error {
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
