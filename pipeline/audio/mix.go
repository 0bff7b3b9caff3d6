package audio

import (
	"bytes"
	"slices"

	"indexd/internal/vec"
)

const (
	// Levels are compared over two seconds. In that time speech varies by far more than speechRatio, while hiss, hum,
	// a tone or time code vary by less than steadyRatio.
	levelBlocks = 2 * blocksPerSecond
	steadyRatio = 1.7
	speechRatio = 10
	// A block is used for aligning if its level is clearRatio times the lowest recent one, so that hum or hiss in a
	// pause is ignored. On a noisy channel, faintRatio is enough for the loudest blocks.
	clearRatio = 8
	faintRatio = 1.4
)

// mixer averages channels so that none of their speech is lost. It shifts and inverts a channel that
// would cancel parts of the others, leaves out one that holds only a steady sound, and does not let
// channels that were never used lower the level.
type mixer struct {
	aligner aligner
	// channels is nil for as long as all channels have been copies of the first.
	channels []channelState
	blocks   int
	out      []float32
	// mixBand is the speech band of the channels that have been added to the current block.
	mixBand []float32
}

type channelState struct {
	delayLine
	tracker alignmentTracker
	// block is the current block after shifting, and band is its speech band.
	block, band []float32
	// levels are the mean squares of the latest blocks' speech bands.
	levels      [levelBlocks]float32
	used, muted bool
	weight      float32
}

func newMixer(rate int) *mixer { return &mixer{aligner: aligner{rate: rate}} }

// mix takes one block, and returns in mono what is ready: aligning looks ahead, so it may hold a block
// back until the next call, unless this is the last. The result is valid until the next call.
func (m *mixer) mix(planes [][]float32, last bool) []float32 {
	if m.channels == nil {
		if allSame(planes) {
			return planes[0]
		}
		m.channels = make([]channelState, len(planes))
		m.aligner.prepare()
	}
	// A track that is let in later has been silent until now.
	for len(m.channels) < len(planes) {
		first := &m.channels[0]
		m.channels = append(m.channels, channelState{delayLine: delayLine{samples: make([]float32, len(first.samples)), margin: first.margin}})
	}
	for i, plane := range planes {
		m.channels[i].push(plane, m.aligner.margin, last)
	}
	m.out = m.out[:0]
	for size := m.aligner.rate / blocksPerSecond; ; {
		ready := m.channels[0].ready()
		if ready <= 0 || ready < size && !last {
			return m.out
		}
		m.mixBlock(min(ready, size))
	}
}

func allSame(planes [][]float32) bool {
	return !slices.ContainsFunc(planes[1:], func(plane []float32) bool { return !bytes.Equal(asBytes(plane), asBytes(planes[0])) })
}

// mixBlock appends the mix of each channel's next samples to out.
func (m *mixer) mixBlock(size int) {
	for i := range m.channels {
		c := &m.channels[i]
		m.read(c, size)
		c.measure(m.blocks)
	}
	m.blocks++
	gain := 1 / float32(m.choose())
	m.out = append(m.out, make([]float32, size)...)
	sum := m.out[len(m.out)-size:]
	m.mixBand = append(m.mixBand[:0], make([]float32, len(m.channels[0].band))...)
	for i := range m.channels {
		c := &m.channels[i]
		m.align(c, sum)
		weight := gain * c.tracker.current.sign()
		if c.muted || !c.used {
			weight = 0
		}
		if m.blocks == 1 {
			c.weight = weight
		}
		addFading(sum, c.block, c.weight, weight)
		vec.AddScaled(m.mixBand, weight, c.band)
		c.weight = weight
		c.advance(size)
	}
}

func (m *mixer) read(c *channelState, size int) {
	c.block = c.shifted(size, c.tracker.current.delay)
	c.band = m.aligner.speechBand(c.band, c.block)
}

// align fits a channel to the mix of those before it. If the channel's delay changes, the old block
// is faded out of sum, and the new one is left to be faded in.
func (m *mixer) align(c *channelState, sum []float32) {
	if c.muted || !c.active(m.blocks) {
		return
	}
	before := c.tracker.current.delay
	c.tracker.update(&m.aligner, m.mixBand, c.band, c.around(len(sum)))
	if c.tracker.current.delay != before {
		addFading(sum, c.block, c.weight, 0)
		c.weight = 0
		m.read(c, len(sum))
	}
}

func (c *channelState) measure(block int) {
	c.levels[block%levelBlocks] = meanSquare(c.band)
	// A channel that holds only a constant offset counts as unused.
	c.used = c.used || !bytes.Equal(asBytes(c.block[1:]), asBytes(c.block[:len(c.block)-1]))
}

// active tells whether the latest block stands out from the channel's background. The first blocks
// have nothing to be compared with, and all count.
func (c *channelState) active(blocks int) bool {
	const firstBlocks = 3
	recent, level := c.levels[:min(blocks, levelBlocks)], c.levels[(blocks-1)%levelBlocks]
	low, high := slices.Min(recent), slices.Max(recent)
	return blocks <= firstBlocks || level > clearRatio*low || level > faintRatio*low && level > high/2
}

// choose mutes the steady channels if another channel varies as speech does. It returns the number of used channels.
func (m *mixer) choose() int {
	known := min(m.blocks, levelBlocks)
	varies := func(c *channelState, ratio float32) bool {
		return slices.Max(c.levels[:known]) > ratio*slices.Min(c.levels[:known])
	}
	varying := false
	for i := range m.channels {
		varying = varying || known >= levelBlocks/2 && varies(&m.channels[i], speechRatio)
	}
	used := 0
	for i := range m.channels {
		c := &m.channels[i]
		c.muted = (c.muted || varying) && !varies(c, steadyRatio)
		if c.used {
			used++
		}
	}
	return max(1, used)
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
