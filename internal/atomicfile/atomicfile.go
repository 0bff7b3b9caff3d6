// Package atomicfile writes a file so that it is either complete or absent, even after a crash.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// DraftSuffix ends the name of a file that is being written. A crash may leave one behind.
const DraftSuffix = ".part"

// Write replaces the file at path, once all that fill writes is on the disk.
func Write(path string, mode os.FileMode, fill func(io.Writer) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".indexd-*"+DraftSuffix)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	_ = draft.Chmod(mode) // Some network shares have no file modes.
	if err := errors.Join(fill(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	// The new name outlasts a power cut only once its folder is on the disk too. Windows and some
	// network shares cannot flush a folder.
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
	return nil
}

// WriteBytes is Write for content that is in memory.
func WriteBytes(path string, mode os.FileMode, content []byte) error {
	return Write(path, mode, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
