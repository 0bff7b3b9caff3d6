package recognition

import (
	"indexd/internal/span"
	"indexd/internal/transcript"
)

// margin is taken in before and after a turn, which may begin or end in a quiet sound.
const margin = 200

// Pieces turns the wanted part of a recording's turns, which are in order of their starts, into a Request's Speech.
// Two people who talk at once are heard once. A margin takes in no speech that is not wanted.
func Pieces(turns []transcript.Turn, wanted span.Set) (pieces []transcript.Turn) {
	var talk, widened span.Set
	for _, turn := range turns {
		talk = talk.Append(turn.Span)
	}
	for _, s := range wanted.Intersect(talk) {
		widened = widened.Append(span.Span{Start: max(0, s.Start-margin), End: s.End + margin})
	}
	taken := widened.Subtract(talk.Subtract(wanted))
	var reach int64
	for i, turn := range turns {
		own := span.Span{Start: max(reach, turn.Start-margin), End: turn.End + margin}
		if i+1 < len(turns) && turns[i+1].End > turn.End {
			own.End = min(own.End, max(turn.End, (turn.End+turns[i+1].Start)/2))
		}
		for _, s := range taken.Within(own) {
			pieces = append(pieces, transcript.Turn{Span: s, Who: turn.Who})
		}
		reach = max(reach, own.End)
	}
	return pieces
}
