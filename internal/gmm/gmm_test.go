package gmm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"indexd/internal/vec"
)

// draw makes frames around each centre in turn, with a variance of one.
func draw(seed uint64, n int, centres ...[]float32) vec.Matrix {
	random := rand.New(rand.NewPCG(seed, 0))
	var frames vec.Matrix
	for i := range n {
		frames.Append(centres[i%len(centres)])
		for d := range frames.Cols {
			frames.Row(i)[d] += float32(random.NormFloat64())
		}
	}
	return frames
}

func doubles(x []float32) []float64 {
	out := make([]float64, len(x))
	for i, v := range x {
		out[i] = float64(v)
	}
	return out
}

func TestTrainingFindsTheSources(t *testing.T) {
	centres := [][]float32{{-8, 0, 1}, {0, 9, 1}, {7, 0, -3}, {0, -8, 4}}
	m := Train(draw(1, 8000, centres...), len(centres), 10)
	for _, centre := range centres {
		found := false
		for k, weight := range m.Weights {
			off := slices.Clone(m.Means.Row(k))
			vec.AddScaled(off, -1, centre)
			found = found || vec.Dot(off, off) < 0.02 && math.Abs(float64(weight)-0.25) < 0.01 && math.Abs(float64(m.Variances.Row(k)[0])-1) < 0.15
		}
		if !found {
			t.Errorf("no component at %v among %v", centre, m.Means.Data)
		}
	}
}

func TestLikelihoodsMatchGonum(t *testing.T) {
	frames := draw(2, 700, []float32{1, 2, 3}, []float32{-1, 0, 2})
	m := Train(frames, 19, 2)
	for i, got := range m.LogLikelihoods(frames.Slice(0, 50)) {
		density := 0.0
		for k, weight := range m.Weights {
			normal, _ := distmv.NewNormal(doubles(m.Means.Row(k)), mat.NewDiagDense(3, doubles(m.Variances.Row(k))), nil)
			density += float64(weight) * normal.Prob(doubles(frames.Row(i)))
		}
		if math.Abs(float64(got)-math.Log(density)) > 1e-3 {
			t.Fatalf("frame %d: %g, want %g", i, got, math.Log(density))
		}
	}
}

func TestAdaptingMovesOnlyTheComponentsThatWereHeard(t *testing.T) {
	world := New([]float32{0.5, 0.5}, vec.Matrix{Rows: 2, Cols: 1, Stride: 1, Data: []float32{0, 50}}, vec.Matrix{Rows: 2, Cols: 1, Stride: 1, Data: []float32{1, 1}})
	twelveAtTwo := vec.Matrix{Rows: 12, Cols: 1, Stride: 0, Data: []float32{2}}
	stats := world.NewStats()
	world.Accumulate(stats, twelveAtTwo)
	got := world.Shifts(stats, 4).Data
	vec.AddScaled(got, 1, world.Means.Data)
	if !slices.Equal(got, []float32{1.5, 50}) {
		t.Errorf("the means are %v, want 1.5 and 50", got)
	}
}

func TestLogDetMatchesGonum(t *testing.T) {
	const n, dims = 300, 12
	frames := draw(3, n, make([]float32, dims), slices.Repeat([]float32{3}, dims))
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, mat.NewDense(n, dims, doubles(frames.Data)), nil)
	covariance.ScaleSym(float64(n-1)/n, &covariance)
	if want, _ := mat.LogDet(&covariance); math.Abs(MomentsOf(frames).LogDet()-want) > 0.01 {
		t.Errorf("%g, want %g", MomentsOf(frames).LogDet(), want)
	}
}

func TestBICTellsTwoSourcesFromOne(t *testing.T) {
	a, same, other := MomentsOf(draw(4, 300, []float32{0, 0, 0})), MomentsOf(draw(5, 300, []float32{0, 0, 0})), MomentsOf(draw(6, 300, []float32{1, 1, 0}))
	if one, two := DeltaBIC(a, same, 1), DeltaBIC(a, other, 1); one >= 0 || two <= 0 {
		t.Errorf("one source gives %g, and two give %g", one, two)
	}
}

func TestViterbiFindsTheBestOfAllPaths(t *testing.T) {
	const steps, states = 7, 3
	cost := func(step int) float32 { return float32(step%3) * 0.7 }
	for seed := range uint64(30) {
		scores := draw(seed, steps, make([]float32, states))
		total := func(state func(step int) int) (sum float32) {
			for step := range steps {
				sum += scores.Row(step)[state(step)]
				if step > 0 && state(step) != state(step-1) {
					sum -= cost(step)
				}
			}
			return sum
		}
		path := Viterbi(scores, cost)
		got := total(func(step int) int { return path[step] })
		for code := range int(math.Pow(states, steps)) {
			if other := total(func(step int) int { return code / int(math.Pow(states, float64(step))) % states }); other > got+1e-4 {
				t.Fatalf("seed %d: the path scores %g, and another %g", seed, got, other)
			}
		}
	}
}
