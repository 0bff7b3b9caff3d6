package segment

import (
	"cmp"
	"slices"

	"indexd/internal/vec"
)

const (
	// ProbeBlocks is the length that the neural network takes at the least cost.
	ProbeBlocks = 20
	// shortestProbe is the least that says anything of a voice.
	shortestProbe = 6
	// voiceProbes of each voice's most typical pieces are heard.
	voiceProbes = 5
	// The ill-fitting pieces fill up to a share of all pieces, and to a number in a short recording.
	probedShare, fewestProbes = 0.45, 45
)

// Probes chooses the pieces of speech that the neural network should hear, which is too slow to
// hear it all: the most typical of each voice and of each turn, then those that fit worst.
func Probes(w Window, labels []int) []Run[int] {
	type candidate struct {
		Run[int]
		turn int
		fit  float32
	}
	centres := vec.NewMatrix(slices.Max(labels)+1, w.Sketches.Cols)
	var candidates []candidate
	for turn, run := range Runs(labels) {
		if run.Label == Nobody || run.To-run.From < shortestProbe {
			continue
		}
		vec.AddScaled(centres.Row(run.Label), 1, sumRows(w.Sketches, run))
		for _, piece := range divide(run, ProbeBlocks) {
			piece.From += max(0, piece.To-piece.From-ProbeBlocks) / 2
			piece.To = min(piece.To, piece.From+ProbeBlocks)
			candidates = append(candidates, candidate{Run: piece, turn: turn})
		}
	}
	for label := range centres.Rows {
		vec.Normalize(centres.Row(label))
	}
	for i, c := range candidates {
		sketch := sumRows(w.Sketches, c.Run)
		vec.Normalize(sketch)
		candidates[i].fit = vec.Dot(sketch, centres.Row(c.Label))
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.fit, a.fit) })

	var probes, rest []Run[int]
	ofVoice, ofTurn := map[int]int{}, map[int]bool{}
	for _, c := range candidates {
		if ofVoice[c.Label] < voiceProbes || !ofTurn[c.turn] {
			probes, ofTurn[c.turn] = append(probes, c.Run), true
			ofVoice[c.Label]++
		} else {
			rest = append(rest, c.Run)
		}
	}
	more := max(fewestProbes, int(probedShare*float64(len(candidates)))) - len(probes)
	return append(probes, rest[len(rest)-min(max(more, 0), len(rest)):]...)
}

// Regroup is a last round of Auto, in which the probes are grouped by their embeddings.
func Regroup(w Window, probes []Run[int]) []int {
	labels := cluster(w.Embeddings, probes, grouping{likeness: 0.7, chanceBlocks: 10, scrapBlocks: 15})
	return newDecoder(w).settle(labels)
}
