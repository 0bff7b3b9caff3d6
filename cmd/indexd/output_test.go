package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/testkit"
)

func TestInvariant1NoCommandWritesItsResultToAWatchedFolder(t *testing.T) {
	s := newSite(t)
	// The folder is known only to the daemon that was given it.
	testkit.Write(t, s.config, []byte("listen: 127.0.0.1:0\nsettle: 50ms\n"))
	recording, transcript := filepath.Join(s.watched, "talk.wav"), filepath.Join(s.watched, "talk.txt")
	cut(t, "programmes/news-01", 8, 20, recording)
	testkit.Write(t, transcript, []byte("Good evening."))
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(s.watched, link); err != nil {
		t.Skip(err)
	}
	before := snapshot(t, s.watched)
	d := s.serve(s.watched)
	d.awaitFiles(contract.Counts{Indexed: 1})
	refused := func(args ...string) {
		t.Helper()
		if _, err := s.try(args...); err == nil || !strings.Contains(err.Error(), "lies in the watched folder") {
			t.Errorf("%q gave %v", args, err)
		}
	}
	refused("export", "recording", filepath.Join(link, "talk.wav"), "--format", "audacity", "--out", transcript)
	refused("backup", filepath.Join(s.watched, "backup.zip"))
	d.stop()
	refused("export", "search", "--out", filepath.Join(link, "talk.txt"))
	refused("analyze", recording, "--out", filepath.Join(s.watched, "results"))
	if after := snapshot(t, s.watched); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestAnExportReplacesAnExportButNoRecording(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	recording, export := filepath.Join(dir, "talk.wav"), filepath.Join(dir, "hits.csv")
	cut(t, "programmes/news-01", 8, 9, recording)
	s.run("pause")
	if _, err := s.try("export", "search", "--format", "csv", "--out", recording); err == nil || !strings.Contains(err.Error(), "exists already") {
		t.Errorf("writing over a recording gave %v", err)
	}
	s.run("export", "search", "--out", export)
	s.run("export", "totals", "--out", export)
}

func TestABackupAndALibraryReplaceOnlyTheirOwnKind(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	s.run("pause")
	backup, library := filepath.Join(dir, "backup.zip"), filepath.Join(dir, "library.zip")
	for range 2 {
		s.run("backup", backup)
		s.run("library", "export", library)
	}
	for _, args := range [][]string{{"backup", library}, {"library", "export", backup}} {
		if _, err := s.try(args...); err == nil || !strings.Contains(err.Error(), "exists already") {
			t.Errorf("%q gave %v", args, err)
		}
	}
}
