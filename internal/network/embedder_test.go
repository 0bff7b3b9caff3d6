package network

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"indexd/internal/mfcc"
	"indexd/internal/network/networktest"
	"indexd/internal/vec"
)

func realModel(t *testing.T, f File) []byte {
	t.Helper()
	model, err := os.ReadFile(f.Path(networktest.Dir(t)))
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func open(t testing.TB) *Embedder {
	t.Helper()
	network, err := OpenEmbedder(networktest.Dir(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(network.Close)
	return network
}

func embed(t testing.TB, network *Embedder, samples []float32) []float32 {
	t.Helper()
	embedding, err := network.Embed(samples)
	if err != nil {
		t.Fatal(err)
	}
	if length := vec.Dot(embedding, embedding); len(embedding) != Dim || !(length > 0.9999 && length < 1.0001) {
		t.Fatalf("%d values, of squared length %v", len(embedding), length)
	}
	return embedding
}

func buzz(seconds int) []float32 { return slices.Repeat(probe(), seconds/2+1)[:seconds*mfcc.Rate] }

func TestOpenRefusesAnyOtherFile(t *testing.T) {
	model := realModel(t, Speaker)
	otherWeights := bytes.Clone(model)
	clear(otherWeights[len(model)/2:][:4096])
	for want, file := range map[string][]byte{
		"empty":     nil,
		"protobuf":  model[:len(model)/2],
		"embedding": bytes.ReplaceAll(model, []byte("embedding"), []byte("posterior")),
		"cosine":    otherWeights,
		"28 MB":     make([]byte, maxFileSize+1),
	} {
		_, err := Open(folderWith(t, Speaker, file))
		if !errors.Is(err, ErrWrongFile) || !strings.Contains(err.Error(), Speaker.name) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOpenTellsAnEmptyFolderApart(t *testing.T) {
	for _, dir := range []string{t.TempDir(), filepath.Join(t.TempDir(), "models")} {
		if _, err := Open(dir); !errors.Is(err, ErrNotInstalled) {
			t.Error(err)
		}
	}
}

func TestEmbeddingIgnoresLevelAndOffset(t *testing.T) {
	network := open(t)
	want := embed(t, network, probe())
	for _, c := range []struct{ gain, offset float32 }{{0.001, 0}, {5, 0}, {0.01, 0.2}} {
		samples := probe()
		for i := range samples {
			samples[i] = samples[i]*c.gain + c.offset
		}
		if cosine := vec.Dot(embed(t, network, samples), want); cosine < 0.9999 {
			t.Errorf("%+v: cosine %.5f", c, cosine)
		}
	}
}

func TestEmbedTakesOddAudioAndRefusesBadAudio(t *testing.T) {
	network := open(t)
	embed(t, network, probe()[:MinSamples])
	embed(t, network, make([]float32, mfcc.Rate))
	for name, samples := range map[string][]float32{
		"nothing":   nil,
		"too short": probe()[:MinSamples-1],
		"NaN":       append(probe(), float32(math.NaN())),
		"infinity":  append(probe(), float32(math.Inf(1))),
	} {
		if _, err := network.Embed(samples); err == nil {
			t.Errorf("%s has an embedding", name)
		}
	}
}

func TestConcurrentEmbeddingsEqualSingleOnes(t *testing.T) {
	network := open(t)
	var inputs, want [6][]float32
	for i := range inputs {
		inputs[i] = buzz(i + 1)
		want[i] = embed(t, network, inputs[i])
	}
	var group sync.WaitGroup
	for i := range inputs {
		group.Go(func() {
			if got, err := network.Embed(inputs[i]); err != nil || !slices.Equal(got, want[i]) {
				t.Errorf("input %d differs: %v", i, err)
			}
		})
	}
	group.Wait()
}

func BenchmarkEmbed(b *testing.B) {
	network := open(b)
	for _, seconds := range []int{1, 2, 3, 4, 6, 10, 20} {
		b.Run(fmt.Sprintf("%ds", seconds), func(b *testing.B) {
			samples := buzz(seconds)
			for b.Loop() {
				embed(b, network, samples)
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*seconds), "ms/audio-s")
		})
	}
}
