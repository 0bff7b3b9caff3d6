package segment

import (
	"cmp"
	"slices"

	"indexd/internal/vec"
)

const (
	// At a length of chanceBlocks, an embedding depends as much on the words as on the voice. Cosines are corrected
	// for that.
	chanceBlocks = 10
	// These similarities merge two groups of probes in the first round, and two long groups in the second.
	firstRoundSimilarity, longSimilarity = 0.76, 0.7
	// Short groups need shortSimilarity, minus shortAllowance divided by the root of their seconds.
	shortSimilarity, shortAllowance  = 0.8, 0.6
	agreementWeight                  = 0.05
	firstPassWeight, firstPassOffset = 0.08, 0.04
	// shortestGroup is the fewest blocks that make a speaker.
	shortestGroup = 15
	// A block without a probe gets the nearest embedding of its local speaker, with borrowedWeight.
	borrowedWeight = 0.5
)

// Regroup labels a window again, using the embeddings of the probes. There must be at least one.
func Regroup(w Window, probes []Probe) []int {
	buffers := scratches.Get().(*scratch)
	defer scratches.Put(buffers)
	c := blockCells(w, len(probes[0].Embedding), &buffers.blocks)
	probeOf := NobodyIn(len(w.Speech))
	for i, probe := range probes {
		for _, block := range probe.Blocks {
			probeOf[block] = i
		}
	}
	groups, labels := groupProbes(probes, w.Locals, w.fewest()), NobodyIn(len(c.runs))
	for cell, run := range c.runs {
		if i := probeOf[run.From]; i != Nobody {
			labels[cell] = groups[i]
			copy(c.embedding(c.stats.Row(cell)), probes[i].Embedding)
		} else if i := nearestProbe(w.Locals, probeOf, run.From); i != Nobody {
			vec.AddScaled(c.embedding(c.stats.Row(cell)), borrowedWeight, probes[i].Embedding)
		}
	}
	return spread(c.runs, c.decode(c.decode(labels)), len(w.Speech))
}

// nearestProbe finds the nearest probe of a block's local speaker, or Nobody.
func nearestProbe(locals, probeOf []int, block int) int {
	for distance := 1; distance < ChunkBlocks && locals[block] != Nobody; distance++ {
		for _, other := range [...]int{block - distance, block + distance} {
			if other >= 0 && other < len(locals) && locals[other] == locals[block] && probeOf[other] != Nobody {
				return probeOf[other]
			}
		}
	}
	return Nobody
}

// probeGroup is a cluster of probes.
type probeGroup struct {
	// sum is the sum of their embeddings, each weighted by its blocks.
	sum    []float32
	blocks float32
	// locals counts the blocks of each local speaker, and labels those of each speaker of the first pass.
	locals, labels map[int]float32
	probes         []int
}

func (g *probeGroup) join(other *probeGroup) {
	vec.AddScaled(g.sum, 1, other.sum)
	g.blocks, g.probes = g.blocks+other.blocks, append(g.probes, other.probes...)
	for local, blocks := range other.locals {
		g.locals[local] += blocks
	}
	for label, blocks := range other.labels {
		g.labels[label] += blocks
	}
}

// similarity is the mean cosine between the probes of two groups. The first pass uses the channel, which the speaker
// network ignores, so a pair gains a little if it had one label there, and loses a little if not.
func (g *probeGroup) similarity(other *probeGroup) float32 {
	var together float32
	for label, blocks := range g.labels {
		together += blocks * other.labels[label]
	}
	return (vec.Dot(g.sum, other.sum)+firstPassWeight*together)/(g.blocks*other.blocks) - firstPassOffset
}

// agreement goes up to 1 if the segmentation network found one speaker in two groups, and down to -1 if it found two.
func (g *probeGroup) agreement(other *probeGroup) float32 {
	var same, apart float32
	for local, blocks := range g.locals {
		for person := range chunkSpeakers {
			if them := local - local%chunkSpeakers + person; them == local {
				same += min(blocks, other.locals[them])
			} else {
				apart += min(blocks, other.locals[them])
			}
		}
	}
	return max(-1, (same-apart)/min(g.blocks, other.blocks))
}

// groupProbes clusters probes by average linkage, in two rounds. The first merges only clear matches. The second also
// uses agreement, and has a lower threshold for short groups, whose embeddings vary more. Very short groups get the
// label Nobody, and decoding places them later.
func groupProbes(probes []Probe, locals []int, fewest int) []int {
	groups := make([]*probeGroup, len(probes))
	for i, probe := range probes {
		g := &probeGroup{slices.Clone(probe.Embedding), float32(len(probe.Blocks)), map[int]float32{}, map[int]float32{}, []int{i}}
		g.labels[probe.label] = g.blocks
		vec.Scale(g.sum, g.blocks*sqrt(1+chanceBlocks/g.blocks))
		if local := locals[probe.Blocks[0]]; local != Nobody {
			g.locals[local] = g.blocks
		}
		groups[i] = g
	}
	join := func(shortfall func(a, b *probeGroup) float32) {
		mergeNearest(len(groups), fewest, 0,
			func(a, b int) float64 { return float64(shortfall(groups[a], groups[b])) },
			func(into, from int) {
				groups[into].join(groups[from])
				groups[from] = nil
			})
		groups = slices.DeleteFunc(groups, func(g *probeGroup) bool { return g == nil })
	}
	join(func(a, b *probeGroup) float32 { return firstRoundSimilarity - a.similarity(b) })
	join(func(a, b *probeGroup) float32 {
		needed := min(longSimilarity, shortSimilarity-shortAllowance/sqrt(1+min(a.blocks, b.blocks)/secondBlocks))
		return needed - a.similarity(b) - agreementWeight*a.agreement(b)
	})
	least := min(slices.MaxFunc(groups, func(a, b *probeGroup) int { return cmp.Compare(a.blocks, b.blocks) }).blocks, shortestGroup)
	labels := NobodyIn(len(probes))
	for label, g := range groups {
		for _, probe := range g.probes {
			if g.blocks >= least {
				labels[probe] = label
			}
		}
	}
	return renumbered(labels)
}
