// Package align finds where the audio of an earlier version of a recording lies in a later one, after
// parts were cut or added, or the file was read in another way. The earlier audio is gone, so all that
// it has of that is the stored loudness of each second.
package align

import (
	"slices"

	"indexd/internal/lists"
	"indexd/internal/span"
)

// Piece is a stretch of the earlier audio. A moment t of it now comes Shift + Drift*t milliseconds later.
type Piece struct {
	span.Span
	Shift int64
	Drift float64
}

func (p Piece) move(s span.Span) span.Span {
	at := func(t int64) int64 { return max(0, t+p.Shift+int64(p.Drift*float64(t))) }
	return span.Span{Start: at(s.Start), End: at(s.End)}
}

// Map holds the pieces that were found, in their earlier order.
type Map []Piece

// Unmoved is the map of audio whose first so many milliseconds are where they were.
func Unmoved(duration int64) Map { return Map{{Span: span.Span{End: duration}}} }

const (
	// The place of a cut is known only to about a second, so up to longestSeam of the later audio may lie
	// between the pieces on its two sides.
	longestSeam = 3000
	// For the same reason, a span of which only a sliver lies in a piece may have been cut out whole.
	sliver = 1200
)

// Move gives the later times of as much of a set as was found, and the earlier times of the rest.
func (m Map) Move(set span.Set) (moved, lost span.Set) {
	var found, parts []span.Span
	for i, piece := range m {
		for _, s := range set.Touching(span.Set{piece.Span}) {
			if part := s.Intersect(piece.Span); part.Length() > sliver || 2*part.Length() > s.Length() {
				found, parts = append(found, part), append(parts, piece.move(part))
			}
		}
		if i == 0 {
			continue
		}
		// If the set runs across a cut, then what is left around the cut belongs to it too.
		before := m[i-1]
		around, seam := span.Span{Start: before.End - sliver, End: piece.Start + sliver}, span.Span{Start: before.move(before.Span).End, End: piece.move(piece.Span).Start}
		if (piece.Shift < before.Shift || piece.Drift != before.Drift) && seam.Length() <= longestSeam && set.Within(around).Length() == around.Length() {
			parts = append(parts, seam)
		}
	}
	// The rest has a margin, so that it joins what was found with no gap if its audio comes back.
	for _, s := range set.Subtract(span.NewSet(found...)) {
		lost = lost.Append(span.Span{Start: s.Start - 2*step, End: s.End + 2*step})
	}
	return span.NewSet(parts...), lost.Intersect(set)
}

// MoveWhole gives the later times of a set, if all of it was found and is still in the same order.
func (m Map) MoveWhole(set span.Set) (moved span.Set, whole bool) {
	for _, piece := range m {
		for _, part := range set.Within(piece.Span) {
			part = piece.move(part)
			if len(moved) > 0 && part.Start < moved[len(moved)-1].End {
				return nil, false
			}
			moved = moved.Append(part)
		}
	}
	return moved, moved.Length() == set.Length()
}

// Shifts reports that some piece has moved by more than a codec's delay.
func (m Map) Shifts() bool {
	return slices.ContainsFunc(m, func(p Piece) bool { return max(p.Shift, -p.Shift) > 3*step || p.Drift != 0 })
}

// Covered is the earlier time that was found.
func (m Map) Covered() span.Set {
	return span.NewSet(lists.Map(m, func(p Piece) span.Span { return p.Span })...)
}
