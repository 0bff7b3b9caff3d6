package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/testkit"
)

// unprivilegedSite runs its commands as a user whom permissions bind. If the tests run as root, that is nobody.
func unprivilegedSite(t *testing.T) *site {
	t.Helper()
	root := t.TempDir()
	s := siteIn(t, root)
	if os.Geteuid() != 0 {
		return s
	}
	const nobody = 65534
	s.attributes = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	s.binary, s.env = filepath.Join(root, "indexd"), []string{"HOME=" + root}
	testkit.Copy(t, testkit.Binary(t), s.binary)
	if err := errors.Join(os.Chmod(s.binary, 0o755), os.Chmod(filepath.Dir(root), 0o755), os.Chown(root, nobody, nobody)); err != nil {
		t.Fatal(err)
	}
	return s
}

// forbid takes permissions from a path until allow is called.
func forbid(t *testing.T, path string, mode os.FileMode) (allow func()) {
	t.Helper()
	if err := os.Chmod(path, mode); err != nil {
		t.Fatal(err)
	}
	allow = func() { _ = os.Chmod(path, 0o755) } // What follows fails if this does.
	t.Cleanup(allow)
	return allow
}

// awaitDenial waits until the status or the failures say that a path may not be read.
func (p *process) awaitDenial(path string) {
	p.Helper()
	p.await("it reports "+path, func() bool {
		status := fetch[contract.Status](p, "/status")
		reports := slices.Concat(status.Problems, status.Folders[0].Problems)
		for _, failure := range fetch[contract.FailureList](p, "/failures").Failures {
			reports = append(reports, failure.Path+" "+failure.Reason)
		}
		for _, report := range reports {
			if strings.Contains(report, filepath.Base(path)) && strings.Contains(report, "permission denied") {
				return true
			}
		}
		return false
	})
}

func TestWhatMayNotBeReadIsReportedAndRemovesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		path string
		mode os.FileMode
	}{
		"the folder":                           {".", 0},
		"a sub-folder":                         {"2019", 0},
		"a sub-folder that can only be listed": {"2019", 0o444},
		"a file":                               {"2019/" + wednesday, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := unprivilegedSite(t)
			s.configure("scan_every: 200ms")
			known, arrived := filepath.Join(s.watched, "2019", tuesday), filepath.Join(s.watched, "2019", wednesday)
			cut(t, "programmes/news-01", 8, 28, known)
			d := s.serve()
			d.awaitFiles(contract.Counts{Indexed: 1})
			s.run("correct", "assign", "Cy", "--recording", known, "--span", "2-10")
			before := s.findings()
			d.stop()

			cut(t, "programmes/news-01", 82, 102, arrived)
			forbidden := filepath.Join(s.watched, c.path)
			allowKnown := forbid(t, known, 0)
			allow := forbid(t, forbidden, c.mode)
			d = s.serve()
			d.awaitDenial(forbidden)
			s.run("reindex")
			s.run("purge", "--all", "--yes")
			counts := fetch[contract.Status](d, "/status").Recordings
			if during := s.findings(); during != before || counts.Indexed != 1 || counts.Missing != 0 {
				t.Errorf("the files are %+v, and search gives\n%s\nand not\n%s", counts, during, before)
			}

			allow()
			allowKnown()
			d.awaitFiles(contract.Counts{Indexed: 2})
			d.await("the report ends", func() bool {
				return !strings.Contains(fmt.Sprint(fetch[contract.Status](d, "/status").Folders), "denied")
			})
			if after := s.findings(); after != before {
				t.Errorf("afterwards search gives\n%s\nand not\n%s", after, before)
			}
		})
	}
}
