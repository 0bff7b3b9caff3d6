package gmm

import (
	"slices"

	"indexd/internal/vec"
)

// Viterbi finds the likeliest state at each step, given a row of log likelihoods for each step
// and the cost of entering a step in another state than the one before.
func Viterbi(scores vec.Matrix, changeCost func(step int) float32) []int {
	if scores.Rows == 0 {
		return nil
	}
	states := scores.Cols
	// A state is entered from itself or from the best state, so backtracking needs one bit per state and step.
	changed, path := make([]bool, scores.Rows*states), make([]int, scores.Rows)
	totals := make([]float32, states)
	for step := range scores.Rows {
		var cost, best float32
		if step > 0 {
			cost, best = changeCost(step), totals[path[step-1]]
		}
		for state, score := range scores.Row(step) {
			behind := best - totals[state]
			if behind > cost {
				behind, changed[step*states+state] = cost, true
			}
			totals[state] = score - behind
		}
		path[step] = max(0, slices.Index(totals, vec.Max(totals)))
	}
	for step := scores.Rows - 1; step > 0; step-- {
		if !changed[step*states+path[step]] {
			path[step-1] = path[step]
		}
	}
	return path
}
