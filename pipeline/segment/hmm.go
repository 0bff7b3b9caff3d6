package segment

import (
	"slices"

	"indexd/internal/gmm"
	"indexd/internal/vec"
)

const (
	hmmPasses = 5
	// hmmChangeCost is the negative log of the probability of a change of speaker.
	hmmChangeCost = 30
)

// decodeFrames is the annealing paper's section 4.3.3. Starting from the clustering's labels, it trains a mixture for
// each speaker and decodes with them, until the labels no longer change.
func decodeFrames(frames vec.Matrix, speakers int) []int {
	labels := clusterPieces(frames, speakers)
	for range hmmPasses {
		present := slices.Compact(slices.Sorted(slices.Values(labels)))
		scores := vec.NewMatrix(len(labels), len(present))
		for state, speaker := range present {
			var own vec.Matrix
			for frame := range frames.Rows {
				if labels[frame/pieceFrames] == speaker {
					own.Append(frames.Row(frame))
				}
			}
			for frame, score := range gmm.Train(own, paperGaussians, paperRounds).LogLikelihoods(frames) {
				scores.Row(frame / pieceFrames)[state] += score
			}
		}
		previous := labels
		if labels = gmm.Viterbi(scores, func(int) float32 { return hmmChangeCost }); slices.Equal(labels, previous) {
			break
		}
	}
	return frameLabels(frames, labels)
}
