package segment

import (
	"slices"

	"indexd/internal/gmm"
	"indexd/internal/vec"
)

const (
	// speakerRelevance is high, because neighbouring frames are strongly correlated.
	speakerRelevance = 28
	// The weights of a block's cosines with a speaker, relative to the log likelihood of its frames.
	sketchWeight, embeddingWeight = 4.5, 30
)

// decode makes a model of each speaker from their cells, and labels all cells again by Viterbi decoding. A cell is
// scored against its own speaker with the second around it left out of the model. So a speaker that consists of a few
// unusual sounds loses its cells.
func (c *cells) decode(labels []int) []int {
	speakers := slices.Max(labels) + 1
	pieces := c.pieces(labels, secondBlocks)
	sums := vec.NewMatrix(speakers, c.stats.Cols)
	for cell, label := range labels {
		if label != Nobody {
			vec.AddScaled(sums.Row(label), 1, c.stats.Row(cell))
		}
	}
	models := vec.NewMatrix((speakers+vec.TileCols-1)/vec.TileCols*vec.TileCols, sums.Cols)
	for label := range speakers {
		copy(models.Row(label), sums.Row(label))
		c.model(models.Row(label))
	}
	scores := vec.NewMatrix(c.stats.Rows, models.Rows)
	vec.AddProduct(scores, c.stats, models.Transposed())
	rest := make([]float32, sums.Cols)
	for _, piece := range pieces {
		if piece.Label == Nobody {
			continue
		}
		copy(rest, sums.Row(piece.Label))
		// The embeddings stay in, since a speaker may have only one probe.
		for cell := piece.From; cell < piece.To; cell++ {
			vec.AddScaled(rest[:len(rest)-c.embeddingSize], -1, c.stats.Row(cell)[:len(rest)-c.embeddingSize])
		}
		c.model(rest)
		for cell := piece.From; cell < piece.To; cell++ {
			scores.Row(cell)[piece.Label] = vec.Dot(rest, c.stats.Row(cell))
		}
	}
	return renumbered(gmm.Viterbi(scores.Columns(0, speakers), func(cell int) float32 { return c.costs[cell] }))
}

// model turns a speaker's statistics into a row whose inner product with a cell's is the cell's
// score. For the mixture, that is the log likelihood ratio of the speaker's means to the window's.
func (l layout) model(row []float32) {
	l.adapt(row, speakerRelevance)
	counts, shifts := l.counts(row), l.shifts(row)
	clear(counts)
	for shifts := range slices.Chunk(shifts, l.gaussians) {
		vec.AddMultiplied(counts, shifts, shifts)
	}
	vec.Scale(counts, -0.5)
	rescale(l.sketch(row), sketchWeight)
	rescale(l.embedding(row), embeddingWeight)
}

// rescale scales a vector to the given length. A vector near zero stays near zero.
func rescale(vector []float32, length float32) {
	vec.Scale(vector, length/(sqrt(vec.Dot(vector, vector))+0.01))
}

// renumbered gives labels numbers from 0 up, in place.
func renumbered(labels []int) []int {
	numbers := numbering{}
	for i, label := range labels {
		if label != Nobody {
			labels[i] = numbers.of(label)
		}
	}
	return labels
}

// numbering gives labels numbers from 0 up, as they first occur.
type numbering map[int]int

func (n numbering) of(label int) int {
	if _, seen := n[label]; !seen {
		n[label] = len(n)
	}
	return n[label]
}
