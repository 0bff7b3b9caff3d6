package train

import (
	"math"
	"math/rand/v2"

	"indexd/internal/mfcc"
	"indexd/internal/vec"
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

// pick chooses a clip at random, and prefers longer ones.
func (s *simulator) pick(clips []Clip) Clip {
	for {
		if clip := clips[s.IntN(len(clips))]; s.chance(float64(len(clip.Samples)) / (60 * rate)) {
			return clip
		}
	}
}

// play gives n samples from a position on, at a speed, and starts again at the end.
func play(samples []float32, from int, speed float64, n int) []float32 {
	if speed == 1 {
		out := append(make([]float32, 0, n), samples[from:min(len(samples), from+n)]...)
		for len(out) < n {
			out = append(out, samples[:min(len(samples), n-len(out))]...)
		}
		return out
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

// mix adds a sound to x, at a level that is under decibels below that of x.
func mix(x, sound []float32, under float64) {
	vec.AddScaled(x, float32(level(x)/level(sound)*math.Pow(10, -under/20)), sound)
}

func (s *simulator) music(n int) []float32 {
	return s.excerpt(s.pick(s.corpus.Music), 1, n)
}

// noise is a recorded noise, or hiss of some colour.
func (s *simulator) noise(n int) []float32 {
	if s.chance(0.5) {
		return s.excerpt(s.pick(s.corpus.Noise), 1, n)
	}
	return s.excerpt(s.pick(s.corpus.hisses), 1, n)
}

// hiss is low-passed noise. It is white if memory is 0, and becomes a rumble as memory nears 1.
func (s *simulator) hiss(n int, memory float32) []float32 {
	out, noise := make([]float32, n), vec.Noise(s.Uint32())
	var last float32
	for i := range out {
		last = memory*last + noise.Next()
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

// samplesFor is the number of samples that gives so many frames.
func (s *simulator) samplesFor(frames int) int { return (frames-1)*s.bank.Hop + len(s.bank.Window) }
