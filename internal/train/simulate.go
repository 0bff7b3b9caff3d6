package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"indexd/internal/vec"
	"indexd/pipeline/mfcc"
)

const rate = mfcc.Rate

// simulator puts clean audio into the conditions that archives hold. Each goroutine needs its own.
type simulator struct {
	*rand.Rand
	corpus *Corpus
	bank   *mfcc.Bank
}

// newSimulator starts the numbered stream of a seed, so that no result depends on scheduling.
func newSimulator(c *Corpus, seed, stream uint64) *simulator {
	return &simulator{rand.New(rand.NewPCG(seed, stream)), c, mfcc.NewBank(mfcc.Standard())}
}

func (s *simulator) chance(p float64) bool { return s.Float64() < p }

func (s *simulator) between(low, high float64) float64 { return low + (high-low)*s.Float64() }

// logBetween draws evenly on a scale of ratios.
func (s *simulator) logBetween(low, high float64) float64 {
	return low * math.Pow(high/low, s.Float64())
}

// pick chooses a clip, and prefers those of some seconds to jingles.
func (s *simulator) pick(clips []Clip) Clip {
	for {
		if clip := clips[s.IntN(len(clips))]; s.chance(float64(len(clip.Samples)) / (60 * rate)) {
			return clip
		}
	}
}

// play gives n samples from a position on, at a speed, and starts again at the end.
func play(samples []float32, from int, speed float64, n int) []float32 {
	if speed == 1 && from+n <= len(samples) {
		return slices.Clone(samples[from : from+n])
	}
	out := make([]float32, n)
	const one = 1 << 24
	end := uint(len(samples)-3) * one
	position, step := uint(from*one)%end, uint(speed*one)
	for i := range out {
		// Catmull-Rom interpolation.
		p, t := samples[position/one:][:4], float32(position%one)/one
		out[i] = p[1] + t/2*(p[2]-p[0]+t*(2*p[0]-5*p[1]+4*p[2]-p[3]+t*(3*(p[1]-p[2])+p[3]-p[0])))
		if position += step; position >= end {
			position -= end
		}
	}
	return out
}

// excerpt plays n samples from anywhere in a clip.
func (s *simulator) excerpt(clip Clip, speed float64, n int) []float32 {
	return play(clip.Samples, s.IntN(max(1, len(clip.Samples)-int(speed*float64(n)))), speed, n)
}

func level(x []float32) float64 {
	return math.Sqrt(float64(vec.Dot(x, x))/float64(len(x))) + 1e-9
}

// mix adds a sound to x, so many decibels under it.
func mix(x, sound []float32, under float64) {
	vec.AddScaled(x, float32(level(x)/level(sound)*math.Pow(10, -under/20)), sound)
}

func (s *simulator) music(n int) []float32 {
	return s.excerpt(s.pick(s.corpus.Music), 1, n)
}

// noise is a recorded noise, or hiss of some colour.
func (s *simulator) noise(n int) []float32 {
	if s.chance(0.6) {
		return s.excerpt(s.pick(s.corpus.Noise), 1, n)
	}
	return s.hiss(n, float32(1-s.logBetween(0.01, 1)))
}

// hiss is white with no memory, and turns to a rumble as the memory nears one.
func (s *simulator) hiss(n int, memory float32) []float32 {
	out, state := make([]float32, n), s.Uint32()
	var last float32
	for i := range out {
		state = state*1664525 + 1013904223
		last = memory*last + float32(int32(state))/(1<<31)
		out[i] = last
	}
	return out
}

// babble is several people talking at once.
func (s *simulator) babble(n int) []float32 {
	out := make([]float32, n)
	for range 5 {
		voice := s.excerpt(s.corpus.Speech[s.IntN(len(s.corpus.Speech))], 1, n)
		vec.AddScaled(out, float32(1/level(voice)), voice)
	}
	return out
}

type echo struct {
	delay int
	gain  float32
}

// convolve sums delayed copies of x, a cache-sized stretch at a time.
func convolve(x []float32, echoes []echo) []float32 {
	out := make([]float32, len(x))
	const stretch = 2048
	for first := 0; first < len(x); first += stretch {
		for _, e := range echoes {
			if from, to := max(first, e.delay), min(first+stretch, len(x), len(x)+e.delay); from < to {
				vec.AddScaled(out[from:to], e.gain, x[from-e.delay:to-e.delay])
			}
		}
	}
	return out
}

// reverberate puts x in a room, whose response is a decaying series of random echoes.
func (s *simulator) reverberate(x []float32) []float32 {
	const count = 80
	decay := s.logBetween(0.15, 0.9) * rate / math.Log(1000)
	gain := math.Pow(10, s.between(-15, 3)/20) / math.Sqrt(count/4)
	echoes := []echo{{0, 1}}
	for range count {
		delay := s.between(0.02, 4) * decay * s.Float64()
		echoes = append(echoes, echo{20 + int(delay), float32(gain * math.Exp(-delay/decay) * s.NormFloat64())})
	}
	return convolve(x, echoes)
}

// bandPass keeps what lies between two frequencies, with a windowed sinc of 2·half+1 taps.
func bandPass(x []float32, low, high float64, half int) []float32 {
	echoes := []echo{{0, float32(2 * (high - low) / rate)}}
	for i := 1; i <= half; i++ {
		t, phase := 2*math.Pi*float64(i)/rate, math.Pi*float64(i)/float64(half+1)
		window := 0.42 + 0.5*math.Cos(phase) + 0.08*math.Cos(2*phase)
		gain := float32(window * (math.Sin(high*t) - math.Sin(low*t)) / (math.Pi * float64(i)))
		echoes = append(echoes, echo{i, gain}, echo{-i, gain})
	}
	return convolve(x, echoes)
}

// telephone limits the band, and adds a line's distortion and noise.
func (s *simulator) telephone(x []float32) []float32 {
	x = slices.Clone(x)
	// A coder's error follows the signal's size.
	roughness := float32(s.logBetween(0.01, 0.15))
	for i, v := range s.hiss(len(x), 0) {
		x[i] *= 1 + roughness*v
	}
	mix(x, s.hiss(len(x), 0), s.between(22, 60))
	low := s.between(200, 400)
	if s.chance(0.25) {
		low = 0
	}
	x = bandPass(x, low, s.between(3200, 4000), 16+s.IntN(40))
	if s.chance(0.6) {
		// The studio adds its own hiss to the line, at all frequencies.
		mix(x, s.hiss(len(x), 0), s.between(25, 60))
	}
	return x
}

// squash limits the peaks, as a broadcast chain or an overloaded tape does.
func (s *simulator) squash(x []float32) {
	limit := float32(level(x) * s.between(2, 8))
	for i, v := range x {
		x[i] = v * limit / (limit + max(v, -v))
	}
}

// conditions say what a sound goes through. One that is alone gets no voices behind it.
type conditions struct{ narrow, musicBed, alone bool }

// degrade puts speech in random conditions.
func (s *simulator) degrade(x []float32, c conditions) []float32 {
	if s.chance(0.35) {
		x = s.reverberate(x)
	}
	if s.chance(0.5) {
		mix(x, s.noise(len(x)), s.between(5, 35))
	} else if !c.alone && s.chance(0.1) {
		mix(x, s.babble(len(x)), s.between(12, 25))
	}
	if c.musicBed {
		mix(x, s.music(len(x)), s.between(5, 22))
	}
	if s.chance(0.1) {
		s.squash(x)
	}
	if c.narrow {
		return s.telephone(x)
	}
	if s.chance(0.12) {
		return bandPass(x, 0, s.between(5000, 7500), 24)
	}
	return x
}

// features are the standard features of x through a random equaliser, whose ripples are about
// so many decibels.
func (s *simulator) features(x []float32, ripple float64) (bands vec.Matrix, energy []float32) {
	vec.Scale(x, float32(s.logBetween(0.01, 0.2)/level(x)))
	bands, energy = s.bank.Compute(x)
	curve := make([]float32, mfcc.Bands)
	for k := 1; k <= 8; k++ {
		size := ripple * math.Ln10 / 10 * s.NormFloat64() / math.Pow(float64(k), 0.7)
		for band := range curve {
			curve[band] += float32(size * math.Cos(math.Pi*float64(k)*(float64(band)+0.5)/mfcc.Bands))
		}
	}
	row := make([]float32, mfcc.Bands)
	for i := range energy {
		vec.AddScaled(bands.Row(i), 1, curve)
		copy(row, bands.Row(i))
		energy[i] = vec.Exp(row, 0)
	}
	vec.Log(energy, s.bank.Floor)
	return bands, energy
}

// samplesFor is the number of samples that gives so many frames.
func (s *simulator) samplesFor(frames int) int { return (frames-1)*s.bank.Hop + len(s.bank.Window) }
