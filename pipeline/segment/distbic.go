package segment

import (
	"cmp"

	"gonum.org/v1/gonum/stat"

	"indexd/internal/gmm"
	"indexd/internal/mfcc"
)

// DistBICWeight is the default of λ, the weight of the penalty in the annealing paper's equation 15.
const DistBICWeight = 1.8

const (
	// distanceReach is the number of blocks that are compared on either side of a candidate.
	distanceReach = 15
	// leastProminence is how far a peak of the distance must rise above the valleys beside it, in standard deviations
	// of the distance.
	leastProminence = 0.5
)

func distBIC(w Window) []int {
	return groupSegments(w, NewDistBIC(w.Samples).Changes(cmp.Or(w.Threshold, DistBICWeight)))
}

// DistBIC finds changes of speaker in two passes: the peaks of a likelihood ratio between sliding
// windows are candidates, and the Bayesian information criterion confirms them.
type DistBIC struct {
	moments    runningMoments
	candidates []int
}

// NewDistBIC makes the first pass, which does not depend on the threshold.
func NewDistBIC(samples []float32) DistBIC {
	cepstra, _ := mfcc.AnnealingFeatures(samples)
	d := DistBIC{moments: newRunningMoments(cepstra)}
	var distances []float64
	for at := distanceReach; at+distanceReach <= d.moments.blocks(); at++ {
		distances = append(distances, gmm.LikelihoodRatio(d.moments.between(at-distanceReach, at), d.moments.between(at, at+distanceReach)))
	}
	for _, peak := range prominentPeaks(smoothed(distances)) {
		d.candidates = append(d.candidates, distanceReach+peak)
	}
	return d
}

// Changes are the blocks that start a new segment. A candidate is tested between the last change
// and the next candidate.
func (d DistBIC) Changes(weight float64) []int {
	var changes []int
	start := 0
	for i, at := range d.candidates {
		end := d.moments.blocks()
		if i+1 < len(d.candidates) {
			end = d.candidates[i+1]
		}
		if gmm.DeltaBIC(d.moments.between(start, at), d.moments.between(at, end), weight) > 0 {
			changes, start = append(changes, at), at
		}
	}
	return changes
}

func smoothed(curve []float64) []float64 {
	smooth := make([]float64, len(curve))
	for i := range curve {
		smooth[i] = stat.Mean(curve[max(i-1, 0):min(i+2, len(curve))], nil)
	}
	return smooth
}

// prominentPeaks are the maxima that the curve climbs to, and falls from, by leastProminence.
func prominentPeaks(curve []float64) []int {
	if len(curve) < 3 {
		return nil
	}
	least := leastProminence * stat.StdDev(curve, nil)
	var peaks []int
	valley, peak, climbing := 0, 0, false
	for i, value := range curve {
		switch {
		case climbing && value > curve[peak], !climbing && value > curve[valley]+least:
			peak, climbing = i, true
		case climbing && value < curve[peak]-least:
			peaks, valley, climbing = append(peaks, peak), i, false
		case !climbing && value < curve[valley]:
			valley = i
		}
	}
	return peaks
}
