package remote

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Folders are the folders that a worker may read. The key is the daemon's path, with forward slashes, and the value is
// this machine's.
type Folders map[string]string

// NewFolders takes the worker's folders, and pairs of the form THERE=HERE for those that the daemon
// has under another path.
func NewFolders(roots, pairs []string) (Folders, error) {
	folders := Folders{}
	for _, pair := range pairs {
		there, here, _ := strings.Cut(pair, "=")
		if there == "" || here == "" {
			return nil, fmt.Errorf("--map %s: give the daemon's path and this machine's, as in /srv/archive=/mnt/archive", pair)
		}
		here, err := filepath.Abs(here)
		if err != nil || !slices.ContainsFunc(roots, func(root string) bool { return contains(root, here) }) {
			return nil, fmt.Errorf("--map %s: the path after = must be in one of the worker's folders", pair)
		}
		folders[strings.TrimRight(strings.ReplaceAll(there, `\`, "/"), "/")] = here
	}
	mapped := slices.Collect(maps.Values(folders))
	for _, root := range roots {
		if there := strings.TrimRight(filepath.ToSlash(root), "/"); folders[there] == "" && !slices.Contains(mapped, root) {
			folders[there] = root
		}
	}
	return folders, nil
}

// below gives the part of a daemon's path that follows one of its folders.
func below(folder, path string) (rest string, inside bool) {
	rest, inside = strings.CutPrefix(path+"/", folder+"/")
	return strings.TrimSuffix(rest, "/"), inside
}

func contains(folder, path string) bool {
	rest, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rest)
}

// locate gives this machine's path for one of the daemon's, with every link followed.
func (f Folders) locate(path string) (string, error) {
	// In reverse order, a nested folder comes before its parents.
	for _, there := range slices.Backward(slices.Sorted(maps.Keys(f))) {
		rest, inside := below(there, path)
		if !inside || !filepath.IsLocal(rest) {
			continue
		}
		file, err := filepath.EvalSymlinks(filepath.Join(f[there], rest))
		if err != nil {
			return "", err
		}
		for _, here := range f {
			if root, err := filepath.EvalSymlinks(here); err == nil && contains(root, file) {
				return file, nil
			}
		}
		return "", errors.New("it is a link to a place outside the worker's folders; give the worker that folder too")
	}
	return "", errors.New("it is outside the worker's folders")
}

// online lists the daemon's paths of the readable folders. If a folder cannot be read, problem says why.
func (f Folders) online() (paths []string, problem string) {
	for _, there := range slices.Sorted(maps.Keys(f)) {
		if err := readable(f[there]); err != nil {
			problem = "a folder of the worker cannot be read: " + err.Error()
		} else {
			paths = append(paths, there)
		}
	}
	return paths, problem
}

func readable(folder string) error {
	dir, err := os.Open(folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	if _, err := dir.Readdirnames(1); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}
