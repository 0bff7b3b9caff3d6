package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"indexd/internal/mfcc"
	"indexd/internal/parallel"
	"indexd/internal/tdnn"
	"indexd/internal/vec"
	"indexd/pipeline/segment"
	"indexd/speakers"
)

var classShapes = []tdnn.Shape{
	{Width: 4, Step: 2, Outputs: 64},
	{Width: 5, Step: 5, Outputs: 128},
	{Width: 5, Step: 1, Outputs: 64},
	{Width: 9, Step: 1, Outputs: 64},
	{Width: 11, Step: 1, Outputs: 64},
	{Width: 1, Step: 1, Outputs: vec.TileCols},
}

const (
	sceneBlocks, shardScenes = 100, 8
	blockFrames              = segment.BlockFrames
	blockSamples             = segment.BlockSamples
	// unknown marks a class that is left out of the loss for a block.
	unknown = -1
)

// truth has a value for each generic class: 1, 0 or unknown.
type truth [speakers.GenericClasses]float32

// classNetwork trains the class network on synthetic scenes.
func classNetwork(ctx context.Context, c *Corpus, seed uint64, steps int, progress Progress) (tdnn.Network, error) {
	network := tdnn.New(rand.New(rand.NewPCG(seed, 0)), mfcc.Bands, classShapes...)
	learner := tdnn.NewLearner(network, shards)
	_, margin := network.Reach()
	simulators, passes := make([]*simulator, shards), make([]tdnn.Pass, shards)
	for i := range simulators {
		simulators[i] = newSimulator(c, seed, uint64(1+i))
	}
	for step := range steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		progress("Learning speech and music", step, steps)
		parallel.For(shards, func(shard int) {
			for range shardScenes {
				input, truths := simulators[shard].scene()
				// The outer frames only make the first layer's windows line up with the blocks.
				input = input.Slice(blockFrames-margin%blockFrames, input.Rows)
				out := passes[shard].Forward(network, input)
				slope := vec.NewMatrix(out.Rows, out.Cols)
				for i := range out.Rows {
					for class, want := range truths[i+1+margin/blockFrames] {
						if want != unknown {
							slope.Row(i)[class] = float32(1/(1+math.Exp(-float64(out.Row(i)[class])))) - want
						}
					}
				}
				learner.Gradients[shard].Backward(&passes[shard], input, slope)
			}
		})
		learner.Step(0.002*schedule(step, steps), 0.3)
	}
	return network, nil
}

// scene is a few sounds one after another, as a network's input, with the truth of each block.
func (s *simulator) scene() (vec.Matrix, []truth) {
	var samples []float32
	var truths []truth
	for len(truths) <= sceneBlocks {
		blocks := min(int(s.logBetween(12, 120)), sceneBlocks+6-len(truths))
		sound, its := s.sound(blocks)
		vec.Scale(sound, float32(s.logBetween(0.4, 2.5)/level(sound)))
		if its[0][speakers.Speech]+its[0][speakers.Music] == 0 && s.chance(0.6) {
			vec.Scale(sound, float32(s.logBetween(0.001, 1)))
		}
		samples, truths = append(samples, sound...), append(truths, its...)
		if s.chance(0.4) {
			gap := 1 + s.IntN(5)
			samples = append(samples, make([]float32, gap*blockSamples)...)
			truths = append(truths, slices.Repeat([]truth{{unknown, unknown, unknown, unknown}}, gap)...)
		}
	}
	samples = samples[:s.samplesFor(sceneBlocks*blockFrames)]
	if s.chance(0.7) {
		mix(samples, s.excerpt(s.pick(s.corpus.hisses), 1, len(samples)), s.between(30, 70))
	}
	if s.chance(0.3) {
		samples = s.wear(samples)
	}
	bands, energy := s.features(samples, 2.5)
	input := vec.NewMatrix(bands.Rows, bands.Cols)
	mfcc.Level(input, bands, energy, depth)
	return input, truths
}

// sound is speech, music or something else.
func (s *simulator) sound(blocks int) ([]float32, []truth) {
	n := blocks * blockSamples
	var x []float32
	all := truth{speakers.Narrow: unknown, speakers.Female: unknown}
	switch draw := s.Float64(); {
	case draw < 0.47:
		return s.speech(blocks)
	case draw < 0.69:
		x, all[speakers.Music] = s.remix(n), 1
	case draw < 0.80:
		x, all[speakers.Music] = s.excerpt(s.pick(s.corpus.songs), s.logBetween(0.85, 1.2), n), 1
		if s.chance(0.8) {
			mix(x, s.remix(n), s.between(-4, 12))
		}
	case draw < 0.87:
		x = s.noise(n)
	case draw < 0.93:
		x = s.clatter(n)
	case draw < 0.96:
		x = s.reverberate(s.babble(n))
		mix(x, s.noise(n), s.between(-5, 15))
	default:
		x = s.signals(n)
	}
	return s.degrade(x, conditions{narrow: s.chance(0.1), alone: true}), slices.Repeat([]truth{all}, blocks)
}

// clatter is bursts of noise in a room: from knocks, breaths and paper to applause.
func (s *simulator) clatter(n int) []float32 {
	out := make([]float32, n)
	interval, longest := s.logBetween(0.02, 1.5)*rate, s.logBetween(0.02, 0.8)*rate
	for at := s.IntN(rate / 2); at < n; at += 1 + int(interval*s.ExpFloat64()) {
		burst := s.hiss(min(n-at, 1+int(min(longest, 3*interval)*s.between(0.2, 1))), float32(1-s.logBetween(0.02, 1.5)))
		rise := s.logBetween(0.01, 0.6)
		for i := range burst {
			t := float64(i) / float64(len(burst))
			burst[i] *= float32(min(t/rise, (1-t)*(1-t)))
		}
		burst = convolve(burst, []echo{{0, 1}, {2 + s.IntN(30), float32(s.between(-1, 1))}, {2 + s.IntN(30), float32(s.between(-1, 1))}})
		vec.AddScaled(out[at:], float32(s.logBetween(0.1, 1)/level(burst)), burst)
	}
	out = s.reverberate(out)
	mix(out, s.noise(n), s.between(0, 30))
	return out
}

// ofSex finds a clip of speech by one sex, to balance the corpus. If that sex is rare, it returns any clip.
func (s *simulator) ofSex(sex byte) (clip Clip) {
	for range 20 {
		if clip = s.corpus.Speech[s.IntN(len(s.corpus.Speech))]; clip.Sex == sex {
			break
		}
	}
	return clip
}

// signals are a line-up tone, a sweep, time pips, or a telephone's keys and ringing.
func (s *simulator) signals(n int) []float32 {
	out := make([]float32, n)
	tilt, steps := s.logBetween(1, 30), int(s.logBetween(5, 600))
	for range 1 + s.IntN(2) {
		var t tone
		pitch, keys, glide := s.logBetween(50, 3000), s.chance(0.5), 1.0
		if keys {
			pitch, steps = s.between(650, 1500), min(steps, 6+steps%25)
		} else if s.chance(0.2) {
			glide = s.between(0.99, 1.01)
		}
		now := pitch
		for step := range n / toneStep {
			if now *= glide; step%(2*steps) == 0 {
				if now = pitch; keys {
					now *= s.logBetween(0.85, 1.18)
				}
			}
			t.sound(out[step*toneStep:], max(now, 40), func(h int) float32 {
				return float32(1-step/steps%2) * float32(math.Pow(float64(h), -tilt)+1e-6)
			})
		}
	}
	return out
}

func (s *simulator) speech(blocks int) ([]float32, []truth) {
	clip := s.ofSex([]byte{'F', 'F', 'M', 'M', 0}[s.IntN(5)])
	x := s.excerpt(clip, 1, blocks*blockSamples)
	all := truth{speakers.Female: unknown}
	switch {
	case s.chance(0.25):
		// Higher and lower voices than the corpus has, but of no certain sex.
		x = s.excerpt(clip, s.logBetween(0.85, 1.3), len(x))
	case clip.Sex == 'F':
		all[speakers.Female] = 1
	case clip.Sex == 'M':
		all[speakers.Female] = 0
	}
	if s.chance(0.1) {
		mix(x, s.excerpt(s.corpus.Speech[s.IntN(len(s.corpus.Speech))], 1, len(x)), s.between(0, 10))
		all[speakers.Female] = unknown
	}
	c := conditions{narrow: s.chance(0.2), musicBed: s.chance(0.3)}
	if c.narrow {
		all[speakers.Narrow] = 1
	}
	if c.musicBed {
		all[speakers.Music] = 1
	}
	truths := slices.Repeat([]truth{all}, blocks)
	for i, distance := range distancesToSound(x) {
		switch {
		case distance <= 1:
			truths[i][speakers.Speech] = 1
		case distance <= 4:
			truths[i][speakers.Speech] = unknown
		default:
			truths[i][speakers.Narrow], truths[i][speakers.Female] = unknown, unknown
		}
	}
	return s.degrade(x, c), truths
}

// distancesToSound gives, for each block of clean speech, how many blocks away the voice sounds.
func distancesToSound(x []float32) []int {
	levels := make([]float64, len(x)/blockSamples)
	for i := range levels {
		levels[i] = level(x[i*blockSamples:][:blockSamples])
	}
	least := min(slices.Max(levels)/4, max(slices.Max(levels)/20, 2.5*slices.Min(levels)))
	distances := slices.Repeat([]int{len(levels)}, len(levels))
	for i, l := range levels {
		for j := range distances {
			if l >= least {
				distances[j] = min(distances[j], max(i-j, j-i))
			}
		}
	}
	return distances
}
