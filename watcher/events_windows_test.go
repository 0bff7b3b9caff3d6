package watcher

import (
	"os"
	"slices"
	"testing"
)

func TestOneWatchCoversATreeSoThatItsFoldersCanBeRenamed(t *testing.T) {
	f := newFixture(t, "a/b/c/one.wav")
	var source eventSource
	f.listen = func() (_ eventSource, err error) {
		source, err = openSystemEvents()
		return source, err
	}
	f.run()
	f.await("a/b/c/one.wav")
	if got := source.WatchList(); !slices.Equal(got, []string{f.root}) {
		t.Errorf("watching %q", got)
	}
	f.must(os.Rename(f.path("a"), f.path("z")))
	f.await("z/b/c/one.wav")
}
