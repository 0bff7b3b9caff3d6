package archive

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/job"
	"indexd/internal/lists"
	"indexd/internal/refusal"
	"indexd/internal/testkit"
	"indexd/pipeline/audio"
)

func (r *rig) airings(name string) []string {
	return lists.Map(r.recording(name).Airings, func(a contract.Airing) string {
		text := fmt.Sprintf("%s %s +%d", a.Station, filepath.Base(a.Path), len(a.Copies))
		if !a.AiredGuessed {
			text += " " + *a.Aired
		}
		if a.AudioGone {
			text += " gone"
		}
		return strings.TrimSpace(text)
	})
}

func TestInvariant1NothingInAWatchedFolderIsTouched(t *testing.T) {
	r := newRig(t)
	r.put("a/1984-06-02.wav", talk("one"))
	r.put("b/broken.wav", script{Fault: &job.Fault{Reason: "not audio", Remedy: job.SetAside}})
	listing := func() (files []string) {
		check(filepath.Walk(r.dir, func(path string, info os.FileInfo, err error) error {
			content, _ := os.ReadFile(path)
			files = append(files, fmt.Sprint(path, info.Mode(), info.ModTime(), string(content)))
			return err
		}))
		return files
	}
	before := listing()
	r.scan()
	r.name("a/1984-06-02.wav", 0, "Ada")
	must(r.Recordings.EditAiring(r.ctx, r.recording("a/1984-06-02.wav").Airings[0].AiringID, contract.AiringEdit{Title: new("News")}))
	check(r.Library.Delete(r.ctx, r.id("Ada")))
	must(r.Recordings.PurgeGone(r.ctx))
	must(r.Check(r.ctx))
	_, err := Open(r.ctx, Options{Data: r.file("data"), Folders: r.options.Folders})
	equal(t, "a data folder in a watched folder is refused", errors.Is(err, refusal.ErrInvalid), true)
	equal(t, "the folder", listing(), before)
}

func TestInvariant2ARecordingIsKnownByItsAudio(t *testing.T) {
	r := newRig(t)
	r.put("in/tape.wav", talk("one"))
	r.scan()
	id := r.recording("in/tape.wav").ID
	r.name("in/tape.wav", 0, "Ada")
	must(r.Recordings.EditAiring(r.ctx, r.recording("in/tape.wav").Airings[0].AiringID, contract.AiringEdit{Aired: new("1984"), Title: new("Harvest")}))
	r.read(job.Analysis)

	retagged := talk("one")
	retagged.Tags.Title = "From the tag"
	for _, step := range []struct {
		path string
		do   func()
	}{
		{"sorted/tape.wav", func() { r.move("in", "sorted") }},
		{"sorted/reel.wav", func() { r.move("sorted/tape.wav", "sorted/reel.wav") }},
		{"sorted/reel.wav", func() { r.put("sorted/reel.wav", retagged) }},
		{"reel.flac", func() { r.put("reel.flac", talk("one")); r.scan(); r.remove("sorted/reel.wav") }},
	} {
		step.do()
		r.scan()
		recording := r.recording(step.path)
		equal(t, step.path+": ID", recording.ID, id)
		equal(t, step.path+": title", recording.Airings[0].Title, "Harvest")
		equal(t, step.path+": airings", r.airings(step.path), []string{filepath.Base(step.path) + " +0 1984"})
		equal(t, step.path+": hits", r.found(contract.Query{Speaker: "Ada"}), []string{"Ada " + step.path + " 0-10 30-40"})
		equal(t, step.path+": counts", r.status().Recordings, contract.Counts{Indexed: 1})
	}
	equal(t, "analysed again", r.read(job.Analysis), nil)
}

func TestReorganisedFoldersAreNotDecodedAgain(t *testing.T) {
	r := newRig(t)
	r.put("old/a.wav", talk("one"))
	check(os.Chtimes(r.file("old/a.wav"), time.Time{}, time.Unix(1e9, 5e8)))
	r.scan()
	r.read(job.Opening)
	r.move("old", "new")
	r.scan()
	equal(t, "decoded", r.read(job.Fingerprint), nil)
	equal(t, "airings", r.airings("new/a.wav"), []string{"a.wav +0"})
}

func TestARepeatIsAnalysedOnceAndAiredTwiceAndCopiesCountOnce(t *testing.T) {
	r := newRig(t, func(o *Options) {
		o.Folders = append(o.Folders, folders.Settings{Path: filepath.Join(o.Folders[0].Path, "two"), Station: "Radio 2", Zone: "UTC"})
	})
	for _, name := range []string{"2019-03-05_0700.wav", "backup/2019-03-05_0700.wav", "2019-03-05/x.wav", "undated.wav", "2019-03-09_2200.wav", "two/2019-03-05_0700.wav"} {
		r.put(name, talk("one"))
	}
	run := must(r.Reindex.RunNow(r.ctx))
	equal(t, "analyses, and those that the run reports", []int{len(r.read(job.Analysis)), run.Analysed}, []int{1, 1})
	equal(t, "airings", r.airings("undated.wav"), []string{
		"x.wav +3 2019-03-05T07:00:00+01:00", "Radio 2 2019-03-05_0700.wav +0 2019-03-05T07:00:00Z", "2019-03-09_2200.wav +0 2019-03-09T22:00:00+01:00",
	})
	r.name("undated.wav", 1, "Ben")
	equal(t, "hits", r.search(contract.Query{Speaker: "Ben"}).Total, 3)
	equal(t, "talk time", must(r.Search.Totals(r.ctx, contract.Query{}, contract.BySpeaker)).Rows[0].Seconds, 3*16.0)
}

func TestWhatALoggerDeletesStaysUntilItIsPurged(t *testing.T) {
	r := newRig(t)
	s := talk("one")
	s.Voices[0].Print = []byte("a voiceprint that is long enough to be looked for in the bytes of the data folder, byte by byte")
	r.put("2019-03-05.wav", s)
	r.put("2019-04-05.wav", s)
	r.put("2019-05-05.wav", talk("two"))
	check(r.watch.Scan(r.ctx))
	check(r.Queue.Drain(r.ctx))
	r.name("2019-03-05.wav", 0, "Ada")
	id := r.recording("2019-03-05.wav").ID
	_, err := r.Recordings.Purge(r.ctx, id)
	equal(t, "purging what is there is refused", errors.Is(err, refusal.ErrConflict), true)

	r.remove("2019-03-05.wav")
	check(r.watch.Scan(r.ctx))
	check(r.Settle(r.ctx))
	equal(t, "airings", r.airings("2019-03-05.wav"), []string{"2019-03-05.wav +0 2019-03-05 gone", "2019-04-05.wav +0 2019-04-05"})
	equal(t, "counts", r.status().Recordings, contract.Counts{Indexed: 2, Missing: 1})
	equal(t, "totals", must(r.Search.Totals(r.ctx, contract.Query{}, contract.BySpeaker)).ConfirmedSeconds, 40.0)
	equal(t, "listed as gone", must(r.Search.Recordings(r.ctx, contract.Query{}, true)).Total, 1)
	equal(t, "purged", must(r.Recordings.Purge(r.ctx, id)), 1)
	equal(t, "hits", r.found(contract.Query{}), []string{"Ada 2019-04-05.wav 0-10 30-40"})
	equal(t, "the voiceprint is kept for the other airing", r.onDisk(s.Voices[0].Print), true)

	r.remove("2019-04-05.wav")
	check(r.watch.Scan(r.ctx))
	_, err = r.Recordings.Media(r.ctx, id)
	equal(t, "playback is refused", errors.Is(err, refusal.ErrOffline), true)
	equal(t, "purged", must(r.Recordings.PurgeGone(r.ctx)), 1)
	equal(t, "hits", r.found(contract.Query{}), nil)
	equal(t, "the voiceprint is on the disk", r.onDisk(s.Voices[0].Print), false)
}

func TestAFileThatIsOverwrittenIsAnotherRecording(t *testing.T) {
	r := newRig(t)
	r.put("monday.wav", talk("last week"))
	r.scan()
	r.name("monday.wav", 0, "Ada")
	r.put("monday.wav", talk("this week, longer"))
	r.scan()
	equal(t, "labels", r.labels("monday.wav"), []string{"unknown-1 0-10 30-40", "unknown-2 12-28"})
	equal(t, "last week's audio is gone", r.search(contract.Query{Speaker: "Ada"}).Hits[0].AudioGone, true)

	r.put("monday.wav", script{Fault: &job.Fault{Reason: "not audio", Remedy: job.SetAside}})
	r.scan()
	equal(t, "counts", r.status().Recordings, contract.Counts{Failed: 1, Missing: 2})
}

func TestInvariant9AnOfflineFolderRemovesNothing(t *testing.T) {
	r := newRig(t)
	r.put("a.wav", talk("one"))
	r.scan()
	r.name("a.wav", 0, "Ada")
	r.read(job.Opening)
	plugIn := r.unplug()
	r.restart()
	r.scan()
	equal(t, "online", r.status().Folders[0].Online, false)
	equal(t, "counts", r.status().Recordings, contract.Counts{Indexed: 1})
	equal(t, "audio gone", r.search(contract.Query{Speaker: "Ada"}).Hits[0].AudioGone, false)
	plugIn()
	r.scan()
	equal(t, "online", r.status().Folders[0].Online, true)
	equal(t, "read again", r.read(job.Opening), nil)
}

func TestANewExclusionHidesWhatIsIndexedAndLosesNoDecision(t *testing.T) {
	r := newRig(t)
	r.put("drafts/a.wav", talk("one"))
	r.scan()
	r.name("drafts/a.wav", 0, "Ada")
	r.restart(func(o *Options) { o.Folders[0].Exclude = []string{"drafts"} })
	r.scan()
	equal(t, "hits", r.found(contract.Query{}), nil)
	equal(t, "counts", r.status().Recordings, contract.Counts{})
	r.restart(func(o *Options) { o.Folders[0].Exclude = nil })
	r.scan()
	equal(t, "hits", r.found(contract.Query{}), []string{"Ada drafts/a.wav 0-10 30-40"})
}

func TestAFoldersNewSettingsApplyToWhatIsIndexed(t *testing.T) {
	r := newRig(t)
	r.put("tape 020684.wav", talk("one"))
	r.scan()
	r.read(job.Opening)
	r.restart(func(o *Options) { o.Folders[0].Station, o.Folders[0].DatePattern = "Radio 1", "tape %d%m%y" })
	r.scan()
	equal(t, "airings", r.airings("tape 020684.wav"), []string{"Radio 1 tape 020684.wav +0 1984-06-02"})
	equal(t, "read again", r.read(job.Opening), nil)

	r.restart(func(o *Options) { o.Folders = nil })
	equal(t, "a command's folders", must(r.Search.Choices(r.ctx)), &contract.Choices{Stations: []string{"Radio 1"}, Folders: []string{r.dir}, Groups: []string{}})
}

func TestDatesAndTitlesAreCorrectedFromASpreadsheet(t *testing.T) {
	r := newRig(t)
	for i, name := range []string{"a/one.wav", "a/Two.wav", "a/same.wav", "b/same.wav"} {
		r.put(name, talk(fmt.Sprint(i)))
	}
	r.scan()
	report := must(r.Recordings.ImportDates(r.ctx, strings.NewReader("\uFEFFPath;Date;Title\r\na\\one.wav;1984-06-02 07:30;Café\r\ntwo.WAV;1950;\r\nsame.wav;1960;\r\nnone.wav;1960;\r\nb/same.wav;02/06/1984;\r\n")))
	equal(t, "corrected", report.Corrected, 2)
	for i, want := range []string{"line 4: same.wav may be", "line 5: none.wav is not indexed", "two ways"} {
		equal(t, report.Refused[i], strings.Contains(report.Refused[i], want), true)
	}
	equal(t, "airings", slices.Concat(r.airings("a/one.wav"), r.airings("a/Two.wav")), []string{"one.wav +0 1984-06-02T07:30:00+02:00", "Two.wav +0 1950"})
	equal(t, "found by title", must(r.Search.Recordings(r.ctx, contract.Query{Text: "cafe"}, false)).Total, 1)

	airing := must(r.Recordings.EditAiring(r.ctx, r.recording("a/Two.wav").Airings[0].AiringID, contract.AiringEdit{Aired: new("")}))
	equal(t, "the source once the correction is taken back", airing.AiredSource, "file time")
}

func TestInvariant2AFileThatIsAppendedToStaysOneRecording(t *testing.T) {
	r := newRig(t)
	start := slices.Concat(take(t, ada, 0), take(t, ben, 0))
	r.putAudio("current.wav", start)
	r.scan()
	id := r.recording("current.wav").ID
	r.correct(contract.Assign, "current.wav", 1, 5, "Ada")

	start = slices.Concat(start, take(t, cleo, 0), take(t, ada, 1), take(t, ben, 1), take(t, cleo, 1))
	r.putAudio("current.wav", start)
	r.scan()
	r.remove("current.wav")
	r.putAudio("2019-03-05.wav", start, take(t, dev, 0))
	r.scan()

	recording := r.recording("2019-03-05.wav")
	equal(t, "ID and length", []float64{float64(recording.ID), recording.Duration}, []float64{float64(id), 7 * takeSeconds})
	equal(t, "confirmed time", r.search(contract.Query{Speaker: "Ada"}).Hits[0].ConfirmedSeconds, 4.0)
	equal(t, "counts", r.status().Recordings, contract.Counts{Indexed: 1})
}

func TestAMasterAndItsAccessCopyCountOnce(t *testing.T) {
	for _, masterFirst := range []bool{true, false} {
		r := newRig(t, withRealReader)
		source := clipOf(t, take(t, ada, 0), take(t, ben, 0), take(t, ada, 1)).Path
		steps := []func(){
			func() { testkit.Copy(t, source, r.file("masters/1984-06-02 news.wav")) },
			func() {
				testkit.FFmpeg(t, "-i", source, "-af", "volume=-4dB", "-b:a", "48k", r.file("1984-06-02 News.mp2"))
			},
		}
		if !masterFirst {
			slices.Reverse(steps)
		}
		for _, step := range steps {
			step()
			r.scan()
		}
		// Another programme of the same name, date and length is no copy.
		r.putAudio("regional/1984-06-02 news.wav", take(t, ada, 0), take(t, ben, 0), take(t, cleo, 1))
		r.scan()
		equal(t, "airings", r.airings("1984-06-02 News.mp2"), []string{"1984-06-02 news.wav +1 1984-06-02"})
		equal(t, "listed", must(r.Search.Recordings(r.ctx, contract.Query{}, false)).Total, 2)
	}
}

func TestSilenceIsIndexedWithNoVoices(t *testing.T) {
	r := newRig(t, withRealReader)
	r.putAudio("silence.wav", make([]float32, 3*audio.Rate))
	r.scan()
	equal(t, "lanes", r.labels("silence.wav"), []string{})
	equal(t, "listed", must(r.Search.Recordings(r.ctx, contract.Query{}, false)).Total, 1)
}
