package archive

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"

	"indexd/internal/catalog"
)

// A backup and an exported library are zip files, which these members tell apart.
const (
	BackupMember  = catalogFile
	LibraryMember = libraryManifest
)

// CheckOutput refuses a path to write to that lies in a watched folder, be that one of the settings
// or of the last daemon. Like ReadLibrary, it works beside a daemon.
func CheckOutput(ctx context.Context, options Options, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	var last []Folder
	if err := peek(ctx, options.Data, func(tx *catalog.Tx) (err error) {
		last, err = lastFolders(tx)
		return err
	}); err != nil {
		return err
	}
	for _, f := range slices.Concat(options.Folders, last) {
		if within(path, f.Path) || within(realPath(path), realPath(f.Path)) {
			return refuse(ErrInvalid, "%s lies in the watched folder %s, where nothing may be written: choose another place", path, f.Path)
		}
	}
	return nil
}

// lastFolders are those that were last watched or scanned.
func lastFolders(tx *catalog.Tx) (settings []Folder, err error) {
	if stored := catalog.Folders.Get(tx); stored != "" {
		err = json.Unmarshal([]byte(stored), &settings)
	}
	return settings, err
}
