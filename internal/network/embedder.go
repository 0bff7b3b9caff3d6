package network

import (
	"errors"
	"fmt"
	"math"

	"indexd/internal/mfcc"
	"indexd/internal/onnx"
	"indexd/internal/vec"
)

const (
	// Dim is the length of an embedding.
	Dim = 192
	// MinSamples is the least that Embed takes: a quarter of a second.
	MinSamples = mfcc.Rate / 4

	// maxSamples is the longest input for one run of the network, which limits its memory.
	maxSamples = 20 * mfcc.Rate
)

var errNotNumbers = errors.New("the speech holds samples that are NaN or infinite")

// Embedder is the speaker network, 3D-Speaker's CAM++ (Wang et al., 2023). It is safe for concurrent
// use. Each call of Embed uses one core.
type Embedder struct{ *session }

// OpenEmbedder loads the speaker network from dir.
func OpenEmbedder(dir string) (*Embedder, error) { return openNetwork[Embedder](Speaker, dir) }

// Embed describes the voice in 16 kHz speech by a unit vector. The speech's level does not matter. The network works
// in steps of two seconds, so multiples of that waste nothing. More than 20 seconds are cut into equal pieces, whose
// embeddings are averaged.
func (n *Embedder) Embed(samples []float32) ([]float32, error) {
	if len(samples) < MinSamples {
		return nil, fmt.Errorf("an embedding needs %d samples of speech, not %d", MinSamples, len(samples))
	}
	if offset := mean(samples); math.IsNaN(offset) || math.IsInf(offset, 0) {
		return nil, errNotNumbers
	}
	sum := make([]float32, Dim)
	embedding := make([]float32, Dim)
	pieces := (len(samples) + maxSamples - 1) / maxSamples
	for piece := range pieces {
		frames := features(samples[len(samples)*piece/pieces : len(samples)*(piece+1)/pieces])
		input, output := onnx.NewTensor("x", frames.Data, 1, frames.Rows, bands), onnx.NewTensor("embedding", embedding, 1, Dim)
		if err := n.Run([]onnx.Tensor{input}, []onnx.Tensor{output}); err != nil {
			return nil, fmt.Errorf("running the speaker network: %w", err)
		}
		vec.AddScaled(sum, 1, embedding)
	}
	vec.Scale(sum, float32(1/math.Sqrt(float64(vec.Dot(sum, sum)))))
	return sum, nil
}
