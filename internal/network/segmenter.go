package network

import (
	"fmt"
	"math"

	"indexd/internal/onnx"
	"indexd/internal/vec"
	"indexd/speakers"
)

// Segmenter is the segmentation network, pyannote's segmentation 3.0 (Plaquet and Bredin, 2023).
// It is safe for concurrent use. Each call of Segment uses one core.
type Segmenter struct{ *session }

// OpenSegmenter loads the segmentation network from dir.
func OpenSegmenter(dir string) (*Segmenter, error) { return openNetwork[Segmenter](Segmentation, dir) }

// Segment implements speakers.Segmenter.
func (n *Segmenter) Segment(samples []float32) (vec.Matrix, error) {
	if len(samples) != speakers.SegmenterSamples {
		return vec.Matrix{}, fmt.Errorf("the segmentation network takes %d samples, not %d", speakers.SegmenterSamples, len(samples))
	}
	offset := mean(samples)
	if math.IsNaN(offset) || math.IsInf(offset, 0) {
		return vec.Matrix{}, errNotNumbers
	}
	// The network normalises its input itself, but not fully when that is below about -40 dBFS.
	gain := gainToLevel(samples)
	levelled := make([]float32, len(samples))
	for i, sample := range samples {
		levelled[i] = float32((float64(sample) - offset) * gain)
	}
	frames := vec.NewMatrix(speakers.SegmenterFrames, speakers.SegmenterClasses)
	input, output := onnx.NewTensor("input_values", levelled, 1, 1, len(samples)), onnx.NewTensor("logits", frames.Data, 1, frames.Rows, frames.Cols)
	if err := n.Run([]onnx.Tensor{input}, []onnx.Tensor{output}); err != nil {
		return vec.Matrix{}, fmt.Errorf("running the segmentation network: %w", err)
	}
	return frames, nil
}
