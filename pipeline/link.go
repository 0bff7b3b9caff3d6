package pipeline

import (
	"cmp"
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
	c.members = append(c.members, newcomers...)
	var pairs []pair
	for i := len(c.members) - len(newcomers); i < len(c.members); i++ {
		pairs = append(pairs, c.pairsWith(c.members[i], c.members[:i], whole)...)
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
		m := c.merge(best.a, best.b, best.score < 0 && c.plainlyTwo(best.a, best.b))
		pairs = append(pairs, c.pairsWith(m, c.members, whole)...)
		c.members = append(c.members, m)
	}
	for _, m := range c.members[:max(0, len(c.members)-mostEvidence)] {
		c.finalPrint(m)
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

func (c *cast) pairsWith(m *member, others []*member, whole bool) []pair {
	// Another method is measured on its own decisions.
	if whole && c.settings.method() != segment.Auto && c.settings.Speakers == 0 {
		return nil
	}
	var pairs []pair
	for _, other := range others {
		pairs = append(pairs, pair{other, m, c.oneness(m, other)})
	}
	return pairs
}

// nearBlocks is how far apart two voices may be heard and still be taken for one programme's.
const nearBlocks = 180 * blocksPerSecond

// oneness is the log odds that two voices are one person.
func (c *cast) oneness(a, b *member) float64 {
	near := func(x, y *member) bool { return max(x.last-y.last, y.last-x.last) <= nearBlocks }
	return c.model.Alike(a.print, b.print, func() ([]speakers.Voiceprint, speakers.Parting) {
		return c.printsOf(func(m *member) bool { return m != a && m != b && (near(m, a) || near(m, b)) }), c.parting(a, b)
	})
}

func (c *cast) parting(a, b *member) speakers.Parting {
	// In a clip to enrol, the segmenter counts for less than the person's word that it is one speaker.
	if a.last <= c.blocks || b.last <= c.blocks || c.sample {
		return speakers.Unparted
	}
	// Two voices converse if neither is a scrap, and in this window each follows the other in turns of some length.
	const leastTalk, leastChanges, shortestTurn = 7 * blocksPerSecond, 3, 2 * blocksPerSecond
	if min(a.blocks, b.blocks) < leastTalk {
		return speakers.Parted
	}
	type start struct {
		block int
		voice *member
	}
	var starts []start
	for _, m := range []*member{a, b} {
		for _, turn := range m.turns {
			if turn.from >= c.blocks && turn.to-turn.from >= shortestTurn {
				starts = append(starts, start{turn.from, m})
			}
		}
	}
	slices.SortFunc(starts, func(x, y start) int { return cmp.Compare(x.block, y.block) })
	if len(slices.CompactFunc(starts, func(x, y start) bool { return x.voice == y.voice })) > leastChanges {
		return speakers.Conversing
	}
	return speakers.Parted
}

// plainlyTwo tells whether two voices are two people by their voiceprints alone.
func (c *cast) plainlyTwo(a, b *member) bool {
	const sure = -2
	return c.model.Alike(a.print, b.print, func() ([]speakers.Voiceprint, speakers.Parting) { return nil, speakers.Unparted }) < sure
}

// merge joins the shorter voice to the longer. A number of speakers that is given too low may force
// that on two people.
func (c *cast) merge(a, b *member, forced bool) *member {
	if a.blocks < b.blocks {
		a, b = b, a
	}
	if a.evidence != nil && b.evidence != nil && a.blocks < enoughBlocks {
		a.evidence.Add(b.evidence)
		a.print = c.model.Print(a.evidence)
	}
	if a.strangers += b.strangers; forced {
		a.strangers += b.blocks - b.strangers
	}
	a.turns = append(a.turns, b.turns...)
	a.female, a.blocks, a.last = a.female+b.female, a.blocks+b.blocks, max(a.last, b.last)
	return a
}
