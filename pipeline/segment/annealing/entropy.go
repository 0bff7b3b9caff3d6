package annealing

import "math"

// The constants of the paper's equation 9.
var (
	k1 = 36 / (8*math.Sqrt(3) - 9)
	k2 = 24 / (16*math.Sqrt(3) - 27)
)

// The negentropy term standardises a feature by its class's mean and variance, which change with
// every mutation, so it cannot be summed per block. A histogram can, and the term is read from that.
const (
	bins     = 21
	binWidth = 0.4 // in standard deviations of the whole recording
	firstBin = -binWidth * (bins - 1) / 2
	// varianceFloor keeps a class of identical frames from having an entropy of minus infinity.
	varianceFloor = 0.05
)

// feature is the statistics of one standardised feature over some frames.
type feature struct {
	sum, squares float64
	histogram    [bins]float64
}

// statistics are those of a set of frames. They add and subtract.
type statistics struct {
	frames   float64
	features []feature
}

func newStatistics(dimensions int) statistics {
	return statistics{features: make([]feature, dimensions)}
}

func (s *statistics) set(other statistics) {
	s.frames = other.frames
	copy(s.features, other.features)
}

// observe adds a frame. Each value is shared between its two nearest bins, which keeps the mean.
func (s *statistics) observe(standardised []float64) {
	s.frames++
	for i, x := range standardised {
		f := &s.features[i]
		x = min(max(x, firstBin), -firstBin)
		f.sum += x
		f.squares += x * x
		position := (x - firstBin) / binWidth
		bin := min(int(position), bins-2)
		f.histogram[bin] += float64(bin+1) - position
		f.histogram[bin+1] += position - float64(bin)
	}
}

// addDifference adds a and subtracts b.
func (s *statistics) addDifference(a, b statistics) {
	s.frames += a.frames - b.frames
	for i := range s.features {
		f, plus, minus := &s.features[i], &a.features[i], &b.features[i]
		f.sum += plus.sum - minus.sum
		f.squares += plus.squares - minus.squares
		for bin := range bins {
			f.histogram[bin] += plus.histogram[bin] - minus.histogram[bin]
		}
	}
}

// entropy takes the features as independent, as equation 8 does.
func (s *statistics) entropy() float64 {
	total := 0.0
	for i := range s.features {
		total += s.features[i].entropy(s.frames)
	}
	return total
}

// entropy is equation 9: h = h_gauss − k1·E[z·g(z)]² − k2·(E[g(z)] − √½)², where z is the
// standardised feature and g(z) = exp(−z²/2).
func (f *feature) entropy(frames float64) float64 {
	mean := f.sum / frames
	variance := max(f.squares/frames-mean*mean, varianceFloor)
	// Sharing values between bins widens the histogram by this much.
	deviation := math.Sqrt(variance + binWidth*binWidth/6)
	z, step := (firstBin-mean)/deviation, binWidth/deviation
	// On an even grid, g follows from two multiplications a bin.
	g, growth, decay := math.Exp(-z*z/2), math.Exp(-z*step-step*step/2), math.Exp(-step*step)
	var odd, even float64
	for _, count := range &f.histogram {
		even += count * g
		odd += count * g * z
		z, g, growth = z+step, g*growth, growth*decay
	}
	odd, even = odd/frames, even/frames-math.Sqrt2/2
	return math.Log(2*math.Pi*math.E*variance)/2 - k1*odd*odd - k2*even*even
}
