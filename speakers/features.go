package speakers

import (
	"indexd/internal/mfcc"
	"indexd/internal/vec"
)

// Hearing holds the settings of feature extraction. It is part of the model, because voiceprints can be compared only
// if they were made from the same features.
type Hearing struct {
	Bank mfcc.Config
	// Depth is the dynamic range of the two small networks' input, under the local peak, as a natural log.
	Depth float32
	// CentreBlocks is the reach of the moving average that is subtracted from the voice network's input.
	CentreBlocks int
	// HighPass is the cutoff frequency of the filter before the neural networks, or 0 for none.
	HighPass float64
	// Dither is the level of noise, relative to the speech, that is added for the speaker network if the highest
	// bands are empty. The logarithm of an empty band would vary wildly.
	Dither float64
}

// Describe runs the two small networks on log mel energies, and returns a row of generic classes
// and a sketch for each block. It overwrites scratch.
func (m *Model) Describe(bands vec.Matrix, energy []float32, scratch *vec.Matrix) (classes, sketches vec.Matrix) {
	scratch.Resize(bands.Rows, bands.Cols)
	mfcc.Level(*scratch, bands, energy, m.Hearing.Depth)
	classes = m.ClassNetwork.Run(*scratch)
	mfcc.Centre(*scratch, m.Hearing.CentreBlocks)
	return classes, m.VoiceNetwork.Run(*scratch)
}

// The generic classes are the outputs of a model's class network: log odds for each block.
const (
	Speech = iota
	// Music plays, alone or under speech.
	Music
	// Narrow and Female mean something only where there is speech.
	Narrow
	Female
	GenericClasses
)
