package train

import (
	"context"
	"math"
	"math/rand/v2"

	"indexd/internal/gmm"
	"indexd/internal/mfcc"
	"indexd/internal/parallel"
	"indexd/internal/vec"
	"indexd/speakers"
)

// worldShapes is the front end and the number of Gaussians of each band.
var worldShapes = [2]struct {
	speakers.FrontEnd
	Gaussians int
}{
	speakers.WideView:   {speakers.FrontEnd{From: 0, To: mfcc.Bands, Cepstra: 24, Knee: 1500, Root: 0.07, Floor: 0.01}, 384},
	speakers.NarrowView: {speakers.FrontEnd{From: 6, To: 46, Cepstra: 16, Knee: 1500, Root: 0.1, Floor: 0.01}, 320},
}

const (
	// takes is the number of versions of each speaker's speech: as recorded, and in simulated conditions.
	takes = 3
	// The nuisanceDirections, in which one speaker's takes differ, are removed from supervectors.
	nuisanceDirections = 64
	// The commonDirections, in which all voices vary most, are damped to the variance of the last of them.
	commonDirections = 64

	longestTake = 40 * rate
	// Training uses one frame in worldFrameStep, since neighbouring frames are similar.
	worldFrameStep = 6
	worldRounds    = 8
)

// take returns the features of a speaker's speech: as recorded if n is 0, and otherwise in simulated conditions.
func (s *simulator) take(clips []Clip, n int, narrow bool) speakers.Stretch {
	bands, energy := s.features(s.takeSound(clips, n, narrow), float64(3*min(n, 1)))
	return speakers.Stretch{Bands: bands, Energy: energy}
}

func (s *simulator) takeSound(clips []Clip, n int, narrow bool) []float32 {
	clip := clips[n%len(clips)]
	x := s.excerpt(clip, 1, min(len(clip.Samples), longestTake))
	if n == 0 {
		return x
	}
	return s.degrade(x, conditions{narrow: narrow, musicBed: s.chance(0.25)})
}

// turnWorld trains the small world model that segmentation uses. It has no deltas, which add mostly noise when the
// speakers are from one recording.
func turnWorld(c *Corpus, seed uint64) *speakers.World {
	const gaussians, mostSeconds = 64, 5
	front, people := speakers.FrontEnd{To: mfcc.Bands, Cepstra: 24, Knee: 1500, Root: 0.05, Floor: 0.004, Static: true}, c.bySpeaker()
	features := make([]vec.Matrix, len(people))
	parallel.For(len(people), func(i int) {
		take := newSimulator(c, seed, uint64(i)).take(people[i], i%2, false)
		features[i] = front.Features([]speakers.Stretch{take})
		features[i] = features[i].Slice(0, min(features[i].Rows, mostSeconds*rate/mfcc.Hop))
	})
	return speakers.NewWorld(mfcc.Standard(), front, gmm.Train(subsample(features), gaussians, worldRounds))
}

func subsample(features []vec.Matrix) (some vec.Matrix) {
	for _, frames := range features {
		for i := 0; i < frames.Rows; i += worldFrameStep {
			some.Append(frames.Row(i))
		}
	}
	return some
}

// trainWorld trains the world model of a band.
func trainWorld(ctx context.Context, c *Corpus, band int, seed uint64) (*speakers.World, error) {
	shape, people := worldShapes[band], c.bySpeaker()
	features := make([]vec.Matrix, takes*len(people))
	parallel.For(len(features), func(i int) {
		s := newSimulator(c, seed, uint64(i))
		take := s.take(people[i/takes], i%takes, band == speakers.NarrowView && s.chance(0.6))
		features[i] = shape.Features([]speakers.Stretch{take})
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	world := speakers.NewWorld(mfcc.Standard(), shape.FrontEnd, gmm.Train(subsample(features), shape.Gaussians, worldRounds))
	vectors := vec.NewMatrix(len(features), len(world.Mixture.Means.Data))
	parallel.For(len(features), func(i int) {
		stats := world.Mixture.NewStats()
		world.Mixture.Accumulate(stats, features[i])
		copy(vectors.Row(i), world.Supervector(stats))
	})
	world.Centre = centre(vectors)
	world.Damping = damping(vectors, rand.New(rand.NewPCG(seed, 0)))
	return world, ctx.Err()
}

// damping finds the directions to weaken in centred supervectors, which it changes.
func damping(vectors vec.Matrix, random *rand.Rand) []speakers.Direction {
	var differences vec.Matrix
	for i := range vectors.Rows {
		if i%takes > 0 {
			differences.Append(vectors.Row(i - i%takes))
			vec.AddScaled(differences.Row(differences.Rows-1), -1, vectors.Row(i))
		}
	}
	var directions []speakers.Direction
	add := func(direction []float32, share float64) {
		d := speakers.Direction{Values: speakers.ToBytes(direction)}
		rounded := make([]float32, len(direction))
		vec.Widen(rounded, d.Values)
		d.Weight = float32(share) / vec.Dot(rounded, rounded)
		directions = append(directions, d)
	}
	// A small corpus shows only so many directions that are more than chance.
	most := vectors.Rows / 16
	removed, _ := principal(differences, min(nuisanceDirections, most), random)
	along := product(vectors, removed.Transposed())
	vec.Scale(along.Data, -1)
	vec.AddScaled(vectors.Data, 1, product(along, removed).Data)
	for i := range removed.Rows {
		add(removed.Row(i), 1)
	}
	common, variances := principal(vectors, min(commonDirections, most), random)
	for i, variance := range variances[:len(variances)-1] {
		add(common.Row(i), 1-math.Sqrt(float64(variances[len(variances)-1]/variance)))
	}
	return directions
}
