package span

import (
	"math"

	"indexd/internal/lists"
	"indexd/internal/timeline"
)

// Millis converts from seconds.
func Millis(seconds float64) int64 { return int64(math.Round(seconds * 1000)) }

// Seconds converts from milliseconds.
func Seconds(millis int64) float64 { return float64(millis) / 1000 }

// Of makes a span from times in seconds.
func Of(start, end float64) Span { return Span{Millis(start), Millis(end)} }

// InSeconds converts a span for output.
func (s Span) InSeconds() timeline.Span {
	return timeline.Span{Start: Seconds(s.Start), End: Seconds(s.End)}
}

// SetOf makes a set from spans in seconds, in any order.
func SetOf(spans []timeline.Span) Set {
	return NewSet(lists.Map(spans, func(s timeline.Span) Span { return Of(s.Start, s.End) })...)
}

// InSeconds converts a set for output.
func (set Set) InSeconds() []timeline.Span { return lists.Map(set, Span.InSeconds) }
