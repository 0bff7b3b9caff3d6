package segment_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"indexd/internal/eval"
	"indexd/internal/testkit"
	"indexd/internal/timeline"
	"indexd/pipeline/audio"
	"indexd/pipeline/segment"
)

var paperMethods = []string{"annealing", "annealing-rfm", "distbic", "clustering", "hmm", "bic"}

// measureDialogues runs a method alone, with every block taken as speech, as the annealing paper does.
func measureDialogues(t *testing.T, setName string, method segment.Method) *eval.Report {
	t.Helper()
	set, err := eval.ReadSet(testkit.WAV(t, setName))
	if err != nil {
		t.Fatal(err)
	}
	scorer := eval.NewScorer(nil)
	for _, reference := range set {
		samples, err := audio.ReadAll(t.Context(), reference.Audio, audio.Options{})
		if err != nil {
			t.Fatal(err)
		}
		blocks, voices := len(samples)/segment.BlockSamples, make([]eval.Voice, 2)
		w := segment.Window{Samples: samples[:blocks*segment.BlockSamples], Speech: slices.Repeat([]bool{true}, blocks), Speakers: 2}
		for block, label := range method(w) {
			span := timeline.Span{Start: float64(block) / 10, End: float64(block+1) / 10}
			voices[label].Turns = append(voices[label].Turns, timeline.Turn{Span: span})
		}
		scorer.Add(reference, voices)
	}
	return scorer.Report()
}

func TestComparisonMethodsReachTheAnnealingPapersFigures(t *testing.T) {
	for _, c := range []struct {
		method, set string
		far, mdr    float64
	}{
		{"annealing", "short-turns", 11.89, 10.70},
		{"annealing", "interviews", 6.38, 11.36},
		{"annealing-rfm", "short-turns", 49.88, 13.49},
		{"distbic", "short-turns", 16.02, 16.28},
		{"distbic", "interviews", 24.79, 23.86},
		{"clustering", "short-turns", 22.10, 15.35},
		{"clustering", "interviews", 34.81, 18.18},
		{"hmm", "short-turns", 17.31, 12.95},
		{"hmm", "interviews", 23.48, 14.77},
		// The paper does not measure bic, which is held to its best figures on long turns.
		{"bic", "interviews", 6.38, 11.36},
	} {
		t.Run(c.method+"/"+c.set, func(t *testing.T) {
			t.Parallel()
			method, _ := segment.ByName(c.method)
			if got := measureDialogues(t, c.set, method); *got.FAR > c.far || *got.MDR > c.mdr {
				t.Errorf("far %v and mdr %v, want at most %v and %v", *got.FAR, *got.MDR, c.far, c.mdr)
			}
		})
	}
}

func TestComparisonMethodsLabelExactlyTheSpeechOfAnyWindow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 24 {
		blocks := []int{1, 2, 7, 31, 60, 150}[trial%6]
		w := segment.Window{Samples: make([]float32, blocks*segment.BlockSamples), Speech: make([]bool, blocks), Speakers: random.IntN(5)}
		loudness, talk := float32(trial/6%2), random.Float64()
		for i := range w.Samples {
			w.Samples[i] = loudness * (random.Float32() - 0.5)
		}
		for block := range w.Speech {
			w.Speech[block] = random.Float64() < talk
		}
		w.Speech[random.IntN(blocks)] = true
		for _, name := range paperMethods {
			method, _ := segment.ByName(name)
			labels := method(w)
			if !slices.EqualFunc(labels, w.Speech, func(label int, speech bool) bool { return speech == (label != segment.Nobody) }) {
				t.Errorf("trial %d, %s: labels %v for speech %v", trial, name, labels, w.Speech)
			}
			if w.Speakers > 0 && slices.Max(labels) >= w.Speakers {
				t.Errorf("trial %d, %s: more than %d speakers in %v", trial, name, w.Speakers, labels)
			}
			if !slices.Equal(labels, method(w)) {
				t.Errorf("trial %d, %s: a second run gave other labels", trial, name)
			}
		}
	}
}

func BenchmarkComparisonMethods(b *testing.B) {
	samples, err := audio.ReadAll(b.Context(), testkit.WAV(b, "interviews", "interview-02"), audio.Options{End: 160})
	if err != nil {
		b.Fatal(err)
	}
	w := segment.Window{Samples: samples, Speech: slices.Repeat([]bool{true}, len(samples)/segment.BlockSamples), Speakers: 2}
	for _, name := range paperMethods {
		b.Run(name, func(b *testing.B) {
			method, _ := segment.ByName(name)
			for b.Loop() {
				method(w)
			}
			b.ReportMetric(160*float64(b.N)/b.Elapsed().Seconds(), "×real-time")
		})
	}
}
