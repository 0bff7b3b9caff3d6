package speakers

import (
	"indexd/internal/mfcc"
	"indexd/internal/vec"
)

// Hearing is how a model turns audio into features. It is part of the model, because voiceprints
// can be compared only if they were made of the same features.
type Hearing struct {
	Bank mfcc.Config
	// Depth is how far under the peak around them the two small networks hear, as a natural log.
	Depth float32
	// CentreBlocks is the reach of the moving average that is taken from the voice network's input.
	CentreBlocks int
	// HighPass is the frequency under which the neural networks hear nothing, or 0.
	HighPass float64
	// Dither is the level of the hiss, as a share of the speech's, with which the speaker network hears
	// speech whose highest bands are empty. The logarithm of an empty band is noise.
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
