package main

import (
	"fmt"
	"os"
	"testing"

	"indexd/internal/contract"
)

func TestTheDemoNeedsNoFFmpegAndLeavesNothing(t *testing.T) {
	s, temporary := newSite(t), t.TempDir()
	s.env = []string{"PATH=" + t.TempDir(), "TMPDIR=" + temporary}
	d := s.start("demo").answering()

	found := fetch[contract.Results](d, "/search?speaker=okafor")
	if found.Total < 2 {
		t.Fatalf("found %+v", found)
	}
	hit := found.Hits[0]
	d.expect(fmt.Sprintf("/api/v1/recordings/%d/audio?start=%f&end=%f", hit.RecordingID, hit.Turns[0].Start, hit.Turns[0].End), "RIFF")
	d.expect("/?speaker=okafor", "Morning Report")
	if recurring := fetch[contract.RecurringVoices](d, "/recurring"); recurring.Total == 0 {
		t.Error("the forecaster is not up for review")
	}
	d.stop()

	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("the demo left %v", left)
	}
	if _, err := os.Stat(s.data); err == nil {
		t.Error("the demo made the usual data folder")
	}
}
