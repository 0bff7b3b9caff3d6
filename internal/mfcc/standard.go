package mfcc

import "indexd/internal/vec"

const (
	// Bands is the number of bands in the standard features.
	Bands = 64
	// Hop is their number of samples per frame.
	Hop = Rate / 100
)

// Standard is the filter bank that new models are trained on. Full pre-emphasis removes a constant
// offset exactly. The lowest band starts above mains hum, and the Hann window keeps hum and rumble
// from leaking into the others. The floor is a little under the rounding noise of 16-bit audio.
func Standard() Config {
	return Config{Window: Hann(480), Hop: Hop, Bands: Bands, Low: 70, High: 7600, Preemphasis: 1, Floor: 1e-9}
}

// peakStep and peakReach set where Peaks looks: about a second either way.
const peakStep, peakReach = 10, 10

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

// Level fills dst with the bands relative to the local peak, scaled to between about -2 and 2, so that a network's
// input does not depend on the recording's gain. Values more than depth, a natural log, under the peak are clipped.
func Level(dst, bands vec.Matrix, energy []float32, depth float32) {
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

// Centre subtracts from each frame the mean of the frames within reach blocks of ten frames. That removes the fixed
// frequency response of a microphone or a line. A reach of 0 changes nothing.
func Centre(frames vec.Matrix, reach int) {
	if reach == 0 {
		return
	}
	sums := vec.NewMatrix((frames.Rows+peakStep-1)/peakStep, frames.Cols)
	for i := range frames.Rows {
		vec.AddScaled(sums.Row(i/peakStep), 1, frames.Row(i))
	}
	mean := make([]float32, frames.Cols)
	for block := range sums.Rows {
		clear(mean)
		from, to := max(0, block-reach), min(sums.Rows, block+reach+1)
		for i := from; i < to; i++ {
			vec.AddScaled(mean, 1, sums.Row(i))
		}
		count := float32(min(frames.Rows, to*peakStep) - from*peakStep)
		for i := block * peakStep; i < min(frames.Rows, (block+1)*peakStep); i++ {
			vec.AddScaled(frames.Row(i), -1/count, mean)
		}
	}
}
