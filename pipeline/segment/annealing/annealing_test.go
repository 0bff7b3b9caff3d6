package annealing

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"indexd/internal/vec"
)

// equation9 is computed from every value, as the paper does.
func equation9(values []float64) float64 {
	mean, deviation := stat.PopMeanStdDev(values, nil)
	var odd, even float64
	for _, x := range values {
		z := (x - mean) / deviation
		odd += z * math.Exp(-z*z/2) / float64(len(values))
		even += math.Exp(-z*z/2) / float64(len(values))
	}
	return math.Log(deviation*math.Sqrt(2*math.Pi*math.E)) - k1*odd*odd - k2*math.Pow(even-math.Sqrt(0.5), 2)
}

func TestHistogramEntropyFollowsEquation9(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func() float64{
		"normal":  func() float64 { return 0.5 + 0.8*random.NormFloat64() },
		"uniform": func() float64 { return 4*random.Float64() - 2 },
		"skewed":  func() float64 { return 0.7*(random.ExpFloat64()+random.ExpFloat64()) - 2.5 },
		"peaked":  func() float64 { return 0.6 * (random.ExpFloat64() - random.ExpFloat64()) },
	} {
		s, values := newStatistics(1), make([]float64, 20000)
		for i := range values {
			values[i] = min(max(draw(), firstBin), -firstBin)
			s.observe(values[i : i+1])
		}
		if got, want := s.entropy(), equation9(values); math.Abs(got-want) > 0.015 {
			t.Errorf("%s: entropy %.4f, want %.4f", name, got, want)
		}
	}
}

// conversation has turns of the given numbers of blocks, by each speaker in rotation.
func conversation(speakers int, turns ...int) (frames vec.Matrix, truth []int) {
	random := rand.New(rand.NewPCG(3, 4))
	for i, blocks := range turns {
		for range blocks * compaction {
			frame := make([]float32, 6)
			for d := range frame {
				frame[d] = float32(random.NormFloat64())
			}
			frame[2*(i%speakers)] += 1.5
			frame[2*(i%speakers)+1] -= 1.5
			frames.Append(frame)
			truth = append(truth, i%speakers)
		}
	}
	return frames, truth
}

func TestMutationsCostWhatAFreshCountDoes(t *testing.T) {
	frames, _ := conversation(3, 10, 20, 7, 13)
	random, options, before := rand.New(rand.NewPCG(5, 6)), ConsecutiveBits(), runningStatistics(frames)
	options.Runs = 3
	c := randomConfiguration(before, 3, options, random)
	for trial := range 300 {
		kept := slices.Clone(c.labels)
		mutate(c, options, random)
		c.cost()
		if random.IntN(2) == 0 {
			c.keep()
		} else if c.undo(); !slices.Equal(c.labels, kept) {
			t.Fatalf("trial %d: undo left %v, want %v", trial, c.labels, kept)
		}
		fresh := randomConfiguration(before, 3, options, random)
		for block, label := range c.labels {
			fresh.relabel(block, block+1, label)
		}
		if got, want := c.cost(), fresh.cost(); math.Abs(got-want) > 1e-6 {
			t.Fatalf("trial %d: cost %f, want %f", trial, got, want)
		}
	}
}

func TestFindsEveryTurnRepeatably(t *testing.T) {
	for _, speakers := range []int{2, 3} {
		frames, truth := conversation(speakers, 12, 6, 30, 8, 9, 21, 7)
		labels := Label(frames, speakers, ConsecutiveBits())
		labelOf := map[int]int{}
		for frame, speaker := range truth {
			if _, seen := labelOf[speaker]; !seen {
				labelOf[speaker] = labels[frame]
			}
			if labels[frame] != labelOf[speaker] || frame > 0 && truth[frame-1] != speaker && labels[frame-1] == labels[frame] {
				t.Fatalf("%d speakers: frame %d has the wrong label", speakers, frame)
			}
		}
		if !slices.Equal(labels, Label(frames, speakers, ConsecutiveBits())) {
			t.Errorf("%d speakers: a second run gave other labels", speakers)
		}
	}
}

func TestConstantOrTinyInputHasOneSpeaker(t *testing.T) {
	for _, length := range []int{0, 1, compaction + 1, 600} {
		labels := Label(vec.NewMatrix(length, 2), 2, ConsecutiveBits())
		if len(labels) != length || len(slices.Compact(labels)) > 1 {
			t.Errorf("%d equal frames: labels %v", length, labels)
		}
	}
}
