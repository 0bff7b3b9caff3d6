package label_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/refusal"
	"indexd/internal/timeline"
)

func TestInvariant6ACorrectionCoversItsSpanOnlyAndTheLatestWins(t *testing.T) {
	r := NewBase(t)
	r.AddCloseCall()
	var undo []int64
	var before [][]string
	for _, step := range []struct {
		action     string
		start, end float64
		name, want string
	}{
		{contract.Reject, 0, 35, "", "unknown-1 0-10 30-35, unknown-2 12-28, Ada 35-40"},
		{contract.Assign, 5, 15, "Cleo", "unknown-1 0-5 30-35, Cleo 5-12 12-15, unknown-2 15-28, Ada 35-40"},
		{contract.Nobody, 8, 38, "", "unknown-1 0-5 8-10 30-38, Cleo 5-8, unknown-2 12-28, Ada 38-40"},
		{contract.Assign, 50, 99, "Dev", "unknown-1 0-5 8-10 30-38, Cleo 5-8, unknown-2 12-28, Ada 38-40, Dev 50-60"},
		{contract.Confirm, 0, 10, "Ada", "Ada 0-10 38-40, unknown-2 12-28, unknown-1 30-38, Dev 50-60"},
	} {
		before = append(before, r.LaneTexts("a.wav"))
		undo = append(undo, r.Correct(step.action, "a.wav", step.start, step.end, step.name).ID)
		Equal(t, step.action, strings.Join(r.LaneTexts("a.wav"), ", "), step.want)
	}
	for i := len(undo) - 1; i >= 0; i-- {
		Equal(t, "the correction undone", Must(r.Labeller.Undo(r.Ctx, 0)).ID, undo[i])
		Equal(t, "labels after undo", r.LaneTexts("a.wav"), before[i])
	}
	r.View(func(tx *catalog.Tx) { Equal(t, "speakers left", tx.SpeakerCount(), 2) })
}

func TestBadCorrectionsAreRefusedAndChangeNothing(t *testing.T) {
	r := NewBase(t)
	r.AddCloseCall()
	recording, lanes := r.RecordingID("a.wav"), r.Lanes("a.wav")
	voice := lanes[0].VoiceID
	spans := func(start, end float64) contract.Correction {
		return contract.Correction{Action: contract.Nobody, RecordingID: recording, Spans: []timeline.Span{{Start: start, End: end}}}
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
		refusal.ErrConflict: {{Action: contract.Confirm, RecordingID: recording, Spans: []timeline.Span{{Start: 50, End: 55}}}},
	} {
		for _, correction := range corrections {
			if _, err := r.Labeller.Correct(r.Ctx, correction); !errors.Is(err, kind) {
				t.Errorf("%+v: %v, want %v", correction, err, kind)
			}
		}
	}
	Equal(t, "lanes", r.Lanes("a.wav"), lanes)
	Equal(t, "corrections", len(Must(r.Labeller.Corrections(r.Ctx, contract.Page{}))), 0)
}
