package speakers

import (
	"errors"
	"slices"
)

// Embedder is the neural network. It describes the voice in 16 kHz speech by a unit vector.
type Embedder interface {
	Embed(samples []float32) ([]float32, error)
}

// ErrNoNetwork is the refusal of a neural model to make voiceprints without its network.
var ErrNoNetwork = errors.New("this model needs the speaker network, which is not loaded")

// WithNetwork is the model's neural tier, whose voiceprints also hold the network's embedding.
// That is another model, with its own ID and bytes, unless this one is neural already.
func (m *Model) WithNetwork(network Embedder) (*Model, error) {
	if len(m.Embeddings) == 0 {
		return nil, errors.New("this model was trained without the speaker network: install the network, and train it again")
	}
	neural := *m
	neural.network = network
	if !m.neural {
		neural.becomeNeural()
	}
	return &neural, nil
}

// neuralMark follows a model's file to make that of its neural tier.
const neuralMark = "\nneural 1\n"

func (m *Model) becomeNeural() {
	m.neural, m.id[idSize-1] = true, ^m.id[idSize-1]
	v := m.addView(NeuralView, signedBytes{}, len(m.Embeddings[0]))
	for _, embedding := range m.Embeddings {
		p := make(part, v.size)
		v.code(p, embedding, 1)
		v.cohort = append(v.cohort, p)
	}
}

// Neural tells whether the model is a neural tier.
func (m *Model) Neural() bool { return m.neural }

// Network is nil unless the model came from WithNetwork.
func (m *Model) Network() Embedder { return m.network }

// Bytes is the model's file.
func (m *Model) Bytes() []byte {
	if m.neural {
		return slices.Concat(m.file, []byte(neuralMark))
	}
	return m.file
}
