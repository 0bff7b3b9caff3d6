package segment

import (
	"slices"

	"indexd/internal/vec"
)

const firstPieceBlocks, secondPieceBlocks = 10, 25

// auto groups short pieces of speech by their sketches, and then moves the boundaries by Viterbi
// decoding. A second round starts from pieces that keep to the turns of the first. It would
// rather split a person than join two, since the pipeline then merges by voiceprint.
func auto(w Window) []int {
	labels := make([]int, len(w.Speech))
	for block, speech := range w.Speech {
		if !speech {
			labels[block] = Nobody
		}
	}
	decoder := newDecoder(w)
	for _, length := range []int{firstPieceBlocks, secondPieceBlocks} {
		var pieces []Run[int]
		for _, run := range Runs(labels) {
			if run.Label != Nobody {
				pieces = append(pieces, divide(run, length)...)
			}
		}
		labels = decoder.settle(cluster(w.Sketches, pieces, grouping{likeness: 0.9, chanceBlocks: 7, scrapBlocks: 20}))
	}
	return labels
}

// divide cuts a run evenly into pieces of about a length.
func divide(run Run[int], length int) []Run[int] {
	blocks := run.To - run.From
	pieces := make([]Run[int], max(1, (blocks+length/2)/length))
	for i := range pieces {
		pieces[i] = Run[int]{run.From + i*blocks/len(pieces), run.From + (i+1)*blocks/len(pieces), run.Label}
	}
	return pieces
}

func sumRows(vectors vec.Matrix, run Run[int]) []float32 {
	sum := make([]float32, vectors.Cols)
	for block := run.From; block < run.To; block++ {
		vec.AddScaled(sum, 1, vectors.Row(block))
	}
	return sum
}

// grouping says how to cluster one kind of vector.
type grouping struct {
	// likeness is the least mean cosine between the pieces of two groups that are merged.
	likeness float32
	// chanceBlocks is the length at which half of a piece's vector is its words and not its
	// voice. Cosines are corrected for that.
	chanceBlocks float32
	// scrapBlocks is the least speech that founds a voice.
	scrapBlocks int
}

// cluster labels pieces by average linkage. It leaves out scraps, for decoding to place.
func cluster(vectors vec.Matrix, pieces []Run[int], how grouping) []int {
	sums, sizes := make([][]float32, len(pieces)), make([]int, len(pieces))
	for i, piece := range pieces {
		sums[i], sizes[i] = sumRows(vectors, piece), piece.To-piece.From
		vec.Normalize(sums[i])
		vec.Scale(sums[i], float32(sizes[i])*sqrt(1+how.chanceBlocks/max(float32(sizes[i]), 8)))
	}
	owners := agglomerate(len(pieces), 0,
		func(a, b int) float64 {
			return float64(how.likeness - vec.Dot(sums[a], sums[b])/float32(sizes[a]*sizes[b]))
		},
		func(into, from int) {
			vec.AddScaled(sums[into], 1, sums[from])
			sizes[into] += sizes[from]
		})
	least := min(slices.Max(sizes), how.scrapBlocks)
	labels, numbers := slices.Repeat([]int{Nobody}, vectors.Rows), numbering{}
	for i, owner := range owners {
		for block := pieces[i].From; block < pieces[i].To && sizes[owner] >= least; block++ {
			labels[block] = numbers.of(owner)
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
