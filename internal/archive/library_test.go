package archive

import (
	"errors"
	"fmt"
	"os"
	"testing"

	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/lists"
	"indexd/internal/models"
	"indexd/internal/refusal"
	"indexd/internal/testkit"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

func programmes(t *testing.T, configure ...func(*Options)) *rig {
	r := newRig(t, configure...)
	for i, script := range Programmes(t) {
		r.Put(ProgrammeFiles[i], script)
	}
	r.scan()
	return r
}

func TestNamingAPersonLabelsOlderRecordingsAndLeavesStrangersUnknown(t *testing.T) {
	var shown []string
	r := programmes(t, func(o *Options) {
		o.Progress = func(what string, _, _ int) { shown = append(shown, what) }
		o.Workers = 1
	})
	r.enrol(Ada)
	Equal(t, "hits", r.found(contract.Query{}), []string{"Ada 2 2019-03-02.wav 25-45", "Ada 1 2019-03-01.wav 0-20"})
	Mentions(t, shown, "scoring voices against the library")

	r.restart(asDaemon, func(o *Options) { o.Progress = nil })
	Must(r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: "Ben"}, Clips: []contract.Clip{ClipOf(t, Take(t, Ben, 0), Take(t, Ben, 1))}}))
	testkit.Eventually(t, "the daemon finds Ben by itself", func() bool { return len(r.heardIn("Ben")) == 2 })
}

func TestAScheduledRunPicksUpANewSpeaker(t *testing.T) {
	t.Parallel()
	r := programmes(t, func(o *Options) { o.RelabelOnSchedule = true })
	r.enrol(Ada)
	Equal(t, "before the run", []any{r.heardIn("Ada"), r.status().RelabelPending}, []any{[]string(nil), true})
	r.restart(asDaemon, func(o *Options) { o.Schedule = "@every 2s" })
	testkit.Eventually(t, "a scheduled run", func() bool {
		last := r.status().Reindex.Last
		return last.Trigger != "manual" && last.Outcome == "done"
	})
	Equal(t, "after the run", r.heardIn("Ada"), AdasFiles)

	r.enrol(Ben)
	testkit.Eventually(t, "the next run finds Ben", func() bool {
		last := r.status().Reindex.Last
		return last.Trigger == "schedule" && last.Relabelled == 2 && len(r.heardIn("Ben")) == 2
	})
}

func TestInvariant4AVoiceIsEnrolledOfflineAndItsAudioFetchedLater(t *testing.T) {
	r := newRig(t)
	r.PutAudio("a.wav", Take(t, Ada, 0), Take(t, Ada, 1), Take(t, Ben, 0))
	r.Put("b.wav", Cast(t, "b", 3, Ada))
	r.scan()
	r.Workers.Read(job.Opening)
	plugIn := r.Unplug()
	enrolled := Must(r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: "Ada"}, Clips: []contract.Clip{{VoiceID: r.Lanes("a.wav")[0].VoiceID}}}))
	Check(r.Settle(r.Ctx))
	Equal(t, "found", r.heardIn("Ada"), []string{"a.wav", "b.wav"})
	_, err := r.Library.SampleAudio(r.Ctx, enrolled.Samples[0].ID)
	Equal(t, "the audio is offline", errors.Is(err, refusal.ErrOffline), true)

	plugIn()
	r.scan()
	Equal(t, "there is audio", WAVSamples(Must(r.Library.SampleAudio(r.Ctx, enrolled.Samples[0].ID))) > TakeSeconds*audio.Rate, true)
	Equal(t, "found", r.heardIn("Ada"), []string{"a.wav", "b.wav"})
	Equal(t, "recordings read again", r.Workers.Read(job.Opening), nil)
}

func TestInvariant7OnlyWhatIsEnrolledIsASampleAndItsAudioIsKept(t *testing.T) {
	r := programmes(t)
	clip := ClipOf(t, Take(t, Ada, 0), Take(t, Ada, 1))
	enrolled := Must(r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: "Ada"}, Clips: []contract.Clip{clip}}))
	Check(r.Settle(r.Ctx))
	prints := r.SpeakerPrints("Ada")
	Must(r.Labels.Correct(r.Ctx, contract.Correction{Action: contract.Confirm, VoiceID: r.Lanes(AdasFiles[0])[0].VoiceID}))
	Equal(t, "samples", Must(r.Library.Speaker(r.Ctx, enrolled.Speaker.ID)).SampleCount, 1)

	Check(os.Remove(clip.Path))
	r.Tamper("DELETE FROM sample_prints; DELETE FROM speaker_prints; DELETE FROM candidates")
	r.restart()
	Must(r.Check(r.Ctx))
	Equal(t, "the voiceprint is made again", fmt.Sprint(r.SpeakerPrints("Ada")) == fmt.Sprint(prints), true)
	Equal(t, "found", r.heardIn("Ada"), AdasFiles)
}

func TestInvariant8AfterAChangeOfModelANewSpeakerIsFoundInOfflineRecordings(t *testing.T) {
	r := newRig(t)
	r.PutAudio("old.wav", Take(t, Ada, 2), Take(t, Ada, 3), Take(t, Ben, 2), Take(t, Ben, 3))
	r.scan()
	r.enrol(Ben)
	r.Correct(contract.Assign, "old.wav", 0, 2, "Cleo")
	plugIn := r.Unplug()

	first, second := AnotherModel(1), AnotherModel(2)
	r.restart(func(o *Options) { o.Models.Model = first })
	r.scan()
	r.enrol(Ada)
	Equal(t, "found offline", [][]string{r.heardIn("Ada"), r.heardIn("Ben")}, [][]string{{"old.wav"}, {"old.wav"}})
	Equal(t, "outdated", r.status().Outdated, 1)

	plugIn()
	r.restart(asDaemon)
	testkit.Eventually(t, "the recording is analysed again", func() bool { s := r.status(); return s.Outdated == 0 && !s.Reindex.Running })
	Check(r.Queue.Pause(r.Ctx, true))
	r.restart(func(o *Options) { o.Models.Model = second })
	testkit.Eventually(t, "the recording is queued", func() bool { s := r.status(); return s.Queue.Waiting == 1 && !s.Reindex.Running })

	// The first model is now only in the data folder, and a command goes on with the second.
	r.restart(func(o *Options) { o.Models.Model, o.Daemon = nil, false })
	Equal(t, "the command's model", r.status().Model, second.ID())
	Equal(t, "models of a new speaker", len(r.SpeakerPrints(r.enrol(Dev).Speaker.Name)), 2)
	r.scan()
	Equal(t, "found", [][]string{r.heardIn("Ada"), r.heardIn("Ben"), r.heardIn("Cleo")}, [][]string{{"old.wav"}, {"old.wav"}, {"old.wav"}})
	Equal(t, "models left", []int{len(r.SpeakerPrints("Dev")), len(Must(os.ReadDir(r.path(models.KeptDir))))}, []int{1, 1})
}

func TestAMissingModelIsReportedAndChangesNoLabel(t *testing.T) {
	old := AnotherModel(1)
	r := newRig(t, func(o *Options) { o.Models.Model = old })
	r.PutAudio("old.wav", Take(t, Ada, 2), Take(t, Ada, 3), Take(t, Ben, 2), Take(t, Ben, 3))
	r.scan()
	r.enrol(Ada)
	r.Unplug()
	kept := r.path(models.KeptDir, old.ID())
	Check(os.Remove(kept))
	r.restart(func(o *Options) { o.Models.Model = speakers.Default() })
	Must(r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: "Ada"}, Clips: []contract.Clip{ClipOf(t, Take(t, Ada, 4))}}))
	Mentions(t, r.enrol(Ben).Warnings, old.ID()+" cannot be used")
	Mentions(t, r.status().Problems, old.ID()+" cannot be used")
	Equal(t, "found", [][]string{r.heardIn("Ada"), r.heardIn("Ben")}, [][]string{{"old.wav"}, nil})

	testkit.Write(t, kept, old.Bytes())
	r.scan()
	Equal(t, "found once it is back", r.heardIn("Ben"), []string{"old.wav"})
}

func TestDeletingAPersonErasesThemFromTheDisk(t *testing.T) {
	r := programmes(t)
	enrolled := r.enrol(Ada)
	Must(r.Library.Edit(r.Ctx, enrolled.Speaker.ID, contract.SpeakerEdit{Note: new("a note about her that nobody else should be able to read")}))
	secrets := [][]byte{
		Must(r.Library.SampleAudio(r.Ctx, enrolled.Samples[0].ID)), r.SpeakerPrints("Ada")[speakers.Default().ID()],
		[]byte("a note about her that nobody else should be able to read"),
	}
	Equal(t, "on the disk before", lists.Map(secrets, r.OnDisk), []bool{true, true, true})
	Check(r.Library.Delete(r.Ctx, enrolled.Speaker.ID))
	Equal(t, "on the disk after", lists.Map(secrets, r.OnDisk), []bool{false, false, false})
	Equal(t, "hits", r.found(contract.Query{}), nil)
}

func TestEnrollingClipsOfARecurringVoiceNamesAllOfIt(t *testing.T) {
	r := programmes(t)
	r.Put("4 2019-03-04.wav", Cast(t, "four", 1, Ben))
	r.Put("5 2019-03-05.wav", Cast(t, "five", 0, Ben))
	r.scan()
	list := func() []contract.RecurringVoice {
		return Must(r.Review.Recurring(r.Ctx, false, contract.Page{})).Voices
	}
	clips := lists.Map(list()[0].Clips[:2], func(clip contract.VoiceClip) contract.Clip { return contract.Clip{VoiceID: clip.VoiceID} })
	Must(r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: "Ben"}, Clips: clips}))
	Check(r.Settle(r.Ctx))
	Equal(t, "days once he is named", lists.Map(list(), func(v contract.RecurringVoice) int { return v.Days }), []int{2})
	Equal(t, "found, and confirmed", []int{len(r.heardIn("Ben")), r.search(contract.Query{ConfirmedOnly: true}).Total}, []int{4, 2})
}
