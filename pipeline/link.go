package pipeline

import (
	"cmp"
	"math"
	"slices"

	"indexd/pipeline/segment"
	"indexd/speakers"
)

// enoughBlocks is the talk time after which a voice's voiceprint stays as it is. Otherwise one
// wrong merge makes it a blend, which draws in ever more people.
const enoughBlocks = 240 * blocksPerSecond

// mostEvidence is the number of voices, the last to be heard, whose evidence is kept.
const mostEvidence = 150

type pair struct {
	a, b  *member
	score float64
}

// link adds a window's voices to the cast, and merges those that are one person, the surest first.
func (c *cast) link(newcomers []*member, whole bool) {
	var pairs []pair
	for _, m := range newcomers {
		pairs = append(pairs, c.pairsWith(m, whole)...)
		c.members = append(c.members, m)
	}
	for len(pairs) > 0 {
		best := slices.MaxFunc(pairs, func(x, y pair) int { return cmp.Compare(x.score, y.score) })
		// In a long recording, a window may hold fewer people than were given for all of it.
		given := c.settings.Speakers
		if tooMany := given > 0 && len(c.members) > given; !tooMany && (best.score < 0 || given > 0 && whole) {
			break
		}
		if best.score < 0 && !whole {
			best = shortestWithNearest(pairs)
		}
		merged := func(m *member) bool { return m == best.a || m == best.b }
		pairs = slices.DeleteFunc(pairs, func(p pair) bool { return merged(p.a) || merged(p.b) })
		c.members = slices.DeleteFunc(c.members, merged)
		m := c.merge(best.a, best.b)
		pairs = append(pairs, c.pairsWith(m, whole)...)
		c.members = append(c.members, m)
	}
	for _, m := range c.members[:max(0, len(c.members)-mostEvidence)] {
		m.evidence = nil
	}
}

// shortestWithNearest is the merge that risks least when there are more voices than people: a
// window with fewer people than were given leaves a scrap that is like nobody.
func shortestWithNearest(pairs []pair) pair {
	shorter := func(p pair) int { return min(p.a.blocks, p.b.blocks) }
	return slices.MaxFunc(pairs, func(x, y pair) int {
		return cmp.Or(cmp.Compare(shorter(y), shorter(x)), cmp.Compare(x.score, y.score))
	})
}

func (c *cast) pairsWith(m *member, whole bool) []pair {
	var pairs []pair
	for _, other := range c.members {
		score := c.oneness(m, other)
		if whole && c.settings.method() != segment.Auto {
			// Another method is measured on its own decisions.
			score = math.Inf(-1)
		}
		pairs = append(pairs, pair{other, m, score})
	}
	return pairs
}

// apartBlocks is the time after which a voice may be on another occasion.
const apartBlocks = 120 * blocksPerSecond

// oneness is positive if two voices are one person. For voices heard apart, as among the many
// programmes of a day's log, it asks less likeness of sound but as much proof as between recordings.
func (c *cast) oneness(a, b *member) float64 {
	const otherConditions = 4
	alike := c.model.Alike(a.print, b.print)
	if max(a.last-b.last, b.last-a.last) <= apartBlocks || alike < -otherConditions {
		return alike
	}
	// The voiceprints are the model's own, so it cannot refuse them.
	score, _ := c.model.Compare(a.print, b.print)
	return min(alike+otherConditions, 2*(score-speakers.SamePersonScore))
}

// merge joins the shorter voice to the longer.
func (c *cast) merge(a, b *member) *member {
	if a.blocks < b.blocks {
		a, b = b, a
	}
	if a.evidence != nil && b.evidence != nil && a.blocks < enoughBlocks {
		a.evidence.Add(b.evidence)
		a.print = c.model.Print(a.evidence)
	}
	a.turns = append(a.turns, b.turns...)
	a.female, a.blocks, a.last = a.female+b.female, a.blocks+b.blocks, max(a.last, b.last)
	return a
}
