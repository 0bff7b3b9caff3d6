package segment

import (
	"slices"

	"indexd/internal/vec"
)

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
	for round := range int(K("rounds", 2)) {
		length := K("piece", 15)
		if round > 0 {
			length = K("piece2", 25)
		}
		labels = cluster(w, pieces(labels, int(length)), round)
		for range int(K("decodes", 2)) {
			labels = decoder.decode(labels)
		}
	}
	return labels
}

// pieces divides each run of speech evenly into parts of about a length.
func pieces(labels []int, length int) []Run[int] {
	var all []Run[int]
	for _, run := range Runs(labels) {
		blocks := run.To - run.From
		n := max(1, (blocks+length/2)/length)
		for i := 0; i < n && run.Label != Nobody; i++ {
			all = append(all, Run[int]{From: run.From + i*blocks/n, To: run.From + (i+1)*blocks/n})
		}
	}
	return all
}

// group is some pieces. The product of two groups' sums over their weights is the mean likeness
// of their pieces.
type group struct {
	sum    []float32
	blocks float32
}

// cluster labels the pieces by average linkage.
func cluster(w Window, pieces []Run[int], round int) []int {
	groups := make([]group, len(pieces))
	for i, piece := range pieces {
		g := group{make([]float32, w.Sketches.Cols), float32(piece.To - piece.From)}
		for block := piece.From; block < piece.To; block++ {
			vec.AddScaled(g.sum, 1, w.Sketches.Row(block))
		}
		vec.Normalize(g.sum)
		// The shorter a piece, the more of its sketch is the words and not the voice.
		vec.Scale(g.sum, g.blocks*sqrt(1+K("n0", 10)/max(g.blocks, 8)))
		groups[i] = g
	}
	least := K("like", 0.65)
	if round > 0 {
		least = K("like2", least)
	}
	likeness := func(a, b int) float32 {
		return vec.Dot(groups[a].sum, groups[b].sum) / (groups[a].blocks * groups[b].blocks)
	}
	owners := agglomerate(len(groups), 0,
		func(a, b int) float64 { return float64(least - likeness(a, b)) },
		func(into, from int) {
			vec.AddScaled(groups[into].sum, 1, groups[from].sum)
			groups[into].blocks += groups[from].blocks
		})
	// Scraps do not found a voice. Decoding gives them to the nearest one.
	largest := float32(0)
	for _, owner := range owners {
		largest = max(largest, groups[owner].blocks)
	}
	labels, numbers := slices.Repeat([]int{Nobody}, len(w.Speech)), map[int]int{}
	for i, owner := range owners {
		if groups[owner].blocks < min(largest, K("scrap", 25)) {
			continue
		}
		if _, seen := numbers[owner]; !seen {
			numbers[owner] = len(numbers)
		}
		for block := pieces[i].From; block < pieces[i].To; block++ {
			labels[block] = numbers[owner]
		}
	}
	return labels
}
