package align

import (
	"cmp"
	"math"
	"slices"
)

// anchorSeconds are looked for together. mostAnchors bounds the work for a long recording.
const anchorSeconds, mostAnchors = 10, 1000

// place is where some earlier seconds may lie: so many steps later, and so many decibels louder.
type place struct {
	shift int
	gain  float64
	// cost is the evidence that it takes to believe in a piece there.
	cost float64
}

// likelyPlaces finds the best place in the later audio for each of some stretches of the earlier.
func (c *comparison) likelyPlaces(earlierDuration int64) []place {
	// Most edits leave the start or the end of a file alone, and its gain too. Any other place was
	// picked from many, one of which fits by chance, so it needs more evidence.
	const gainCost, searchCost = 3, 6
	// A few seconds cannot give much evidence, and have little room for chance.
	plainCost := min(10, 6+0.2*float64(min(earlierDuration, c.later.duration))/1000)
	atEnd := int(math.Round(float64(c.later.duration-earlierDuration) / step))
	places := []place{{cost: plainCost}, {shift: atEnd, cost: plainCost}}
	add := func(at place) {
		at.cost = plainCost
		if at.shift != 0 && at.shift != atEnd {
			at.cost = searchCost + math.Log(float64(len(c.earlier)*len(c.later.seconds)))
		}
		if at.gain != 0 {
			at.cost += gainCost
		}
		if !slices.ContainsFunc(places, func(p place) bool { return p.shift == at.shift && math.Abs(p.gain-at.gain) < 0.1 }) {
			places = append(places, at)
		}
	}
	for first, last := 0, (place{}); first+anchorSeconds < len(c.earlier); first += max(2, len(c.earlier)/mostAnchors) {
		if at, found := c.bestPlace(first, last.shift); found {
			if last = at; math.Abs(at.gain) < 0.3 {
				add(place{shift: at.shift})
			}
			add(at)
		}
	}
	// The likelier place wins a tie.
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(a.cost, b.cost) })
	return places
}

// bestPlace looks for the anchor that starts at a second. It tries one shift first, so that this wins
// where a jingle or a silence is repeated.
func (c *comparison) bestPlace(first, likeliest int) (best place, found bool) {
	var rises [anchorSeconds - 1]float32
	for i := range rises {
		rises[i] = float32(c.earlier[first+i+1] - c.earlier[first+i])
	}
	later := c.later.seconds
	// A place that is out by more than this in all is no better than chance.
	least, starts := float32(1.5)*float32(len(rises)), len(later)-len(rises)*stepsPerSecond
	try := func(start int) {
		var misfit float32
		for i := 0; i < len(rises) && misfit < least; i++ {
			miss := later[start+(i+1)*stepsPerSecond] - later[start+i*stepsPerSecond] - rises[i]
			misfit += max(miss, -miss)
		}
		if misfit < least {
			least, best.shift, found = misfit, start-first*stepsPerSecond, true
		}
	}
	if start := first*stepsPerSecond + likeliest; start >= 0 && start < starts {
		try(start)
	}
	for start := range starts {
		try(start)
	}
	for second := first; found && second < first+anchorSeconds; second++ {
		level, _ := c.laterAt(second, best.shift)
		best.gain += (level - c.earlier[second]) / anchorSeconds
	}
	return best, found
}
