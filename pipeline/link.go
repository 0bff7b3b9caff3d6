package pipeline

import (
	"cmp"
	"math"
	"slices"

	"indexd/pipeline/segment"
	"indexd/speakers"
)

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
		pairs = append(pairs, c.pairsWith(m)...)
		c.members = append(c.members, m)
	}
	for len(pairs) > 0 {
		best := slices.MaxFunc(pairs, func(x, y pair) int { return cmp.Compare(x.score, y.score) })
		// In a long recording, a window may hold fewer people than were given for all of it.
		given := c.settings.Speakers
		if tooMany := given > 0 && len(c.members) > given; !tooMany && (best.score < 0 || given > 0 && whole) {
			break
		}
		merged := func(m *member) bool { return m == best.a || m == best.b }
		pairs = slices.DeleteFunc(pairs, func(p pair) bool { return merged(p.a) || merged(p.b) })
		c.members = slices.DeleteFunc(c.members, merged)
		m := c.merge(best.a, best.b)
		pairs = append(pairs, c.pairsWith(m)...)
		c.members = append(c.members, m)
	}
	for _, m := range c.members[:max(0, len(c.members)-mostEvidence)] {
		m.evidence = nil
	}
}

func (c *cast) pairsWith(m *member) []pair {
	var pairs []pair
	for _, other := range c.members {
		score := c.model.Alike(m.print, other.print)
		if c.settings.method() != segment.Auto && m.heard == other.heard {
			// Another method is measured on its own decisions.
			score = math.Inf(-1)
		}
		if Debug != nil {
			Debug(m.spans(), other.spans(), m.print, other.print)
		}
		pairs = append(pairs, pair{other, m, score})
	}
	return pairs
}

func init() { speakers.Knob = segment.K }

var Debug func(a, b [][2]int, pa, pb []byte)

func (m *member) spans() (s [][2]int) {
	for _, t := range m.turns {
		s = append(s, [2]int{t.from, t.to})
	}
	return
}

// merge joins b to a. If a's evidence is gone, the longer of the two gives the voiceprint.
func (c *cast) merge(a, b *member) *member {
	if a.blocks < b.blocks {
		a, b = b, a
	}
	if a.evidence != nil && b.evidence != nil {
		a.evidence.Add(b.evidence)
		a.print = c.model.Print(a.evidence)
	}
	a.turns = append(a.turns, b.turns...)
	a.female, a.blocks, a.heard = a.female+b.female, a.blocks+b.blocks, max(a.heard, b.heard)
	return a
}
