package span

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Property tests are seeded, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

const horizon = 40

func drawSpans(t *rapid.T) []Span {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Span {
		return Span{rapid.Int64Range(0, horizon).Draw(t, "start"), rapid.Int64Range(0, horizon).Draw(t, "end")}
	}), 0, 6).Draw(t, "spans")
}

func covers(spans []Span, moment int64) (times int) {
	for _, s := range spans {
		if s.Start <= moment && moment < s.End {
			times++
		}
	}
	return times
}

func TestSetsAgreeWithCountingEachMillisecond(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first, second := drawSpans(t), drawSpans(t)
		a, b := NewSet(first...), NewSet(second...)
		place := func(moment int64) int64 { return a.Within(Span{0, moment}).Length() }
		for name, c := range map[string]struct {
			got  Set
			want func(moment int64, inA, inB bool) bool
		}{
			"union":     {a.Union(b), func(_ int64, inA, inB bool) bool { return inA || inB }},
			"intersect": {a.Intersect(b), func(_ int64, inA, inB bool) bool { return inA && inB }},
			"subtract":  {a.Subtract(b), func(_ int64, inA, inB bool) bool { return inA && !inB }},
			"touching": {a.Touching(b), func(m int64, _, _ bool) bool {
				return slices.ContainsFunc(a, func(s Span) bool { return covers([]Span{s}, m) > 0 && len(b.Within(s)) > 0 })
			}},
			"overlaps": {Overlaps(first), func(m int64, _, _ bool) bool { return covers(first, m) > 1 }},
			"head":     {a.Head(7), func(m int64, inA, _ bool) bool { return inA && place(m) < 7 }},
			"select":   {a.Select(b), func(m int64, inA, _ bool) bool { return inA && covers(b, place(m)) > 0 }},
		} {
			var want Set
			for m := range int64(horizon) {
				if c.want(m, covers(first, m) > 0, covers(second, m) > 0) {
					want = want.Append(Span{m, m + 1})
				}
			}
			if !slices.Equal(c.got, want) {
				t.Fatalf("%s: %v, want %v", name, c.got, want)
			}
		}
	})
}
