package segment

import (
	"cmp"
	"math"
	"slices"

	"indexd/internal/vec"
)

// A speaker must add so much to a path, and a little more for each of their blocks.
const leastGain, gainPerBlock = 100, 0.15

// prune gives the runs of needless speakers to those who fit them next best, and tells whether
// there were any. As with the Bayesian information criterion, a speaker is needless who adds less
// to the path than a model gains just by fitting its own blocks.
func (d *decoder) prune(scores vec.Matrix, path []int) bool {
	runs := Runs(path)
	gains, heirs := make([]float32, scores.Cols), make([]int, len(runs))
	var speakers []int
	for i, run := range runs {
		totals := sumRows(scores, run)
		// Giving the run to a neighbour saves a change.
		if i > 0 {
			totals[runs[i-1].Label] += d.costs[run.From]
		}
		if i+1 < len(runs) {
			totals[runs[i+1].Label] += d.costs[run.To]
		}
		own := totals[run.Label]
		totals[run.Label] = float32(math.Inf(-1))
		heirs[i] = slices.Index(totals, vec.Max(totals))
		gains[run.Label] += own - totals[heirs[i]] - gainPerBlock*float32(run.To-run.From)
		if !slices.Contains(speakers, run.Label) {
			speakers = append(speakers, run.Label)
		}
	}
	slices.SortStableFunc(speakers, func(a, b int) int { return cmp.Compare(gains[a], gains[b]) })
	fewest := 1
	if d.Whole {
		fewest = max(1, d.Speakers)
	}

	// Several go at once, but none whose gain another's going has changed.
	dropped, changed := make([]bool, scores.Cols), make([]bool, scores.Cols)
	for _, label := range speakers[:max(0, min(len(speakers)-fewest, (len(speakers)+1)/2))] {
		free := gains[label] < leastGain && !changed[label]
		for i, run := range runs {
			free = free && (run.Label != label || !dropped[heirs[i]])
		}
		for i, run := range runs {
			if free && run.Label == label {
				dropped[label], changed[heirs[i]] = true, true
				copy(path[run.From:], slices.Repeat(heirs[i:i+1], run.To-run.From))
			}
		}
	}
	return slices.Contains(dropped, true)
}
