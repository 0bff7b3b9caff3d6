package segment

import (
	"sync"

	"indexd/internal/vec"
)

const (
	secondBlocks = 10
	// cellBlocks is the length of the cells on which all but the last decoding is done, for speed.
	cellBlocks = 5
	// The first clustering makes one speaker for every blocksPerGroup of speech, and at most mostGroups.
	blocksPerGroup, mostGroups          = 45, 32
	firstPieceBlocks, secondPieceBlocks = 15, 25
)

// scratch is reusable memory for a window's statistics, which are large.
type scratch struct{ blocks, cells vec.Matrix }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// auto clusters pieces of speech into too many speakers and runs Viterbi decoding. It repeats both with pieces that
// follow the turns of the first round. It then merges speakers who differ no more than one person's turns do. An
// early merge may be wrong, so it splits each speaker and merges once more. In doubt it keeps speakers apart, because
// the pipeline can still link them by voiceprint.
func auto(w Window) []int {
	buffers := scratches.Get().(*scratch)
	defer scratches.Put(buffers)
	blocks := blockCells(w, 0, &buffers.blocks)
	pieces := blocks.pieces(make([]int, len(blocks.runs)), cellBlocks)
	c, labels := blocks.joined(pieces, &buffers.cells), make([]int, len(pieces))
	groups := max(2, w.fewest(), min(len(blocks.runs)/blocksPerGroup, max(mostGroups, w.Speakers)))
	for _, length := range []int{firstPieceBlocks, secondPieceBlocks} {
		labels = c.decode(c.decode(c.group(c.pieces(labels, length), groups)))
	}
	labels = c.mergeAndDecode(labels, w.fewest())
	c.split(labels)
	labels = c.mergeAndDecode(c.decode(labels), w.fewest())
	return spread(blocks.runs, blocks.decode(spread(pieces, labels, len(blocks.runs))), len(w.Speech))
}

// mergeAndDecode repeats both until no speakers are left to merge.
func (c *cells) mergeAndDecode(labels []int, fewest int) []int {
	for c.merge(labels, fewest) {
		labels = c.decode(labels)
	}
	return labels
}

// fewest is the smallest number of speakers that the result may have.
func (w Window) fewest() int {
	if w.Whole {
		return max(1, w.Speakers)
	}
	return 1
}

// spread gives each of n cells the label of its piece, or Nobody if it is in none.
func spread(pieces []Run[int], pieceLabels []int, n int) []int {
	labels := NobodyIn(n)
	for i, piece := range pieces {
		for cell := piece.From; cell < piece.To; cell++ {
			labels[cell] = pieceLabels[i]
		}
	}
	return labels
}
