package train

import (
	"math"
	"slices"
	"sync"

	"indexd/internal/mfcc"
	"indexd/internal/vec"
)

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
	count := int(s.logBetween(8, 90))
	decay := s.logBetween(0.15, 0.9) * rate / math.Log(1000)
	gain := math.Pow(10, s.between(-15, 5)/20) / math.Sqrt(float64(count)/4)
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
		x[i] = v * limit / (limit + math.Float32frombits(math.Float32bits(v)&^(1<<31)))
	}
}

// clip cuts the peaks off, as an overloaded converter does.
func (s *simulator) clip(x []float32) {
	limit := float32(level(x) * s.logBetween(0.7, 4))
	for i, v := range x {
		x[i] = min(max(v, -limit), limit)
	}
}

// compress turns loud sounds down, as a transmitter's compressor does.
func (s *simulator) compress(x []float32) {
	const step = rate / 200
	threshold, slope, release := level(x)*s.logBetween(0.1, 0.8), 1/s.between(2, 8)-1, 1-1/s.logBetween(10, 80)
	held, gain := threshold, float32(1)
	for part := range slices.Chunk(x, step) {
		held = max(threshold, held*release, held+0.4*(level(part)-held))
		change := (float32(math.Pow(held/threshold, slope)) - gain) / step
		for i := range part {
			gain += change
			part[i] *= gain
		}
	}
}

// steadyNoises makes hiss of many colours, and the rumble and hum that lie under the speech band.
func (s *simulator) steadyNoises() (hisses, rumbles []Clip) {
	const kinds, n = 24, 20 * rate
	for range kinds {
		hiss := s.hiss(n, 0)
		for _, memory := range []float32{0.6, 0.96, 0.997}[:s.IntN(4)] {
			mix(hiss, s.hiss(n, memory), s.between(-8, 3))
		}
		rumble := s.hiss(n, 0)
		mfcc.LowPass(s.logBetween(25, 220)).Apply(rumble)
		if s.chance(0.3) {
			var t tone
			mains, tilt := float64(50+10*s.IntN(2)), s.between(0.8, 3)
			clear(rumble)
			for at := 0; at < n; at += toneStep {
				t.sound(rumble[at:], mains, func(h int) float32 { return float32(math.Pow(float64(h), -tilt)) / float32(3-2*(h%2)) })
			}
		} else if s.chance(0.5) {
			rumble = s.hiss(n, float32(s.between(0.95, 0.995)))
		}
		hisses, rumbles = append(hisses, Clip{Samples: hiss}), append(rumbles, Clip{Samples: rumble})
	}
	return hisses, rumbles
}

// conditions say what a sound goes through. If alone is set, no background voices are added.
type conditions struct{ narrow, musicBed, alone bool }

// degrade puts speech in random conditions: first the room's, then the carrier's.
func (s *simulator) degrade(x []float32, c conditions) []float32 {
	if s.chance(0.35) {
		x = s.reverberate(x)
	}
	if s.chance(0.45) {
		mix(x, s.noise(len(x)), s.between(7, 35))
	} else if !c.alone && s.chance(0.1) {
		mix(x, s.babble(len(x)), s.between(12, 25))
	}
	if c.musicBed {
		mix(x, s.music(len(x)), s.between(4, 22))
	}
	if c.narrow {
		x = s.telephone(x)
	}
	return s.wear(x)
}

// wear distorts a sound as a tape, a disc or a transmitter might.
func (s *simulator) wear(x []float32) []float32 {
	switch draw := s.Float64(); {
	case draw < 0.06:
		s.squash(x)
	case draw < 0.11:
		s.clip(x)
	case draw < 0.25:
		s.compress(x)
	}
	if s.chance(0.1) {
		mfcc.HighPass(s.logBetween(80, 300)).Apply(x)
	}
	switch draw := s.Float64(); {
	case draw < 0.12:
		x = bandPass(x, 0, s.between(4600, 7500), 24)
	case draw < 0.26:
		hertz := s.between(3800, 7000)
		for range 1 + s.IntN(2) {
			mfcc.LowPass(hertz).Apply(x)
		}
	}
	if s.chance(0.25) {
		mix(x, s.excerpt(s.pick(s.corpus.hisses), 1, len(x)), s.between(13, 35))
	}
	if s.chance(0.14) {
		mix(x, s.excerpt(s.pick(s.corpus.rumbles), 1, len(x)), s.between(-16, 15))
	}
	return x
}

// features are the standard features of x after a random equaliser, whose ripple is given in decibels. If ripple is
// not 0, a poor codec may be simulated too.
func (s *simulator) features(x []float32, ripple float64) (bands vec.Matrix, energy []float32) {
	vec.Scale(x, float32(s.logBetween(0.01, 0.2)/level(x)))
	bands, energy = s.bank.Compute(x)
	curve := make([]float32, mfcc.Bands)
	for k := 1; k < equaliser().Rows; k++ {
		vec.AddScaled(curve, float32(ripple*math.Ln10/10*s.NormFloat64()/math.Pow(float64(k), 0.7)), equaliser().Row(k))
	}
	if ripple > 0 && s.chance(0.15) {
		s.encode(bands, energy)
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

// equaliser has a row for each ripple: a cosine across the bands.
var equaliser = sync.OnceValue(func() vec.Matrix {
	ripples := mfcc.DCT(mfcc.Bands, 0, 13).Transposed()
	vec.Scale(ripples.Data, float32(math.Sqrt(mfcc.Bands/2)))
	return ripples
})

// encode does what a transform codec does at a low bit rate: it drops the highest bands, and in
// each of its frames rounds the strong bands and empties the weak ones.
func (s *simulator) encode(bands vec.Matrix, energy []float32) {
	const codecFrames, emptied = 3, 7
	top, depth := s.bank.Band(s.between(4500, 7000)), float32(s.between(5, 9))
	for first := 0; first < bands.Rows; first += codecFrames {
		for band := range mfcc.Bands {
			change := 0.7 * (s.Float32() - 0.5)
			if band > top {
				change = -emptied * float32(min(band-top, 2))
			} else if band > mfcc.Bands/6 && energy[first]-bands.Row(first)[band] > depth+4*change {
				change = -emptied * s.Float32() * s.Float32()
			}
			for frame := first; frame < min(first+codecFrames, bands.Rows); frame++ {
				bands.Row(frame)[band] += change
			}
		}
	}
}
