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

// labelledRun is some blocks of a recording, and which of a tracker's sources they come from.
type labelledRun struct {
	run
	source int
}

// classify labels the segments of a window, given each source's log likelihood of each block.
func (t *Tracker) classify(classifier string, w *window, scores vec.Matrix, segments []run) []labelledRun {
	var found []labelledRun
	for _, whole := range segments {
		switch classifier {
		case "ml":
			found = append(found, labelledRun{whole, t.likeliest(scores, whole, func(source) bool { return true })})
		case "loop":
			found = append(found, loop(scores, whole)...)
		case "hierarchy":
			for _, part := range loop(scores.Columns(0, t.generic), whole) {
				class := t.sources[part.source].Class
				found = append(found, labelledRun{part.run, t.likeliest(scores, part.run, func(s source) bool { return s.Class == class })})
			}
		}
	}
	for i := range found {
		found[i].start += w.firstBlock
		found[i].end += w.firstBlock
	}
	return found
}

// likeliest is the allowed source with the greatest likelihood of a whole segment.
func (t *Tracker) likeliest(scores vec.Matrix, whole run, allowed func(source) bool) int {
	totals := make([]float32, scores.Cols)
	for block := whole.start; block < whole.end; block++ {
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
func loop(scores vec.Matrix, whole run) []labelledRun {
	var parts []labelledRun
	for _, part := range segment.Runs(gmm.Viterbi(scores.Slice(whole.start, whole.end), func(int) float32 { return changeCost })) {
		parts = append(parts, labelledRun{run{whole.start + part.From, whole.start + part.To}, part.Label})
	}
	return parts
}
