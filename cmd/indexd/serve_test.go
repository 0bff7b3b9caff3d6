package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"indexd/internal/contract"
	"indexd/internal/rttm"
	"indexd/internal/testkit"
	"indexd/internal/timeline"
)

func TestTheMainJob(t *testing.T) {
	s := newSite(t)
	enrol, programmes := testkit.WAV(t, "newsroom", "enrol"), []string{"news-01", "news-02"}
	s.run("enroll", "--from", enrol)
	d := s.serve()
	for _, name := range programmes {
		testkit.Copy(t, testkit.Corpus(t, "newsroom", "programmes", name+".opus"), filepath.Join(s.watched, "2019", name+".opus"))
	}
	untouched := snapshot(t, s.watched)
	d.awaitFiles(contract.Counts{Indexed: len(programmes)})

	var spoken, named, right float64
	for _, name := range programmes {
		truth := referenceTurns(t, name)
		for _, speaker := range fetch[contract.SpeakerList](d, "/speakers").Speakers {
			found := fetch[contract.Results](d, "/search?"+url.Values{"speaker": {speaker.Name}}.Encode())
			said, claimed, both := overlap(truth, speaker.Name, filepath.Join(s.watched, "2019", name+".opus"), found.Hits)
			spoken, named, right = spoken+said, named+claimed, right+both
		}
	}
	t.Logf("enrolled people speak for %.0f s; %.0f s were named, %.0f s rightly", spoken, named, right)
	if right < 0.9*named || right < 0.6*spoken || spoken == 0 {
		t.Error("want nine tenths of the named time right, and six tenths of the spoken time found")
	}

	before := s.findings()
	d.stop()
	if after := s.findings(); after != before {
		t.Errorf("with the daemon:\n%s\nwithout:\n%s", before, after)
	}
	d = s.serve()
	s.run("reindex")
	if status := d.awaitFiles(contract.Counts{Indexed: len(programmes)}); status.Queue.TotalAnalysed != 0 {
		t.Errorf("a restart analysed %d files again", status.Queue.TotalAnalysed)
	}
	d.stop()
	if now := snapshot(t, s.watched); now != untouched {
		t.Errorf("the watched folder was\n%s\nand is\n%s", untouched, now)
	}
}

func referenceTurns(t *testing.T, programme string) []timeline.Turn {
	t.Helper()
	file, err := os.Open(testkit.Corpus(t, "newsroom", "programmes", programme+".rttm"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	turns, err := rttm.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	return turns
}

// overlap gives the seconds for which a speaker speaks in a file, is said to, and both.
func overlap(truth []timeline.Turn, speaker, path string, hits []contract.Hit) (said, claimed, both float64) {
	var found []timeline.Turn
	for _, hit := range hits {
		if hit.Path == path && hit.Speaker == speaker {
			found, claimed = append(found, hit.Turns...), claimed+hit.Seconds
		}
	}
	for _, real := range truth {
		if real.Label != speaker {
			continue
		}
		said += real.End - real.Start
		for _, turn := range found {
			both += max(0, min(turn.End, real.End)-max(turn.Start, real.Start))
		}
	}
	return said, claimed, both
}

func TestASecondDaemonIsRefusedAndHarmsNothing(t *testing.T) {
	s := newSite(t)
	first := s.serve()
	if _, err := s.try("serve"); err == nil || !strings.Contains(err.Error(), "another daemon is already running") {
		t.Errorf("the second daemon gave %v", err)
	}
	if !printed[contract.Status](s, "status").Daemon {
		t.Error("commands no longer reach the first daemon")
	}
	other := newSite(t)
	if _, err := other.try("serve", "--listen", strings.TrimPrefix(first.URL, "http://")); err == nil || !strings.Contains(err.Error(), "--listen") {
		t.Errorf("a port in use gave %v", err)
	}
	first.stop()
}

func TestADataFolderInAWatchedFolderIsRefused(t *testing.T) {
	s := newSite(t)
	s.data = filepath.Join(s.watched, "data")
	untouched := snapshot(t, s.watched)
	if _, err := s.try("serve"); err == nil || snapshot(t, s.watched) != untouched {
		t.Errorf("got %v, and the watched folder is now\n%s", err, snapshot(t, s.watched))
	}
}

func TestCommandsRunAtOnceWhileADaemonStarts(t *testing.T) {
	s := newSite(t)
	s.data = filepath.Join(s.data, strings.Repeat("too long for a socket ", 6)+"path")
	const people = 4
	var commands errgroup.Group
	for i := range people {
		clip := filepath.Join(t.TempDir(), "clip.wav")
		cut(t, "enrol/reader-3663/clip", float64(i), float64(i)+12, clip)
		commands.Go(func() error {
			_, enrolErr := s.try("enroll", fmt.Sprint("Person ", i), clip)
			// A search that came before every enrolment would rightly find no archive.
			_, err := s.try("search", "person")
			return errors.Join(enrolErr, err)
		})
	}
	d := s.serve()
	d.must(commands.Wait())
	if got := printed[contract.Status](s, "status"); got.Speakers != people || !got.Daemon {
		t.Errorf("got %+v", got)
	}
	d.kill()
	if got := printed[contract.Status](s, "status"); got.Speakers != people || got.Daemon {
		t.Errorf("beside a dead daemon's socket, got %+v", got)
	}
}
