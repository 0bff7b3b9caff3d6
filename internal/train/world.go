package train

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"indexd/internal/gmm"
	"indexd/internal/vec"
	"indexd/pipeline/mfcc"
	"indexd/speakers"
)

// WorldShape is the front end and the number of Gaussians of each band.
var WorldShapes = [2]struct {
	speakers.FrontEnd
	Gaussians int
}{
	speakers.WideView:   {speakers.FrontEnd{From: 0, To: mfcc.Bands, Cepstra: 24, Knee: 1500, Root: 0.1}, 384},
	speakers.NarrowView: {speakers.FrontEnd{From: 7, To: 47, Cepstra: 16, Knee: 1500, Root: 0.13}, 320},
}

var (
	// takes is the number of times that each speaker is heard: as recorded, and in other conditions.
	Takes = 3
	// Nuisances directions, in which the takes of one speaker differ, are removed from supervectors.
	Nuisances = 48
	// Commonplaces directions, in which all voices vary most, are damped to the last one's size.
	Commonplaces = 160
)

const (
	longestTake = 40 * rate
	// worldFrameStep thins out the frames, whose neighbours say much the same.
	worldFrameStep = 6
	worldRounds    = 8
	cohortSize     = 512
)

// take is a speaker's speech in the nth conditions.
func (s *simulator) take(clips []Clip, n int, narrow bool) speakers.Stretch {
	clip := clips[n%len(clips)]
	x, ripple := s.excerpt(clip, 1, min(len(clip.Samples), longestTake)), 0.0
	if n > 0 {
		x, ripple = s.degrade(x, conditions{narrow: narrow, musicBed: s.chance(0.25)}), 3
	}
	bands, energy := s.features(x, ripple)
	return speakers.Stretch{Bands: bands, Energy: energy}
}

// World trains the world model of a band.
func World(ctx context.Context, c *Corpus, band int, seed uint64) (*speakers.World, error) {
	shape, people := WorldShapes[band], c.bySpeaker()
	features := make([]vec.Matrix, Takes*len(people))
	inParallel(len(features), func(i int) {
		s := newSimulator(c, seed, uint64(i))
		take := s.take(people[i/Takes], i%Takes, band == speakers.NarrowView && s.chance(0.6))
		features[i] = shape.Features([]speakers.Stretch{take})
	})
	var some vec.Matrix
	for _, frames := range features {
		for i := 0; i < frames.Rows; i += worldFrameStep {
			some.Append(frames.Row(i))
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	world := speakers.NewWorld(shape.FrontEnd, gmm.Train(some, shape.Gaussians, worldRounds))
	vectors := vec.NewMatrix(len(features), len(world.Mixture.Means.Data))
	inParallel(len(features), func(i int) {
		stats := world.Mixture.NewStats()
		world.Mixture.Accumulate(stats, features[i])
		copy(vectors.Row(i), world.Supervector(stats))
	})
	world.Centre = make([]float32, vectors.Cols)
	for i := range vectors.Rows {
		vec.AddScaled(world.Centre, 1/float32(vectors.Rows), vectors.Row(i))
	}
	for i := range vectors.Rows {
		vec.AddScaled(vectors.Row(i), -1, world.Centre)
	}
	world.Damping = damping(vectors, rand.New(rand.NewPCG(seed, 0)))
	return world, ctx.Err()
}

// damping finds the directions to weaken in centred supervectors, which it changes.
func damping(vectors vec.Matrix, random *rand.Rand) []speakers.Direction {
	var differences vec.Matrix
	for i := range vectors.Rows {
		if i%Takes > 0 {
			differences.Append(vectors.Row(i - i%Takes))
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
	removed, _ := principal(differences, min(Nuisances, most), random)
	along := product(vectors, removed.Transposed())
	vec.Scale(along.Data, -1)
	vec.AddScaled(vectors.Data, 1, product(along, removed).Data)
	for i := range removed.Rows {
		add(removed.Row(i), 1)
	}
	common, variances := principal(vectors, min(Commonplaces, most), random)
	for i, variance := range variances[:len(variances)-1] {
		add(common.Row(i), 1-math.Sqrt(float64(variances[len(variances)-1]/variance)))
	}
	return directions
}

// Cohort prints the speakers with the longest clips, every other one in simulated conditions.
func Cohort(c *Corpus, model *speakers.Model, seed uint64) []speakers.Voiceprint {
	people := c.bySpeaker()
	slices.SortStableFunc(people, func(a, b []Clip) int { return cmp.Compare(len(b[0].Samples), len(a[0].Samples)) })
	prints := make([]speakers.Voiceprint, min(cohortSize, len(people)))
	inParallel(len(prints), func(i int) {
		take := newSimulator(c, seed, uint64(i)).take(people[i], i%2, false)
		levels := vec.NewMatrix(take.Bands.Rows, take.Bands.Cols)
		mfcc.Level(levels, take.Bands, take.Energy)
		take.Sketches = model.VoiceNetwork.Run(levels)
		evidence := model.NewEvidence()
		model.Hear(evidence, []speakers.Stretch{take}, false)
		prints[i] = model.Print(evidence)
	})
	return prints
}

func PaperClasses(c *Corpus) map[string]*gmm.Mixture { return paperClasses(c, 1) }
