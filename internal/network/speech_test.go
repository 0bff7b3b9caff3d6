package network

import (
	"os"
	"path/filepath"
	"testing"

	"indexd/internal/mfcc"
	"indexd/internal/testkit"
	"indexd/internal/vec"
	"indexd/pipeline/audio"
)

// readers is the speech of the first speakers of the corpus.
func readers(t *testing.T, count int) [][]float32 {
	t.Helper()
	folders, err := os.ReadDir(testkit.Corpus(t, "newsroom", "enrol"))
	if err != nil {
		t.Fatal(err)
	}
	speech := make([][]float32, count)
	for i := range speech {
		paths, _ := filepath.Glob(filepath.Join(testkit.WAV(t, "newsroom", "enrol", folders[i].Name()), "*.wav"))
		for _, path := range paths {
			samples, err := audio.ReadAll(t.Context(), path, audio.Options{})
			if err != nil {
				t.Fatal(err)
			}
			speech[i] = append(speech[i], samples...)
		}
	}
	return speech
}

func TestEmbeddingsTellReadersApart(t *testing.T) {
	network, speech := open(t), readers(t, 8)
	var enrolled [][]float32
	for _, samples := range speech {
		enrolled = append(enrolled, embed(t, network, samples[:10*mfcc.Rate]))
	}
	for reader, samples := range speech {
		for _, seconds := range []int{3, 8} {
			later := embed(t, network, samples[12*mfcc.Rate:][:seconds*mfcc.Rate])
			for other, embedding := range enrolled {
				if cosine := vec.Dot(later, embedding); (cosine > 0.55) != (other == reader) {
					t.Errorf("%d s of reader %d against reader %d: %.2f", seconds, reader, other, cosine)
				}
			}
		}
	}
}

func TestAllOfLongSpeechIsHeard(t *testing.T) {
	network, speech := open(t), readers(t, 2)
	first, second := speech[0][:maxSamples], speech[1][:maxSamples]
	both := embed(t, network, append(first[:maxSamples:maxSamples], second...))
	for i, half := range [][]float32{first, second} {
		if cosine := vec.Dot(both, embed(t, network, half)); cosine < 0.6 || cosine > 0.9 {
			t.Errorf("half %d has a cosine of %.2f with the whole", i, cosine)
		}
	}
}
