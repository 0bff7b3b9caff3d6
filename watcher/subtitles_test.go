package watcher

import (
	"errors"
	"os"
	"testing"
)

func TestSubtitlesAreReportedAsRecordingsAre(t *testing.T) {
	f := newFixture(t, "a.wav", "a.srt", "b/B.EN.VTT", "._a.srt", "a.srt.part")
	f.scan()
	f.expectReports("ready a.wav", "ready a.srt", "ready b/B.EN.VTT")

	f.appendTo("a.srt")
	f.must(os.Remove(f.path("b/B.EN.VTT")))
	f.scan()
	f.expectReports("ready a.srt", "gone b/B.EN.VTT")

	f.config.Folders[0].Exclude = []string{"*.srt"}
	f.scan()
	f.expectReports("excluded a.srt")
}

func TestSubtitlesAreNotTakenAsRecordings(t *testing.T) {
	f := newFixture(t)
	f.restart()
	if !f.watcher.Excluded(f.path("a.srt")) || f.watcher.Excluded(f.path("a.srt.wav")) {
		t.Error("Excluded is wrong about subtitles")
	}
}

func TestSubtitlesLeftInAMountPointDoNotMakeItLookMounted(t *testing.T) {
	f := newFixture(t, "a.wav", "a.srt")
	f.scan()
	f.expectReports("ready a.wav", "ready a.srt")
	f.must(errors.Join(os.Remove(f.path("a.wav")), os.Remove(f.path("a.srt"))))
	f.write("b.srt", "c.srt", "d.vtt")
	f.scan()
	if f.status().Online {
		t.Errorf("%+v", f.status())
	}
	f.expectReports(each("ready", "b.srt", "c.srt", "d.vtt")...)
}

func TestRemovingTheLastSubtitlesOfAFolderLeavesItOnline(t *testing.T) {
	f := newFixture(t, "a.srt")
	f.scan()
	f.must(os.Remove(f.path("a.srt")))
	f.scan()
	if !f.status().Online {
		t.Errorf("%+v", f.status())
	}
	f.expectReports("ready a.srt", "gone a.srt")
}
