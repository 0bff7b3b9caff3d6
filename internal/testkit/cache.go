package testkit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// WAV is like Corpus, but for a copy in which all audio is 16 kHz mono WAV. It takes a file, with
// or without its extension, or a folder, whose other files are copied too. Copies are made once,
// into the user's cache folder, and must not be changed.
func WAV(t testing.TB, elem ...string) string {
	t.Helper()
	corpus, name := Corpus(t), filepath.Join(elem...)
	for _, extension := range compressed {
		if _, err := os.Stat(filepath.Join(corpus, name+extension)); err == nil {
			name += extension
		}
	}
	source := Corpus(t, name)
	copyOf := func(path string) string {
		if extension := filepath.Ext(path); slices.Contains(compressed, extension) {
			path = strings.TrimSuffix(path, extension) + ".wav"
		}
		return filepath.Join(cacheRoot, "corpus", shortHash(corpus), strings.TrimPrefix(path, corpus))
	}
	var missing []string
	err := filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		if _, absent := os.Stat(copyOf(path)); err == nil && !entry.IsDir() && absent != nil {
			missing = append(missing, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for batch := range slices.Chunk(missing, 32) {
		convert(t, batch, copyOf)
	}
	return copyOf(source)
}

var compressed = []string{".opus", ".flac", ".ogg", ".mp3"}

// convert decodes several files in one run of ffmpeg, which is slow to start. A copy appears whole
// or not at all, because other packages' tests may be looking.
func convert(t testing.TB, paths []string, copyOf func(string) string) {
	t.Helper()
	scratch, err := os.MkdirTemp(cacheDir(t, "scratch"), "") //nolint:usetesting // A rename must stay on one file system.
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	draft := func(i int) string { return filepath.Join(scratch, strconv.Itoa(i)) }
	var inputs, outputs []string
	for i, path := range paths {
		if !slices.Contains(compressed, filepath.Ext(path)) {
			Copy(t, path, draft(i))
			continue
		}
		outputs = append(outputs, "-map", fmt.Sprintf("%d:a", len(inputs)/2), "-map_metadata", "-1", "-ar", "16000", "-ac", "1", "-f", "wav", draft(i))
		inputs = append(inputs, "-i", path)
	}
	if inputs != nil {
		FFmpeg(t, append(inputs, outputs...)...)
	}
	for i, path := range paths {
		if err := errors.Join(os.MkdirAll(filepath.Dir(copyOf(path)), 0o755), os.Rename(draft(i), copyOf(path))); err != nil {
			t.Fatal(err)
		}
	}
}

// cacheRoot is taken before any test changes its environment.
var cacheRoot = func() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		dir = os.TempDir()
	}
	return filepath.Join(dir, "indexd", "tests")
}()

func cacheDir(t testing.TB, elem ...string) string {
	t.Helper()
	dir := filepath.Join(cacheRoot, filepath.Join(elem...))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	return dir
}

func shortHash(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }
