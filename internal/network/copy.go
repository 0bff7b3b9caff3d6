package network

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// searchDepth is how many levels of folders Copy looks into. It reaches a network from the top of
// Hugging Face's cache: hub/models--NAME/snapshots/REVISION/onnx/model.onnx.
const searchDepth = 5

// Copy installs in dir the network in a file, or the networks in a folder and the folders below it.
// It recognises them by their content, so their names do not matter. It fails if it finds neither.
func Copy(from, dir string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return copyFolder(from, dir)
	}
	// The two sizes are far apart, so a file that is not near the small one is tried as the other.
	if Segmentation.resembles(from) {
		return Segmentation.copy(from, dir)
	}
	return Speaker.copy(from, dir)
}

func (f File) copy(path, dir string) error {
	model, err := f.readChecked(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return f.save(dir, func(w io.Writer) error {
		_, err := w.Write(model)
		return err
	})
}

func copyFolder(from, dir string) error {
	paths, found := filesBelow(from), false
	var refusal, failure error
	for _, f := range Files {
		switch copied, err := f.copyFirst(paths, dir); {
		case copied:
			found = true
		case errors.Is(err, ErrWrongFile):
			refusal = err
		default:
			failure = cmp.Or(failure, err)
		}
	}
	if found || failure != nil {
		return failure
	}
	return cmp.Or(refusal, fmt.Errorf("%s holds neither the speaker network nor the segmentation network", from))
}

// copyFirst installs the first of the files that is this network. If none is, the error is about the
// last one that resembled it.
func (f File) copyFirst(paths []string, dir string) (copied bool, err error) {
	for _, path := range paths {
		if f.resembles(path) {
			if err = f.copy(path, dir); err == nil {
				return true, nil
			}
		}
	}
	return false, err
}

// filesBelow leaves out the folders that cannot be read.
func filesBelow(folder string) (paths []string) {
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, entry.IsDir() && strings.Count(name, "/") >= searchDepth:
			return fs.SkipDir
		case !entry.IsDir():
			paths = append(paths, filepath.Join(folder, name))
		}
		return nil
	})
	return paths
}

// resembles is a quick check of whether a file may be this network: it has the network's name, or it is within a
// tenth of the network's size and starts as ONNX files do.
func (f File) resembles(path string) bool {
	if filepath.Base(path) == f.name {
		return true
	}
	info, err := os.Stat(path)
	if size := f.size; err != nil || info.Size() < size-size/10 || info.Size() > size+size/10 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const versionField = 0x08
	var first [1]byte
	_, err = file.Read(first[:])
	return err == nil && first[0] == versionField
}
