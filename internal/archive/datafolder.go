package archive

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"indexd/internal/catalog"
	"indexd/internal/models"
	"indexd/internal/refusal"
)

// What a data folder holds, besides the catalog and the models.
const (
	lockFile = "lock"
	indexDir = "index"
	// scratchDir is emptied at each start.
	scratchDir = "scratch"
	// UploadsDir is the daemon's, and is emptied at each start too.
	UploadsDir = "uploads"
)

// Exists reports whether a data folder holds an archive, or has held one.
func Exists(dir string) bool {
	return hasCatalog(dir) || hasDerivedFiles(dir)
}

func hasCatalog(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, catalog.FileName))
	return err == nil && info.Size() > 0 || err != nil && !errors.Is(err, os.ErrNotExist)
}

// hasDerivedFiles looks for what is only ever written after a catalog.
func hasDerivedFiles(dir string) bool {
	return slices.ContainsFunc([]string{filepath.Join(indexDir, "index_meta.json"), models.KeptDir}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// lockFolder is claimFolder for a folder that is to be opened. One that has lost its catalog must not
// start again empty, or it would pass for a sound archive, and its backup could replace a good one.
func lockFolder(dir string) (*flock.Flock, error) {
	lock, err := claimFolder(dir)
	if err == nil && !hasCatalog(dir) && hasDerivedFiles(dir) {
		return nil, errors.Join(lock.Close(), fmt.Errorf("%s is missing or empty, so this archive is lost: run `indexd restore` with a backup, or move %s away to start again",
			filepath.Join(dir, catalog.FileName), dir))
	}
	return lock, err
}

// claimFolder makes the data folder private, and takes it for this process.
func claimFolder(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the data folder: %w", err)
	}
	// A folder keeps its mode if it holds other things too, or belongs to another user, as a mounted
	// volume may. The files that indexd writes in it are private in any case.
	entries, _ := os.ReadDir(dir)
	if err := checkUnclaimed(dir, entries); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !strings.HasPrefix(entry.Name(), "indexd") }) {
		if err := os.Chmod(dir, 0o700); err != nil && !errors.Is(err, os.ErrPermission) {
			return nil, fmt.Errorf("making the data folder private: %w", err)
		}
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("locking the data folder: %w", err)
	}
	if !locked {
		return nil, refusal.New(refusal.ErrLocked, "another indexd is using the data folder %s", dir)
	}
	return lock, nil
}

// checkUnclaimed keeps a folder of someone's own from becoming a data folder, if it holds
// something under a name that indexd would empty.
func checkUnclaimed(dir string, entries []os.DirEntry) error {
	for _, own := range []string{lockFile, catalog.FileName} {
		if _, err := os.Lstat(filepath.Join(dir, own)); err == nil {
			return nil
		}
	}
	for _, entry := range entries {
		if slices.Contains([]string{indexDir, scratchDir, UploadsDir}, strings.ToLower(entry.Name())) {
			return refusal.Invalid("%s is not a data folder of indexd, and its %q would be erased: choose an empty folder with --data", dir, entry.Name())
		}
	}
	return nil
}
