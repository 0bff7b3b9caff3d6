package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/testkit"
)

// misreads are files that the released version read otherwise than this one does. They change at 30 s.
var misreads = []struct {
	name  string
	write func(testkit.Streams) string
	// A correction from start to end by the released version's clock belongs from nowStart to nowEnd.
	// If end is 0, that version heard nothing.
	start, end, nowStart, nowEnd float64
}{
	{"gap.mp3", func(s testkit.Streams) string { return s.RateChange("a.mp3", 22050, 44100) }, 70.1, 80.1, 40, 50},
	{"stretched.aac", func(s testkit.Streams) string { return s.RateChange("a.aac", 44100, 48000) }, 46.3, 57.2, 45, 55},
	{"shrunk.aac", func(s testkit.Streams) string { return s.RateChange("a.aac", 48000, 44100) }, 43.8, 53, 45, 55},
	{"wrap.ts", testkit.Streams.ClockWrap, 40.3, 50.3, 10, 20},
	{"pid.ts", testkit.Streams.PIDChange, 10, 20, 10, 20},
	{"tracks.mp4", func(s testkit.Streams) string { return s.TwoTracks("a.mp4", "") }, 10, 20, 10, 20},
	{"silent.mkv", testkit.Streams.SilentFirstTrack, 0, 0, 0, 0},
	{"late.opus", func(s testkit.Streams) string { return s.LateClock("a.opus") }, 0, 0, 0, 0},
}

func TestInvariant12AFileThatIsNowReadOtherwiseKeepsItsRecordingAndCorrections(t *testing.T) {
	s := newSite(t)
	s.binary = testkit.BinaryAt(t, releasedCommit)
	for i, file := range misreads {
		speech := filepath.Join(t.TempDir(), "speech.wav")
		cut(t, "programmes/news-01", float64(20+50*i), float64(80+50*i), speech)
		testkit.Copy(t, file.write(testkit.Streams{T: t, Source: speech, Change: 30}), filepath.Join(s.watched, file.name))
	}
	// A copy must end up in the same recording.
	testkit.Copy(t, filepath.Join(s.watched, "gap.mp3"), filepath.Join(s.watched, "2019-03-05.mp3"))
	s.run("reindex")
	ids := map[string]int64{}
	for _, airing := range printed[contract.RecordingList](s, "recordings").Airings {
		for _, path := range append(airing.Copies, airing.Path) {
			ids[filepath.Base(path)] = airing.RecordingID
		}
		s.run("dates", "set", fmt.Sprint(airing.AiringID), "--title", fmt.Sprint("Tape ", airing.RecordingID))
	}
	for _, file := range misreads {
		if file.end > 0 {
			s.run("correct", "assign", "Guest", "--recording", fmt.Sprint(ids[file.name]), "--span", fmt.Sprintf("%g-%g", file.start, file.end))
		}
	}

	s.binary = ""
	// The upgrade alone must bring the new analyses, whatever else has touched the files.
	if err := os.Chmod(filepath.Join(s.watched, "pid.ts"), 0o400); err != nil {
		t.Fatal(err)
	}
	d := s.serve()
	for _, file := range misreads {
		var recording contract.Recording
		d.await(file.name+" has all its speech", func() bool {
			status := fetch[contract.Status](d, "/status")
			if status.Reindex.Last == nil || status.Reindex.Running || status.Recordings != (contract.Counts{Indexed: len(misreads) + 1}) {
				return false
			}
			recording = printed[contract.Recording](s, "recordings", "show", filepath.Join(s.watched, file.name))
			return true
		})
		heard := slices.ContainsFunc(recording.Lanes, func(lane contract.Lane) bool { return covers(lane.Turns, 33) || covers(lane.Turns, 34) })
		if !heard || math.Abs(recording.Duration-60) > 0.5 {
			t.Errorf("%s was not analysed again: %+v", file.name, recording.Lanes)
		}
		if id, indexed := ids[file.name]; indexed && (recording.ID != id || len(recording.Airings) != 1 || recording.Airings[0].Title != fmt.Sprint("Tape ", id)) {
			t.Errorf("%s was recording %d, and is %d with %+v", file.name, id, recording.ID, recording.Airings)
		}
		if file.end == 0 {
			continue
		}
		if len(recording.Decisions) != 1 || len(recording.Decisions[0].Spans) != 1 {
			t.Fatalf("%s has the corrections %+v", file.name, recording.Decisions)
		}
		if got := recording.Decisions[0].Spans[0]; max(math.Abs(got.Start-file.nowStart), math.Abs(got.End-file.nowEnd)) > 0.2 {
			t.Errorf("%s has its correction at %v, want it from %g to %g", file.name, got, file.nowStart, file.nowEnd)
		}
	}
}
