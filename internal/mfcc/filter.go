package mfcc

import "math"

// Filter is a Butterworth filter of the second order. It remembers the samples that it last saw.
type Filter struct {
	b0, b1, a1, a2 float64
	z1, z2         float64
}

// LowPass makes a filter that weakens what lies above a frequency.
func LowPass(hertz float64) *Filter { return butterworth(hertz, -1) }

// HighPass makes a filter that weakens what lies under a frequency. At 0 it changes nothing.
func HighPass(hertz float64) *Filter { return butterworth(hertz, 1) }

func butterworth(hertz, sign float64) *Filter {
	sin, cos := math.Sincos(2 * math.Pi * hertz / Rate)
	norm := 1 + sin/math.Sqrt2
	gain := (1 + sign*cos) / norm
	return &Filter{b0: gain / 2, b1: -sign * gain, a1: -2 * cos / norm, a2: (2 - norm) / norm}
}

// Apply filters the next samples in place.
func (f *Filter) Apply(samples []float32) {
	z1, z2 := f.z1, f.z2
	for i, sample := range samples {
		x := float64(sample)
		y := f.b0*x + z1
		z1, z2 = f.b1*x+z2-f.a1*y, f.b0*x-f.a2*y
		samples[i] = float32(y)
		// In digital silence, the memory would decay into denormal numbers, which are slow.
		if z1*z1+z2*z2 < 1e-30 {
			z1, z2 = 0, 0
		}
	}
	f.z1, f.z2 = z1, z2
}
