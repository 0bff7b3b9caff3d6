// Package span is exact arithmetic on stretches of a recording.
package span

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// Span runs from Start up to End, in milliseconds.
type Span struct{ Start, End int64 }

// Length is not positive for an empty span.
func (s Span) Length() int64 { return s.End - s.Start }

// Intersect is the part that both share.
func (s Span) Intersect(other Span) Span {
	return Span{max(s.Start, other.Start), min(s.End, other.End)}
}

// Set holds spans that are in order, are not empty and do not touch.
type Set []Span

// NewSet joins spans in any order.
func NewSet(spans ...Span) Set {
	var set Set
	for _, s := range byStart(spans) {
		set = set.Append(s)
	}
	return set
}

// Append adds a span that starts no earlier than the last one.
func (set Set) Append(s Span) Set {
	if s.End <= s.Start {
		return set
	}
	if last := len(set) - 1; last >= 0 && s.Start <= set[last].End {
		set[last].End = max(set[last].End, s.End)
		return set
	}
	return append(set, s)
}

// Length is the total.
func (set Set) Length() (total int64) {
	for _, s := range set {
		total += s.Length()
	}
	return total
}

// Union is what lies in either set.
func (set Set) Union(other Set) Set { return NewSet(slices.Concat(set, other)...) }

// Within is the part of the set that lies in s.
func (set Set) Within(s Span) Set {
	var parts Set
	first := sort.Search(len(set), func(i int) bool { return set[i].End > s.Start })
	for i := first; i < len(set) && set[i].Start < s.End; i++ {
		parts = parts.Append(set[i].Intersect(s))
	}
	return parts
}

// Contains reports that a moment lies in the set.
func (set Set) Contains(moment int64) bool {
	i := sort.Search(len(set), func(i int) bool { return set[i].End > moment })
	return i < len(set) && set[i].Start <= moment
}

// Intersect is what lies in both sets.
func (set Set) Intersect(other Set) Set {
	var parts Set
	for _, s := range set {
		parts = append(parts, other.Within(s)...)
	}
	return parts
}

// Touching is those of the set's spans, uncut, that share some time with other.
func (set Set) Touching(other Set) Set {
	var touching Set
	for _, s := range other {
		first := sort.Search(len(set), func(i int) bool { return set[i].End > s.Start })
		for i := first; i < len(set) && set[i].Start < s.End; i++ {
			touching = touching.Append(set[i])
		}
	}
	return touching
}

// Subtract is what lies in the set and not in other.
func (set Set) Subtract(other Set) Set {
	var rest Set
	for _, s := range set {
		for _, hole := range other.Within(s) {
			rest = rest.Append(Span{s.Start, hole.Start})
			s.Start = hole.End
		}
		rest = rest.Append(s)
	}
	return rest
}

// MostlyIn reports whether more than half of the set lies in other.
func (set Set) MostlyIn(other Set) bool { return 2*set.Intersect(other).Length() > set.Length() }

// Head is the set's first so many milliseconds.
func (set Set) Head(length int64) Set {
	var head Set
	for _, s := range set {
		s.End = min(s.End, s.Start+length)
		length -= s.Length()
		head = head.Append(s)
	}
	return head
}

// Select gives the set's own times for parts of the audio that results from joining its spans.
func (set Set) Select(parts Set) Set {
	var selected Set
	var joined int64
	for _, s := range set {
		for _, part := range parts.Within(Span{joined, joined + s.Length()}) {
			selected = selected.Append(Span{part.Start - joined + s.Start, part.End - joined + s.Start})
		}
		joined += s.Length()
	}
	return selected
}

// Positions undoes Select: it gives the times, in the audio that results from joining the set's
// spans, of the parts that lie in the set.
func (set Set) Positions(parts Set) Set {
	var positions Set
	var joined int64
	for _, s := range set {
		for _, part := range parts.Within(s) {
			positions = positions.Append(Span{part.Start - s.Start + joined, part.End - s.Start + joined})
		}
		joined += s.Length()
	}
	return positions
}

// Overlaps is the time that more than one of some spans cover.
func Overlaps(spans []Span) Set {
	var shared Set
	reach := int64(math.MinInt64)
	for _, s := range byStart(spans) {
		shared, reach = shared.Append(Span{s.Start, min(s.End, reach)}), max(reach, s.End)
	}
	return shared
}

func byStart(spans []Span) []Span {
	return slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
}
