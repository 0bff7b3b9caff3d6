package main

import (
	"path/filepath"
	"strings"
	"testing"

	"indexd/internal/contract"
)

func TestABackupOfARunningDaemonRestoresAllWork(t *testing.T) {
	s := newSite(t)
	writeProgrammes(t, s.watched)
	d := s.serve()
	s.run("enroll", "--from", writeVoices(t, t.TempDir()))
	d.awaitFiles(contract.Counts{Indexed: 3})
	s.run("correct", "assign", "Cy", "--recording", filepath.Join(s.watched, wednesday), "--span", "26-43")
	want, file := s.findings(), filepath.Join(t.TempDir(), "backup.zip")
	s.run("backup", file)
	if _, err := s.try("restore", file); err == nil {
		t.Error("a backup was restored over an archive")
	}
	s.run("speakers", "delete", "--yes", ada)
	d.stop()

	s.data = filepath.Join(t.TempDir(), "restored")
	if _, err := s.try("backup", file); err == nil || !strings.Contains(err.Error(), "holds no archive") {
		t.Errorf("backing up nothing gave %v", err)
	}
	s.run("restore", file)
	if got := s.findings(); got != want || !strings.Contains(got, "Cy in "+wednesday) {
		t.Errorf("restored:\n%s\nwant:\n%s", got, want)
	}
	if run := printed[contract.ReindexRun](s, "reindex"); run.Analysed != 0 || s.run("check") != "No damage found.\n" {
		t.Errorf("after the restore, %+v", run)
	}
	if wav := s.run("samples", "play", "1"); !strings.HasPrefix(wav, "RIFF") {
		t.Error("the samples were not restored")
	}
}
