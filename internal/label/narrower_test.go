package label_test

import (
	"errors"
	"strings"
	"testing"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/refusal"
	"indexd/internal/timeline"
)

// labelsOf spells who has which time, whatever the lanes.
func labelsOf(r *Base, names ...string) (texts []string) {
	for _, name := range names {
		id := r.SpeakerID(name)
		r.View(func(tx *catalog.Tx) {
			texts = append(texts, name+Spell(lists.Map(tx.Appearance(r.RecordingID("a.wav"), id).Spans().InSeconds(), func(s timeline.Span) timeline.Turn { return timeline.Turn{Span: s} })))
		})
	}
	return texts
}

func correctVoice(r *Base, action, name string, spans ...timeline.Span) error {
	_, err := r.Labeller.Correct(r.Ctx, contract.Correction{Action: action, VoiceID: r.Voices("a.wav")[0].ID, Spans: spans, Who: contract.Who{Name: name}})
	return err
}

func TestACorrectionOfAVoiceLeavesATurnThatWasCorrectedByItself(t *testing.T) {
	for _, c := range []struct{ narrow, narrowName, whole, wholeName, want string }{
		{contract.Assign, "Ben", contract.Confirm, "Ada", "Ada 0-10, Ben 30-40"},
		{contract.Assign, "Ben", contract.Nobody, "", "Ada, Ben 30-40"},
		{contract.Nobody, "", contract.Assign, "Ben", "Ada, Ben 0-10"},
		{contract.Reject, "Ada", contract.Confirm, "Ada", "Ada 0-10, Ben"},
		{contract.Confirm, "Ada", contract.Reject, "Ada", "Ada 30-40, Ben"},
		{contract.Confirm, "Ada", contract.Assign, "Ben", "Ada 30-40, Ben 0-10"},
		// These two agree.
		{contract.Reject, "Ada", contract.Assign, "Ben", "Ada, Ben 0-10 30-40"},
	} {
		r := NewBase(t)
		r.AddCloseCall()
		r.Correct(c.narrow, "a.wav", 30, 40, c.narrowName)
		Check(correctVoice(r, c.whole, c.wholeName))
		Equal(t, c.narrow+" and then "+c.whole, strings.Join(labelsOf(r, "Ada", "Ben"), ", "), c.want)
	}
}

func TestAVoiceCanBeRenamedAgainAndAgainAroundACorrectedTurn(t *testing.T) {
	r := NewBase(t)
	r.AddCloseCall()
	r.Correct(contract.Assign, "a.wav", 28.5, 40, "Ben")
	r.Correct(contract.Assign, "a.wav", 0, 4, "Ben")
	Check(correctVoice(r, contract.Assign, "Cleo"))
	Check(correctVoice(r, contract.Assign, "Dev"))
	Equal(t, "labels", labelsOf(r, "Ben", "Cleo", "Dev"), []string{"Ben 0-4 28.5-40", "Cleo", "Dev 4-10"})

	r.Correct(contract.Assign, "a.wav", 4, 10, "Cleo")
	Equal(t, "refused when nothing is left", errors.Is(correctVoice(r, contract.Confirm, "Ada"), refusal.ErrConflict), true)
	Check(correctVoice(r, contract.Assign, "Ada", timeline.Span{End: 4}, timeline.Span{Start: 30, End: 40}))
	Equal(t, "after picking the corrected turns", labelsOf(r, "Ada"), []string{"Ada 0-4 30-40"})
}

func TestAVoiceThatWasNamedInAnEarlierAnalysisCanBeRenamed(t *testing.T) {
	r := NewBase(t)
	r.AddCloseCall()
	Check(correctVoice(r, contract.Assign, "Cleo"))
	r.Name("a.wav", 1, "Ben")
	r.Correct(contract.Assign, "a.wav", 2, 4, "Ben")
	r.Add("a.wav", Script{Audio: "one", Seconds: 60, Voices: []Voice{Says(nil, 0, 13, 30, 41), Says(nil, 13, 28)}})
	Check(correctVoice(r, contract.Assign, "Dev"))
	Equal(t, "labels", labelsOf(r, "Ben", "Cleo", "Dev"), []string{"Ben 2-4 13-28", "Cleo", "Dev 0-2 4-13 30-41"})
}

func TestRejectingAnAssignedSpeakerBringsTheEarlierLabelBack(t *testing.T) {
	for _, confirmed := range []bool{false, true} {
		r := NewBase(t)
		r.AddCloseCall()
		if confirmed {
			Check(correctVoice(r, contract.Confirm, "Ada"))
		}
		want := r.Lanes("a.wav")[0]
		r.Correct(contract.Assign, "a.wav", 30, 40, "Cleo")
		r.Correct(contract.Reject, "a.wav", 30, 40, "Cleo")
		Equal(t, "the lane", r.Lanes("a.wav")[0], want)
	}
}

func TestATurnThatWasStretchedOverAPauseCanBeCorrectedAgain(t *testing.T) {
	r := NewBase(t)
	r.Add("a.wav", Script{Audio: "one", Seconds: 60, Voices: []Voice{Says(nil, 0, 9, 30, 40)}})
	r.Correct(contract.Assign, "a.wav", 5, 10, "Ada")
	Must(r.Labeller.Correct(r.Ctx, contract.Correction{Action: contract.Assign, VoiceID: r.Voices("a.wav")[0].ID, Spans: []timeline.Span{{Start: 5, End: 10}}, Who: contract.Who{Name: "Cleo"}}))
	Equal(t, "lanes", r.AllLanes("a.wav"), "unknown-1 0-5 30-40, Cleo 5-10")
}
