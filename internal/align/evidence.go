package align

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// audibleRange is how many decibels under its loud parts a version counts as silent.
const audibleRange = 35

// comparison holds both versions.
type comparison struct {
	earlier []float64
	later   Levels
	// Below its floor a version is silent.
	earlierFloor, laterFloor float64
	// chance is the probability density of each earlier level, if the later audio is unrelated.
	chance []float64
}

func compare(loudness []byte, later Levels) *comparison {
	n := len(loudness)
	c := &comparison{earlier: make([]float64, n), later: later, chance: make([]float64, n)}
	for i, level := range loudness {
		c.earlier[i] = float64(level) + 0.5 // It was rounded down.
	}
	c.earlierFloor, c.laterFloor = floorOf(c.earlier), floorOf(later.seconds)
	// Unrelated audio foretells a level no better than the seconds around it do.
	surprises := make([]float64, n)
	for i := range surprises {
		surprises[i] = c.surprise(i, func(second int) (float64, bool) { return c.earlier[second], true })
	}
	for i, surprise := range surprises {
		usual := stat.Mean(surprises[max(0, i-5):min(n, i+6)], nil)
		c.chance[i] = density(surprise, max(usual, 0.5))
	}
	return c
}

func floorOf[T float32 | float64](levels []T) float64 {
	if len(levels) == 0 {
		return 0
	}
	return max(1, float64(slices.Sorted(slices.Values(levels))[len(levels)*95/100])-audibleRange)
}

// density is that of an error which is a rounding to whole decibels and some noise of a given size.
func density(miss, noise float64) float64 {
	return math.Exp(-max(0, math.Abs(miss)-0.5)/noise) / (1 + 2*noise)
}

// laterAt gives the later level of an earlier second. There is none for one that lies partly outside
// the later audio, or for the last, which may be only part of a second.
func (c *comparison) laterAt(second, shift int) (level float64, known bool) {
	if at := second*stepsPerSecond + shift; at >= 0 && at < len(c.later.seconds) && second < len(c.earlier)-1 {
		return float64(c.later.seconds[at]), true
	}
	return 0, false
}

// surprise is how far the value of a second is from the median of those around it that have sound.
func (c *comparison) surprise(second int, value func(second int) (float64, bool)) float64 {
	near := make([]float64, 0, 8)
	for i := max(0, second-4); i < min(len(c.earlier), second+5); i++ {
		if v, known := value(i); known && i != second && c.earlier[i] > c.earlierFloor {
			near = append(near, v)
		}
	}
	if slices.Sort(near); len(near) == 0 {
		return 0
	}
	own, _ := value(second)
	return math.Abs(own - (near[len(near)/2]+near[(len(near)-1)/2])/2)
}

// A likeness gives the probability density of an earlier level, if that second lies at a place.
type likeness func(second int, at place) float64

// exact is for audio that was only cut, amplified or saved through a good codec. Its levels differ by
// the rounding to whole decibels, and by very little more.
func (c *comparison) exact(second int, at place) float64 {
	level, _ := c.laterAt(second, at.shift)
	miss := level - at.gain - c.earlier[second]
	return 0.95*density(miss, 0.12) + 0.05*density(miss, 0.7)
}

// processed is for audio that was also filtered or levelled, so that its gain wanders.
func (c *comparison) processed(second int, at place) float64 {
	return density(c.surprise(second, func(second int) (float64, bool) {
		level, known := c.laterAt(second, at.shift)
		return level - c.earlier[second], known
	}), 0.5)
}

// evidence is the log likelihood ratio that an earlier second lies at a place.
func (c *comparison) evidence(alike likeness, second int, at place) float64 {
	// A piece runs on through seconds that say nothing. No one second says very much.
	const nothing, least, most = 1e-6, 0.02, 15
	if start := int64(second*1000 + at.shift*step); start <= -1000 || start >= c.later.duration {
		return math.Inf(-1)
	}
	if _, known := c.laterAt(second, at.shift); !known || c.earlier[second] <= c.earlierFloor {
		return nothing
	}
	return math.Log(min(least+alike(second, at)/c.chance[second], most))
}
