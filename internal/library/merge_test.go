package library

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/refusal"
)

func (r *rig) speaker(name string) *contract.Speaker {
	return Must(r.Library.Speaker(r.Ctx, r.SpeakerID(name)))
}

func TestRejectingADuplicateDoesNotRejectTheSpeakerItIsMergedWith(t *testing.T) {
	for _, order := range [][2]string{{"Ben", "Ada"}, {"Ada", "Ben"}} {
		r := newRig(t)
		r.AddCloseCall()
		r.Correct(contract.Reject, "a.wav", 0, 40, "Ben")
		before, from, into := r.LaneTexts("a.wav"), r.SpeakerID(order[0]), r.SpeakerID(order[1])
		Equal(t, "rejections in the preview", Must(r.Library.PreviewMerge(r.Ctx, from, into)).Rejections, 1)
		Equal(t, "labels after the preview", r.LaneTexts("a.wav"), before)
		Must(r.Library.Merge(r.Ctx, from, into))
		lanes := r.Lanes("a.wav")
		Equal(t, "the first voice", lanes[0].Label+Spell(lanes[0].Turns), order[1]+" 0-10 30-40")
		Equal(t, "the suggestion for the second, which stays rejected", lanes[1].Suggested, nil)
	}
}

func TestAMergeCanBeUndoneAndItsOldIDStillLeadsToThePerson(t *testing.T) {
	r := newRig(t)
	r.AddProgrammes()
	r.enrol(Ada)
	r.enrol(Ben)
	r.Name(ProgrammeFiles[2], 1, "Dev")
	r.Correct(contract.Reject, ProgrammeFiles[0], 0, 20, "Ben")
	ada, ben, dev := r.SpeakerID("Ada"), r.SpeakerID("Ben"), r.SpeakerID("Dev")
	Must(r.Library.Edit(r.Ctx, ben, contract.SpeakerEdit{Note: new("A guest"), Group: new("Labour"), Aliases: &[]string{"Benny"}}))
	state := func() (all []any) {
		Check(r.Labeller.Settle(r.Ctx, true))
		for _, file := range ProgrammeFiles {
			all = append(all, r.LaneTexts(file))
		}
		return append(all, *r.speaker("Ada"), *r.speaker("Ben"), *r.speaker("Dev"), Must(r.Labeller.Corrections(r.Ctx, contract.Page{})))
	}
	before := state()

	Must(r.Library.Merge(r.Ctx, ben, ada))
	Must(r.Library.Merge(r.Ctx, ada, dev))
	Equal(t, "whom the first ID leads to", Must(r.Library.Speaker(r.Ctx, ben)).ID, dev)
	Equal(t, "deleting by an old ID", errors.Is(r.Library.Delete(r.Ctx, ben), refusal.ErrNotFound), true)
	_, err := r.Library.Unmerge(r.Ctx, ben)
	Equal(t, "undoing out of order", errors.Is(err, refusal.ErrConflict), true)
	Must(r.Library.Unmerge(r.Ctx, ada))
	Must(r.Library.Unmerge(r.Ctx, ben))
	Equal(t, "the archive", state(), before)

	Must(r.Library.Merge(r.Ctx, ben, ada))
	Check(r.Library.Delete(r.Ctx, ada))
	_, err = r.Library.Unmerge(r.Ctx, ben)
	Equal(t, "undoing after a deletion", errors.Is(err, refusal.ErrNotFound), true)
}

func TestDeletingASpeakerWhoWasAssignedAndRejectedChangesNoLabel(t *testing.T) {
	r := newRig(t)
	r.AddCloseCall()
	before := r.LaneTexts("a.wav")
	r.Correct(contract.Assign, "a.wav", 30, 40, "Cleo")
	r.Correct(contract.Reject, "a.wav", 30, 40, "Cleo")
	Check(r.Library.Delete(r.Ctx, r.SpeakerID("Cleo")))
	Equal(t, "labels", r.LaneTexts("a.wav"), before)
}

func TestTheSecondOfTwoEditsFromOneVersionIsRefused(t *testing.T) {
	r := newRig(t)
	r.AddCloseCall()
	seen := r.speaker("Ada")
	first := Must(r.Library.Edit(r.Ctx, seen.ID, contract.SpeakerEdit{Aliases: &[]string{"A. Okafor"}, Version: seen.Version}))
	_, err := r.Library.Edit(r.Ctx, seen.ID, contract.SpeakerEdit{Aliases: &[]string{"Okafor"}, Version: seen.Version})
	Equal(t, "the second edit", []any{errors.Is(err, refusal.ErrConflict), r.speaker("Ada").Aliases}, []any{true, []string{"A. Okafor"}})
	Must(r.Library.Edit(r.Ctx, seen.ID, contract.SpeakerEdit{Note: new("Presenter"), Version: first.Version}))
}

func TestAnImportBringsEverySpeakerWithTheirDetails(t *testing.T) {
	from, to := newRig(t), newRig(t)
	from.enrol(Ada)
	from.Add("a.wav", Talk("one"))
	from.Name("a.wav", 0, "Cleo")
	Must(from.Labeller.Correct(from.Ctx, contract.Correction{Action: contract.Assign, VoiceID: from.Voices("a.wav")[1].ID, Who: contract.Who{Name: "Dev"}}))
	for name, edit := range map[string]contract.SpeakerEdit{
		"Ada":  {Aliases: &[]string{"A. Okafor"}, Note: new("Presenter"), Group: new("labour")},
		"Cleo": {Aliases: &[]string{"C."}, Note: new("Caller"), Group: new("LABOUR")},
	} {
		Must(from.Library.Edit(from.Ctx, from.SpeakerID(name), edit))
	}
	Must(from.Library.Edit(from.Ctx, from.SpeakerID("Dev"), contract.SpeakerEdit{Name: new("Cleo")}))
	to.enrol(Ada)
	Must(to.Library.Edit(to.Ctx, to.enrol(Ben).Speaker.ID, contract.SpeakerEdit{Group: new("Labour")}))
	Must(to.Library.Edit(to.Ctx, to.SpeakerID("Ada"), contract.SpeakerEdit{Aliases: &[]string{"Ada O."}}))

	var file bytes.Buffer
	Check(from.Library.Export(from.Ctx, &file))
	for _, added := range []int{2, 0} {
		Equal(t, "speakers added", Must(to.Enroller.Import(to.Ctx, bytes.NewReader(file.Bytes()), int64(file.Len()))).Speakers, added)
		Equal(t, "speakers", lists.Map(Must(to.Library.Speakers(to.Ctx, "", contract.Page{})).Speakers, func(s contract.Speaker) string {
			return fmt.Sprintf("%s %v %s, %s, %d", s.Name, s.Aliases, s.Note, s.Group, s.SampleCount)
		}), []string{"Ada [Ada O. A. Okafor] Presenter, Labour, 1", "Ben [] , Labour, 1", "Cleo [C.] Caller, Labour, 0", "Cleo [] , , 0"})
	}
}

func TestAMergeDoesNotReviveAnAssignmentThatWasRejected(t *testing.T) {
	r := newRig(t)
	r.AddCloseCall()
	r.Correct(contract.Assign, "a.wav", 30, 40, "Cleo")
	r.Correct(contract.Reject, "a.wav", 30, 40, "Cleo")
	before := r.Lanes("a.wav")[0]
	Must(r.Library.Merge(r.Ctx, r.SpeakerID("Cleo"), r.SpeakerID("Ada")))
	Equal(t, "Ada's lane", r.Lanes("a.wav")[0], before)
	Equal(t, "corrections", len(Must(r.Labeller.Corrections(r.Ctx, contract.Page{}))), 0)
}

func TestTwoMergesThatCutOneRejectionAreUndoneInAnyOrder(t *testing.T) {
	for name, c := range map[string]struct {
		// cleo and dev are the times that are assigned to the two who are merged into Ada.
		cleo, dev [2]float64
		rejected  string
	}{
		"each takes its own time":            {[2]float64{0, 10}, [2]float64{12, 28}, "Ada"},
		"both take the same time":            {[2]float64{0, 10}, [2]float64{0, 10}, "Ada"},
		"the rejection is a merged person's": {[2]float64{30, 40}, [2]float64{12, 28}, "Cleo"},
	} {
		for _, undone := range [][2]string{{"Cleo", "Dev"}, {"Dev", "Cleo"}} {
			t.Run(name+", "+undone[0]+" first", func(t *testing.T) {
				r := newRig(t)
				r.AddCloseCall()
				r.Correct(contract.Assign, "a.wav", 0, 10, "Ada")
				r.Correct(contract.Assign, "a.wav", c.cleo[0], c.cleo[1], "Cleo")
				r.Correct(contract.Assign, "a.wav", c.dev[0], c.dev[1], "Dev")
				r.Correct(contract.Reject, "a.wav", 0, 28, c.rejected)
				ids := map[string]int64{"Cleo": r.SpeakerID("Cleo"), "Dev": r.SpeakerID("Dev")}
				merge := func(name string) { Must(r.Library.Merge(r.Ctx, ids[name], r.SpeakerID("Ada"))) }
				unmerge := func(name string) { Must(r.Library.Unmerge(r.Ctx, ids[name])) }
				corrections := func() []string {
					return lists.Map(Must(r.Labeller.Corrections(r.Ctx, contract.Page{})), func(d contract.Decision) string {
						return fmt.Sprint(d.Action, " ", d.Speaker.Name, d.Spans)
					})
				}
				apart := corrections()
				merge(undone[1])
				afterOne := corrections()
				unmerge(undone[1])

				merge("Cleo")
				merge("Dev")
				unmerge(undone[0])
				Equal(t, "with one merge left", corrections(), afterOne)
				unmerge(undone[1])
				Equal(t, "with none left", corrections(), apart)
			})
		}
	}
}
