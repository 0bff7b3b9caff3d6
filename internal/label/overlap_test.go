package label_test

import (
	"testing"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/timeline"
)

// talkingAtOnce has Ada and Ben as the automatic labels of two voices that overlap.
func talkingAtOnce(t *testing.T) *Base {
	r := NewBase(t)
	r.Add("a.wav", Interrupted())
	r.ScoreVoices("a.wav", "Ada", "Ben")
	return r
}

// analyseAgain gives a.wav these voices, as another model might.
func analyseAgain(r *Base, voices ...Voice) {
	r.Add("a.wav", Script{Audio: "one", Seconds: 60, Voices: voices})
}

func TestInvariant6ACorrectionLeavesTheOtherPersonAlone(t *testing.T) {
	for _, c := range []struct {
		action     string
		voice      int
		name       string
		now, later string
	}{
		{contract.Confirm, 0, "", "Ada 0-20 42-50, Ben 4-5 19-40", "Ada 0-20 42-50, Ben 4.2-5.3 19.2-40"},
		{contract.Assign, 0, "Cleo", "Cleo 0-20 42-50, Ben 4-5 19-40", "Cleo 0-20 42-50, Ben 4.2-5.3 19.2-40"},
		{contract.Assign, 1, "Cleo", "Ada 0-20 42-50, Cleo 4-5 19-40", "Ada 0-19.7 42-50, Cleo 4-5 19-40, unknown-2 5-5.3"},
		{contract.Reject, 0, "Ben", "Ada 0-20 42-50, Ben 4-5 19-40", "Ada 0-19.7 42-50, Ben 4.2-5.3 19.2-40"},
		{contract.Reject, 1, "", "Ada 0-20 42-50, unknown-2 4-5 19-40", "Ada 0-19.7 42-50, unknown-2 4.2-5.3 19.2-40"},
		{contract.Nobody, 0, "", "unknown-1 0-20 42-50, Ben 4-5 19-40", "unknown-1 0-19.7 42-50, Ben 4.2-5.3 19.2-40"},
	} {
		r := talkingAtOnce(t)
		Must(r.Labeller.Correct(r.Ctx, contract.Correction{Action: c.action, VoiceID: r.Voices("a.wav")[c.voice].ID, Who: contract.Who{Name: c.name}}))
		Equal(t, c.action+" "+c.name, r.AllLanes("a.wav"), c.now)
		analyseAgain(r, Says(nil, 0, 19.7, 42, 50), Says(nil, 4.2, 5.3, 19.2, 40))
		r.ScoreVoices("a.wav", "Ada", "Ben")
		Equal(t, c.action+" "+c.name+" after a new analysis", r.AllLanes("a.wav"), c.later)
	}
}

func TestACorrectionOfOneTurnMeansItsVoice(t *testing.T) {
	r := NewBase(t)
	r.Add("a.wav", Script{Audio: "one", Seconds: 60, Voices: []Voice{Says(nil, 0, 10, 30, 31), Says(nil, 12, 28, 30, 31)}})
	r.ScoreVoices("a.wav", "Ada", "Ben")
	correction := Must(r.Labeller.Correct(r.Ctx, contract.Correction{Action: contract.Reject, VoiceID: r.Voices("a.wav")[1].ID, Spans: []timeline.Span{{Start: 30, End: 31}}}))
	Equal(t, "who was rejected", correction.Speaker.Name, "Ben")
	Equal(t, "lanes", r.AllLanes("a.wav"), "Ada 0-10 30-31, Ben 12-28, unknown-2 30-31")
	analyseAgain(r, Says(nil, 0, 10, 30, 31), Says(nil, 12, 28, 30, 31))
	r.ScoreVoices("a.wav", "Ada", "Ben")
	Equal(t, "lanes after a new analysis", r.AllLanes("a.wav"), "Ada 0-10 30-31, Ben 12-28, unknown-2 30-31")
}

func TestIgnoringAVoiceLeavesTheInterjectionsInIt(t *testing.T) {
	r := NewBase(t)
	r.Add("a.wav", Script{Audio: "one", Seconds: 60, Voices: []Voice{Says(nil, 0, 20), Says(nil, 4, 6)}})
	Must(r.Labeller.Correct(r.Ctx, contract.Correction{Action: contract.Ignore, VoiceID: r.Voices("a.wav")[0].ID}))
	Equal(t, "ignored", lists.Map(r.Voices("a.wav"), func(v catalog.Voice) bool { return v.Ignored }), []bool{true, false})
}

func TestBareSpansMeanOneOfTwoPeople(t *testing.T) {
	for _, c := range []struct {
		action     string
		start, end float64
		name, want string
	}{
		{contract.Assign, 4, 5, "Cleo", "Ada 0-20 42-50, Cleo 4-5, Ben 19-40"},
		{contract.Assign, 0, 20, "Cleo", "Cleo 0-20, Ben 4-5 19-40, Ada 42-50"},
		{contract.Nobody, 19, 40, "", "Ada 0-20 42-50, Ben 4-5, unknown-2 19-40"},
		{contract.Reject, 4, 5, "", "Ada 0-20 42-50, unknown-2 4-5, Ben 19-40"},
		{contract.Reject, 4, 5, "Ada", "Ada 0-4 5-20 42-50, unknown-1 4-5, Ben 4-5 19-40"},
	} {
		r := talkingAtOnce(t)
		r.Correct(c.action, "a.wav", c.start, c.end, c.name)
		Equal(t, c.action+" "+c.name, r.AllLanes("a.wav"), c.want)
	}
}

func TestACorrectionFromBeforeOverlapWasFoundSparesTheSecondPerson(t *testing.T) {
	for action, want := range map[string]string{
		contract.Assign: "Cleo 0-4.8 4.8-20, Ben 4-5 19-40",
		contract.Nobody: "unknown-1 0-4.4 4.8-19.8, Ben 4-5 19-40",
	} {
		r := NewBase(t)
		r.Add("a.wav", Script{Audio: "one", Seconds: 60, Voices: []Voice{Says(nil, 0, 20), Says(nil, 20, 40)}})
		Must(r.Labeller.Correct(r.Ctx, contract.Correction{Action: action, VoiceID: r.Voices("a.wav")[0].ID, Who: contract.Who{Name: "Cleo"}}))
		analyseAgain(r, Says(nil, 0, 4.4, 4.8, 19.8), Says(nil, 4, 5, 19, 40))
		r.ScoreVoices("a.wav", "Ada", "Ben")
		Equal(t, action, r.AllLanes("a.wav"), want)
	}
}

func TestBothConfirmedPeopleOutliveAnAnalysisThatHearsOnlyOne(t *testing.T) {
	r := talkingAtOnce(t)
	for _, voice := range r.Voices("a.wav") {
		Must(r.Labeller.Correct(r.Ctx, contract.Correction{Action: contract.Confirm, VoiceID: voice.ID}))
	}
	analyseAgain(r, Says(nil, 0, 19.5, 42, 50), Says(nil, 19.5, 40))
	Equal(t, "hits", r.Confirmed(), []string{"Ada a.wav 0-20 42-50", "Ben a.wav 4-5 19-40"})
	r.Correct(contract.Nobody, "a.wav", 4, 5, "")
	Equal(t, "hits without the interjection", r.Heard(), []string{"Ada a.wav 0-20 42-50", "Ben a.wav 19-40"})
}
