package audio

import (
	"math"
	"slices"

	"indexd/internal/vec"
)

const (
	// A channel is turned over when it correlates with the rest below minus this.
	opposed = 0.25
	// Levels are compared over two seconds. Speech moves by far more than livelyRatio in that time;
	// hiss, a tone or time code by less than steadyRatio.
	levelBlocks = 2 * blocksPerSecond
	steadyRatio = 1.3
	livelyRatio = 10
)

// mixer averages channels so that none of their speech is lost. It turns over a channel that would
// cancel the others, leaves out one that holds only a steady sound, and does not let channels that
// were never used lower the level.
type mixer struct {
	channels []channelState
	sum      []float32
	blocks   int
}

type channelState struct {
	// levels are the latest blocks' energies of the first difference, which hum and offset do not reach.
	levels [levelBlocks]float32
	// own, others and shared are fading sums of products of this channel and the mix of those before it.
	own, others, shared float64
	used, muted         bool
	inverted            bool
	weight              float32
}

// mix returns one block in mono. The result is valid until the next call.
func (m *mixer) mix(planes [][]float32) []float32 {
	if len(planes) == 1 || len(planes[0]) == 0 {
		return planes[0]
	}
	if m.channels == nil {
		m.channels = make([]channelState, len(planes))
	}
	for i, plane := range planes {
		m.channels[i].measure(plane, m.blocks)
	}
	m.blocks++
	gain := 1 / float32(m.choose())
	m.sum = slices.Grow(m.sum[:0], len(planes[0]))[:len(planes[0])]
	clear(m.sum)
	for i, plane := range planes {
		channel := &m.channels[i]
		weight := gain
		if i > 0 && channel.opposes(plane, m.sum) {
			weight = -gain
		}
		if channel.muted {
			weight = 0
		}
		if m.blocks == 1 {
			channel.weight = weight
		}
		addFading(m.sum, plane, channel.weight, weight)
		channel.weight = weight
	}
	return m.sum
}

func (c *channelState) measure(plane []float32, block int) {
	energy := vec.Dot(plane, plane)
	first, last := plane[0], plane[len(plane)-1]
	c.levels[block%levelBlocks] = max(0, 2*(energy-vec.Dot(plane[1:], plane[:len(plane)-1]))-first*first-last*last)
	c.own = c.own/2 + float64(energy)
	c.used = c.used || energy > 0
}

// choose mutes steady channels beside a lively one, and counts the channels that share the level.
func (m *mixer) choose() int {
	known := min(m.blocks, levelBlocks)
	varies := func(c channelState, ratio float32) bool {
		return slices.Max(c.levels[:known]) > ratio*slices.Min(c.levels[:known])
	}
	lively := known >= levelBlocks/2 && slices.ContainsFunc(m.channels, func(c channelState) bool { return varies(c, livelyRatio) })
	used := 0
	for i := range m.channels {
		c := &m.channels[i]
		c.muted = (c.muted || lively) && !varies(*c, steadyRatio)
		if c.used {
			used++
		}
	}
	return max(1, used)
}

// opposes reports whether the channel is best subtracted from the mix so far.
func (c *channelState) opposes(plane, sum []float32) bool {
	c.others = c.others/2 + float64(vec.Dot(sum, sum))
	c.shared = c.shared/2 + float64(vec.Dot(sum, plane))
	if math.Abs(c.shared) > opposed*math.Sqrt(c.own*c.others) {
		c.inverted = c.shared < 0
	}
	return c.inverted
}

// addFading adds plane to sum, moving from the old weight to the new within 5 ms so as not to click.
func addFading(sum, plane []float32, from, to float32) {
	fade := 0
	if from != to {
		fade = len(plane) / 20
	}
	for i := range fade {
		sum[i] += plane[i] * (from + (to-from)*float32(i)/float32(fade))
	}
	vec.AddScaled(sum[fade:], to, plane[fade:])
}
