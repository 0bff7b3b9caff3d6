package catalog

import (
	"slices"

	"indexd/internal/lists"
	"indexd/internal/span"
	"indexd/internal/timeline"
)

// Certain is a confidence of 1, in the unit that turns are stored in.
const Certain = 10_000

// Turn is a timeline.Turn as it is stored, in whole milliseconds.
// A voice's own turns have only the span, Narrow and MusicBed.
type Turn struct {
	span.Span
	Narrow, MusicBed, Confirmed bool
	Voice                       int64
	// Confidence runs from 0 to Certain.
	Confidence int64
}

// Turns are in the order of their starts. Only those of the speech with no name may overlap.
type Turns []Turn

// Spans is the time that the turns cover.
func (turns Turns) Spans() (set span.Set) {
	for _, turn := range turns {
		set = set.Append(turn.Span)
	}
	return set
}

// Of picks the turns of one voice from those of an appearance.
func (turns Turns) Of(voice int64) Turns {
	return slices.DeleteFunc(slices.Clone(turns), func(turn Turn) bool { return turn.Voice != voice })
}

// Within cuts the turns to a set.
func (turns Turns) Within(set span.Set) (kept Turns) {
	for _, turn := range turns {
		for _, part := range set.Within(turn.Span) {
			turn.Span = part
			kept = append(kept, turn)
		}
	}
	return kept
}

// TurnsOf converts the turns that an analysis found.
func TurnsOf(found []timeline.Turn) (turns Turns) {
	for _, turn := range found {
		if s := span.Of(turn.Start, turn.End); s.Length() > 0 {
			turns = append(turns, Turn{Span: s, Narrow: turn.Narrow, MusicBed: turn.MusicBed})
		}
	}
	return turns
}

// Sum returns the talk time, the confirmed part of it, and the mean confidence over it.
func (turns Turns) Sum() (talk, confirmed, confidence int64) {
	for _, turn := range turns {
		talk, confidence = talk+turn.Length(), confidence+turn.Length()*turn.Confidence
		if turn.Confirmed {
			confirmed += turn.Length()
		}
	}
	return talk, confirmed, confidence / max(1, talk)
}

// Show converts a turn for output.
func (t Turn) Show() timeline.Turn {
	return timeline.Turn{Span: t.InSeconds(), VoiceID: t.Voice, Confirmed: t.Confirmed, Narrow: t.Narrow, MusicBed: t.MusicBed}
}

// Show converts turns for output.
func (turns Turns) Show() []timeline.Turn { return lists.Map(turns, Turn.Show) }
