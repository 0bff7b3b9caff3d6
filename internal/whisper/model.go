// Package whisper runs OpenAI's Whisper (Radford et al., 2022) on windows of 30 seconds.
//
// It reads the weights as OpenAI publishes them, and describes the network to ONNX Runtime, which does all the
// arithmetic. Ready-made ONNX files of Whisper copy their cache at every token, cannot batch texts of
// different lengths, and do not say where in the audio a word lies.
package whisper

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"

	"indexd/internal/onnx"
)

const (
	// Rate is the number of samples in a second.
	Rate = 16000
	// WindowMillis is the most audio that the model takes at once.
	WindowMillis = 30_000

	// The encoder describes a window in frames.
	frameMillis = 20
	frames      = WindowMillis / frameMillis

	// These are the same in all sizes of the model.
	headSize  = 64
	maxTokens = 448

	tokenEmbedding    = "model.decoder.embed_tokens"
	positionEmbedding = "model.decoder.embed_positions.weight"
)

// The files of a model's folder.
const (
	WeightsFile    = "model.safetensors"
	VocabularyFile = "vocab.json"
	SettingsFile   = "generation_config.json"
)

// Model is a loaded model. It is safe for concurrent use, and each Run uses one core.
type Model struct {
	*vocabulary
	// weights stay open, because the embedding of each token is read when it is needed.
	weights                      *weights
	width, bands, tokens         int
	encoderLayers, decoderLayers int
	positions                    []float32
	encoder, decoder             *onnx.Session
}

// Open loads the model in a folder. The caller must Close it.
func Open(dir string) (*Model, error) {
	w, err := openWeights(filepath.Join(dir, WeightsFile))
	if err != nil {
		return nil, err
	}
	m := &Model{
		weights: w, tokens: w.length(tokenEmbedding+".weight", 0), width: w.length(tokenEmbedding+".weight", 1),
		bands: w.length("model.encoder.conv1.weight", 1), encoderLayers: countLayers(w, "encoder"), decoderLayers: countLayers(w, "decoder"),
	}
	if err := m.load(dir); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

func countLayers(w *weights, half string) (n int) {
	for w.length(layerName(half, n)+"fc1.weight", 0) > 0 {
		n++
	}
	return n
}

func (m *Model) load(dir string) (err error) {
	if m.width == 0 || m.width%headSize != 0 || m.bands == 0 || m.decoderLayers == 0 {
		return fmt.Errorf("%s is not a Whisper model in the layout of Hugging Face's Transformers", m.weights.file.Name())
	}
	if m.vocabulary, err = readVocabulary(dir, m.tokens); err != nil {
		return err
	}
	m.positions = make([]float32, maxTokens*m.width)
	if err := cmp.Or(m.weights.check(positionEmbedding, maxTokens, m.width), m.weights.read(m.positions, positionEmbedding, 0)); err != nil {
		return err
	}
	if m.decoder, err = m.compile((*builder).decoderGraph); err == nil {
		m.encoder, err = m.compile((*builder).encoderGraph)
	}
	return err
}

func (m *Model) compile(write func(*builder)) (*onnx.Session, error) {
	// The runtime makes its own copy of the weights, and Go would hold on to ours for minutes.
	defer debug.FreeOSMemory()
	b := &builder{Model: m}
	// This is more than either half needs. What is not written takes no memory.
	b.Reserve(m.width*(m.tokens+20*m.width*max(m.encoderLayers, m.decoderLayers)) + 32<<20)
	if write(b); b.err != nil {
		return nil, b.err
	}
	debug.FreeOSMemory()
	session, err := onnx.Open(b.Graph.Model())
	if err != nil && !errors.Is(err, onnx.ErrNoRuntime) {
		err = fmt.Errorf("speech recognition needs ONNX Runtime 1.19 or later, and this one refuses the model: %w", err)
	}
	return session, err
}

func (m *Model) heads() int { return m.width / headSize }

// Close frees the model.
func (m *Model) Close() {
	for _, session := range []*onnx.Session{m.encoder, m.decoder} {
		if session != nil {
			session.Close()
		}
	}
	_ = m.weights.file.Close() // It was only read.
}
