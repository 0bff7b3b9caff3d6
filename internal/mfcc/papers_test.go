package mfcc

import (
	"math"
	"math/rand/v2"
	"testing"

	"indexd/internal/vec"
)

func TestPapersFeaturesHaveAFrameEvery10msAndIgnoreTheLevel(t *testing.T) {
	random, loud, quiet := rand.New(rand.NewPCG(1, 2)), make([]float32, Rate+50), make([]float32, Rate+50)
	for i := range loud {
		loud[i] = float32(random.NormFloat64() * (0.2 + 0.15*math.Sin(float64(i)/900)))
		quiet[i] = loud[i] / 10
	}
	annealing := func(samples []float32) vec.Matrix {
		cepstra, _ := AnnealingFeatures(samples)
		return cepstra
	}
	for columns, features := range map[int]func([]float32) vec.Matrix{12: annealing, 39: TrackingFeatures} {
		a, b := features(loud), features(quiet)
		if a.Rows != 100 || a.Cols != columns || features(nil).Rows != 0 {
			t.Fatalf("got %d frames of %d features, want 100 of %d", a.Rows, a.Cols, columns)
		}
		for i, value := range a.Data {
			if value == 0 && i < columns || math.Abs(float64(value-b.Data[i])) > 0.01 {
				t.Fatalf("feature %d of %d is %v, and %v when quieter", i%columns, columns, value, b.Data[i])
			}
		}
	}
}
