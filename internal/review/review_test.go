package review

import (
	"context"
	"path/filepath"
	"slices"
	"testing"

	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/timeline"
	"indexd/speakers"
)

// rig is a Review and its Linker, on a bare catalog. Every clip sounds like Ada.
type rig struct {
	*Base
	*Review
}

func newRig(t *testing.T) *rig {
	r := &rig{Base: NewBase(t)}
	r.restart()
	return r
}

// restart drops what the Linker remembers.
func (r *rig) restart() {
	printsOf := func(context.Context, contract.Clip) (map[string]speakers.Voiceprint, error) {
		return map[string]speakers.Voiceprint{r.Models.CurrentID(): PrintOfTake(r.T, Ada, 0)}, nil
	}
	r.Review = New(r.Catalog, r.Models, r.Roster, r.Progress, printsOf, NewLinker(r.Catalog, r.Models, r.Progress).Link)
}

func TestInvariant11ACloseCallStaysUnknownAndGoesUpForReview(t *testing.T) {
	r := newRig(t)
	r.AddCloseCall()
	r.Add("b.wav", Script{Audio: "two", Seconds: 200, Voices: []Voice{Says(nil, 0, 100), Says(nil, 100, 200)}})
	r.Score("b.wav", 0, "Ada", 12)
	r.Score("b.wav", 0, "Ben", 12)
	Equal(t, "labels", r.LaneTexts("b.wav"), []string{"unknown-1 0-100", "unknown-2 100-200"})
	calls := Must(r.CloseCalls(r.Ctx, contract.Page{})).Calls
	Equal(t, "the queue", lists.Map(calls, func(c contract.CloseCall) string { return c.Suggested.Name + Spell([]timeline.Turn{c.Listen}) }), []string{"Ada 0-30", "Ben 12-28"})

	Must(r.Labeller.Correct(r.Ctx, contract.Correction{Action: contract.Reject, VoiceID: calls[0].VoiceID}))
	Must(r.Labeller.Correct(r.Ctx, contract.Correction{Action: contract.Confirm, VoiceID: calls[1].VoiceID}))
	Equal(t, "the queue once answered", Must(r.CloseCalls(r.Ctx, contract.Page{})).Total, 0)
	Equal(t, "confirmed", r.Confirmed(), []string{"Ben a.wav 12-28"})
	Equal(t, "the other candidate", r.LaneTexts("b.wav")[0], "Ben 0-100")
}

func TestSearchByExampleNeedsNobodyEnrolled(t *testing.T) {
	r := newRig(t)
	r.AddProgrammes()
	files := func(example contract.Example) []string {
		return slices.Sorted(slices.Values(lists.Map(Must(r.Similar(r.Ctx, example)), func(m contract.Match) string { return filepath.Base(m.Path) + Spell(m.Turns) })))
	}
	Equal(t, "by clip", files(contract.Example{Clip: contract.Clip{Path: "ada.wav"}, Limit: 2}), []string{AdasFiles[0] + " 0-20", AdasFiles[1] + " 25-45"})
	Equal(t, "by voice", files(contract.Example{VoiceID: r.Lanes(AdasFiles[0])[0].VoiceID, Limit: 1}), []string{AdasFiles[1] + " 25-45"})
}

func TestRecurringVoicesAreListedAndIgnored(t *testing.T) {
	r := newRig(t)
	r.AddProgrammes()
	r.Add("4 2019-03-04.wav", Cast(t, "four", 1, Ben))
	list := func(ignored bool) []contract.RecurringVoice {
		return Must(r.Recurring(r.Ctx, ignored, contract.Page{})).Voices
	}
	days := func(ignored bool) []int {
		return lists.Map(list(ignored), func(v contract.RecurringVoice) int { return v.Days })
	}
	Equal(t, "days", days(false), []int{3, 2})

	Must(r.Labeller.Correct(r.Ctx, contract.Correction{Action: contract.Ignore, VoiceID: list(false)[0].Clips[0].VoiceID}))
	r.Add("5 2019-03-05.wav", Cast(t, "five", 0, Ben))
	r.restart()
	Equal(t, "days once Ben is ignored", [][]int{days(false), days(true)}, [][]int{{2}, {4}})
	Must(r.Labeller.Undo(r.Ctx, list(true)[0].IgnoredBy[0]))
	Equal(t, "days once that is undone", days(false), []int{4, 2})
}
