package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/testkit"
)

// smallDisk mounts a file system of a few megabytes. For that the test runs itself again in a
// mount namespace of its own, and the outer run gets "".
func smallDisk(t *testing.T) string {
	t.Helper()
	const inner = "INDEXD_TEST_SMALL_DISK"
	if disk := os.Getenv(inner); disk != "" {
		if err := syscall.Mount("none", disk, "tmpfs", 0, "size=24m"); err != nil {
			t.Fatal(err)
		}
		return disk
	}
	testkit.WAV(t, "newsroom", "programmes", "news-01")
	unshare, disk := testkit.Need(t, "unshare"), t.TempDir()
	if output, err := exec.Command(unshare, "-rm", "mount", "-t", "tmpfs", "none", disk).CombinedOutput(); err != nil {
		t.Skipf("needs to mount in a user namespace: %s", output)
	}
	again := exec.CommandContext(t.Context(), unshare, "-rm", os.Args[0], "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), inner+"="+disk)
	if output, err := again.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return ""
}

func TestAFullDiskLosesNothing(t *testing.T) {
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	programmes, voices := t.TempDir(), writeVoices(t, t.TempDir())
	writeProgrammes(t, programmes)
	s := newSite(t)
	s.data = filepath.Join(disk, "data")
	d := s.serve()
	s.run("enroll", ada, filepath.Join(voices, ada, "clip.wav"))
	s.arrive(filepath.Join(programmes, tuesday))
	d.awaitFiles(contract.Counts{Indexed: 1})
	before := s.findings()

	ballast := filepath.Join(disk, "ballast")
	if err := os.WriteFile(ballast, make([]byte, 32<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the disk did not fill: %v", err)
	}
	enrolBen := []string{"enroll", ben, filepath.Join(voices, ben, "clip.wav")}
	if _, err := s.try(enrolBen...); err == nil || !strings.Contains(err.Error(), "full") && !strings.Contains(err.Error(), "no space") {
		t.Errorf("enrolling on a full disk gave %v", err)
	}
	if during := s.findings(); during != before {
		t.Errorf("on a full disk, search gives\n%s\nand not\n%s", during, before)
	}
	s.arrive(filepath.Join(programmes, wednesday))
	s.arrive(filepath.Join(programmes, thursday))
	d.await("the status names the problem", func() bool { return strings.Contains(s.run("status"), "disk is full") })

	d.must(os.Remove(ballast))
	s.run(enrolBen...)
	d.awaitFiles(contract.Counts{Indexed: 3})
	d.stop()

	calm := newSite(t)
	writeProgrammes(t, calm.watched)
	calm.run("enroll", "--from", voices)
	calm.run("reindex")
	if got, want := s.findings(), calm.findings(); got != want || s.run("check") != "No damage found.\n" {
		t.Errorf("after the full disk:\n%s\nundisturbed:\n%s", got, want)
	}
}
