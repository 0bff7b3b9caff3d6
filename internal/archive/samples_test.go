package archive

import (
	"errors"
	"reflect"
	"testing"

	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/refusal"
	"indexd/internal/timeline"
	"indexd/pipeline/audio"
)

// enrolledFromAVoice has Ada enrolled from her two turns in a.wav, and found in b.wav.
func enrolledFromAVoice(t *testing.T) (*rig, *contract.Enrolled) {
	r := newRig(t, withRealReader)
	r.PutAudio("a.wav", Take(t, Ada, 0), Take(t, Ada, 1), Take(t, Ben, 0), Take(t, Ada, 2))
	r.PutAudio("b.wav", Take(t, Ada, 3), Take(t, Ada, 4))
	r.scan()
	enrolled := Must(r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: "Ada"}, Clips: []contract.Clip{{VoiceID: r.Voices("a.wav")[0].ID}}}))
	Check(r.Settle(r.Ctx))
	Equal(t, "found", r.heardIn("Ada"), []string{"a.wav", "b.wav"})
	return r, enrolled
}

func TestASampleLosesOnlyTheTurnThatGoesToSomeoneElse(t *testing.T) {
	r, enrolled := enrolledFromAVoice(t)
	seconds := func() int { return WAVSamples(Must(r.Library.SampleAudio(r.Ctx, enrolled.Samples[0].ID))) / audio.Rate }
	whole, prints := seconds(), r.SpeakerPrints("Ada")

	correction := r.Correct(contract.Assign, "a.wav", 36, 48, "Cleo")
	r.Unplug()
	Check(r.Settle(r.Ctx))
	Equal(t, "found", r.heardIn("Ada"), []string{"a.wav", "b.wav"})
	if lost := whole - seconds(); lost < 10 || lost > 13 || reflect.DeepEqual(r.SpeakerPrints("Ada"), prints) {
		t.Errorf("the sample lost %d of %d seconds, or its voiceprint is the same", lost, whole)
	}

	Must(r.Labels.Undo(r.Ctx, correction.ID))
	Check(r.Settle(r.Ctx))
	Equal(t, "after an undo", []any{seconds(), r.SpeakerPrints("Ada")}, []any{whole, prints})
}

func TestAnUndoNeverErasesTheOnlyCopyOfASample(t *testing.T) {
	r, enrolled := enrolledFromAVoice(t)
	refused := func(id int64) bool {
		_, err := r.Labels.Undo(r.Ctx, id)
		return errors.Is(err, refusal.ErrConflict)
	}
	r.enrol(Ben)
	Equal(t, "the latest, after another enrolment", refused(0), true)
	r.Remove("a.wav")
	Equal(t, "with its file gone", refused(enrolled.Decisions[0]), true)
	Equal(t, "samples", Must(r.Library.Speaker(r.Ctx, enrolled.Speaker.ID)).SampleCount, 1)
	Check(r.Library.RemoveSample(r.Ctx, enrolled.Samples[0].ID))
	Equal(t, "once the sample is removed", refused(enrolled.Decisions[0]), false)
}

func TestTheRestOfAPartlyCorrectedVoiceCanBeEnrolled(t *testing.T) {
	for _, bySpans := range []bool{false, true} {
		r := newRig(t, withRealReader)
		r.PutAudio("a.wav", Take(t, Ada, 0), Take(t, Ada, 1), Take(t, Ben, 0), Take(t, Ada, 2))
		r.scan()
		r.Correct(contract.Nobody, "a.wav", 36, 48, "")
		clip := contract.Clip{VoiceID: r.Voices("a.wav")[0].ID}
		if bySpans {
			clip.Spans = []timeline.Span{{End: 24}}
		}
		sample := Must(r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: "Ada"}, Clips: []contract.Clip{clip}})).Samples[0]
		Check(r.Settle(r.Ctx))
		if hit := r.search(contract.Query{Speaker: "Ada"}).Hits[0]; sample.Seconds > 25 || sample.Seconds < 15 || hit.Turns[len(hit.Turns)-1].End > 36 {
			t.Errorf("the sample has %g s, and Ada has%s", sample.Seconds, Spell(hit.Turns))
		}
	}
}
