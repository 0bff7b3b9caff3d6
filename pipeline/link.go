package pipeline

import (
	"cmp"
	"slices"

	"indexd/pipeline/segment"
	"indexd/speakers"
)

// enoughBlocks is the talk time after which a cluster's voiceprint no longer changes. Otherwise one wrong merge makes
// it a blend of two people, which then matches more and more others.
const enoughBlocks = 240 * blocksPerSecond

// maxOpenClusters is the number of most recent clusters that keep their evidence. It limits memory.
const maxOpenClusters = 150

type pair struct {
	a, b  *cluster
	score float64
}

// link adds a window's clusters, and merges those that are the same person, best score first.
func (l *linker) link(added []*cluster, whole bool) {
	l.clusters = append(l.clusters, added...)
	var pairs []pair
	for i := len(l.clusters) - len(added); i < len(l.clusters); i++ {
		pairs = append(pairs, l.pairsWith(l.clusters[i], l.clusters[:i], whole)...)
	}
	for len(pairs) > 0 {
		best := slices.MaxFunc(pairs, func(x, y pair) int { return cmp.Compare(x.score, y.score) })
		// In a long recording, a window may hold fewer people than were given for all of it.
		given := l.settings.Speakers
		if tooMany := given > 0 && len(l.clusters) > given; !tooMany && (best.score < 0 || given > 0 && whole) {
			break
		}
		if best.score < 0 && !whole {
			best = shortestWithNearest(pairs)
		}
		merged := func(c *cluster) bool { return c == best.a || c == best.b }
		pairs = slices.DeleteFunc(pairs, func(p pair) bool { return merged(p.a) || merged(p.b) })
		l.clusters = slices.DeleteFunc(l.clusters, merged)
		c := l.merge(best.a, best.b, best.score < 0 && l.clearlyDifferent(best.a, best.b))
		pairs = append(pairs, l.pairsWith(c, l.clusters, whole)...)
		l.clusters = append(l.clusters, c)
	}
	for _, c := range l.clusters[:max(0, len(l.clusters)-maxOpenClusters)] {
		l.finalPrint(c)
	}
}

// shortestWithNearest pairs the shortest cluster with its best match. That is the safest forced merge, because a
// window with fewer people than were given leaves a small cluster that matches nobody.
func shortestWithNearest(pairs []pair) pair {
	shorter := func(p pair) int { return min(p.a.blocks, p.b.blocks) }
	return slices.MaxFunc(pairs, func(x, y pair) int {
		return cmp.Or(cmp.Compare(shorter(y), shorter(x)), cmp.Compare(x.score, y.score))
	})
}

func (l *linker) pairsWith(c *cluster, others []*cluster, whole bool) []pair {
	// A paper's segmenter is there to be measured, so its result for a whole recording is not changed.
	if whole && l.settings.method() != segment.Auto && l.settings.Speakers == 0 {
		return nil
	}
	var pairs []pair
	for _, other := range others {
		pairs = append(pairs, pair{other, c, l.linkScore(c, other)})
	}
	return pairs
}

// nearBlocks is how far apart two voices may speak and still count as part of the same programme.
const nearBlocks = 180 * blocksPerSecond

// linkScore is the log odds that two clusters are the same person.
func (l *linker) linkScore(a, b *cluster) float64 {
	near := func(x, y *cluster) bool { return max(x.last-y.last, y.last-x.last) <= nearBlocks }
	return l.model.LinkScore(a.print, b.print, func() ([]speakers.Voiceprint, speakers.Separation) {
		return l.printsOf(func(c *cluster) bool { return c != a && c != b && (near(c, a) || near(c, b)) }), l.separation(a, b)
	})
}

func (l *linker) separation(a, b *cluster) speakers.Separation {
	// The user has said that a clip to enrol is of one speaker, which counts for more than the segmenter does.
	if a.last <= l.blocks || b.last <= l.blocks || l.sample {
		return speakers.NotSeparated
	}
	// Two voices alternate if both speak long enough, and they take several turns each in this window.
	const leastTalk, leastChanges, shortestTurn = 7 * blocksPerSecond, 3, 2 * blocksPerSecond
	if min(a.blocks, b.blocks) < leastTalk {
		return speakers.Separated
	}
	type start struct {
		block int
		voice *cluster
	}
	var starts []start
	for _, c := range []*cluster{a, b} {
		for _, turn := range c.turns {
			if turn.from >= l.blocks && turn.to-turn.from >= shortestTurn {
				starts = append(starts, start{turn.from, c})
			}
		}
	}
	slices.SortFunc(starts, func(x, y start) int { return cmp.Compare(x.block, y.block) })
	if len(slices.CompactFunc(starts, func(x, y start) bool { return x.voice == y.voice })) > leastChanges {
		return speakers.Alternating
	}
	return speakers.Separated
}

// clearlyDifferent reports whether the voiceprints alone show that two clusters are different people.
func (l *linker) clearlyDifferent(a, b *cluster) bool {
	const sure = -2
	return l.model.LinkScore(a.print, b.print, func() ([]speakers.Voiceprint, speakers.Separation) { return nil, speakers.NotSeparated }) < sure
}

// merge adds the shorter cluster to the longer. forced means that they are different people, who are merged only
// because the given number of speakers is too low.
func (l *linker) merge(a, b *cluster, forced bool) *cluster {
	if a.blocks < b.blocks {
		a, b = b, a
	}
	if a.evidence != nil && b.evidence != nil && a.blocks < enoughBlocks {
		a.evidence.Add(b.evidence)
		a.print = l.model.Print(a.evidence)
	}
	if a.foreignBlocks += b.foreignBlocks; forced {
		a.foreignBlocks += b.blocks - b.foreignBlocks
	}
	a.turns = append(a.turns, b.turns...)
	a.female, a.blocks, a.last = a.female+b.female, a.blocks+b.blocks, max(a.last, b.last)
	return a
}
