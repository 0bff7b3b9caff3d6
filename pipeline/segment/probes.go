package segment

import (
	"cmp"
	"slices"

	"indexd/internal/vec"
)

const (
	// ProbeBlocks is the length of input that the speaker network handles most cheaply.
	ProbeBlocks = 20
	// voiceProbes is how many of each voice's most typical pieces become probes.
	voiceProbes = 5
	// shortestProbe is the fewest blocks that give a useful embedding.
	shortestProbe = 4
	// The least typical pieces are added until probedShare of all pieces, and at least fewestProbes, are probes.
	probedShare, fewestProbes = 0.45, 45
)

// Probe is a piece of speech that gets one embedding from the speaker network.
type Probe struct {
	Blocks    []int
	Embedding []float32
	label     int
}

// Probes chooses the speech to embed, since the speaker network is too slow for all of it. It takes the most typical
// pieces of each voice and each turn, then the least typical. A piece has one label and one local speaker, and may
// join several short turns.
func Probes(w Window, labels []int) []Probe {
	type candidate struct {
		Probe
		turn int
		fit  float32
	}
	centres := vec.NewMatrix(slices.Max(labels)+1, w.Sketches.Cols)
	var candidates []candidate
	for turn, blocks := range turnsOf(w, labels) {
		if len(blocks) < shortestProbe {
			continue
		}
		for _, piece := range splitEvenly(Run[int]{To: len(blocks)}, (len(blocks)+ProbeBlocks/2)/ProbeBlocks) {
			piece.From += max(0, piece.To-piece.From-ProbeBlocks) / 2
			c := candidate{Probe{Blocks: blocks[piece.From:min(piece.To, piece.From+ProbeBlocks)], label: labels[blocks[0]]}, turn, 0}
			vec.AddScaled(centres.Row(c.label), 1, sumBlocks(w.Sketches, c.Blocks))
			candidates = append(candidates, c)
		}
	}
	for label := range centres.Rows {
		vec.Normalize(centres.Row(label))
	}
	for i, c := range candidates {
		sketch := sumBlocks(w.Sketches, c.Blocks)
		vec.Normalize(sketch)
		candidates[i].fit = vec.Dot(sketch, centres.Row(c.label))
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.fit, a.fit) })

	var probes, rest []Probe
	ofVoice, ofTurn := map[int]int{}, map[int]bool{}
	for _, c := range candidates {
		if ofVoice[c.label] < voiceProbes || !ofTurn[c.turn] {
			probes, ofTurn[c.turn] = append(probes, c.Probe), true
			ofVoice[c.label]++
		} else {
			rest = append(rest, c.Probe)
		}
	}
	more := max(fewestProbes, int(probedShare*float64(len(candidates)))) - len(probes)
	return append(probes, rest[len(rest)-min(max(more, 0), len(rest)):]...)
}

// turnsOf groups the blocks of speech by label and local speaker. Where the segmentation network has not run, each
// run of a label is its own group.
func turnsOf(w Window, labels []int) (turns [][]int) {
	numbers := map[[2]int]int{}
	for i, run := range Runs(labels) {
		for block := run.From; block < run.To; block++ {
			key := [2]int{run.Label, w.Locals[block]}
			if key[1] == Nobody {
				key[1] -= i
			}
			if w.Speech[block] && run.Label != Nobody {
				if _, seen := numbers[key]; !seen {
					numbers[key], turns = len(turns), append(turns, nil)
				}
				turns[numbers[key]] = append(turns[numbers[key]], block)
			}
		}
	}
	return turns
}

func sumBlocks(vectors vec.Matrix, blocks []int) []float32 {
	sum := make([]float32, vectors.Cols)
	for _, block := range blocks {
		vec.AddScaled(sum, 1, vectors.Row(block))
	}
	return sum
}
