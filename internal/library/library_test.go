package library

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/lists"
	"indexd/internal/models"
	"indexd/internal/refusal"
	"indexd/internal/span"
	"indexd/internal/testkit"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// rig is a Library and its Enroller, on a bare catalog.
type rig struct {
	*Base
	Library  *Library
	Enroller *Enroller
}

func newRig(t *testing.T) *rig {
	b := NewBase(t)
	switcher := Must(models.OpenSwitcher(b.Ctx, b.Models, b.Catalog, b.Progress, nil, false))
	sampler := NewSampler(b.Catalog, b.Models, switcher, b.Roster, b.Progress, func(ctx context.Context, recording int64) (contract.Media, error) {
		return catalog.Query(ctx, b.Catalog, func(tx *catalog.Tx) (contract.Media, error) {
			return contract.Media{Path: tx.Files(recording)[0].Path}, nil
		})
	})
	return &rig{b, New(b.Catalog, b.Roster, b.Labeller), NewEnroller(b.Catalog, b.Roster, b.Labeller, sampler, b.Progress)}
}

// enrol enrols a person from their first two takes.
func (r *rig) enrol(person int) *contract.Enrolled {
	enrolled := Must(r.Enroller.Enroll(r.Ctx, Enrolment(r.T, person)))
	Check(r.Labeller.Settle(r.Ctx, true))
	return enrolled
}

func TestDeletingASpeakerBringsNoWrongNameBack(t *testing.T) {
	r := newRig(t)
	r.AddCloseCall()
	r.Name("a.wav", 0, "Cleo")
	Check(r.Library.Delete(r.Ctx, r.SpeakerID("Cleo")))
	Equal(t, "labels", r.LaneTexts("a.wav")[0], "unknown-1 0-10 30-40")
	r.Score("a.wav", 0, "Cleo", 12)
	Equal(t, "labels once she is enrolled afresh", r.LaneTexts("a.wav")[0], "Cleo 0-10 30-40")
}

func TestInvariant7OnlyTheClipThatWasHeardIsASampleAndItsVoiceGetsTheName(t *testing.T) {
	r := newRig(t)
	r.PutAudio("a.wav", Take(t, Ada, 0), Take(t, Ada, 1), Take(t, Ada, 2), Take(t, Ben, 0), Take(t, Ben, 1))
	r.Analyse("a.wav")
	lanes := r.Lanes("a.wav")
	enrol := func(name string, lane int, start, end float64) (*contract.Enrolled, error) {
		return r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: name}, Clips: []contract.Clip{{VoiceID: lanes[lane].VoiceID, Start: start, End: end}}})
	}
	confirmed := func(name string, lane int) {
		t.Helper()
		Equal(t, "confirmed", r.Confirmed()[lane], name+" a.wav"+Spell(lanes[lane].Turns))
	}
	_, err := enrol("Ada", 0, 45, 55)
	Equal(t, "a span of someone else is refused", errors.Is(err, refusal.ErrInvalid), true)

	heard := Must(enrol("Ada", 0, 2, 14))
	if seconds := WAVSamples(Must(r.Library.SampleAudio(r.Ctx, heard.Samples[0].ID))) / audio.Rate; seconds < 8 || seconds > 12 {
		t.Errorf("the sample of a 12 s clip lasts %d s", seconds)
	}
	confirmed("Ada", 0)

	brief := Must(enrol("Ben", 1, 45, 47))
	Equal(t, "samples from a few words", len(brief.Samples), 0)
	Mentions(t, brief.Warnings, "gives no sample")
	confirmed("Ben", 1)
}

func TestDoubtfulSamplesAreRefusedOrPointedOut(t *testing.T) {
	r := newRig(t)
	enrol := func(name string, clips ...contract.Clip) (*contract.Enrolled, error) {
		return r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: name}, Clips: clips})
	}
	short := ClipOf(t, Take(t, Ada, 0)[:2*audio.Rate])
	short.Name = "upload.wav"
	_, err := enrol("Ada", short, contract.Clip{Path: r.File("missing.wav")})
	Equal(t, "refused, and nobody is made", []any{errors.Is(err, refusal.ErrInvalid), Must(r.Library.Speakers(r.Ctx, "", contract.Page{})).Total}, []any{true, 0})
	Mentions(t, []string{err.Error()}, "upload.wav: too little speech")

	two := ClipOf(t, Take(t, Ada, 0), Take(t, Ben, 0), Take(t, Ada, 1))
	enrolled := Must(enrol("Ada", two, short))
	Mentions(t, enrolled.Warnings, "more than one voice")
	Equal(t, "samples, refusals, and only Ada's time", []any{len(enrolled.Samples), len(enrolled.Refused), enrolled.Samples[0].Seconds < 26}, []any{1, 1, true})
	Mentions(t, Must(enrol("ADA", two)).Warnings, "already a sample of Ada")
	Mentions(t, Must(enrol("Ben", ClipOf(t, Take(t, Ada, 2), Take(t, Ada, 3)))).Warnings, "sounds like Ada")
	Mentions(t, Must(enrol("Ada", ClipOf(t, Take(t, Dev, 0), Take(t, Dev, 1)))).Warnings, "does not sound like the other samples")
}

func TestAFalseMatchLeavesAProfileWhenItIsCorrected(t *testing.T) {
	r := newRig(t)
	r.AddProgrammes()
	r.enrol(Ada)
	clean, bensVoice := fmt.Sprint(r.SpeakerPrints("Ada")), r.Lanes(AdasFiles[1])[0].VoiceID
	isClean := func() bool { return fmt.Sprint(r.SpeakerPrints("Ada")) == clean }
	wrong := Must(r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: "Ada"}, Clips: []contract.Clip{{VoiceID: bensVoice}}}))
	Equal(t, "clean with the wrong sample", isClean(), false)
	rejection := Must(r.Labeller.Correct(r.Ctx, contract.Correction{Action: contract.Reject, VoiceID: bensVoice}))
	Equal(t, "clean after the correction", isClean(), true)
	Must(r.Labeller.Undo(r.Ctx, rejection.ID))
	Equal(t, "clean once that is undone", isClean(), false)
	Must(r.Labeller.Undo(r.Ctx, wrong.Decisions[0]))
	Check(r.Labeller.Settle(r.Ctx, true))
	Equal(t, "clean once the enrolment is undone", []any{isClean(), r.HeardIn("Ada")}, []any{true, AdasFiles})

	Check(r.Library.RemoveSample(r.Ctx, Must(r.Library.Speaker(r.Ctx, wrong.Speaker.ID)).Samples[0].ID))
	Check(r.Labeller.Settle(r.Ctx, true))
	Equal(t, "found with no sample", r.HeardIn("Ada"), nil)
}

func TestEnrollingFromASpanAndFromAnnotations(t *testing.T) {
	r := newRig(t)
	r.AddProgrammes()
	for _, name := range []string{"talk one.wav", "talk two.wav"} {
		r.PutAudio("annotated/"+name, Take(t, Ada, 0), Take(t, Ada, 1), Take(t, Ben, 0), Take(t, Ben, 1), Take(t, Dev, 0), Take(t, Dev, 1))
	}
	testkit.Write(t, r.File("annotated/Talk One.RTTM"), []byte("SPEAKER talk_one 1 0 30 <NA> <NA> Ada_Obi <NA> <NA>\nSPEAKER talk_one 1 24 24 <NA> <NA> SPEAKER_01 <NA> <NA>\n"))
	testkit.Write(t, r.File("annotated/talk two.txt"), []byte("24,0\t48,0\tBen\r\n50\t51\tCleo\r\n"))
	testkit.Write(t, r.File("annotated/lost.rttm"), []byte("SPEAKER lost 1 0 30 <NA> <NA> Zed <NA> <NA>\n"))
	enrolled := Must(r.Enroller.EnrollAnnotated(r.Ctx, r.Dir))
	Equal(t, "outcomes", lists.Map(enrolled, func(e contract.Enrolled) string {
		return fmt.Sprint(e.Speaker.Name, " ", len(e.Samples), len(e.Refused))
	}),
		[]string{"Ada Obi 1 0", "Ben 1 0", "Cleo 0 1", " 0 1"})
	Equal(t, "Ada's sample leaves out the overlap", enrolled[0].Samples[0].Seconds <= 24, true)
	Check(r.Labeller.Settle(r.Ctx, true))
	Equal(t, "found", r.HeardIn("Ada Obi"), AdasFiles)

	r.Analyse("annotated/talk one.wav")
	Must(r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: "Dev"}, Clips: []contract.Clip{{RecordingID: r.RecordingID("annotated/talk one.wav"), Start: 48}}}))
	Check(r.Labeller.Settle(r.Ctx, true))
	Equal(t, "found", r.HeardIn("Dev"), []string{"3 2019-03-03.wav", "talk one.wav"})
}

func TestALibraryIsSharedAsOneFile(t *testing.T) {
	from := newRig(t)
	Must(from.Library.Edit(from.Ctx, from.enrol(Ada).Speaker.ID, contract.SpeakerEdit{Aliases: &[]string{"A. Obi"}, Group: new("Greens")}))
	from.enrol(Ben)
	from.enrol(Cleo)
	var file bytes.Buffer
	Check(from.Library.Export(from.Ctx, &file))

	r := newRig(t)
	r.AddProgrammes()
	// One namesake is the same person, and one is not.
	Must(r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: "Ben"}, Clips: []contract.Clip{ClipOf(t, Take(t, Ben, 2), Take(t, Ben, 3))}}))
	Must(r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: "Cleo"}, Clips: []contract.Clip{ClipOf(t, Take(t, Dev, 0), Take(t, Dev, 1))}}))
	load := func(data []byte) (*contract.Imported, error) {
		return r.Enroller.Import(r.Ctx, bytes.NewReader(data), int64(len(data)))
	}
	imported := Must(load(file.Bytes()))
	Equal(t, "speakers and samples", []int{imported.Speakers, imported.Samples}, []int{2, 3})
	Mentions(t, imported.Warnings, "Cleo does not sound like the Cleo")
	Equal(t, "a second import", Must(load(file.Bytes())), &contract.Imported{Warnings: []string{}})
	Check(r.Labeller.Settle(r.Ctx, true))
	Equal(t, "found by alias", r.HeardIn("a obi"), AdasFiles)
	Equal(t, "the same voiceprint", fmt.Sprint(r.SpeakerPrints("Ada")) == fmt.Sprint(from.SpeakerPrints("Ada")), true)
	_, err := load(file.Bytes()[:1000])
	Equal(t, "half a file is refused", errors.Is(err, refusal.ErrInvalid), true)
}

func TestSamplesHoldOnlySpeechThatIsAlone(t *testing.T) {
	r := newRig(t)
	first, second := slices.Concat(Take(t, Ada, 0), Take(t, Ada, 1)), Take(t, Ben, 0)
	const rate, from, to = 1000 * (audio.Rate / 1000), 10, 14
	for i := range (to - from) * rate {
		first[from*rate+i] += second[i]
	}
	r.PutAudio("a.wav", first)
	voices := []Voice{Says(PrintOfTake(t, Ada, 0), 0, 24), Says(PrintOfTake(t, Ben, 0), from, to)}
	r.Add("a.wav", Script{Audio: "one", Seconds: 24, Voices: voices})

	id, both := r.RecordingID("a.wav"), span.Set{span.Of(from, to)}
	for _, clip := range []contract.Clip{{VoiceID: r.Voices("a.wav")[0].ID}, {RecordingID: id, Start: 1, End: 23}} {
		enrolled := Must(r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: "Ada"}, Clips: []contract.Clip{clip}}))
		Check(r.Catalog.View(r.Ctx, func(tx *catalog.Tx) {
			sample, _ := tx.Sample(enrolled.Samples[0].ID)
			Equal(t, "overlapped time in the sample", sample.Spans.Intersect(both).Length(), 0)
			Equal(t, "length of its audio", int64(WAVSamples(tx.SampleAudio(sample.ID))), sample.Spans.Length()*(audio.Rate/1000))
		}))
	}
	r.Name("a.wav", 1, "Ben")
	Equal(t, "hits", r.Confirmed(), []string{"Ada a.wav 0-24", "Ben a.wav 10-14"})
	Equal(t, "samples in use", Must(r.Library.Speaker(r.Ctx, r.SpeakerID("Ada"))).SampleCount, 2)
	_, err := r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: "Ben"}, Clips: []contract.Clip{{VoiceID: r.Voices("a.wav")[1].ID}}})
	Equal(t, "a voice that is never alone is refused", errors.Is(err, refusal.ErrInvalid), true)
}

func TestInvariant3AnalyzeLabelsWithoutStoringAnything(t *testing.T) {
	r := newRig(t)
	r.AddProgrammes()
	r.enrol(Ada)
	analysis := Cast(t, "x", 4, Ben, Ada).Result(job.Job{Model: speakers.Default().ID(), Stage: job.Analysis}).Analysis
	missing := filepath.Join(t.TempDir(), "none")
	for dir, want := range map[string][]string{r.Data: {"unknown-1", "Ada"}, missing: {"unknown-1", "unknown-2"}} {
		lanes := Must(Must(Read(r.Ctx, dir, speakers.Default())).Lanes(analysis))
		Equal(t, "labels", lists.Map(lanes, func(lane contract.Lane) string { return lane.Label }), want)
	}
	_, err := os.Stat(missing)
	Equal(t, "no folder is made", os.IsNotExist(err), true)
}
