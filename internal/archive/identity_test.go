package archive

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/job"
	"indexd/internal/refusal"
)

func TestInvariant1NothingInAWatchedFolderIsTouched(t *testing.T) {
	r := newRig(t)
	r.Put("a/1984-06-02.wav", Talk("one"))
	r.Put("b/broken.wav", Script{Fault: &job.Fault{Reason: "not audio", Remedy: job.SetAside}})
	listing := func() (files []string) {
		Check(filepath.Walk(r.Dir, func(path string, info os.FileInfo, err error) error {
			content, _ := os.ReadFile(path)
			files = append(files, fmt.Sprint(path, info.Mode(), info.ModTime(), string(content)))
			return err
		}))
		return files
	}
	before := listing()
	r.scan()
	r.Name("a/1984-06-02.wav", 0, "Ada")
	Must(r.Recordings.EditAiring(r.Ctx, r.recording("a/1984-06-02.wav").Airings[0].AiringID, contract.AiringEdit{Title: new("News")}))
	Check(r.Library.Delete(r.Ctx, r.SpeakerID("Ada")))
	Must(r.Purge(r.Ctx, ""))
	Must(r.Check(r.Ctx))
	_, err := Open(r.Ctx, Options{Data: r.File("data"), Folders: r.options.Folders})
	Equal(t, "a data folder in a watched folder is refused", errors.Is(err, refusal.ErrInvalid), true)
	Equal(t, "the folder", listing(), before)
}

func TestInvariant2ARecordingIsKnownByItsAudio(t *testing.T) {
	r := newRig(t)
	r.Put("in/tape.wav", Talk("one"))
	r.scan()
	id := r.RecordingID("in/tape.wav")
	r.Name("in/tape.wav", 0, "Ada")
	Must(r.Recordings.EditAiring(r.Ctx, r.recording("in/tape.wav").Airings[0].AiringID, contract.AiringEdit{Aired: new("1984"), Title: new("Harvest")}))
	r.Workers.Read(job.Analysis)

	retagged := Talk("one")
	retagged.Tags.Title = "From the tag"
	for _, step := range []struct {
		path string
		do   func()
	}{
		{"sorted/tape.wav", func() { r.Move("in", "sorted") }},
		{"sorted/reel.wav", func() { r.Move("sorted/tape.wav", "sorted/reel.wav") }},
		{"sorted/reel.wav", func() { r.Put("sorted/reel.wav", retagged) }},
		{"reel.flac", func() { r.Put("reel.flac", Talk("one")); r.scan(); r.Remove("sorted/reel.wav") }},
	} {
		step.do()
		r.scan()
		recording := r.recording(step.path)
		Equal(t, step.path+": ID", recording.ID, id)
		Equal(t, step.path+": title", recording.Airings[0].Title, "Harvest")
		Equal(t, step.path+": airings", r.AiringTexts(step.path), []string{filepath.Base(step.path) + " +0 1984"})
		Equal(t, step.path+": hits", r.found(contract.Query{Speaker: "Ada"}), []string{"Ada " + step.path + " 0-10 30-40"})
		Equal(t, step.path+": counts", r.status().Recordings, contract.Counts{Indexed: 1})
	}
	Equal(t, "analysed again", r.Workers.Read(job.Analysis), nil)
}

func TestARepeatIsAnalysedOnceAndAiredTwiceAndCopiesCountOnce(t *testing.T) {
	r := newRig(t, func(o *Options) {
		o.Folders = append(o.Folders, folders.Settings{Path: filepath.Join(o.Folders[0].Path, "two"), Station: "Radio 2", Zone: "UTC"})
	})
	for _, name := range []string{"2019-03-05_0700.wav", "backup/2019-03-05_0700.wav", "2019-03-05/x.wav", "undated.wav", "2019-03-09_2200.wav", "two/2019-03-05_0700.wav"} {
		r.Put(name, Talk("one"))
	}
	run := Must(r.Reindex.RunNow(r.Ctx))
	Equal(t, "analyses, and those that the run reports", []int{len(r.Workers.Read(job.Analysis)), run.Analysed}, []int{1, 1})
	Equal(t, "airings", r.AiringTexts("undated.wav"), []string{
		"x.wav +3 2019-03-05T07:00:00+01:00", "Radio 2 2019-03-05_0700.wav +0 2019-03-05T07:00:00Z", "2019-03-09_2200.wav +0 2019-03-09T22:00:00+01:00",
	})
	r.Name("undated.wav", 1, "Ben")
	Equal(t, "hits", r.search(contract.Query{Speaker: "Ben"}).Total, 3)
	Equal(t, "talk time", Must(r.Search.Totals(r.Ctx, contract.Query{}, contract.BySpeaker)).Rows[0].Seconds, 3*16.0)
}

func TestWhatALoggerDeletesStaysUntilItIsPurged(t *testing.T) {
	r := newRig(t)
	s := Talk("one")
	s.Voices[0].Print = PrintOfTake(t, Ada, 0)
	r.Put("2019-03-05.wav", s)
	r.Put("2019-04-05.wav", s)
	r.Put("2019-05-05.wav", Talk("two"))
	Check(r.watch.Scan(r.Ctx))
	Check(r.Queue.Drain(r.Ctx))
	r.Name("2019-03-05.wav", 0, "Ada")
	id := r.RecordingID("2019-03-05.wav")
	_, err := r.Recordings.Purge(r.Ctx, id)
	Equal(t, "purging what is there is refused", errors.Is(err, refusal.ErrConflict), true)

	r.Remove("2019-03-05.wav")
	Check(r.watch.Scan(r.Ctx))
	Check(r.Settle(r.Ctx))
	Equal(t, "airings", r.AiringTexts("2019-03-05.wav"), []string{"2019-03-05.wav +0 2019-03-05 gone", "2019-04-05.wav +0 2019-04-05"})
	Equal(t, "counts", r.status().Recordings, contract.Counts{Indexed: 2, Missing: 1})
	Equal(t, "totals", Must(r.Search.Totals(r.Ctx, contract.Query{}, contract.BySpeaker)).ConfirmedSeconds, 40.0)
	Equal(t, "listed as gone", Must(r.Search.Recordings(r.Ctx, contract.Query{}, true)).Total, 1)
	Equal(t, "purged", Must(r.Recordings.Purge(r.Ctx, id)), 1)
	Equal(t, "hits", r.found(contract.Query{}), []string{"Ada 2019-04-05.wav 0-10 30-40"})
	Equal(t, "the voiceprint is kept for the other airing", r.OnDisk(s.Voices[0].Print), true)

	r.Remove("2019-04-05.wav")
	Check(r.watch.Scan(r.Ctx))
	_, err = r.Recordings.Media(r.Ctx, id)
	Equal(t, "playback is refused", errors.Is(err, refusal.ErrOffline), true)
	Equal(t, "purged", Must(r.Purge(r.Ctx, "")).Airings, 1)
	Equal(t, "hits", r.found(contract.Query{}), nil)
	Equal(t, "the voiceprint is on the disk", r.OnDisk(s.Voices[0].Print), false)
}

func TestInvariant9AnOfflineFolderRemovesNothing(t *testing.T) {
	r := newRig(t)
	r.Put("a.wav", Talk("one"))
	r.scan()
	r.Name("a.wav", 0, "Ada")
	r.Workers.Read(job.Opening)
	plugIn := r.Unplug()
	r.restart()
	r.scan()
	Equal(t, "online", r.status().Folders[0].Online, false)
	Equal(t, "counts", r.status().Recordings, contract.Counts{Indexed: 1})
	Equal(t, "audio gone", r.search(contract.Query{Speaker: "Ada"}).Hits[0].AudioGone, false)
	plugIn()
	r.scan()
	Equal(t, "online", r.status().Folders[0].Online, true)
	Equal(t, "read again", r.Workers.Read(job.Opening), nil)
}

func TestANewExclusionHidesWhatIsIndexedAndLosesNoCorrection(t *testing.T) {
	r := newRig(t)
	r.Put("drafts/a.wav", Talk("one"))
	r.scan()
	r.Name("drafts/a.wav", 0, "Ada")
	r.restart(func(o *Options) { o.Folders[0].Exclude = []string{"drafts"} })
	r.scan()
	Equal(t, "hits", r.found(contract.Query{}), nil)
	Equal(t, "counts", r.status().Recordings, contract.Counts{})
	r.restart(func(o *Options) { o.Folders[0].Exclude = nil })
	r.scan()
	Equal(t, "hits", r.found(contract.Query{}), []string{"Ada drafts/a.wav 0-10 30-40"})
}

func TestAFoldersNewSettingsApplyToWhatIsIndexed(t *testing.T) {
	r := newRig(t)
	r.Put("tape 020684.wav", Talk("one"))
	r.scan()
	r.Workers.Read(job.Opening)
	r.restart(func(o *Options) { o.Folders[0].Station, o.Folders[0].DatePattern = "Radio 1", "tape %d%m%y" })
	r.scan()
	Equal(t, "airings", r.AiringTexts("tape 020684.wav"), []string{"Radio 1 tape 020684.wav +0 1984-06-02"})
	Equal(t, "read again", r.Workers.Read(job.Opening), nil)

	r.restart(func(o *Options) { o.Folders = nil })
	Equal(t, "a command's folders", Must(r.Search.Choices(r.Ctx)), &contract.Choices{Stations: []string{"Radio 1"}, Folders: []string{r.Dir}, Groups: []string{}})
}

func TestAPathIsFoundHoweverItsAccentsAreStored(t *testing.T) {
	const stored, typed = "Cafe\u0301/Rene\u0301e.wav", "Caf\u00e9/Ren\u00e9e.wav"
	r := newRig(t)
	r.Put(stored, Talk("one"))
	r.scan()
	r.Name(stored, 0, "Ada")
	Equal(t, "the recording", r.recording(typed), r.recording(stored))
	for _, path := range []string{stored, typed} {
		Equal(t, "hits in "+path, r.search(contract.Query{Folder: filepath.Dir(r.File(path))}).Total, 1)
	}
	imported := Must(r.Recordings.ImportDates(r.Ctx, strings.NewReader("path,date\n"+typed+",1984\n")))
	Equal(t, "rows", []int{imported.Corrected, len(imported.Refused)}, []int{1, 0})
}
