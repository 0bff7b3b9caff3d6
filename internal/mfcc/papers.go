package mfcc

import "indexd/internal/vec"

const (
	paperCepstra = 12
	paperHop     = Rate / 100
	// paperFloor is about the rounding noise of 16-bit audio.
	paperFloor = 1e-8
	// quietestPeak is the log energy of very faint speech. Audio below it is not turned up.
	quietestPeak = -4
)

// paperFrames returns a row for every 10 ms, whose first columns are cepstra 1 to 12, and each frame's log energy.
// The last frames are padded with silence.
func paperFrames(samples []float32, window, bands int, preemphasis float32, columns int) (vec.Matrix, []float32) {
	bank := NewBank(Config{Window: Hamming(window), Hop: paperHop, Bands: bands, High: Rate / 2, Preemphasis: preemphasis, Floor: paperFloor})
	count := len(samples) / paperHop
	energies, total, frames := vec.NewMatrix(count, bands), make([]float32, count), vec.NewMatrix(count, columns)
	if count > 0 {
		bank.Fill(energies, total, samples)
		Cepstra(frames.Columns(0, paperCepstra), energies, DCT(bands, 1, paperCepstra))
	}
	return frames, total
}

// AnnealingFeatures are the annealing paper's 12 cepstra, from 32 ms windows and 40 filters, with
// each frame's log energy beside them.
func AnnealingFeatures(samples []float32) (cepstra vec.Matrix, energy []float32) {
	return paperFrames(samples, 512, 40, 0.95, paperCepstra)
}

// TrackingFeatures are the tracking paper's 39: 12 cepstra and the log energy of 20 ms windows,
// and their first and second deltas. The energy is relative to the peak around it, so that
// the recording level does not count.
func TrackingFeatures(samples []float32) vec.Matrix {
	const static = paperCepstra + 1
	frames, energy := paperFrames(samples, 320, 24, 0.97, 3*static)
	if frames.Rows == 0 {
		return frames
	}
	for i, peak := range Peaks(energy) {
		frames.Row(i)[paperCepstra] = energy[i] - max(peak, quietestPeak)
	}
	Deltas(frames.Columns(static, 2*static), frames.Columns(0, static))
	Deltas(frames.Columns(2*static, 3*static), frames.Columns(static, 2*static))
	return frames
}
