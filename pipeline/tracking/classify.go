package tracking

import (
	"slices"

	"indexd/internal/gmm"
	"indexd/internal/vec"
	"indexd/pipeline/segment"
)

// Classifiers lists the three techniques of the paper's section 3.4.
func Classifiers() []string { return []string{"ml", "loop", "hierarchy"} }

// changeCost is the paper's best value of the log probability of entering another class, negated.
const changeCost = 200

// classify labels the segments of a window, given each source's log likelihood of each block.
func (t *Tracker) classify(classifier string, w *window, scores vec.Matrix, segments []run) []run {
	var found []run
	for _, whole := range segments {
		switch classifier {
		case "ml":
			found = append(found, run{From: whole.From, To: whole.To, Label: t.likeliest(scores, whole, func(source) bool { return true })})
		case "loop":
			found = append(found, loop(scores, whole)...)
		case "hierarchy":
			for _, part := range loop(scores.Columns(0, t.generic), whole) {
				class := t.sources[part.Label].Class
				part.Label = t.likeliest(scores, part, func(s source) bool { return s.Class == class })
				found = append(found, part)
			}
		}
	}
	for i := range found {
		found[i].From += w.firstBlock
		found[i].To += w.firstBlock
	}
	return found
}

// likeliest is the allowed source with the greatest likelihood of a whole segment.
func (t *Tracker) likeliest(scores vec.Matrix, whole run, allowed func(source) bool) int {
	totals := make([]float32, scores.Cols)
	for block := whole.From; block < whole.To; block++ {
		vec.AddScaled(totals, 1, scores.Row(block))
	}
	best := slices.IndexFunc(t.sources, allowed)
	for i, total := range totals {
		if total > totals[best] && allowed(t.sources[i]) {
			best = i
		}
	}
	return best
}

// loop decodes a segment in the network of the paper's Figure 3, which may cut it further.
func loop(scores vec.Matrix, whole run) []run {
	var parts []run
	for _, part := range segment.Runs(gmm.Viterbi(scores.Slice(whole.From, whole.To), func(int) float32 { return changeCost })) {
		parts = append(parts, run{From: whole.From + part.From, To: whole.From + part.To, Label: part.Label})
	}
	return parts
}
