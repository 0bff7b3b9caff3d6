package segment

import (
	"cmp"
	"slices"

	"indexd/internal/vec"
)

const (
	// chanceBlocks is the length at which half of an embedding is its words and not its voice.
	// Cosines are corrected for that.
	chanceBlocks = 10
	// plainLikeness makes two groups of probes one person, and longLikeness does in the second round.
	plainLikeness, longLikeness = 0.76, 0.7
	// Short groups need limitLikeness, less shortAllowance over the root of their seconds.
	limitLikeness, shortAllowance    = 0.8, 0.6
	agreementWeight                  = 0.05
	firstPassWeight, firstPassOffset = 0.08, 0.04
	// scrapBlocks is the least speech that founds a voice.
	scrapBlocks = 15
	// unheardWeight is that of a probe's embedding in the other blocks of its local person.
	unheardWeight = 0.5
)

// Regroup divides a window afresh, by the embeddings of at least one probe.
func Regroup(w Window, probes []Probe) []int {
	room := scratches.Get().(*scratch)
	defer scratches.Put(room)
	c := blockCells(w, len(probes[0].Embedding), &room.blocks)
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
			vec.AddScaled(c.embedding(c.stats.Row(cell)), unheardWeight, probes[i].Embedding)
		}
	}
	return spread(c.runs, c.decode(c.decode(labels)), len(w.Speech))
}

// nearestProbe finds the nearest probe of a block's local person, or Nobody.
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

// probeGroup is some probes that are taken for one person's.
type probeGroup struct {
	// sum is that of their embeddings, each weighted by its blocks.
	sum    []float32
	blocks float32
	// locals counts the blocks of each of the segmentation network's people.
	// labels counts those of each speaker of the first pass.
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

// likeness is the mean cosine between the probes of two groups. The first pass hears what the speaker
// network ignores, so a pair of probes gains a little if it gave them one label, and loses if not.
func (g *probeGroup) likeness(other *probeGroup) float32 {
	var together float32
	for label, blocks := range g.labels {
		together += blocks * other.labels[label]
	}
	return (vec.Dot(g.sum, other.sum)+firstPassWeight*together)/(g.blocks*other.blocks) - firstPassOffset
}

// agreement goes up to 1 if the segmentation network heard two groups as one person, and down to -1
// if it heard them as two.
func (g *probeGroup) agreement(other *probeGroup) float32 {
	var same, apart float32
	for local, blocks := range g.locals {
		for person := range chunkPeople {
			if them := local - local%chunkPeople + person; them == local {
				same += min(blocks, other.locals[them])
			} else {
				apart += min(blocks, other.locals[them])
			}
		}
	}
	return max(-1, (same-apart)/min(g.blocks, other.blocks))
}

// groupProbes labels probes by average linkage, in two rounds. The first joins those that are plainly
// one person's. The second asks less of short groups, whose embeddings vary with their words and their
// mood, and takes the segmentation network's advice. It leaves out scraps, for decoding to place.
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
		agglomerateDownTo(len(groups), fewest,
			func(a, b int) float64 { return float64(shortfall(groups[a], groups[b])) },
			func(into, from int) {
				groups[into].join(groups[from])
				groups[from] = nil
			})
		groups = slices.DeleteFunc(groups, func(g *probeGroup) bool { return g == nil })
	}
	join(func(a, b *probeGroup) float32 { return plainLikeness - a.likeness(b) })
	join(func(a, b *probeGroup) float32 {
		asked := min(longLikeness, limitLikeness-shortAllowance/sqrt(1+min(a.blocks, b.blocks)/secondBlocks))
		return asked - a.likeness(b) - agreementWeight*a.agreement(b)
	})
	least := min(slices.MaxFunc(groups, func(a, b *probeGroup) int { return cmp.Compare(a.blocks, b.blocks) }).blocks, scrapBlocks)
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
