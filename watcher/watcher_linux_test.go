package watcher

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"indexd/internal/testkit"
)

// inNamespace runs the test again in a user namespace, and reports whether this is that run.
func inNamespace(t *testing.T, flags string) bool {
	t.Helper()
	if os.Getenv("INDEXD_IN_NAMESPACE") != "" {
		return true
	}
	unshare := testkit.Need(t, "unshare")
	if output, err := exec.Command(unshare, flags, "true").CombinedOutput(); err != nil {
		t.Skipf("needs a user namespace: %s", output)
	}
	t.Setenv("INDEXD_IN_NAMESPACE", "1")
	if output, err := exec.Command(unshare, flags, os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	return false
}

func TestAShareMountedWithinAFolderGoesOfflineAloneAndComesBack(t *testing.T) {
	if !inNamespace(t, "-rm") {
		return
	}
	f := newFixture(t, "local.wav", "emptied/b.wav", "nas/.keep", "../server/.keep")
	mount := func() error { return syscall.Mount(f.path("../server"), f.path("nas"), "", syscall.MS_BIND, "") }
	f.must(errors.Join(syscall.Mount("tmpfs", f.path("../server"), "tmpfs", 0, ""), mount()))
	defer func() {
		f.must(errors.Join(syscall.Unmount(f.path("nas"), syscall.MNT_DETACH), syscall.Unmount(f.path("../server"), syscall.MNT_DETACH)))
	}()
	f.write("nas/a.wav", "nas/b.wav")
	f.scan()
	f.expectReports(each("ready", "local.wav", "nas/a.wav", "nas/b.wav", "emptied/b.wav")...)

	f.must(errors.Join(syscall.Unmount(f.path("nas"), 0), os.Remove(f.path("emptied/b.wav"))))
	f.write("../server/new.wav")
	f.run()
	f.await("local.wav", "nas/a.wav", "nas/b.wav")
	// A recorder writes into the bare mount point.
	f.write("nas/stray.wav")
	f.must(f.watcher.Scan(t.Context()))
	f.await("local.wav", "nas/a.wav", "nas/b.wav", "nas/stray.wav")
	if !f.status().Online || !strings.Contains(f.problems(), "nas is offline") {
		t.Errorf("%+v", f.status())
	}

	f.must(mount())
	f.await("local.wav", "nas/a.wav", "nas/b.wav", "nas/new.wav")
	f.write("nas/newer.wav")
	f.await("local.wav", "nas/a.wav", "nas/b.wav", "nas/new.wav", "nas/newer.wav")
	f.must(errors.Join(syscall.Unmount(f.path("nas"), 0), os.RemoveAll(f.path("nas")), f.watcher.Scan(t.Context())))
	f.awaitProblem("nas is offline")
	f.must(errors.Join(os.Mkdir(f.path("nas"), 0o755), mount()))
	f.expectReports("gone emptied/b.wav", "ready nas/stray.wav", "gone nas/stray.wav", "ready nas/new.wav", "ready nas/newer.wav")
}

func TestAFolderWithoutPermissionIsReportedAndTheRestGoesOn(t *testing.T) {
	// With no user mapped, even root loses its privileges.
	if !inNamespace(t, "-U") {
		return
	}
	f := newFixture(t, "a.wav", "closed/b.wav", "listed/c.wav")
	f.run()
	f.await("a.wav", "closed/b.wav", "listed/c.wav")
	f.expectReports(each("ready", f.known()...)...)
	f.must(errors.Join(os.Chmod(f.path("closed"), 0), os.Chmod(f.path("listed"), 0o400), os.Remove(f.path("a.wav"))))
	f.awaitProblem("closed cannot be read: permission denied")
	f.awaitProblem("c.wav cannot be read: permission denied")
	f.await("closed/b.wav", "listed/c.wav")
	f.must(errors.Join(os.Chmod(f.path("closed"), 0o700), os.Chmod(f.path("listed"), 0o700)))
	testkit.Eventually(t, "the problems have passed", func() bool { return f.problems() == "" })
	f.expectReports("gone a.wav")
}

func TestAScanOpensNoFile(t *testing.T) {
	f := newFixture(t, "a.wav")
	opens, err := syscall.InotifyInit1(syscall.IN_NONBLOCK)
	f.must(err)
	defer syscall.Close(opens)
	_, err = syscall.InotifyAddWatch(opens, f.path("a.wav"), syscall.IN_ALL_EVENTS)
	// Opening this would never return.
	f.must(errors.Join(err, syscall.Mkfifo(f.path("pipe.wav"), 0o644)))
	f.scan()
	f.scan()
	f.expectReports("ready a.wav")
	if n, err := syscall.Read(opens, make([]byte, 4096)); !errors.Is(err, syscall.EAGAIN) {
		t.Errorf("the file was touched: %d bytes of events, %v", n, err)
	}
}
