package network

import (
	"math"
	"sync"

	"indexd/internal/mfcc"
	"indexd/internal/vec"
)

const (
	bands     = 80
	frameSize = 400
	frameHop  = 160

	// level is the root mean square that speech is scaled to. The bands of a quiet recording would otherwise fall
	// below the filter bank's floor.
	level = 0.05

	// stepFrames is the length of the segments that the network averages over. The published file
	// divides a shorter last segment by the full length, so it is only ever given whole ones.
	stepFrames = 200
	// A remainder of up to spareFrames is dropped instead of being padded to a whole step.
	spareFrames = 25
)

// kaldiBanks have Kaldi's default settings, without dither. Their frames come one after another.
var kaldiBanks = sync.Pool{New: func() any {
	povey := make([]float64, frameSize)
	for i := range povey {
		povey[i] = math.Pow(0.5-0.5*math.Cos(2*math.Pi*float64(i)/(frameSize-1)), 0.85)
	}
	return mfcc.NewBank(mfcc.Config{
		Window: povey, Hop: frameSize, Bands: bands, Low: 20, High: mfcc.Rate / 2, Preemphasis: 0.97, Floor: 0x1p-23,
	})
}}

// features is the speaker network's input: filter banks less their mean, repeated to fill whole steps.
func features(samples []float32) vec.Matrix {
	energies := filterBanks(samples, float32(gainToLevel(samples)))
	steps := max(1, (energies.Rows-spareFrames+stepFrames-1)/stepFrames)
	input := vec.NewMatrix(steps*stepFrames, bands)
	energies = energies.Slice(0, min(energies.Rows, input.Rows))
	average := make([]float32, bands)
	for i := range energies.Rows {
		vec.AddScaled(average, 1/float32(energies.Rows), energies.Row(i))
	}
	for i := range input.Rows {
		copy(input.Row(i), energies.Row(i%energies.Rows))
		vec.AddScaled(input.Row(i), -1, average)
	}
	return input
}

// filterBanks returns the log mel energies of the samples times gain. Kaldi subtracts each frame's own mean, so
// frames cannot share samples. It also pre-emphasises each frame alone, but that only changes the first sample, where
// the window is zero.
func filterBanks(samples []float32, gain float32) vec.Matrix {
	frames := vec.NewMatrix((len(samples)-frameSize)/frameHop+1, frameSize)
	for i := range frames.Rows {
		source, frame := samples[i*frameHop:][:frameSize], frames.Row(i)
		offset := float32(mean(source))
		for j, sample := range source {
			frame[j] = (sample - offset) * gain
		}
	}
	bank := kaldiBanks.Get().(*mfcc.Bank)
	defer kaldiBanks.Put(bank)
	energies, _ := bank.Compute(frames.Data)
	return energies
}

func gainToLevel(samples []float32) float64 {
	if power := variance(samples); power > 0 {
		return level / math.Sqrt(power)
	}
	return 1
}

func mean(samples []float32) float64 {
	sum := 0.0
	for _, sample := range samples {
		sum += float64(sample)
	}
	return sum / float64(len(samples))
}

func variance(samples []float32) float64 {
	offset, sum := mean(samples), 0.0
	for _, sample := range samples {
		sum += (float64(sample) - offset) * (float64(sample) - offset)
	}
	return sum / float64(len(samples))
}
