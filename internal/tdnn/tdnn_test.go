package tdnn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"indexd/internal/vec"
)

func noise(random *rand.Rand, rows, cols int) vec.Matrix {
	m := vec.NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(random.NormFloat64())
	}
	return m
}

func small(random *rand.Rand) Network {
	return New(random, 3, Shape{4, 2, 16}, Shape{3, 1, 5}, Shape{1, 1, 2})
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	n, in := small(random), noise(random, 14, 3)
	var pass Pass
	slope := noise(random, pass.Forward(n, in).Rows, n.Outputs())
	gradient := NewLearner(n, 1).Gradients[0]
	gradient.Backward(&pass, in, slope)
	for p, weights := range n.parameters() {
		for i, weight := range weights.Data {
			const step = 1e-3
			lossAt := func(w float32) float32 {
				weights.Data[i] = w
				return vec.Dot(pass.Forward(n, in).Data, slope.Data)
			}
			above, below, at := lossAt(weight+step), lossAt(weight-step), lossAt(weight)
			// At a rectifier's corner the two sides differ, and either is right.
			got := float64(gradient.sums.parameters()[p].Data[i])
			if min(math.Abs(got-float64(above-at)/step), math.Abs(got-float64(at-below)/step)) > 0.02 {
				t.Fatalf("parameter %d, weight %d: slope %g, want %g", p, i, got, (above-below)/(2*step))
			}
		}
	}
}

func TestRunInStretchesEqualsOnePass(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	n := small(random)
	step, margin := n.Reach()
	for _, rows := range []int{step, 2 * step, 700} {
		in := noise(random, rows, 3)
		var mirrored vec.Matrix
		for i := -margin; i < rows+margin; i++ {
			at := (i + 4*rows) % (2 * rows)
			mirrored.Append(in.Row(min(at, 2*rows-1-at)))
		}
		if got, want := n.Run(in), new(Pass).Forward(n, mirrored); got.Rows != rows/step || !slices.Equal(got.Data, want.Data) {
			t.Errorf("%d rows: the outputs differ", rows)
		}
	}
}

func TestLearnerLearnsToCopyAnotherNetwork(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	teacher, learner := small(random), NewLearner(small(random), 1)
	var errors []float32
	for range 300 {
		var pass Pass
		in := noise(random, 200, 3)
		off := slices.Clone(pass.Forward(learner.Network, in).Data)
		want := new(Pass).Forward(teacher, in)
		vec.AddScaled(off, -1, want.Data)
		errors, want.Data = append(errors, vec.Dot(off, off)), off
		learner.Gradients[0].Backward(&pass, in, want)
		learner.Step(0.005, 0)
	}
	if first, last := errors[0], errors[len(errors)-1]; last > first/5 {
		t.Errorf("the error went from %g to %g", first, last)
	}
}
