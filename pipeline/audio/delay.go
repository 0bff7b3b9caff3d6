package audio

import (
	"math"
	"slices"

	"indexd/internal/vec"
)

// shiftTaps is the length of the filter that shifts by a fraction of a sample.
const shiftTaps = 32

// delayLine holds a channel's next samples with a margin on each side, so that they can be read
// earlier or later.
type delayLine struct {
	samples []float32
	margin  int
	// taps shift by fraction, and moved is their output.
	taps, moved []float32
	fraction    float64
}

// push adds samples. The margins before the first and after the last repeat that sample, since zeros
// would make a step in a channel that has an offset.
func (d *delayLine) push(samples []float32, margin int, last bool) {
	if d.samples == nil {
		d.samples, d.margin = slices.Repeat(samples[:1], margin), margin
	}
	d.samples = append(d.samples, samples...)
	if last {
		d.samples = append(d.samples, slices.Repeat(d.samples[len(d.samples)-1:], margin)...)
	}
}

// ready counts the samples that can be read.
func (d *delayLine) ready() int { return len(d.samples) - 2*d.margin }

// around returns the next samples with both margins.
func (d *delayLine) around(size int) []float32 { return d.samples[:size+2*d.margin] }

// shifted returns the next samples, read later by a delay in samples. The result is valid until the
// next call of any method.
func (d *delayLine) shifted(size int, delay float64) []float32 {
	whole := math.Floor(delay)
	start := d.margin + int(whole)
	if delay == whole {
		return d.samples[start:][:size]
	}
	if d.fraction != delay-whole {
		d.fraction = delay - whole
		d.taps = appendLowPass(d.taps[:0], shiftTaps, 1, d.fraction)
	}
	d.moved = slices.Grow(d.moved[:0], size)[:size]
	vec.Filter(d.moved, 1, d.samples[start-(shiftTaps/2-1):], 1, d.taps)
	return d.moved
}

// advance moves on past samples that have been read.
func (d *delayLine) advance(size int) { d.samples = d.samples[:copy(d.samples, d.samples[size:])] }
