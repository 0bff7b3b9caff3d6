package archive

import (
	"errors"
	"math"
	"strings"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/refusal"
	"indexd/internal/timeline"
	"indexd/speakers"
)

// labelled has Ada as the automatic label of the first voice, and Ben as a close call for the second.
func labelled(t *testing.T) *rig {
	r := newRig(t)
	r.put("a.wav", talk("one"))
	r.scan()
	r.score("a.wav", 0, "Ada", 12)
	closeCall := speakers.CandidateScore
	for speakers.Decide([]speakers.Candidate{{Score: closeCall}}, 0).Outcome == speakers.Unknown {
		closeCall += 0.1
	}
	r.score("a.wav", 1, "Ben", closeCall)
	return r
}

func TestInvariant11ACloseCallStaysUnknownAndGoesUpForReview(t *testing.T) {
	r := labelled(t)
	r.put("b.wav", script{Audio: "two", Seconds: 200, Voices: []scriptedVoice{says(nil, 0, 100), says(nil, 100, 200)}})
	r.scan()
	r.score("b.wav", 0, "Ada", 12)
	r.score("b.wav", 0, "Ben", 12)
	equal(t, "labels", r.labels("b.wav"), []string{"unknown-1 0-100", "unknown-2 100-200"})
	calls := must(r.Review.CloseCalls(r.ctx, contract.Page{})).Calls
	equal(t, "the queue", lists.Map(calls, func(c contract.CloseCall) string { return c.Suggested.Name + spell([]timeline.Turn{c.Listen}) }), []string{"Ada 0-30", "Ben 12-28"})

	must(r.Labels.Correct(r.ctx, contract.Correction{Action: contract.Reject, VoiceID: calls[0].VoiceID}))
	must(r.Labels.Correct(r.ctx, contract.Correction{Action: contract.Confirm, VoiceID: calls[1].VoiceID}))
	equal(t, "the queue once answered", must(r.Review.CloseCalls(r.ctx, contract.Page{})).Total, 0)
	equal(t, "confirmed", r.found(contract.Query{ConfirmedOnly: true}), []string{"Ben a.wav 12-28"})
	equal(t, "the other candidate", r.labels("b.wav")[0], "Ben 0-100")
}

func TestInvariant6ADecisionCoversItsSpanOnlyAndTheLatestWins(t *testing.T) {
	r := labelled(t)
	var undo []int64
	var before [][]string
	for _, step := range []struct {
		action     string
		start, end float64
		name, want string
	}{
		{contract.Reject, 0, 35, "", "unknown-1 0-10 30-35, unknown-2 12-28, Ada 35-40"},
		{contract.Assign, 5, 15, "Cleo", "unknown-1 0-5 30-35, Cleo 5-12, Cleo 12-15, unknown-2 15-28, Ada 35-40"},
		{contract.Nobody, 8, 38, "", "unknown-1 0-5 8-10 30-38, Cleo 5-8, unknown-2 12-28, Ada 38-40"},
		{contract.Assign, 50, 99, "Dev", "unknown-1 0-5 8-10 30-38, Cleo 5-8, unknown-2 12-28, Ada 38-40, Dev 50-60"},
		{contract.Confirm, 0, 10, "Ada", "Ada 0-10 38-40, unknown-1 12-28, unknown-2 30-38, Dev 50-60"},
	} {
		before = append(before, r.labels("a.wav"))
		undo = append(undo, r.correct(step.action, "a.wav", step.start, step.end, step.name).ID)
		equal(t, step.action, strings.Join(r.labels("a.wav"), ", "), step.want)
	}
	for i := len(undo) - 1; i >= 0; i-- {
		equal(t, "the decision undone", must(r.Labels.Undo(r.ctx, 0)).ID, undo[i])
		equal(t, "labels after undo", r.labels("a.wav"), before[i])
	}
	equal(t, "speakers left", r.status().Speakers, 2)
}

func TestInvariant6DecisionsOutliveReindexingAndOtherBoundaries(t *testing.T) {
	r := labelled(t)
	must(r.Labels.Correct(r.ctx, contract.Correction{Action: contract.Reject, VoiceID: r.recording("a.wav").Lanes[0].VoiceID}))
	r.name("a.wav", 1, "Cleo")
	r.restart(func(o *Options) { o.Folders[0].Analysis.Speakers = 2 })
	r.scan()
	// The new voices reach half a second past the decisions, and sound as Ada and Ben as ever.
	r.score("a.wav", 0, "Ada", 12)
	r.score("a.wav", 1, "Ben", 12)
	equal(t, "labels", r.labels("a.wav"), []string{"unknown-1 0.5-10.5 30.5-40.5", "Cleo 12-28", "unknown-2 28-28.5"})
}

func TestDeletingASpeakerBringsNoWrongNameBack(t *testing.T) {
	r := labelled(t)
	r.name("a.wav", 0, "Cleo")
	check(r.Library.Delete(r.ctx, r.id("Cleo")))
	equal(t, "labels", r.labels("a.wav")[0], "unknown-1 0-10 30-40")
	r.score("a.wav", 0, "Cleo", 12)
	equal(t, "labels once she is enrolled afresh", r.labels("a.wav")[0], "Cleo 0-10 30-40")
}

func TestNamesAreResolvedAtOutputAndTwoEntriesOfOnePersonCanBeMerged(t *testing.T) {
	r := labelled(t)
	r.name("a.wav", 1, "José García")
	voice := r.recording("a.wav").Lanes[0].VoiceID
	_, err := r.Labels.Correct(r.ctx, contract.Correction{Action: contract.Assign, VoiceID: voice, Who: contract.Who{Name: "garcia, jose"}})
	refused, _ := errors.AsType[*refusal.Error](err)
	equal(t, "the refusal", []any{refused.Kind, refused.Offered[0].Name}, []any{refusal.ErrConflict, "José García"})
	must(r.Labels.Correct(r.ctx, contract.Correction{Action: contract.Assign, VoiceID: voice, Who: contract.Who{Name: "Jose Garcia", New: true}}))
	equal(t, "hits for one spelling", r.found(contract.Query{Speaker: "José García"}), []string{"José García a.wav 12-28"})

	merged := must(r.Library.Merge(r.ctx, r.id("Jose Garcia"), r.id("José García")))
	equal(t, "aliases and talk time", []any{merged.Aliases, merged.Seconds}, []any{[]string{"Jose Garcia"}, 36.0})
	must(r.Library.Edit(r.ctx, merged.ID, contract.SpeakerEdit{Name: new("  José  García Pérez ")}))
	equal(t, "hits for the alias", r.found(contract.Query{Speaker: "Jose Garcia"}), []string{"José García Pérez a.wav 0-10 12-28 30-40"})
	equal(t, "the decision's name", r.recording("a.wav").Decisions[0].Speaker.Name, "José García Pérez")
}

func TestTwoSpeakersMayShareAName(t *testing.T) {
	r := labelled(t)
	second := must(r.Labels.Correct(r.ctx, contract.Correction{Action: contract.Assign, VoiceID: r.recording("a.wav").Lanes[1].VoiceID, Who: contract.Who{Name: "Ada", New: true}}))
	_, err := r.Library.Find(r.ctx, "ada")
	equal(t, "the name alone is refused", errors.Is(err, refusal.ErrConflict), true)
	equal(t, "hits by name", r.search(contract.Query{Speaker: "Ada"}).Total, 2)
	equal(t, "hits by ID", r.found(contract.Query{SpeakerID: second.Speaker.ID}), []string{"Ada a.wav 12-28"})
}

func TestBadCorrectionsAreRefusedAndChangeNothing(t *testing.T) {
	r := labelled(t)
	recording := r.recording("a.wav")
	voice := recording.Lanes[0].VoiceID
	spans := func(start, end float64) contract.Correction {
		return contract.Correction{Action: contract.Nobody, RecordingID: recording.ID, Spans: []timeline.Span{{Start: start, End: end}}}
	}
	named := func(name string) contract.Correction {
		return contract.Correction{Action: contract.Assign, VoiceID: voice, Who: contract.Who{Name: name}}
	}
	for kind, corrections := range map[error][]contract.Correction{
		refusal.ErrInvalid: {
			{Action: "rename", VoiceID: voice}, {Action: contract.Nobody}, spans(5, 5), spans(-1, 5), spans(70, 80), spans(math.NaN(), 5), spans(0, math.Inf(1)),
			named(" "), named("Unknown-3"), named("a\x00b"), named("\xff"), named(strings.Repeat("a", contract.MaxNameLength+1)),
		},
		refusal.ErrNotFound: {{Action: contract.Nobody, VoiceID: 99}, {Action: contract.Reject, VoiceID: voice, Who: contract.Who{Name: "Zed"}}, {Action: contract.Assign, VoiceID: voice, Who: contract.Who{SpeakerID: 99}}},
		refusal.ErrConflict: {{Action: contract.Confirm, RecordingID: recording.ID, Spans: []timeline.Span{{Start: 50, End: 55}}}},
	} {
		for _, correction := range corrections {
			if _, err := r.Labels.Correct(r.ctx, correction); !errors.Is(err, kind) {
				t.Errorf("%+v: %v, want %v", correction, err, kind)
			}
		}
	}
	equal(t, "the recording", r.recording("a.wav"), recording)
}
