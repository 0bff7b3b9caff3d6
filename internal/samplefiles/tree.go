// Package samplefiles finds the clips to enrol in a folder: one sub-folder for each speaker, or audio
// with annotations that name the speakers.
package samplefiles

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"indexd/internal/contract"
	"indexd/internal/refusal"
	"indexd/watcher"
)

// Clips are by the speaker's name.
type Clips map[string][]contract.Clip

// InTree lists a folder that has a sub-folder for each speaker, named after them.
func InTree(dir string) (Clips, error) {
	tree, err := listTree(dir)
	if err != nil {
		return nil, err
	}
	clips := Clips{}
	for _, path := range tree.audio {
		if name, _, nested := strings.Cut(path, "/"); nested {
			clips[name] = append(clips[name], contract.Clip{Path: filepath.Join(tree.root, path)})
		}
	}
	if len(clips) == 0 {
		return nil, refusal.Invalid("%s has no sub-folder with audio: it needs one for each speaker, named after them", dir)
	}
	return clips, nil
}

// tree lists a folder's files by their paths from its root, with slashes.
type tree struct {
	root               string
	audio, annotations []string
}

// listTree counts as audio the files that a watched folder would.
func listTree(dir string) (t tree, err error) {
	if t.root, err = filepath.Abs(dir); err != nil {
		return t, err
	}
	filter, err := watcher.New(watcher.Config{Folders: []watcher.Folder{{Path: t.root}}})
	if err != nil {
		return t, err
	}
	var walk fs.WalkDirFunc
	files := os.DirFS(t.root)
	walk = func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		// A speaker's folder may be a link. Links further down are not followed, so there is no loop.
		if info, err := fs.Stat(files, path); err == nil && info.IsDir() {
			if strings.Contains(path, "/") {
				return nil
			}
			return fs.WalkDir(files, path, walk)
		}
		full := filepath.Join(t.root, path)
		if !filter.Excluded(full) {
			t.audio = append(t.audio, path)
		} else if isAnnotation(path) && !filter.Excluded(stemOf(full)+".wav") {
			t.annotations = append(t.annotations, path)
		}
		return nil
	}
	if err := fs.WalkDir(files, ".", walk); err != nil {
		return t, refusal.Invalid("reading the folder %s: %v", dir, err)
	}
	return t, nil
}

func stemOf(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

func isRTTM(path string) bool { return strings.EqualFold(filepath.Ext(path), ".rttm") }

func isAnnotation(path string) bool {
	return isRTTM(path) || slices.Contains([]string{".txt", ".lab"}, strings.ToLower(filepath.Ext(path)))
}

// listBeside lists one annotation, and the audio in its folder.
func listBeside(path string) (t tree, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return t, err
	}
	t = tree{root: filepath.Dir(path), annotations: []string{filepath.Base(path)}}
	filter, err := watcher.New(watcher.Config{Folders: []watcher.Folder{{Path: t.root}}})
	if err != nil {
		return t, err
	}
	entries, err := os.ReadDir(t.root)
	for _, entry := range entries {
		if !entry.IsDir() && entry.Name() != t.annotations[0] && !filter.Excluded(filepath.Join(t.root, entry.Name())) {
			t.audio = append(t.audio, entry.Name())
		}
	}
	return t, refusal.AsInvalid(err)
}
