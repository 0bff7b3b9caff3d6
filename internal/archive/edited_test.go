package archive

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/job"
	"indexd/internal/refusal"
	"indexd/internal/testkit"
	"indexd/pipeline/audio"
)

// programme is a minute of five turns: Ada, Ben, Cleo, Dev and Ada again.
func programme(t testing.TB) []float32 {
	return slices.Concat(Take(t, Ada, 0), Take(t, Ben, 0), Take(t, Cleo, 0), Take(t, Dev, 0), Take(t, Ada, 1))
}

func between(samples []float32, start, end float64) []float32 {
	return samples[int(start*audio.Rate):int(end*audio.Rate)]
}

// expectSpans checks a file's corrections, the oldest first, to 0.15 s. Each has pairs of times.
func (r *rig) expectSpans(what, name string, want ...[]float64) {
	r.T.Helper()
	var got [][]float64
	for _, decision := range slices.Backward(r.recording(name).Decisions) {
		var times []float64
		for _, s := range decision.Spans {
			times = append(times, s.Start, s.End)
		}
		got = append(got, times)
	}
	if !slices.EqualFunc(got, want, func(a, b []float64) bool {
		return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) <= 0.15 })
	}) {
		r.T.Errorf("%s: the corrections are at %v, want %v", what, got, want)
	}
}

func (r *rig) corrections() int { return len(Must(r.Labels.Corrections(r.Ctx, contract.Page{}))) }

func TestInvariant6CorrectionsFollowTheAudioOfAnEditedFile(t *testing.T) {
	whole, other := programme(t), Take(t, Dev, 3)
	for name, c := range map[string]struct {
		parts           [][]float32
		ben, cleo, last []float64
	}{
		"tail cut":       {[][]float32{between(whole, 0, 55.4)}, []float64{13, 23}, []float64{24, 36}, []float64{50, 55.4}},
		"head cut":       {[][]float32{between(whole, 15.37, 60)}, []float64{0, 7.63}, []float64{8.63, 20.63}, []float64{34.63, 43.63}},
		"a turn cut":     {[][]float32{between(whole, 0, 24), between(whole, 36, 60)}, []float64{13, 23}, nil, []float64{38, 47}},
		"part of a turn": {[][]float32{between(whole, 0, 27.3), between(whole, 32.1, 60)}, []float64{13, 23}, []float64{24, 31.2}, []float64{45.2, 54.2}},
		"leader added":   {[][]float32{between(other, 0, 6.42), whole}, []float64{19.42, 29.42}, []float64{30.42, 42.42}, []float64{56.42, 65.42}},
		"turn replaced":  {[][]float32{between(whole, 0, 24), other, between(whole, 36, 60)}, []float64{13, 23}, nil, []float64{50, 59}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, withRealReader)
			r.PutAudio("tape.wav", whole)
			r.scan()
			id := r.RecordingID("tape.wav")
			r.Correct(contract.Assign, "tape.wav", 13, 23, "Ben")
			r.Correct(contract.Assign, "tape.wav", 24, 36, "Cleo")
			r.Correct(contract.Nobody, "tape.wav", 50, 59, "")
			Must(r.Recordings.EditAiring(r.Ctx, r.recording("tape.wav").Airings[0].AiringID, contract.AiringEdit{Aired: new("1984"), Title: new("Harbour")}))

			r.PutAudio("tape.wav", c.parts...)
			r.scan()
			r.expectSpans("after the edit", "tape.wav", c.ben, c.cleo, c.last)
			Equal(t, "ID", r.RecordingID("tape.wav"), id)
			Equal(t, "airing", append(r.AiringTexts("tape.wav"), r.recording("tape.wav").Airings[0].Title), []string{"tape.wav +0 1984", "Harbour"})
			Equal(t, "counts", r.status().Recordings, contract.Counts{Indexed: 1})

			r.PutAudio("tape.wav", whole)
			r.scan()
			r.expectSpans("with the original back", "tape.wav", []float64{13, 23}, []float64{24, 36}, []float64{50, 59})
		})
	}
}

func TestASampleStaysTiedToItsSpeechOrToNone(t *testing.T) {
	r, whole := newRig(t, withRealReader), programme(t)
	r.PutAudio("tape.wav", whole)
	r.scan()
	for name, start := range map[string]float64{"Ben": 12, "Cleo": 24} {
		Must(r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: name}, Clips: []contract.Clip{{RecordingID: r.RecordingID("tape.wav"), Start: start + 0.5, End: start + 11.5}}}))
	}
	sampleOf := func(name string) (sample catalog.Sample) {
		r.View(func(tx *catalog.Tx) { sample = tx.Samples(r.SpeakerID(name))[0] })
		return sample
	}
	ben, cleo := sampleOf("Ben"), sampleOf("Cleo")
	r.PutAudio("tape.wav", between(whole, 17, 60))
	r.scan()
	ben.Recording = 0
	for i := range cleo.Spans {
		cleo.Spans[i].Start, cleo.Spans[i].End = cleo.Spans[i].Start-17_000, cleo.Spans[i].End-17_000
	}
	Equal(t, "the samples", []catalog.Sample{sampleOf("Ben"), sampleOf("Cleo")}, []catalog.Sample{ben, cleo})
}

func TestNoSampleIsCutByTheTimesOfAnOlderReaderThatMetDamage(t *testing.T) {
	r := newRig(t, withRealReader)
	r.PutAudio("tape.wav", Take(t, Ada, 0))
	r.scan()
	r.Tamper("UPDATE recordings SET settings = '{}', damage = 'it has gaps'")
	enrolled := Must(r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: "Ada"}, Clips: []contract.Clip{{VoiceID: r.Voices("tape.wav")[0].ID}}}))
	Equal(t, "the sample has audio at once", enrolled.Samples[0].HasAudio, false)
	r.scan()
	r.scan()
	r.View(func(tx *catalog.Tx) {
		Equal(t, "samples with audio later", len(tx.UsableSamples(r.SpeakerID("Ada"))), 1)
	})
}

func TestAMirrorThatCatchesUpDoublesNoCorrection(t *testing.T) {
	r, whole := newRig(t, withRealReader), programme(t)
	put := func(name string, start, end float64) { r.PutAudio(name, between(whole, start, end)); r.scan() }
	put("a/tape.wav", 0, 24)
	put("mirror/copy.wav", 0, 24)
	r.Correct(contract.Assign, "a/tape.wav", 13, 23, "Ben")
	for _, version := range [][2]float64{{0, 36}, {0, 48}, {5, 48}} {
		put("a/tape.wav", version[0], version[1])
		put("mirror/copy.wav", version[0], version[1])
		Equal(t, fmt.Sprint("corrections with ", version), r.corrections(), 1)
	}
	r.expectSpans("in the end", "mirror/copy.wav", []float64{8, 18})

	put("a/tape.wav", 5, 60)
	Must(r.Labels.Undo(r.Ctx, r.recording("a/tape.wav").Decisions[0].ID))
	r.Correct(contract.Assign, "mirror/copy.wav", 20, 30, "Cleo")
	put("mirror/copy.wav", 5, 60)
	r.expectSpans("what was undone and corrected meanwhile", "a/tape.wav", []float64{20, 30})
}

func TestAnotherChannelIsTheSameRecordingWithCorrectionsOnTheSameSpeech(t *testing.T) {
	r := newRig(t, withRealReader, func(o *Options) { o.Folders[0].Channel = 1 })
	quiet := make([]float32, TakeSeconds*audio.Rate)
	left := ClipOf(t, Take(t, Ada, 0), quiet, Take(t, Ada, 1), quiet).Path
	right := ClipOf(t, quiet, Take(t, Ben, 0), quiet, Take(t, Ben, 1)).Path
	testkit.FFmpeg(t, "-i", left, "-i", right, "-filter_complex", "amerge", r.File("2019-03-05.wav"))
	testkit.Copy(t, r.File("2019-03-05.wav"), r.File("2019-04-05.wav"))
	r.scan()
	id := r.RecordingID("2019-03-05.wav")
	r.Correct(contract.Assign, "2019-03-05.wav", 2, 30, "Ada")
	for _, step := range []struct {
		channel int
		want    []float64
	}{{0, []float64{2, 12, 24, 30}}, {2, nil}, {1, []float64{2, 30}}} {
		r.restart(func(o *Options) { o.Folders[0].Channel = step.channel })
		r.scan()
		r.expectSpans(fmt.Sprint("channel ", step.channel), "2019-04-05.wav", step.want)
		Equal(t, "IDs", []int64{r.RecordingID("2019-03-05.wav"), r.RecordingID("2019-04-05.wav")}, []int64{id, id})
		Equal(t, "counts", r.status().Recordings, contract.Counts{Indexed: 2})
	}
}

func TestAFileThatIsRewrittenWithItsSizeAndTimeKeptIsNoticed(t *testing.T) {
	r := newRig(t)
	rewrite := func(person int) {
		r.PutAudio("side.wav", Take(t, person, 0))
		Check(os.Chtimes(r.File("side.wav"), time.Time{}, time.Unix(1e9, 0)))
	}
	rewrite(Ada)
	r.scan()
	id := r.RecordingID("side.wav")
	r.Correct(contract.Assign, "side.wav", 1, 5, "Ada")
	rewrite(Ben)
	_, err := r.Recordings.Media(r.Ctx, id)
	Equal(t, "the old recording does not play, even before a scan", errors.Is(err, refusal.ErrOffline), true)
	r.scan()
	r.expectSpans("the new audio", "side.wav")
	Equal(t, "counts", r.status().Recordings, contract.Counts{Indexed: 1, Missing: 1})

	r.PutAudio("side.wav", Take(t, Ben, 0), Take(t, Ben, 1))
	Equal(t, "a file that grows plays meanwhile", Must(r.Recordings.Media(r.Ctx, r.RecordingID("side.wav"))).Path, r.File("side.wav"))
}

func TestAFileThatIsOnlyTouchedIsNotReadAgain(t *testing.T) {
	r := newRig(t)
	r.Put("a.wav", Talk("one"))
	r.scan()
	r.Workers.Read(job.Opening)
	for _, touch := range []func(){
		func() { Check(os.Chmod(r.File("a.wav"), 0o400)) },
		// An earlier version stored neither.
		func() { r.Tamper("UPDATE files SET changed = 0, digest = ''") },
	} {
		touch()
		r.scan()
		Equal(t, "read again", r.Workers.Read(job.Opening), nil)
	}
}

func TestAReindexWithNoDaemonTakesAFileThatHasJustGrown(t *testing.T) {
	r := newRig(t)
	for i, seconds := range []float64{6, 12} {
		r.PutAudio("log.wav", between(Take(t, Ada, 0), 0, seconds))
		Check(os.Chtimes(r.File("log.wav"), time.Time{}, time.Unix(1e9, 0).Add(time.Duration(29*i)*r.options.Settle)))
		r.scan()
		Equal(t, "length", r.recording("log.wav").Duration, seconds)
	}
}

func TestPurgingAllKeepsWhatMayHaveMoved(t *testing.T) {
	retagged := Talk("one")
	retagged.Tags.Title = "Harbour"
	// Each takes tape.wav to the second folder, and returns what makes it readable there.
	for name, move := range map[string]func(r *rig, to string) func(){
		"waiting in the queue": func(r *rig, to string) func() {
			Check(os.Rename(r.File("tape.wav"), to))
			Check(r.watch.Scan(r.Ctx))
			return func() {}
		},
		"not yet scanned": func(r *rig, to string) func() {
			r.Move("tape.wav", ".hidden")
			Check(r.watch.Scan(r.Ctx))
			Check(os.Rename(r.File(".hidden"), to))
			return func() {}
		},
		"renamed and retagged": func(r *rig, to string) func() {
			r.Put("tape.wav", retagged)
			Check(os.Rename(r.File("tape.wav"), to+".renamed.wav"))
			Check(r.watch.Scan(r.Ctx))
			return func() {}
		},
		"offline": func(r *rig, to string) func() {
			Check(os.Rename(r.File("tape.wav"), to))
			shelf := filepath.Dir(to)
			Check(os.Rename(shelf, shelf+".away"))
			Check(r.watch.Scan(r.Ctx))
			return func() { Check(os.Rename(shelf+".away", shelf)) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			shelf := t.TempDir()
			r := newRig(t, func(o *Options) { o.Folders = append(o.Folders, folders.Settings{Path: shelf}) })
			r.Put("tape.wav", Talk("one"))
			r.Put("deleted.wav", Talk("two"))
			r.Put("stays.wav", Talk("three"))
			r.scan()
			r.Name("tape.wav", 0, "Ada")
			r.Remove("deleted.wav")
			bringBack := move(r, filepath.Join(shelf, "tape.wav"))
			Equal(t, "purged", Must(r.Purge(r.Ctx, "")), contract.Purged{Airings: 1, Kept: 1})
			bringBack()
			r.scan()
			hits := r.search(contract.Query{Speaker: "Ada"}).Hits
			Equal(t, "Ada is on the shelf", len(hits) == 1 && filepath.Dir(hits[0].Path) == shelf, true)
		})
	}
}

func TestWhatIsExcludedOrNoLongerWatchedIsPurgedOnlyByName(t *testing.T) {
	r := newRig(t)
	r.restart(func(o *Options) { o.Folders = []folders.Settings{{Path: r.File("a")}, {Path: r.File("b")}} })
	for name, audio := range map[string]string{"a/drafts/x.wav": "one", "a/copy.wav": "two", "b/y.wav": "two", "b/z.wav": "three"} {
		r.Put(name, Talk(audio))
	}
	r.scan()
	r.Name("a/drafts/x.wav", 0, "Ada")
	r.Name("b/y.wav", 0, "Ben")
	_, err := r.Purge(r.Ctx, r.File("b"))
	Equal(t, "a watched folder is refused", errors.Is(err, refusal.ErrConflict), true)
	r.restart(func(o *Options) { o.Folders = []folders.Settings{{Path: r.File("a"), Exclude: []string{"drafts"}}} })
	r.scan()
	Equal(t, "purged of all", Must(r.Purge(r.Ctx, "")), contract.Purged{})
	Equal(t, "purged of the old folder", Must(r.Purge(r.Ctx, r.File("b"))), contract.Purged{Airings: 1})
	Equal(t, "what is left", r.Confirmed(), []string{"Ben a/copy.wav 0-10 30-40"})
	Equal(t, "corrections", r.corrections(), 2)
	Must(r.Purge(r.Ctx, r.File("a/drafts")))
	Equal(t, "corrections", r.corrections(), 1)
	Equal(t, "counts", r.status().Recordings, contract.Counts{Indexed: 1})
}

// editAiring corrects the date and the title of a file's only airing.
func (r *rig) editAiring(name, date, title string) {
	Must(r.Recordings.EditAiring(r.Ctx, r.recording(name).Airings[0].AiringID, contract.AiringEdit{Aired: &date, Title: &title}))
}

func TestAFileThatOutgrowsItsMirrorKeepsTheAiringsDateAndTitle(t *testing.T) {
	for _, names := range [][2]string{{"a/tape.wav", "b/tape.wav"}, {"b/tape.wav", "a/tape.wav"}} {
		r, whole := newRig(t, withRealReader), programme(t)
		r.PutAudio(names[0], between(whole, 0, 24))
		r.scan()
		r.editAiring(names[0], "1984-06-02", "Harvest")
		r.PutAudio(names[1], between(whole, 0, 24))
		r.scan()
		r.PutAudio(names[1], between(whole, 0, 36))
		r.scan()
		Equal(t, "the date", r.AiringTexts(names[1]), []string{"tape.wav +0 1984-06-02"})
		Equal(t, "the title", r.recording(names[1]).Airings[0].Title, "Harvest")
	}
}

// Files are read in the order of their names, so each name tries one order.
func TestAFileIsFollowedWhenAnotherTakesItsName(t *testing.T) {
	for _, renamed := range []string{"1999-01-01.wav", "2020-01-01.wav"} {
		r, whole := newRig(t, withRealReader), programme(t)
		r.PutAudio("2019-03-05.wav", between(whole, 0, 24))
		r.scan()
		Must(r.Recordings.EditAiring(r.Ctx, r.recording("2019-03-05.wav").Airings[0].AiringID, contract.AiringEdit{Title: new("Harvest")}))
		r.Move("2019-03-05.wav", renamed)
		r.PutAudio("2019-03-05.wav", between(whole, 24, 48))
		r.scan()
		Equal(t, "airings", r.AiringTexts(renamed), []string{renamed + " +0 " + renamed[:10]})
		Equal(t, "titles", []string{r.recording(renamed).Airings[0].Title, r.recording("2019-03-05.wav").Airings[0].Title}, []string{"Harvest", ""})
	}
}

func TestAnEditKeepsItsCorrectionsWhenABackupIsMadeFirst(t *testing.T) {
	for _, backup := range []string{"a.wav", "z.wav"} {
		r, whole := newRig(t, withRealReader), programme(t)
		r.PutAudio("tape.wav", whole)
		r.scan()
		r.Correct(contract.Assign, "tape.wav", 13, 23, "Ben")
		r.Move("tape.wav", backup)
		r.PutAudio("tape.wav", between(whole, 5, 60))
		r.scan()
		r.expectSpans("the backup", backup, []float64{13, 23})
		r.expectSpans("the edit", "tape.wav", []float64{8, 18})
	}
}

func TestAMergeIsUndoneAfterTheFileHasBeenEdited(t *testing.T) {
	r, whole := newRig(t, withRealReader), programme(t)
	r.PutAudio("tape.wav", whole)
	r.scan()
	r.Correct(contract.Assign, "tape.wav", 13, 23, "Ben")
	r.Correct(contract.Assign, "tape.wav", 25, 35, "Benjamin")
	r.Correct(contract.Reject, "tape.wav", 13, 23, "Benjamin")
	merged := r.SpeakerID("Benjamin")
	Must(r.Library.Merge(r.Ctx, merged, r.SpeakerID("Ben")))
	r.expectSpans("merged", "tape.wav", []float64{13, 23}, []float64{25, 35})
	r.PutAudio("tape.wav", between(whole, 5, 60))
	r.scan()
	Must(r.Library.Unmerge(r.Ctx, merged))
	r.expectSpans("apart again", "tape.wav", []float64{8, 18}, []float64{20, 30}, []float64{8, 18})
	Equal(t, "whose the rejection is", r.recording("tape.wav").Decisions[0].Speaker.Name, "Benjamin")
}
