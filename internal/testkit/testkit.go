// Package testkit holds what the tests of several packages need: the corpus, outside programs and
// the built binary.
package testkit

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// Root is the project's top folder.
func Root(t testing.TB) string {
	t.Helper()
	dir := startDir
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			t.Fatalf("no go.mod above %s", startDir)
		}
		dir = filepath.Dir(dir)
	}
}

// startDir is taken before any test changes its folder.
var startDir, _ = os.Getwd()

// Corpus is a path in the speech corpus. The test is skipped if that is missing.
func Corpus(t testing.TB, elem ...string) string {
	t.Helper()
	dir := os.Getenv("INDEXD_CORPUS")
	if dir == "" {
		dir = filepath.Join(Root(t), "..", "shared", "corpus")
	}
	path, err := filepath.Abs(filepath.Join(dir, filepath.Join(elem...)))
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		t.Skipf("needs the corpus (set INDEXD_CORPUS): %v", err)
	}
	return path
}

// Shared is a path in the folder that holds the corpus, such as "formats" or "tools/score".
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	return Corpus(t, append([]string{".."}, elem...)...)
}

// Need returns a program's path, or skips the test if it is not installed.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skipf("needs %s, which is not on PATH", program)
	}
	return path
}

// Run runs a program that the test needs, and returns its standard output.
func Run(t testing.TB, program string, args ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), Need(t, program), args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, &stderr)
	}
	return output
}

// FFmpeg runs ffmpeg quietly, letting it overwrite its output.
func FFmpeg(t testing.TB, args ...string) []byte {
	t.Helper()
	return Run(t, "ffmpeg", append([]string{"-nostdin", "-v", "error", "-y"}, args...)...)
}

var binary struct {
	sync.Mutex
	path string
}

// Binary builds cmd/indexd, once for each package's tests, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	binary.Lock()
	defer binary.Unlock()
	if binary.path == "" {
		// Each package has a folder of its own, as packages are tested side by side. It is kept,
		// so that go links again only after a change.
		dir := cacheDir(t, "bin", shortHash(startDir))
		Run(t, "go", "-C", Root(t), "build", "-buildvcs=false", "-o", dir, "./cmd/indexd")
		binary.path = Need(t, filepath.Join(dir, "indexd"))
		// go test reuses a result until a file that the test looked at changes.
		lookAtSources(t)
	}
	return binary.path
}

// lookAtSources lists the project's folders. go test notes the size and time of what was listed.
func lookAtSources(t testing.TB) {
	t.Helper()
	err := filepath.WalkDir(Root(t), func(_ string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until done reports true. It fails the test after two minutes, which is long
// enough for a busy machine.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 200*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(pause)
	}
}

// Copy copies a file, and makes the folders above its copy.
func Copy(t testing.TB, from, to string) {
	t.Helper()
	data, err := os.ReadFile(from)
	if err != nil {
		t.Fatal(err)
	}
	Write(t, to, data)
}

// Write writes a file, and makes the folders above it.
func Write(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
		t.Fatal(err)
	}
}
