package speakers

import (
	"bytes"
	"errors"
	"slices"

	"indexd/internal/vec"
)

// Embedder is the speaker network. It describes the voice in 16 kHz speech by a unit vector.
type Embedder interface {
	Embed(samples []float32) ([]float32, error)
}

// Segmenter is the segmentation network. It says who of up to three people speaks at each moment.
type Segmenter interface {
	// Segment takes exactly SegmenterSamples samples at 16 kHz, of any level. It returns
	// SegmenterFrames rows of SegmenterClasses log probabilities, in this order: nobody, A, B, C,
	// A and B, A and C, B and C. A person's letter holds within one call only.
	Segment(samples []float32) (vec.Matrix, error)
}

// The shape of a Segmenter's input and output. Frame i describes the samples around
// SegmenterOffset + i*SegmenterStep, which is 30.9 ms + i*16.875 ms.
const (
	SegmenterSamples = 160000
	SegmenterFrames  = 589
	SegmenterClasses = 7
	SegmenterOffset  = 495
	SegmenterStep    = 270
)

// Networks are the neural networks that a model works with. The Segmenter may be nil.
type Networks struct {
	Embedder  Embedder
	Segmenter Segmenter
}

// ErrNoNetwork means that a neural model was asked to run without a network that its tier uses.
var ErrNoNetwork = errors.New("this model needs a network that is not loaded")

// tier says which networks a model uses. Each tier of a model has its own ID, because it gives
// other results.
type tier int

const (
	builtInTier tier = iota
	speakerTier
	bothNetworksTier
)

// tierMarks follow a model's file to make the file of a tier.
var tierMarks = [...]string{speakerTier: "\nneural 1\n", bothNetworksTier: "\nneural 2\n"}

// cutTierMark splits what Bytes returned into the model's file and its tier.
func cutTierMark(data []byte) ([]byte, tier) {
	for t := speakerTier; t <= bothNetworksTier; t++ {
		if file, found := bytes.CutSuffix(data, []byte(tierMarks[t])); found {
			return file, t
		}
	}
	return data, builtInTier
}

// WithNetworks returns the tier that uses the given networks, which is another model with its own ID
// and bytes. A model that is neural already keeps its tier, and ignores a Segmenter that it does not use.
func (m *Model) WithNetworks(networks Networks) (*Model, error) {
	t := speakerTier
	if networks.Segmenter != nil {
		t = bothNetworksTier
	}
	neural, err := m.onTier(t)
	if err != nil {
		return nil, err
	}
	if !neural.UsesSegmenter() {
		networks.Segmenter = nil
	}
	neural.networks = networks
	return neural, nil
}

// onTier returns a copy of the model on a neural tier. A model that is neural already keeps its tier.
func (m *Model) onTier(t tier) (*Model, error) {
	if len(m.Embeddings) == 0 {
		return nil, errors.New("this model was trained without the speaker network: install the network, and train it again")
	}
	neural := *m
	if !m.Neural() {
		neural.setTier(t)
	}
	return &neural, nil
}

func (m *Model) setTier(t tier) {
	// Stored voiceprints hold these IDs, so the rule must not change: tier n inverts the nth last byte.
	m.tier = t
	m.id[idSize-int(t)] ^= 0xff
	v := m.addView(NeuralView, signedBytes{}, len(m.Embeddings[0]))
	for _, embedding := range m.Embeddings {
		p := make(part, v.size)
		v.code(p, embedding, 1)
		v.cohort = append(v.cohort, p)
	}
}

// Neural tells whether the model uses the speaker network.
func (m *Model) Neural() bool { return m.tier != builtInTier }

// UsesSegmenter tells whether the model also uses the segmentation network.
func (m *Model) UsesSegmenter() bool { return m.tier == bothNetworksTier }

// Networks are empty unless the model came from WithNetworks.
func (m *Model) Networks() Networks { return m.networks }

// LacksNetwork tells whether the model cannot run, because its tier uses a network that it was not given.
func (m *Model) LacksNetwork() bool {
	return m.Neural() && m.networks.Embedder == nil || m.UsesSegmenter() && m.networks.Segmenter == nil
}

// Bytes is the model's file.
func (m *Model) Bytes() []byte {
	if m.Neural() {
		return slices.Concat(m.file, []byte(tierMarks[m.tier]))
	}
	return m.file
}
