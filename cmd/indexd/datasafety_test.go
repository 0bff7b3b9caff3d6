package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/models"
	"indexd/internal/testkit"
	"indexd/speakers"
)

func TestAFailedBackupThroughALinkLeavesTheOlderOneWhole(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "backup.zip"), filepath.Join(dir, "latest.zip")
	testkit.Write(t, file, []byte("older"))
	if err := os.Symlink(file, link); err != nil {
		t.Fatal(err)
	}
	write := func(text string, failure error) (string, error) {
		err := writeOutput(link, 0o600, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, failure)
		})
		content, _ := os.ReadFile(file)
		return string(content), err
	}
	if content, err := write("half", io.ErrShortWrite); err == nil || content != "older" {
		t.Errorf("a failed write gave %v, and left %q", err, content)
	}
	if content, err := write("newer", nil); err != nil || content != "newer" {
		t.Errorf("a whole write gave %v, and left %q", err, content)
	}
	if target, err := os.Readlink(link); target != file {
		t.Errorf("the link leads to %q: %v", target, err)
	}
}

func TestALostCatalogOrAnotherArchiveNeverReplacesABackup(t *testing.T) {
	t.Parallel()
	s, dir := newSite(t), t.TempDir()
	s.run("enroll", "--from", writeVoices(t, t.TempDir()))
	backup, library, want := filepath.Join(dir, "backup.zip"), filepath.Join(dir, "library.zip"), s.run("speakers")
	for range 2 {
		s.run("backup", backup)
		s.run("library", "export", library)
	}
	refused := func(why string, args ...string) {
		t.Helper()
		if _, err := s.try(args...); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%v gave %v, want %q", args, err, why)
		}
	}

	catalog := filepath.Join(s.data, contract.BackupMember)
	for _, lose := range []func() error{func() error { return os.Truncate(catalog, 0) }, func() error { return os.Remove(catalog) }} {
		if err := lose(); err != nil {
			t.Fatal(err)
		}
		for _, args := range [][]string{{"check"}, {"backup", backup}, {"reindex"}} {
			refused("is missing or empty", args...)
		}
		s.run("restore", backup)
		if got := s.run("speakers"); got != want {
			t.Errorf("restored:\n%s\nwant:\n%s", got, want)
		}
		s.run("backup", backup)
	}

	// This is what a daemon makes while the data disk is not mounted.
	s.data = filepath.Join(t.TempDir(), "data")
	s.run("reindex")
	refused("another archive", "backup", backup)
	refused("another archive", "library", "export", library)
}

func TestCheckMendsADamagedCopyOfTheModel(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	writeProgrammes(t, s.watched)
	s.run("reindex")
	path, whole := filepath.Join(s.data, models.KeptDir, speakers.DefaultID()), speakers.Default().Bytes()
	flipped := bytes.Clone(whole)
	flipped[len(whole)/2] ^= 1
	for _, damaged := range [][]byte{whole[:1000], flipped} {
		testkit.Write(t, path, damaged)
		report := s.run("check")
		if kept, _ := os.ReadFile(path); !bytes.Equal(kept, whole) || !strings.Contains(report, "Repaired: kept models") {
			t.Errorf("the copy has %d of %d bytes after %q", len(kept), len(whole), report)
		}
	}
}
