package tracking

import (
	"reflect"
	"testing"

	"indexd/internal/timeline"
	"indexd/internal/vec"
	"indexd/pipeline"
	"indexd/speakers"
)

// The sources of the tests' tracker.
const (
	wideWoman = iota
	narrowMan
	music
	ada
	bo
)

func smallTracker() *Tracker {
	return &Tracker{model: speakers.Default(), generic: 3, sources: []source{
		{Class: Class{Wide, true}}, {Class: Class{Narrow, false}}, {Class: Class{Condition: Music}},
		{Class: Class{Wide, true}, name: "Ada"}, {Class: Class{Narrow, false}, name: "Bo"},
	}}
}

func TestEachClassifierDecidesAsThePaperSays(t *testing.T) {
	// The first segment hides a change from Ada to a stranger on the telephone. In the second,
	// a woman in the studio happens to fit Bo's model best.
	var scores vec.Matrix
	for _, part := range []struct {
		blocks int
		scores []float32
	}{
		{30, []float32{-20, -90, -90, 0, -90}},
		{10, []float32{-90, 0, -90, -90, -20}},
		{20, []float32{-10, -30, -90, -20, 0}},
	} {
		for range part.blocks {
			scores.Append(part.scores)
		}
	}
	for classifier, want := range map[string][]run{
		"ml":        {{From: 100, To: 140, Label: ada}, {From: 140, To: 160, Label: bo}},
		"loop":      {{From: 100, To: 130, Label: ada}, {From: 130, To: 140, Label: narrowMan}, {From: 140, To: 160, Label: bo}},
		"hierarchy": {{From: 100, To: 130, Label: ada}, {From: 130, To: 140, Label: narrowMan}, {From: 140, To: 160, Label: wideWoman}},
	} {
		got := smallTracker().classify(classifier, &window{firstBlock: 100}, scores, []run{{To: 40}, {From: 40, To: 60}})
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", classifier, got, want)
		}
	}
}

func TestResultJoinsNeighboursAndLeavesTheWorldUnnamed(t *testing.T) {
	got := smallTracker().result([]run{
		{From: 60, To: 70, Label: ada}, {From: 0, To: 10, Label: music}, {From: 10, To: 20, Label: ada}, {From: 20, To: 40, Label: ada}, {From: 40, To: 60, Label: narrowMan},
	}, 75)
	want := Result{Names: []string{"Ada", ""}, Analysis: pipeline.Analysis{
		Model: speakers.Default().ID(), Duration: 7.5, Music: []timeline.Span{{End: 1}},
		Voices: []pipeline.Voice{
			{Female: true, Turns: []timeline.Turn{{Span: timeline.Span{Start: 1, End: 4}}, {Span: timeline.Span{Start: 6, End: 7}}}},
			{Turns: []timeline.Turn{{Span: timeline.Span{Start: 4, End: 6}, Narrow: true}}},
		},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
