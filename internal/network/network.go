// Package network turns speech into a speaker embedding with 3D-Speaker's CAM++ (Wang et al., 2023).
package network

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"indexd/internal/onnx"
	"indexd/internal/vec"
	"indexd/pipeline/mfcc"
)

const (
	// Name tells this network's embeddings from any other kind.
	Name = "campplus-zh-en"
	// FileName is the network's file, as it is published.
	FileName = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
	// Dim is the length of an embedding.
	Dim = 192
	// MinSamples is the least that Embed takes: a quarter of a second.
	MinSamples = mfcc.Rate / 4

	// maxSamples is the most that the network hears at once, which bounds its memory.
	maxSamples  = 20 * mfcc.Rate
	maxFileSize = 64 << 20
)

var (
	// ErrNotInstalled is wrapped when a folder holds no network.
	ErrNotInstalled = errors.New("the speaker network is not installed")
	// ErrWrongFile is wrapped for a file that is damaged, or holds another network.
	ErrWrongFile = errors.New("not the speaker network that indexd is calibrated for")
	// ErrNoRuntime is wrapped when the network is there, but ONNX Runtime is not.
	ErrNoRuntime = onnx.ErrNoRuntime
)

// Network is safe for concurrent use. Each call of Embed uses one core.
type Network struct {
	session *onnx.Session
}

// Open loads FileName from dir, and makes sure that it is the network that it should be.
func Open(dir string) (*Network, error) {
	path := filepath.Join(dir, FileName)
	model, err := readModel(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s: run `indexd models get`", ErrNotInstalled, dir)
	}
	if err != nil {
		return nil, err
	}
	network, err := load(model)
	if errors.Is(err, ErrWrongFile) {
		return nil, fmt.Errorf("%s: %w; `indexd models get` replaces it", path, err)
	}
	return network, err
}

func readModel(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s: %w, which is a file of %d MB", path, ErrWrongFile, published.size/1e6)
	}
	return os.ReadFile(path)
}

func load(model []byte) (*Network, error) {
	session, err := onnx.Open(model)
	if errors.Is(err, ErrNoRuntime) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrWrongFile, err)
	}
	network := &Network{session: session}
	if err := network.answerProbe(); err != nil {
		network.Close()
		return nil, fmt.Errorf("%w (%w)", ErrWrongFile, err)
	}
	return network, nil
}

// Close frees the network.
func (n *Network) Close() { n.session.Close() }

// Embed describes the voice in 16 kHz speech by a vector of length 1, so that the dot product of two
// is their cosine. The speech's level does not matter. The network works in steps of two seconds, so
// multiples of that waste nothing; more than 20 seconds are heard in equal pieces and averaged.
func (n *Network) Embed(samples []float32) ([]float32, error) {
	if len(samples) < MinSamples {
		return nil, fmt.Errorf("an embedding needs %d samples of speech, not %d", MinSamples, len(samples))
	}
	if offset := mean(samples); math.IsNaN(offset) || math.IsInf(offset, 0) {
		return nil, errors.New("the speech holds samples that are not numbers")
	}
	sum := make([]float32, Dim)
	embedding := onnx.Tensor{Name: "embedding", Shape: []int64{1, Dim}, Data: make([]float32, Dim)}
	pieces := (len(samples) + maxSamples - 1) / maxSamples
	for piece := range pieces {
		frames := features(samples[len(samples)*piece/pieces : len(samples)*(piece+1)/pieces])
		input := onnx.Tensor{Name: "x", Shape: []int64{1, int64(frames.Rows), bands}, Data: frames.Data}
		if err := n.session.Run(input, embedding); err != nil {
			return nil, fmt.Errorf("running the speaker network: %w", err)
		}
		vec.AddScaled(sum, 1, embedding.Data)
	}
	vec.Scale(sum, float32(1/math.Sqrt(float64(vec.Dot(sum, sum)))))
	return sum, nil
}
