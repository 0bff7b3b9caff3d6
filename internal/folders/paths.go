package folders

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"indexd/internal/catalog"
	"indexd/internal/refusal"
)

// Within reports whether a path is a folder or lies below it.
func Within(path, dir string) bool {
	separator := string(filepath.Separator)
	return strings.HasPrefix(path+separator, strings.TrimSuffix(dir, separator)+separator)
}

// realPath follows the links in as much of a path as exists.
func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(realPath(dir), filepath.Base(path))
	}
	return path
}

// CheckOutput refuses a path to write to that lies in a watched folder: one of these, or one that
// the data folder's last daemon watched. It works beside a running daemon.
func CheckOutput(ctx context.Context, dataDir string, watched []Settings, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	var last List
	if err := catalog.Peek(ctx, dataDir, func(tx *catalog.Tx) (err error) {
		last, err = Last(tx)
		return err
	}); err != nil {
		return err
	}
	for _, f := range slices.Concat(watched, last.settings()) {
		if Within(path, f.Path) || Within(realPath(path), realPath(f.Path)) {
			return refusal.Invalid("%s lies in the watched folder %s, where nothing may be written: choose another place", path, f.Path)
		}
	}
	return nil
}
