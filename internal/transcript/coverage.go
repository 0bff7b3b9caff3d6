package transcript

import "indexd/internal/span"

const (
	// sliver is the most by which a turn may grow in a new analysis, and still count as recognised.
	sliver = 1000
	// Subtitles cover the speech between them, unless they leave a gap of twice cueReach.
	cueReach = 10_000
)

// Uncovered is the part of some talk that a transcript does not cover.
func Uncovered(talk, covered span.Set) (left span.Set) {
	for _, s := range talk.Subtract(covered) {
		if s.Length() > sliver || !covered.Contains(s.Start-1) && !covered.Contains(s.End) {
			left = append(left, s)
		}
	}
	return left
}

// CoveredBy is the time that supplied words cover.
func CoveredBy(words []Word) (covered span.Set) {
	for _, word := range words {
		covered = covered.Append(span.Span{Start: max(0, word.Start-cueReach), End: word.End + cueReach})
	}
	return covered
}
