package mfcc

import "indexd/internal/vec"

const (
	// Bands is the number of bands in the standard features.
	Bands = 64
	// Hop is their number of samples per frame.
	Hop = Rate / 100
)

// Standard is the filter bank that every model is trained on. Its floor is a little under the
// rounding noise of 16-bit audio.
func Standard() Config {
	return Config{Window: Hamming(400), Hop: Hop, Bands: Bands, Low: 20, High: 7600, Preemphasis: 0.97, Floor: 1e-9}
}

const (
	// peakStep and peakReach set where Peaks looks: about a second either way.
	peakStep, peakReach = 10, 10
	// depth is how far under the peak Level looks, as a natural log: 70 dB.
	depth = 16
)

// Peaks gives, for each frame, the greatest log energy around it.
func Peaks(energy []float32) []float32 {
	steps := make([]float32, (len(energy)+peakStep-1)/peakStep)
	for i := range steps {
		steps[i] = vec.Max(energy[i*peakStep : min(len(energy), (i+1)*peakStep)])
	}
	peaks := make([]float32, len(energy))
	for i := range steps {
		peak := vec.Max(steps[max(0, i-peakReach):min(len(steps), i+peakReach+1)])
		for j := i * peakStep; j < min(len(energy), (i+1)*peakStep); j++ {
			peaks[j] = peak
		}
	}
	return peaks
}

// Level fills dst with the bands relative to the peak around them, between about -2 and 2, so
// that a network's input does not depend on the recording's gain.
func Level(dst, bands vec.Matrix, energy []float32) {
	var ones, middle [Bands]float32
	for i := range ones {
		ones[i], middle[i] = 1, -2
	}
	for i, peak := range Peaks(energy) {
		row := dst.Row(i)
		clear(row)
		vec.AddScaled(row, 4.0/depth, bands.Row(i))
		vec.AddScaled(row, 4-4*peak/depth, ones[:])
		vec.Rectify(row)
		vec.AddScaled(row, 1, middle[:])
	}
}
