package segment

import (
	"slices"

	"indexd/internal/vec"
)

// sketchShare is the weight of the sketches in clustering. The shifts have a weight of 1.
const sketchShare = 0.12

// group clusters pieces into the given number of speakers by Ward's method, and labels their cells.
func (c *cells) group(pieces []Run[int], speakers int) []int {
	// Rows of zeros pad the product to its fast size.
	strip := vec.TileCols
	if len(pieces) > 2*vec.TileCols {
		strip *= 4
	}
	vectors := vec.NewMatrix((len(pieces)+strip-1)/strip*strip, c.stats.Cols)
	sizes := make([]float32, len(pieces))
	for i, piece := range pieces {
		row := fillSum(vectors.Row(i), c.stats, piece)
		sizes[i] = float32(c.blocks(piece))
		c.adapt(row, 4)
		clear(c.counts(row))
		rescale(c.shifts(row), sizes[i])
		rescale(c.sketch(row), sizes[i]*sketchShare)
	}
	// The inner products of the groups' sums are all that the method needs.
	products := vec.NewMatrix(len(pieces), vectors.Rows)
	for from := 0; from < len(pieces); from += strip {
		// Only the lower half is computed, and the upper is its mirror.
		vec.AddProduct(products.Slice(from, len(pieces)).Columns(from, from+strip), vectors.Slice(from, len(pieces)), vectors.Slice(from, from+strip).Transposed())
		for i := from + strip; i < len(pieces); i++ {
			for j := from; j < from+strip; j++ {
				products.Row(j)[i] = products.Row(i)[j]
			}
		}
	}
	fit := func(product, size float32) float64 { return float64(product / size) }
	owners := agglomerate(len(pieces), speakers,
		func(a, b int) float64 {
			aa, ab, bb := products.Row(a)[a], products.Row(a)[b], products.Row(b)[b]
			return fit(aa, sizes[a]) + fit(bb, sizes[b]) - fit(aa+2*ab+bb, sizes[a]+sizes[b])
		},
		func(into, from int) {
			vec.AddScaled(products.Row(into), 1, products.Row(from))
			for i := range pieces {
				products.Row(i)[into] += products.Row(i)[from]
			}
			sizes[into] += sizes[from]
		})
	return spread(pieces, renumbered(owners), len(c.runs))
}

// split cuts every speaker in two. Merging undoes that, unless they were two people.
func (c *cells) split(labels []int) {
	speakers, pieces := slices.Max(labels)+1, c.pieces(labels, 5*secondBlocks)
	for speaker := range speakers {
		own := slices.DeleteFunc(slices.Clone(pieces), func(piece Run[int]) bool { return piece.Label != speaker })
		if len(own) < 3 {
			continue
		}
		for cell, half := range c.group(own, 2) {
			if half == 1 {
				labels[cell] = speakers + speaker
			}
		}
	}
	renumbered(labels)
}
