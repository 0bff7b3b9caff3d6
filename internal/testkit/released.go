package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// BinaryAt builds cmd/indexd as it was at a commit, and returns its path. It is built once, into
// the user's cache folder. The test is skipped if the git history does not hold the commit.
func BinaryAt(t testing.TB, commit string) string {
	t.Helper()
	dir := filepath.Join(cacheDir(t, "released"), commit)
	if path, err := exec.LookPath(filepath.Join(dir, "indexd")); err == nil {
		return path
	}
	source := t.TempDir()
	export := exec.CommandContext(t.Context(), Need(t, "git"), "-C", Root(t), "archive", "--output", filepath.Join(source, "source.tar"), commit)
	if output, err := export.CombinedOutput(); err != nil {
		t.Skipf("needs commit %s in the git history (git fetch --unshallow): %s", commit, output)
	}
	Run(t, "tar", "-C", source, "-xf", filepath.Join(source, "source.tar"))
	// The binary appears whole or not at all, because another test run may be looking.
	draft, err := os.MkdirTemp(cacheDir(t, "scratch"), "") //nolint:usetesting // A rename must stay on one file system.
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(draft)
	Run(t, "go", "-C", source, "build", "-buildvcs=false", "-o", draft, "./cmd/indexd")
	_ = os.Rename(draft, dir) // It fails if another run was first, whose binary serves too.
	return Need(t, filepath.Join(dir, "indexd"))
}
