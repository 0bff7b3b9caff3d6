package align

import (
	"slices"

	"indexd/internal/span"
)

// Earlier is what is stored of the earlier audio: a pipeline.Analysis.Loudness, and milliseconds.
type Earlier struct {
	Loudness []byte
	Duration int64
}

// Find looks for each second of the earlier audio in the later. What it cannot tell from chance is left
// out, such as ten seconds between two cuts.
func Find(earlier Earlier, later Levels) Map {
	c := compare(earlier.Loudness, later)
	places, all := c.likelyPlaces(earlier.Duration), run{to: len(c.earlier)}
	alike := c.exact
	pieces, score := c.bestPath(alike, all, places)
	// Processed audio is easier to mistake, so its evidence counts for less.
	doubted := slices.Clone(places)
	for i := range doubted {
		doubted[i].cost *= 1.2
	}
	if other, otherScore := c.bestPath(c.processed, all, doubted); otherScore > score {
		alike, pieces = c.processed, other
	}
	var runs []run
	for _, piece := range pieces {
		// Once a place is known, it takes little to show that something in it was replaced.
		piece.cost = holeCost
		parts, _ := c.bestPath(alike, piece, []place{piece.place})
		runs = append(runs, parts...)
	}
	return c.mapOf(runs)
}

// Mostly reports that more than half of the sound in one of the two versions is also in the other.
func (m Map) Mostly(earlier Earlier, later Levels) bool {
	c, covered := compare(earlier.Loudness, later), m.Covered()
	var shared, earlierSound, laterSound int64
	for second, level := range c.earlier {
		if level > c.earlierFloor {
			earlierSound, shared = earlierSound+1000, shared+covered.Within(seconds(second, second+1)).Length()
		}
	}
	for _, level := range later.seconds {
		if float64(level) > c.laterFloor {
			laterSound += step
		}
	}
	return 2*shared > min(earlierSound, laterSound)
}

func seconds(from, to int) span.Span {
	return span.Span{Start: int64(from) * 1000, End: int64(to) * 1000}
}

// run is the earlier seconds from one up to another, at a place.
type run struct {
	from, to int
	place
}

// These are log likelihood ratios, of which a second of the same speech earns about 1.5. An edge that
// is not that of the whole stretch costs edgeCost.
const holeCost, edgeCost = 4, 1.5

// bestPath gives each second of a stretch one of the places or none, by Viterbi's method.
func (c *comparison) bestPath(alike likeness, within run, places []place) (runs []run, score float64) {
	type ended struct {
		run
		before *ended
	}
	type path struct {
		score  float64
		from   int
		before *ended
	}
	paths, outside := make([]path, len(places)), path{}
	for i, at := range places {
		paths[i] = path{score: edgeCost - at.cost, from: within.from}
	}
	leave := func(second int, cost float64) {
		for i, p := range paths {
			if p.score-cost > outside.score {
				outside = path{score: p.score - cost, before: &ended{run{p.from, second, places[i]}, p.before}}
			}
		}
	}
	for second := within.from; second < within.to; second++ {
		leave(second, edgeCost)
		for i, at := range places {
			if outside.score-at.cost > paths[i].score {
				paths[i] = path{outside.score - at.cost, second, outside.before}
			}
			paths[i].score += c.evidence(alike, second, at)
		}
	}
	leave(within.to, 0)
	for last := outside.before; last != nil; last = last.before {
		runs = append(runs, last.run)
	}
	slices.Reverse(runs)
	return runs, outside.score
}

// mapOf makes pieces of runs, without the later time that two of them claim.
func (c *comparison) mapOf(runs []run) (m Map) {
	claims := make([]span.Span, len(runs))
	for i, r := range runs {
		claims[i] = Piece{Shift: int64(r.shift) * step}.move(seconds(r.from, r.to)).Intersect(span.Span{End: c.later.duration + step})
	}
	taken := span.NewSet(claims...)
	for i, r := range runs {
		if r.from > 0 {
			claims[i].Start = c.cutNear(claims[i].Start, taken)
		}
		if r.to < len(c.earlier) {
			claims[i].End = c.cutNear(claims[i].End, taken)
		}
	}
	disputed := span.Overlaps(claims)
	for i, r := range runs {
		shift := int64(r.shift) * step
		for _, s := range span.NewSet(claims[i]).Subtract(disputed) {
			for _, part := range span.NewSet(Piece{Shift: -shift}.move(s)).Subtract(c.oneSided(r)) {
				m = append(m, Piece{Span: part, Shift: shift})
			}
		}
	}
	return m
}

// cutNear places a cut that is known to a second. If a turn starts or ends that near, the cut is likely
// to be there, and at least no other person's speech lies between. Where two pieces meet, it stays.
func (c *comparison) cutNear(edge int64, taken span.Set) int64 {
	if around := (span.Span{Start: edge - step, End: edge + step}); edge == 0 || edge >= c.later.duration || taken.Within(around).Length() == around.Length() {
		return edge
	}
	nearest, distance := edge, int64(1000)
	for _, boundary := range c.later.Boundaries {
		if d := max(boundary-edge, edge-boundary); d < distance {
			nearest, distance = boundary, d
		}
	}
	return nearest
}

// oneSided is the seconds of a run that have sound in only one version, as when a track was not read.
func (c *comparison) oneSided(r run) (set span.Set) {
	// A level must be this far over its floor to show that the other version lacks a sound.
	const clearly = 15
	for second := r.from; second < r.to; second++ {
		level, known := c.laterAt(second, r.shift)
		if then, now := c.earlier[second]-c.earlierFloor, level-c.laterFloor; known && min(then, now) <= 0 && max(then, now) >= clearly {
			set = set.Append(seconds(second, second+1))
		}
	}
	return set
}
