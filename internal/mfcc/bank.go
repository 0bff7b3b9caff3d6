// Package mfcc computes log mel energies, cepstra and deltas of 16 kHz audio.
package mfcc

import (
	"math"

	"indexd/internal/vec"
)

// Rate is the number of samples in a second.
const Rate = 16000

// Config describes a mel filter bank.
type Config struct {
	// Window weighs the samples of a frame, and sets its length.
	Window []float64
	// Hop is the number of samples from one frame to the next.
	Hop int
	// Bands triangular filters are spread evenly on the mel scale from Low to High hertz.
	Bands     int
	Low, High float64
	// Preemphasis is the share of the previous sample that is subtracted from each sample.
	Preemphasis float32
	// Floor is the least energy of a band, which gives digital silence a logarithm.
	Floor float32
}

// Hamming is the Hamming window of n samples.
func Hamming(n int) []float64 { return raisedCosine(n, 0.54, 0.46) }

// Hann is the Hann window of n samples.
func Hann(n int) []float64 { return raisedCosine(n, 0.5, 0.5) }

func raisedCosine(n int, middle, swing float64) []float64 {
	window := make([]float64, n)
	for i := range window {
		window[i] = middle - swing*math.Cos(2*math.Pi*float64(i)/float64(n-1))
	}
	return window
}

// Frames is the number of whole frames in so many samples.
func (c Config) Frames(samples int) int {
	return max(0, samples-len(c.Window)+c.Hop) / c.Hop
}

func mel(hertz float64) float64 { return 1127 * math.Log(1+hertz/700) }

// Position is where a frequency lies among the bands, whose centres are the whole numbers.
func (c Config) Position(hertz float64) float64 {
	return (mel(hertz)-mel(c.Low))/(mel(c.High)-mel(c.Low))*float64(c.Bands+1) - 1
}

// Hertz is the frequency at a position among the bands.
func (c Config) Hertz(position float64) float64 {
	return 700 * math.Expm1((mel(c.Low)+(position+1)*(mel(c.High)-mel(c.Low))/float64(c.Bands+1))/1127)
}

// Band is the band whose centre is nearest to a frequency.
func (c Config) Band(hertz float64) int {
	return min(max(int(math.Round(c.Position(hertz))), 0), c.Bands-1)
}

// Bank turns samples into log mel energies, vec.Lanes frames at a time. It holds scratch space,
// so each goroutine needs its own.
type Bank struct {
	Config
	fft             *vec.FFT
	window, filters vec.Sparse
	// hops has a column for each hop of samples, so that one sample of neighbouring frames is
	// a run of neighbouring values.
	hops               vec.Matrix
	spectrum, energies []float32
}

// NewBank plans a filter bank.
func NewBank(c Config) *Bank {
	size := 2
	for size < len(c.Window) {
		size *= 2
	}
	b := &Bank{
		Config:   c,
		fft:      vec.NewFFT(size),
		hops:     vec.NewMatrix(c.Hop, vec.Lanes+(len(c.Window)-1)/c.Hop),
		spectrum: make([]float32, size*vec.Lanes),
		energies: make([]float32, (c.Bands+1)*vec.Lanes),
	}
	for i, weight := range c.Window {
		b.window.Add(b.fft.Offset(i), i%c.Hop*b.hops.Stride+i/c.Hop, float32(weight))
	}
	for bin := range size/2 + 1 {
		position := c.Position(float64(bin) * Rate / float64(size))
		for band := range c.Bands {
			if weight := 1 - math.Abs(position-float64(band)); weight > 0 {
				b.filters.Add(band*vec.Lanes, bin*vec.Lanes, float32(weight))
			}
		}
	}
	return b
}

// Compute gives a row of log energies for each whole frame, and the log of each frame's total.
func (b *Bank) Compute(samples []float32) (bands vec.Matrix, total []float32) {
	frames := b.Frames(len(samples))
	bands, total = vec.NewMatrix(frames, b.Bands), make([]float32, frames)
	b.Fill(bands, total, samples)
	return bands, total
}

// Fill is Compute into the caller's memory.
func (b *Bank) Fill(bands vec.Matrix, total, samples []float32) {
	var previous float32
	sums := b.energies[b.Bands*vec.Lanes:]
	for first := 0; first < bands.Rows; first += vec.Lanes {
		if first > 0 {
			previous = samples[first*b.Hop-1]
		}
		b.load(samples[first*b.Hop:], previous)
		clear(b.spectrum)
		b.window.Apply(b.spectrum, b.hops.Data)
		b.fft.Power(b.spectrum)
		clear(b.energies)
		b.filters.Apply(b.energies, b.spectrum)
		for band := range b.Bands {
			vec.AddScaled(sums, 1, b.energies[band*vec.Lanes:][:vec.Lanes])
		}
		vec.Log(b.energies, b.Floor)
		for lane := range min(vec.Lanes, bands.Rows-first) {
			row := bands.Row(first + lane)
			for band := range row {
				row[band] = b.energies[band*vec.Lanes+lane]
			}
			total[first+lane] = sums[lane]
		}
	}
}

// load fills b.hops with pre-emphasised samples.
func (b *Bank) load(samples []float32, previous float32) {
	hops, stride, emphasis := b.hops.Data, b.hops.Stride, b.Preemphasis
	if len(samples) < len(hops) {
		clear(hops)
	}
	for column := 0; column < stride && column*b.Hop < len(samples); column++ {
		at := column
		for _, sample := range samples[column*b.Hop : min(len(samples), (column+1)*b.Hop)] {
			hops[at] = sample - emphasis*previous
			previous = sample
			at += stride
		}
	}
}
