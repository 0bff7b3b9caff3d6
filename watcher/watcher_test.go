package watcher

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"indexd/internal/testkit"
)

func TestFilesAreReportedOncePerVersion(t *testing.T) {
	f := newFixture(t, "old.wav", "1984/tape one.WAV")
	f.run()
	f.write("new/deep/no extension", "...And Finally.mp3")
	f.await("old.wav", "1984/tape one.WAV", "new/deep/no extension", "...And Finally.mp3")
	f.expectReports(each("ready", f.known()...)...)

	var before File
	f.ledger.locked(func() { before = f.ledger.files[f.path("old.wav")] })
	// A tag is edited in place, which leaves the size as it was.
	f.must(os.Chtimes(f.path("old.wav"), time.Time{}, before.ModTime.Add(-time.Hour)))
	f.must(os.Remove(f.path("...And Finally.mp3")))
	f.await("old.wav", "1984/tape one.WAV", "new/deep/no extension")
	f.must(f.watcher.Scan(t.Context()))
	f.expectReports("ready old.wav", "gone ...And Finally.mp3")
}

func TestASlowCopyThatReopensItsFileIsTakenOnceItHasSettled(t *testing.T) {
	f := newFixture(t)
	f.config.Settle = time.Second
	f.run()
	for range 30 {
		f.appendTo("copy.wav")
		time.Sleep(50 * time.Millisecond)
	}
	if f.status().Settling != 1 {
		t.Errorf("%d files are settling", f.status().Settling)
	}
	f.await("copy.wav")
	f.expectReports("ready copy.wav")
}

func TestALoggerThatWritesInBurstsIsWaitedFor(t *testing.T) {
	s := settling{settle: 5 * time.Second, changes: map[string]change{}}
	start := time.Now()
	// Its first burst cannot be told from a finished file. After that it writes once a minute.
	known := File{Path: "log.mp3", Size: 1, ModTime: start}
	for minute := 1; minute <= 600; minute++ {
		now := start.Add(time.Duration(minute) * time.Minute)
		if due := s.due(now); len(due) > 0 {
			t.Fatalf("taken unfinished after %d minutes", minute)
		}
		s.noteVersion(File{Path: known.Path, Size: int64(1 + minute), ModTime: now}, &known, now)
	}
	if due := s.due(start.Add(602 * time.Minute)); len(due) != 1 || due[0].file.Size != 601 {
		t.Errorf("two minutes after the end, %+v are due", due)
	}
}

func TestAFileThatIsReplacedNeverCountsAsGone(t *testing.T) {
	f := newFixture(t, "a.wav")
	f.config.Settle = time.Second
	f.run()
	f.await("a.wav")
	f.must(os.Remove(f.path("a.wav")))
	time.Sleep(200 * time.Millisecond)
	f.write("a.wav", "b.wav")
	f.await("a.wav", "b.wav")
	f.must(f.watcher.Scan(t.Context()))
	f.expectReports("ready a.wav", "ready a.wav", "ready b.wav")
}

func TestTheStartUpScanNoticesDeletionsAndOldDates(t *testing.T) {
	f := newFixture(t, "kept.wav", "month/deleted.wav")
	f.scan()
	f.expectReports("ready kept.wav", "ready month/deleted.wav")
	f.must(os.Remove(f.path("month/deleted.wav")))
	f.write("old.wav")
	f.must(os.Chtimes(f.path("old.wav"), time.Time{}, time.Date(1984, 6, 2, 0, 0, 0, 0, time.UTC)))
	f.scan()
	f.expectReports("gone month/deleted.wav", "ready old.wav")
}

func TestATreeThatIsMovedInOrRenamedIsFoundUnderItsNewPath(t *testing.T) {
	f := newFixture(t, "../outside/a/b/one.wav")
	f.run()
	f.must(os.Rename(f.path("../outside"), f.path("in")))
	f.await("in/a/b/one.wav")
	f.must(os.Rename(f.path("in"), f.path("renamed")))
	f.await("renamed/a/b/one.wav")
	// The watches below it must follow the new name.
	f.write("renamed/a/b/two.wav")
	f.await("renamed/a/b/one.wav", "renamed/a/b/two.wav")
	f.must(os.Rename(f.path("renamed"), f.path("../outside")))
	f.await()
}

func TestDeletingTheLastFileIsNotAnOfflineShare(t *testing.T) {
	f := newFixture(t, "only.wav")
	f.run()
	f.await("only.wav")
	f.must(os.Remove(f.path("only.wav")))
	f.await()
	f.must(f.watcher.Scan(t.Context()))
	if !f.status().Online {
		t.Error(f.problems())
	}
}

func TestInvariant9AFolderThatCannotBeReadRemovesNothing(t *testing.T) {
	f := newFixture(t, "a.wav", "sub/b.wav")
	f.run()
	f.await("a.wav", "sub/b.wav")
	f.expectReports("ready a.wav", "ready sub/b.wav")

	f.must(os.Rename(f.root, f.root+".away"))
	f.awaitProblem("is offline")
	f.write(".DS_Store", "not mounted.txt")
	f.awaitProblem("not mounted")
	f.must(f.watcher.Scan(t.Context()))
	if f.status().Online {
		t.Error("an empty mount point counts as online")
	}

	testkit.Write(t, f.root+".away/sub/c.wav", nil)
	f.must(errors.Join(os.RemoveAll(f.root), os.Rename(f.root+".away", f.root)))
	f.await("a.wav", "sub/b.wav", "sub/c.wav")
	f.write("sub/d.wav")
	f.await("a.wav", "sub/b.wav", "sub/c.wav", "sub/d.wav")
	f.expectReports("ready sub/c.wav", "ready sub/d.wav")
	if !f.status().Online || f.problems() != "" {
		t.Errorf("after the remount: %+v", f.status())
	}
}

func TestStartingOnAnEmptyMountPointRemovesNothing(t *testing.T) {
	f := newFixture(t, "a.wav")
	f.scan()
	f.must(os.Rename(f.path("a.wav"), f.path("../a.wav")))
	f.scan()
	if f.status().Online || !strings.Contains(f.problems(), "not mounted") {
		t.Errorf("%+v", f.status())
	}
	f.expectReports("ready a.wav")
}

func TestADanglingLinkOrUnreadableFolderIsReportedAndTriedAgain(t *testing.T) {
	f := newFixture(t, "a.wav", "../disk/b.wav", "../busy/c.wav")
	f.must(errors.Join(os.Symlink("../disk", f.path("disk")), os.Symlink("../busy", f.path("busy"))))
	f.run()
	f.await("a.wav", "disk/b.wav", "busy/c.wav")
	f.expectReports(each("ready", f.known()...)...)

	// A link to itself makes every call fail, even for root, as a share does that times out.
	f.must(errors.Join(
		os.Rename(f.path("../disk"), f.path("../disk.away")),
		os.Rename(f.path("../busy"), f.path("../busy.away")), os.Symlink("busy", f.path("../busy")),
	))
	f.write("d.wav")
	f.must(f.watcher.Scan(t.Context()))
	f.awaitProblem("disk cannot be read: the link leads nowhere")
	f.awaitProblem("busy cannot be read")
	f.await("a.wav", "disk/b.wav", "busy/c.wav", "d.wav")

	f.write("../busy.away/e.wav")
	f.must(errors.Join(os.Remove(f.path("../busy")), os.Rename(f.path("../busy.away"), f.path("../busy")), os.Rename(f.path("../disk.away"), f.path("../disk"))))
	f.await("a.wav", "disk/b.wav", "busy/c.wav", "d.wav", "busy/e.wav")
	f.expectReports("ready d.wav", "ready busy/e.wav")
	testkit.Eventually(t, "the problems have passed", func() bool { return f.problems() == "" })
}

func TestLinksNeverLeadInCirclesOrToTheSameFilesTwice(t *testing.T) {
	f := newFixture(t, "2019/a.wav", "../x/b.wav", "../y/c.wav")
	for name, target := range map[string]string{
		"latest": "2019", "2019/up": "..", "above": "..", "x": "../x", "../x/y": "../y", "../y/x": "../x", "../y/back": "../archive", "one.wav": "../y/c.wav",
	} {
		f.must(os.Symlink(target, f.path(name)))
	}
	f.scan()
	f.expectReports(each("ready", "2019/a.wav", "x/b.wav", "x/y/c.wav", "one.wav")...)
}

func TestClutterIsIgnoredAndANewExclusionAppliesToWhatIsKnown(t *testing.T) {
	clutter := []string{
		"@eaDir/a.wav", "._a.wav", ".stversions/a.wav", ".zfs/snapshot/daily/a.wav", "#snapshot/a.wav", "@GMT-2019.03.05-07.00.00/a.wav",
		"$RECYCLE.BIN/a.wav", "a.wav.part", ".a.wav.Xk3f9Q", "~syncthing~a.wav.tmp", "Cover.JPG", "a.txt", "a.ass", "a.rttm", "Thumbs.db",
	}
	kept, dropped := []string{"a.wav", "logs.txt/a.wav", "deep/promos/a.wav"}, []string{"Promos/a.wav", "x/Entwürfe/b.wav", "x/y/a_low.MP3", "raw/1/a.wav"}
	f := newFixture(t, slices.Concat(clutter, kept, dropped)...)
	f.config.Data = f.path("data")
	f.write("data/samples/a.wav")
	f.scan()
	f.expectReports(each("ready", slices.Concat(kept, dropped)...)...)

	f.config.Folders[0].Exclude = []string{"./promos/**", "Entwu\u0308rfe/", "*_low.mp3", f.path("raw")}
	f.run()
	f.write("Promos/new.wav", "@eaDir/new.wav", "data/samples/new.wav", "new.jpg", "new.wav")
	f.await(append(kept, "new.wav")...)
	f.expectReports(append(each("excluded", dropped...), "ready new.wav")...)
	if !f.watcher.Excluded(f.path("Promos/a.wav")) || f.watcher.Excluded(f.path("a.wav")) {
		t.Error("Excluded disagrees with the scan")
	}
}

func TestAWrongConfigurationIsRefused(t *testing.T) {
	for _, folders := range [][]Folder{{{Path: "/a", Exclude: []string{"[a"}}}, {{Path: "/a", Exclude: []string{""}}}, {{Path: "/a"}, {Path: "/a/"}}} {
		if _, err := New(Config{Folders: folders}); err == nil {
			t.Errorf("%v was taken", folders)
		}
	}
}

func TestAFolderInsideAnotherOwnsItsFiles(t *testing.T) {
	f := newFixture(t, "a.wav", "inner/b.wav", "inner2/c.wav")
	f.config.Folders = append(f.config.Folders, Folder{Path: f.path("inner")})
	f.run()
	f.write("inner/d.wav")
	f.await("a.wav", "inner/b.wav", "inner2/c.wav", "inner/d.wav")
	f.must(f.watcher.Scan(t.Context()))
	f.expectReports(each("ready", f.known()...)...)
	if f.ledger.owners[f.path("inner/d.wav")] != f.path("inner") || f.ledger.owners[f.path("inner2/c.wav")] != f.root {
		t.Error(f.ledger.owners)
	}
}

// refusing is the system's events, with every new watch answered by an error or, if that is nil, ignored.
type refusing struct {
	eventSource
	answer error
}

func (r refusing) Add(string) error { return r.answer }

func TestScansCarryOnWithoutEventsAndTheStatusSaysWhy(t *testing.T) {
	for words, answer := range map[string]error{"max_user_watches": syscall.ENOSPC, "sends no events": nil, "not available": syscall.EMFILE} {
		f := newFixture(t, "a.wav")
		f.config.ScanEvery = 2 * settle
		f.listen = func() (eventSource, error) {
			if errors.Is(answer, syscall.EMFILE) {
				return nil, answer
			}
			source, err := openSystemEvents()
			return refusing{source, answer}, err
		}
		f.run()
		f.write("sub/b.wav")
		f.await("a.wav", "sub/b.wav")
		f.awaitProblem(words)
	}
}

func TestChangesWaitWhileTheyCannotBeRecorded(t *testing.T) {
	f := newFixture(t)
	f.ledger.failure = syscall.ENOSPC
	f.run()
	f.write("a.wav")
	f.awaitProblem("cannot be recorded")
	f.ledger.locked(func() { f.ledger.failure = nil })
	f.await("a.wav")
	f.expectReports("ready a.wav")
}

func manyNames(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%d/%d/%d.wav", i%7, i%30, i)
	}
	return names
}

func TestTwentyThousandFilesDroppedAtOnceAreEachReportedOnce(t *testing.T) {
	names := manyNames(20000)
	f := newFixture(t, names[:210]...)
	f.config.Settle = time.Second
	f.run()
	// Nothing reads the events meanwhile, so the kernel's queue really overflows.
	f.watcher.folders[0].hints.mu.Lock()
	f.write(names[210:]...)
	f.watcher.folders[0].hints.mu.Unlock()
	f.await(names...)
	f.must(f.watcher.Scan(t.Context()))
	f.expectReports(each("ready", names...)...)
}

func TestEventsAloneKeepUpWithRandomChanges(t *testing.T) {
	f := newFixture(t, "anchor.wav")
	f.run()
	random := rand.New(rand.NewPCG(1, 2))
	name := func() string {
		return filepath.Join([]string{"a", "b", "c"}[random.IntN(3)], []string{"", "x", "y"}[random.IntN(3)])
	}
	for range 12 {
		for range 25 {
			// Some of these fail, as when the target exists, and that is as good as any other outcome.
			switch random.IntN(5) {
			case 0:
				_ = os.Rename(f.path(name()), f.path(name()))
			case 1:
				_ = os.RemoveAll(f.path(name()))
			default:
				f.write(filepath.Join(name(), fmt.Sprintf("%d.wav", random.IntN(3))))
			}
			time.Sleep(time.Duration(random.IntN(3)) * time.Millisecond)
		}
		var present []string
		f.must(filepath.WalkDir(f.root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				present = append(present, path)
			}
			return err
		}))
		f.await(f.relative(present)...)
	}
}

func BenchmarkRescanOf100000Files(b *testing.B) {
	f := newFixture(b, manyNames(100000)...)
	f.scan()
	for b.Loop() {
		f.must(f.watcher.Scan(b.Context()))
	}
}

func TestLargeFoldersShareOneAllowanceOfCPU(t *testing.T) {
	w := &Watcher{}
	for _, scan := range []time.Duration{time.Second, time.Second, time.Second, time.Millisecond} {
		f := &folder{watcher: w}
		f.scanTime.Store(int64(scan))
		w.folders = append(w.folders, f)
	}
	if large, small := w.folders[0].interval(), w.folders[3].interval(); large < 10*time.Minute || small != minInterval {
		t.Errorf("a large folder is scanned every %v, and a small one every %v", large, small)
	}
}
