package segment

import (
	"cmp"
	"math"

	"indexd/internal/gmm"
	"indexd/internal/mfcc"
	"indexd/internal/vec"
)

// BICThreshold is the default of θ. The tracking paper accepts a change whose ΔBIC is above it.
const BICThreshold = 600

// The search's lengths, in blocks.
const (
	// shortestSegment leaves a Gaussian of 39 dimensions enough frames.
	shortestSegment = 12
	windowGrowth    = 10
	longestWindow   = 200
	coarseStep      = 3
)

// penaltyWeight puts θ on the paper's scale, where 0 finds many false changes and 800 only sure ones.
const penaltyWeight = 0.6

func growingBIC(w Window) []int {
	return groupSegments(w, NewBIC(mfcc.TrackingFeatures(w.Samples)).Changes(cmp.Or(w.Threshold, BICThreshold)))
}

// BIC finds changes of speaker, band or background in a window that grows until the Bayesian
// information criterion would split it.
type BIC struct {
	moments runningMoments
	// costs is a cache. A growing window, and a sweep of thresholds, need the same ranges many times.
	costs map[[2]int]float64
}

// NewBIC prepares the search of frames.
func NewBIC(frames vec.Matrix) BIC { return BIC{newRunningMoments(frames), map[[2]int]float64{}} }

// Changes are the blocks that start a new segment.
func (b BIC) Changes(threshold float64) []int {
	var changes []int
	last := b.moments.blocks()
	for start, end := 0, 0; end < last; {
		end = min(max(end+windowGrowth, start+3*shortestSegment), last)
		start = max(start, end-longestWindow)
		at, gain := b.bestSplit(start, end, start, end, coarseStep)
		if gain <= threshold {
			continue
		}
		// A change at the window's very end may lie beyond it.
		if end < last && at+coarseStep > end-shortestSegment {
			continue
		}
		at, _ = b.bestSplit(start, end, at-coarseStep+1, at+coarseStep-1, 1)
		changes, start, end = append(changes, at), at, at
	}
	return changes
}

// bestSplit tries every step-th block from first to last as a change between start and end.
func (b BIC) bestSplit(start, end, first, last, step int) (best int, gain float64) {
	gain = math.Inf(-1)
	whole := b.cost(start, end) - penaltyWeight*gmm.Penalty(b.moments[0].Dims(), float64((end-start)*BlockFrames))
	for at := max(first, start+shortestSegment); at <= min(last, end-shortestSegment); at += step {
		if delta := whole - b.cost(start, at) - b.cost(at, end); delta > gain {
			best, gain = at, delta
		}
	}
	return best, gain
}

func (b BIC) cost(start, end int) float64 {
	cost, known := b.costs[[2]int{start, end}]
	if !known {
		cost = b.moments.between(start, end).Cost()
		b.costs[[2]int{start, end}] = cost
	}
	return cost
}
