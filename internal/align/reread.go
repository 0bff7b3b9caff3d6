package align

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"indexd/internal/span"
)

// FindReread is Find for a file that has not changed, and of which no less is read than before.
// Its clock may have been mended, or other tracks mixed in.
func FindReread(earlier Earlier, later Levels) Map {
	found, c := Find(earlier, later), compare(earlier.Loudness, later)
	doubtful := span.Set{{End: earlier.Duration}}
	if max(earlier.Duration-later.duration, later.duration-earlier.Duration) > 500 {
		found = withStretched(found, earlier, later)
		doubtful = doubtful.Subtract(found.Covered())
	}
	// Other tracks hide the loudness of single seconds, so it is enough that nothing has moved and the whole is alike.
	var x, y []float64
	for second, level := range c.earlier {
		if now, known := c.laterAt(second, 0); known && level > c.earlierFloor && len(doubtful.Within(seconds(second, second+1))) > 0 {
			x, y = append(x, level), append(y, now)
		}
	}
	if !found.Shifts() && len(x) >= anchorSeconds && stat.Correlation(x, y, nil) > 0.3 {
		return c.mapOf([]run{{to: len(c.earlier)}})
	}
	return found
}

// sampleRates are those between which a stream is likely to change.
var sampleRates = []float64{16_000, 22_050, 24_000, 32_000, 44_100, 48_000}

// withStretched adds the pieces that were timed by the wrong sample rate, after a stream had changed it.
func withStretched(found Map, earlier Earlier, later Levels) Map {
	// Many rates are tried, so a short piece may fit by chance.
	const shortest = 15_000
	earlierLeft := func() span.Set { return span.Set{{End: earlier.Duration}}.Subtract(found.Covered()) }
	if earlierLeft().Length() < shortest {
		return found
	}
	var candidates Map
	tried := map[float64]bool{1: true}
	for _, a := range sampleRates {
		for _, b := range sampleRates {
			if factor := a / b; !tried[factor] && factor > 1 == (earlier.Duration > later.duration) {
				tried[factor] = true
				for _, piece := range Find(earlier, later.stretched(factor)) {
					candidates = append(candidates, Piece{Span: piece.Span, Shift: int64(float64(piece.Shift) / factor), Drift: 1/factor - 1})
				}
			}
		}
	}
	slices.SortFunc(candidates, func(a, b Piece) int { return cmp.Compare(b.Length(), a.Length()) })
	for _, piece := range candidates {
		for _, piece.Span = range earlierLeft().Within(piece.Span) {
			if piece.Length() >= shortest {
				found = append(found, piece)
			}
		}
	}
	slices.SortFunc(found, func(a, b Piece) int { return cmp.Compare(a.Start, b.Start) })
	return found
}
