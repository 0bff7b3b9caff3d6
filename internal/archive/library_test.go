package archive

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/library"
	"indexd/internal/lists"
	"indexd/internal/models"
	"indexd/internal/refusal"
	"indexd/internal/testkit"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// heardIn lists the files in which a speaker is found.
func (r *rig) heardIn(name string) []string {
	return slices.Sorted(slices.Values(lists.Map(r.search(contract.Query{Speaker: name}).Hits, func(hit contract.Hit) string { return filepath.Base(hit.Path) })))
}

func (r *rig) speakerPrints(name string) (prints map[string]speakers.Voiceprint) {
	check(r.catalog.View(r.ctx, func(tx *catalog.Tx) { prints = tx.SpeakerPrints(r.id(name)) }))
	return prints
}

func mentions(t *testing.T, messages []string, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(messages, "\n"), want) {
		t.Errorf("%q does not mention %q", messages, want)
	}
}

// programmes has Ada in one and two, and Ben in two and three.
func programmes(t *testing.T, configure ...func(*Options)) *rig {
	r := newRig(t, configure...)
	r.put("1 2019-03-01.wav", cast(t, "one", 2, ada, cleo))
	r.put("2 2019-03-02.wav", cast(t, "two", 3, ben, ada))
	r.put("3 2019-03-03.wav", cast(t, "three", 4, ben, dev))
	r.scan()
	return r
}

var adasFiles = []string{"1 2019-03-01.wav", "2 2019-03-02.wav"}

func TestNamingAPersonLabelsOlderRecordingsAndLeavesStrangersUnknown(t *testing.T) {
	var shown []string
	r := programmes(t, func(o *Options) {
		o.Progress = func(what string, _, _ int) { shown = append(shown, what) }
		o.Workers = 1
	})
	r.enrol(ada)
	equal(t, "hits", r.found(contract.Query{}), []string{"Ada 2 2019-03-02.wav 25-45", "Ada 1 2019-03-01.wav 0-20"})
	mentions(t, shown, "scoring voices against the library")

	r.restart(asDaemon, func(o *Options) { o.Progress = nil })
	must(r.Enroller.Enroll(r.ctx, contract.Enrolment{Who: contract.Who{Name: "Ben"}, Clips: []contract.Clip{clipOf(t, take(t, ben, 0), take(t, ben, 1))}}))
	testkit.Eventually(t, "the daemon finds Ben by itself", func() bool { return len(r.heardIn("Ben")) == 2 })
}

func TestAScheduledRunPicksUpANewSpeaker(t *testing.T) {
	t.Parallel()
	r := programmes(t, func(o *Options) { o.RelabelOnSchedule = true })
	r.enrol(ada)
	equal(t, "before the run", []any{r.heardIn("Ada"), r.status().RelabelPending}, []any{[]string(nil), true})
	r.restart(asDaemon, func(o *Options) { o.Schedule = "@every 2s" })
	testkit.Eventually(t, "a scheduled run", func() bool {
		last := r.status().Reindex.Last
		return last.Trigger != "manual" && last.Outcome == "done"
	})
	equal(t, "after the run", r.heardIn("Ada"), adasFiles)

	r.enrol(ben)
	testkit.Eventually(t, "the next run finds Ben", func() bool {
		last := r.status().Reindex.Last
		return last.Trigger == "schedule" && last.Relabelled == 2 && len(r.heardIn("Ben")) == 2
	})
}

func TestInvariant4AVoiceIsEnrolledOfflineAndItsAudioFetchedLater(t *testing.T) {
	r := newRig(t)
	r.putAudio("a.wav", take(t, ada, 0), take(t, ada, 1), take(t, ben, 0))
	r.put("b.wav", cast(t, "b", 3, ada))
	r.scan()
	r.read(job.Opening)
	plugIn := r.unplug()
	enrolled := must(r.Enroller.Enroll(r.ctx, contract.Enrolment{Who: contract.Who{Name: "Ada"}, Clips: []contract.Clip{{VoiceID: r.recording("a.wav").Lanes[0].VoiceID}}}))
	check(r.Settle(r.ctx))
	equal(t, "found", r.heardIn("Ada"), []string{"a.wav", "b.wav"})
	_, err := r.Library.SampleAudio(r.ctx, enrolled.Samples[0].ID)
	equal(t, "the audio is offline", errors.Is(err, refusal.ErrOffline), true)

	plugIn()
	r.scan()
	equal(t, "there is audio", wavSamples(must(r.Library.SampleAudio(r.ctx, enrolled.Samples[0].ID))) > takeSeconds*audio.Rate, true)
	equal(t, "found", r.heardIn("Ada"), []string{"a.wav", "b.wav"})
	equal(t, "recordings read again", r.read(job.Opening), nil)
}

func TestInvariant7OnlyWhatIsEnrolledIsASampleAndItsAudioIsKept(t *testing.T) {
	r := programmes(t)
	clip := clipOf(t, take(t, ada, 0), take(t, ada, 1))
	enrolled := must(r.Enroller.Enroll(r.ctx, contract.Enrolment{Who: contract.Who{Name: "Ada"}, Clips: []contract.Clip{clip}}))
	check(r.Settle(r.ctx))
	prints := r.speakerPrints("Ada")
	must(r.Labels.Correct(r.ctx, contract.Correction{Action: contract.Confirm, VoiceID: r.recording(adasFiles[0]).Lanes[0].VoiceID}))
	equal(t, "samples", must(r.Library.Speaker(r.ctx, enrolled.Speaker.ID)).SampleCount, 1)

	check(os.Remove(clip.Path))
	r.tamper("DELETE FROM sample_prints; DELETE FROM speaker_prints; DELETE FROM candidates")
	r.restart()
	must(r.Check(r.ctx))
	equal(t, "the voiceprint is made again", fmt.Sprint(r.speakerPrints("Ada")) == fmt.Sprint(prints), true)
	equal(t, "found", r.heardIn("Ada"), adasFiles)
}

func TestInvariant7OnlyTheClipThatWasHeardIsASampleAndItsVoiceGetsTheName(t *testing.T) {
	r := newRig(t)
	r.putAudio("a.wav", take(t, ada, 0), take(t, ada, 1), take(t, ada, 2), take(t, ben, 0), take(t, ben, 1))
	r.scan()
	lanes := r.recording("a.wav").Lanes
	enrol := func(name string, lane int, start, end float64) (*contract.Enrolled, error) {
		return r.Enroller.Enroll(r.ctx, contract.Enrolment{Who: contract.Who{Name: name}, Clips: []contract.Clip{{VoiceID: lanes[lane].VoiceID, Start: start, End: end}}})
	}
	confirmed := func(name string, lane int) {
		t.Helper()
		equal(t, "confirmed", r.found(contract.Query{Speaker: name, ConfirmedOnly: true}), []string{name + " a.wav" + spell(lanes[lane].Turns)})
	}
	_, err := enrol("Ada", 0, 45, 55)
	equal(t, "a span of someone else is refused", errors.Is(err, refusal.ErrInvalid), true)

	heard := must(enrol("Ada", 0, 2, 14))
	if seconds := wavSamples(must(r.Library.SampleAudio(r.ctx, heard.Samples[0].ID))) / audio.Rate; seconds < 8 || seconds > 12 {
		t.Errorf("the sample of a 12 s clip lasts %d s", seconds)
	}
	confirmed("Ada", 0)

	brief := must(enrol("Ben", 1, 45, 47))
	equal(t, "samples from a few words", len(brief.Samples), 0)
	mentions(t, brief.Warnings, "gives no sample")
	confirmed("Ben", 1)
}

func TestInvariant8AfterAChangeOfModelANewSpeakerIsFoundInOfflineRecordings(t *testing.T) {
	r := newRig(t)
	r.putAudio("old.wav", take(t, ada, 2), take(t, ada, 3), take(t, ben, 2), take(t, ben, 3))
	r.scan()
	r.enrol(ben)
	r.correct(contract.Assign, "old.wav", 0, 2, "Cleo")
	plugIn := r.unplug()

	first, second := anotherModel(1), anotherModel(2)
	r.restart(func(o *Options) { o.Models.Model = first })
	r.scan()
	r.enrol(ada)
	equal(t, "found offline", [][]string{r.heardIn("Ada"), r.heardIn("Ben")}, [][]string{{"old.wav"}, {"old.wav"}})
	equal(t, "outdated", r.status().Outdated, 1)

	plugIn()
	r.restart(asDaemon)
	testkit.Eventually(t, "the recording is analysed again", func() bool { s := r.status(); return s.Outdated == 0 && !s.Reindex.Running })
	check(r.Queue.Pause(r.ctx, true))
	r.restart(func(o *Options) { o.Models.Model = second })
	testkit.Eventually(t, "the recording is queued", func() bool { s := r.status(); return s.Queue.Waiting == 1 && !s.Reindex.Running })

	// The first model is now only in the data folder, and a command goes on with the second.
	r.restart(func(o *Options) { o.Models.Model, o.Daemon = nil, false })
	equal(t, "the command's model", r.status().Model, second.ID())
	equal(t, "models of a new speaker", len(r.speakerPrints(r.enrol(dev).Speaker.Name)), 2)
	r.scan()
	equal(t, "found", [][]string{r.heardIn("Ada"), r.heardIn("Ben"), r.heardIn("Cleo")}, [][]string{{"old.wav"}, {"old.wav"}, {"old.wav"}})
	equal(t, "models left", []int{len(r.speakerPrints("Dev")), len(must(os.ReadDir(r.path(models.KeptDir))))}, []int{1, 1})
}

func TestAMissingModelIsReportedAndChangesNoLabel(t *testing.T) {
	old := anotherModel(1)
	r := newRig(t, func(o *Options) { o.Models.Model = old })
	r.putAudio("old.wav", take(t, ada, 2), take(t, ada, 3), take(t, ben, 2), take(t, ben, 3))
	r.scan()
	r.enrol(ada)
	r.unplug()
	kept := r.path(models.KeptDir, old.ID())
	check(os.Remove(kept))
	r.restart(func(o *Options) { o.Models.Model = speakers.Default() })
	must(r.Enroller.Enroll(r.ctx, contract.Enrolment{Who: contract.Who{Name: "Ada"}, Clips: []contract.Clip{clipOf(t, take(t, ada, 4))}}))
	mentions(t, r.enrol(ben).Warnings, old.ID()+" cannot be used")
	mentions(t, r.status().Problems, old.ID()+" cannot be used")
	equal(t, "found", [][]string{r.heardIn("Ada"), r.heardIn("Ben")}, [][]string{{"old.wav"}, nil})

	testkit.Write(t, kept, old.Bytes())
	r.scan()
	equal(t, "found once it is back", r.heardIn("Ben"), []string{"old.wav"})
}

func TestDoubtfulSamplesAreRefusedOrPointedOut(t *testing.T) {
	r := newRig(t)
	enrol := func(name string, clips ...contract.Clip) (*contract.Enrolled, error) {
		return r.Enroller.Enroll(r.ctx, contract.Enrolment{Who: contract.Who{Name: name}, Clips: clips})
	}
	short := clipOf(t, take(t, ada, 0)[:2*audio.Rate])
	short.Name = "upload.wav"
	_, err := enrol("Ada", short, contract.Clip{Path: r.file("missing.wav")})
	equal(t, "refused, and nobody is made", []any{errors.Is(err, refusal.ErrInvalid), r.status().Speakers}, []any{true, 0})
	mentions(t, []string{err.Error()}, "upload.wav: too little speech")

	two := clipOf(t, take(t, ada, 0), take(t, ben, 0), take(t, ada, 1))
	enrolled := must(enrol("Ada", two, short))
	mentions(t, enrolled.Warnings, "more than one voice")
	equal(t, "samples, refusals, and only Ada's time", []any{len(enrolled.Samples), len(enrolled.Refused), enrolled.Samples[0].Seconds < 26}, []any{1, 1, true})
	mentions(t, must(enrol("ADA", two)).Warnings, "already a sample of Ada")
	mentions(t, must(enrol("Ben", clipOf(t, take(t, ada, 2), take(t, ada, 3)))).Warnings, "sounds like Ada")
	mentions(t, must(enrol("Ada", clipOf(t, take(t, dev, 0), take(t, dev, 1)))).Warnings, "does not sound like the other samples")
}

func TestAFalseMatchLeavesAProfileWhenItIsCorrected(t *testing.T) {
	r := programmes(t)
	r.enrol(ada)
	clean, bensVoice := fmt.Sprint(r.speakerPrints("Ada")), r.recording(adasFiles[1]).Lanes[0].VoiceID
	isClean := func() bool { return fmt.Sprint(r.speakerPrints("Ada")) == clean }
	wrong := must(r.Enroller.Enroll(r.ctx, contract.Enrolment{Who: contract.Who{Name: "Ada"}, Clips: []contract.Clip{{VoiceID: bensVoice}}}))
	equal(t, "clean with the wrong sample", isClean(), false)
	rejection := must(r.Labels.Correct(r.ctx, contract.Correction{Action: contract.Reject, VoiceID: bensVoice}))
	equal(t, "clean after the correction", isClean(), true)
	must(r.Labels.Undo(r.ctx, rejection.ID))
	equal(t, "clean once that is undone", isClean(), false)
	must(r.Labels.Undo(r.ctx, wrong.Decisions[0]))
	check(r.Settle(r.ctx))
	equal(t, "clean once the enrolment is undone", []any{isClean(), r.heardIn("Ada")}, []any{true, adasFiles})

	check(r.Library.RemoveSample(r.ctx, must(r.Library.Speaker(r.ctx, wrong.Speaker.ID)).Samples[0].ID))
	check(r.Settle(r.ctx))
	equal(t, "found with no sample", r.heardIn("Ada"), nil)
}

func TestDeletingAPersonErasesThemFromTheDisk(t *testing.T) {
	r := programmes(t)
	enrolled := r.enrol(ada)
	must(r.Library.Edit(r.ctx, enrolled.Speaker.ID, contract.SpeakerEdit{Note: new("a note about her that nobody else should be able to read")}))
	secrets := [][]byte{
		must(r.Library.SampleAudio(r.ctx, enrolled.Samples[0].ID)), r.speakerPrints("Ada")[speakers.Default().ID()],
		[]byte("a note about her that nobody else should be able to read"),
	}
	equal(t, "on the disk before", lists.Map(secrets, r.onDisk), []bool{true, true, true})
	check(r.Library.Delete(r.ctx, enrolled.Speaker.ID))
	equal(t, "on the disk after", lists.Map(secrets, r.onDisk), []bool{false, false, false})
	equal(t, "hits", r.found(contract.Query{}), nil)
}

func TestEnrollingFromASpanAndFromAnnotations(t *testing.T) {
	r := programmes(t)
	for _, name := range []string{"talk one.wav", "talk two.wav"} {
		r.putAudio("annotated/"+name, take(t, ada, 0), take(t, ada, 1), take(t, ben, 0), take(t, ben, 1), take(t, dev, 0), take(t, dev, 1))
	}
	testkit.Write(t, r.file("annotated/Talk One.RTTM"), []byte("SPEAKER talk_one 1 0 30 <NA> <NA> Ada_Obi <NA> <NA>\nSPEAKER talk_one 1 24 24 <NA> <NA> SPEAKER_01 <NA> <NA>\n"))
	testkit.Write(t, r.file("annotated/talk two.txt"), []byte("24,0\t48,0\tBen\r\n50\t51\tCleo\r\n"))
	testkit.Write(t, r.file("annotated/lost.rttm"), []byte("SPEAKER lost 1 0 30 <NA> <NA> Zed <NA> <NA>\n"))
	enrolled := must(r.Enroller.EnrollAnnotated(r.ctx, r.dir))
	equal(t, "outcomes", lists.Map(enrolled, func(e contract.Enrolled) string {
		return fmt.Sprint(e.Speaker.Name, " ", len(e.Samples), len(e.Refused))
	}),
		[]string{"Ada Obi 1 0", "Ben 1 0", "Cleo 0 1", " 0 1"})
	equal(t, "Ada's sample leaves out the overlap", enrolled[0].Samples[0].Seconds <= 24, true)
	check(r.Settle(r.ctx))
	equal(t, "found", r.heardIn("Ada Obi"), adasFiles)

	r.remove("annotated/talk two.wav")
	r.scan()
	must(r.Enroller.Enroll(r.ctx, contract.Enrolment{Who: contract.Who{Name: "Dev"}, Clips: []contract.Clip{{RecordingID: r.recording("annotated/talk one.wav").ID, Start: 48}}}))
	check(r.Settle(r.ctx))
	equal(t, "found", r.heardIn("Dev"), []string{"3 2019-03-03.wav", "talk one.wav"})
}

func TestALibraryIsSharedAsOneFile(t *testing.T) {
	from := newRig(t)
	must(from.Library.Edit(from.ctx, from.enrol(ada).Speaker.ID, contract.SpeakerEdit{Aliases: &[]string{"A. Obi"}, Group: new("Greens")}))
	from.enrol(ben)
	from.enrol(cleo)
	var file bytes.Buffer
	check(from.Library.Export(from.ctx, &file))

	r := programmes(t)
	// One namesake is the same person, and one is not.
	must(r.Enroller.Enroll(r.ctx, contract.Enrolment{Who: contract.Who{Name: "Ben"}, Clips: []contract.Clip{clipOf(t, take(t, ben, 2), take(t, ben, 3))}}))
	must(r.Enroller.Enroll(r.ctx, contract.Enrolment{Who: contract.Who{Name: "Cleo"}, Clips: []contract.Clip{clipOf(t, take(t, dev, 0), take(t, dev, 1))}}))
	load := func(data []byte) (*contract.Imported, error) {
		return r.Enroller.Import(r.ctx, bytes.NewReader(data), int64(len(data)))
	}
	imported := must(load(file.Bytes()))
	equal(t, "speakers and samples", []int{imported.Speakers, imported.Samples}, []int{2, 3})
	mentions(t, imported.Warnings, "Cleo does not sound like the Cleo")
	equal(t, "a second import", must(load(file.Bytes())), &contract.Imported{Warnings: []string{}})
	check(r.Settle(r.ctx))
	equal(t, "found by alias", r.heardIn("a obi"), adasFiles)
	equal(t, "the same voiceprint", fmt.Sprint(r.speakerPrints("Ada")) == fmt.Sprint(from.speakerPrints("Ada")), true)
	_, err := load(file.Bytes()[:1000])
	equal(t, "half a file is refused", errors.Is(err, refusal.ErrInvalid), true)
}

func TestInvariant3AnalyzeLabelsWithoutStoringAnything(t *testing.T) {
	r := programmes(t)
	r.enrol(ada)
	analysis := cast(t, "x", 4, ben, ada).result(job.Job{Model: speakers.Default().ID(), Stage: job.Analysis}).Analysis
	missing := filepath.Join(t.TempDir(), "none")
	for dir, want := range map[string][]string{r.options.Data: {"unknown-1", "Ada"}, missing: {"unknown-1", "unknown-2"}} {
		lanes := must(must(library.Read(r.ctx, dir, speakers.Default())).Lanes(analysis))
		equal(t, "labels", lists.Map(lanes, func(lane contract.Lane) string { return lane.Label }), want)
	}
	_, err := os.Stat(missing)
	equal(t, "no folder is made", os.IsNotExist(err), true)
}

func TestSearchByExampleNeedsNobodyEnrolled(t *testing.T) {
	r := programmes(t)
	files := func(example contract.Example) []string {
		return slices.Sorted(slices.Values(lists.Map(must(r.Review.Similar(r.ctx, example)), func(m contract.Match) string { return filepath.Base(m.Path) + spell(m.Turns) })))
	}
	equal(t, "by clip", files(contract.Example{Clip: clipOf(t, take(t, ada, 0)), Limit: 2}), []string{adasFiles[0] + " 0-20", adasFiles[1] + " 25-45"})
	r.unplug()
	equal(t, "by voice", files(contract.Example{VoiceID: r.recording(adasFiles[0]).Lanes[0].VoiceID, Limit: 1}), []string{adasFiles[1] + " 25-45"})
}

func TestRecurringVoicesAreListedIgnoredAndNamed(t *testing.T) {
	r := programmes(t)
	r.put("4 2019-03-04.wav", cast(t, "four", 1, ben))
	r.scan()
	list := func(ignored bool) []contract.RecurringVoice {
		return must(r.Review.Recurring(r.ctx, ignored, contract.Page{})).Voices
	}
	days := func(ignored bool) []int {
		return lists.Map(list(ignored), func(v contract.RecurringVoice) int { return v.Days })
	}
	equal(t, "days", days(false), []int{3, 2})

	must(r.Labels.Correct(r.ctx, contract.Correction{Action: contract.Ignore, VoiceID: list(false)[0].Clips[0].VoiceID}))
	r.put("5 2019-03-05.wav", cast(t, "five", 0, ben))
	r.restart()
	r.scan()
	equal(t, "days once Ben is ignored", [][]int{days(false), days(true)}, [][]int{{2}, {4}})
	must(r.Labels.Undo(r.ctx, list(true)[0].IgnoredBy[0]))

	clips := lists.Map(list(false)[0].Clips[:2], func(clip contract.VoiceClip) contract.Clip { return contract.Clip{VoiceID: clip.VoiceID} })
	must(r.Enroller.Enroll(r.ctx, contract.Enrolment{Who: contract.Who{Name: "Ben"}, Clips: clips}))
	check(r.Settle(r.ctx))
	equal(t, "days once he is named", days(false), []int{2})
	equal(t, "found, and confirmed", []int{len(r.heardIn("Ben")), r.search(contract.Query{ConfirmedOnly: true}).Total}, []int{4, 2})
}
