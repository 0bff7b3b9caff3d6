package archive

import (
	"errors"
	"testing"

	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/refusal"
	"indexd/internal/timeline"
)

func TestInvariant6CorrectionsOutliveReindexingAndOtherBoundaries(t *testing.T) {
	r := labelled(t)
	Must(r.Labels.Correct(r.Ctx, contract.Correction{Action: contract.Reject, VoiceID: r.Lanes("a.wav")[0].VoiceID}))
	r.Name("a.wav", 1, "Cleo")
	r.restart(func(o *Options) { o.Folders[0].Analysis.Speakers = 2 })
	r.scan()
	// The new voices reach half a second past the corrections, and sound as Ada and Ben as ever.
	r.Score("a.wav", 0, "Ada", 12)
	r.Score("a.wav", 1, "Ben", 12)
	Equal(t, "labels", r.LaneTexts("a.wav"), []string{"unknown-1 0.5-10.5 30.5-40.5", "Cleo 12-28", "unknown-2 28-28.5"})
}

func TestNamesAreResolvedAtOutputAndTwoEntriesOfOnePersonCanBeMerged(t *testing.T) {
	r := labelled(t)
	r.Name("a.wav", 1, "José García")
	voice := r.Lanes("a.wav")[0].VoiceID
	_, err := r.Labels.Correct(r.Ctx, contract.Correction{Action: contract.Assign, VoiceID: voice, Who: contract.Who{Name: "garcia, jose"}})
	refused, _ := errors.AsType[*refusal.Error](err)
	Equal(t, "the refusal", []any{refused.Kind, refused.Offered[0].Name}, []any{refusal.ErrConflict, "José García"})
	Must(r.Labels.Correct(r.Ctx, contract.Correction{Action: contract.Assign, VoiceID: voice, Who: contract.Who{Name: "Jose Garcia", New: true}}))
	Equal(t, "hits for one spelling", r.found(contract.Query{Speaker: "José García"}), []string{"José García a.wav 12-28"})

	merged := Must(r.Library.Merge(r.Ctx, r.SpeakerID("Jose Garcia"), r.SpeakerID("José García")))
	Equal(t, "aliases and talk time", []any{merged.Aliases, merged.Seconds}, []any{[]string{"Jose Garcia"}, 36.0})
	Must(r.Library.Edit(r.Ctx, merged.ID, contract.SpeakerEdit{Name: new("  José  García Pérez ")}))
	Equal(t, "hits for the alias", r.found(contract.Query{Speaker: "Jose Garcia"}), []string{"José García Pérez a.wav 0-10 12-28 30-40"})
	Equal(t, "the correction's name", r.recording("a.wav").Decisions[0].Speaker.Name, "José García Pérez")
}

func TestTwoSpeakersMayShareAName(t *testing.T) {
	r := labelled(t)
	second := Must(r.Labels.Correct(r.Ctx, contract.Correction{Action: contract.Assign, VoiceID: r.Lanes("a.wav")[1].VoiceID, Who: contract.Who{Name: "Ada", New: true}}))
	_, err := r.Library.Find(r.Ctx, "ada")
	Equal(t, "the name alone is refused", errors.Is(err, refusal.ErrConflict), true)
	Equal(t, "hits by name", r.search(contract.Query{Speaker: "Ada"}).Total, 2)
	Equal(t, "hits by ID", r.found(contract.Query{SpeakerID: second.Speaker.ID}), []string{"Ada a.wav 12-28"})
}

func TestTwoVoicesThatTalkAtOnceDoNotGetOneName(t *testing.T) {
	r := newRig(t)
	r.Put("a.wav", Interrupted())
	r.scan()
	voices := r.Voices("a.wav")
	r.ScoreVoice(voices[0], "Ada", 20)
	r.ScoreVoice(voices[1], "Ada", 30)
	Equal(t, "lanes", r.AllLanes("a.wav"), "unknown-1 0-20 42-50, Ada 4-5 19-40")
	calls := Must(r.Review.CloseCalls(r.Ctx, contract.Page{})).Calls
	Equal(t, "the queue, with a clip of the voice alone", lists.Map(calls, func(c contract.CloseCall) string { return c.Suggested.Name + Spell([]timeline.Turn{c.Listen}) }), []string{"Ada 5-19"})

	Must(r.Labels.Correct(r.Ctx, contract.Correction{Action: contract.Confirm, VoiceID: voices[0].ID}))
	Equal(t, "lanes once the first is confirmed", r.AllLanes("a.wav"), "Ada 0-20 42-50, unknown-2 4-5 19-40")
	Must(r.Labels.Correct(r.Ctx, contract.Correction{Action: contract.Confirm, VoiceID: voices[1].ID}))
	Equal(t, "hits once both are", r.found(contract.Query{}), []string{"Ada a.wav 0-20 20-40 42-50"})
	Equal(t, "talk time", Must(r.Library.Speaker(r.Ctx, r.SpeakerID("Ada"))).Seconds, 48.0)
}
