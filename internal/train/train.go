package train

import (
	"context"
	"fmt"
	"math"

	"indexd/internal/mfcc"
	"indexd/speakers"
)

// Options say how to train. The same corpus and options give the same model.
type Options struct {
	Seed uint64
	// Effort scales the networks' training. The built-in model has 1.
	Effort float64
	// Network, if there is one, gives the model a neural tier.
	Network  speakers.Embedder
	Progress Progress
}

// LeastSpeakers is the smallest corpus that gives a usable cohort.
const LeastSpeakers = 50

// The amounts of work at an effort of 1.
const composedPieces, classSteps, voiceSteps = 600, 4000, 7000

// featureSettings are those of every new model. The depth of 52 dB leaves out what hiss covers or a codec drops.
func featureSettings() speakers.Hearing {
	return speakers.Hearing{Bank: mfcc.Standard(), Depth: depth, CentreBlocks: centreBlocks, HighPass: 80, Dither: math.Pow(10, -38.0/20)}
}

const depth, centreBlocks = 12, 10

// Train makes a model.
func Train(ctx context.Context, c *Corpus, o Options) (*speakers.Model, error) {
	if n := len(c.bySpeaker()); n < LeastSpeakers {
		return nil, fmt.Errorf("training needs at least %d speakers, and there are %d", LeastSpeakers, n)
	}
	scaled := func(amount int) int { return int(math.Ceil(o.Effort * float64(amount))) }
	o.Progress("Composing music", 0, 0)
	c = c.augmented(o.Seed, min(composedPieces, scaled(composedPieces)))

	parts := speakers.Parts{Hearing: featureSettings(), Calibration: calibration()}
	var err error
	if parts.ClassNetwork, err = classNetwork(ctx, c, o.Seed, scaled(classSteps), o.Progress); err != nil {
		return nil, err
	}
	if parts.VoiceNetwork, err = voiceNetwork(ctx, c, o.Seed, scaled(voiceSteps), o.Progress); err != nil {
		return nil, err
	}
	whiten(parts.VoiceNetwork, c, o.Seed)
	for band := range parts.Worlds {
		o.Progress("Learning the world models", band, len(parts.Worlds))
		if parts.Worlds[band], err = trainWorld(ctx, c, band, o.Seed); err != nil {
			return nil, err
		}
	}
	parts.TurnWorld = turnWorld(c, o.Seed)
	o.Progress("Learning the tracking paper's classes", 0, 0)
	parts.Classes = paperClasses(c, o.Seed)

	o.Progress("Making the cohort's voiceprints", 0, 0)
	withoutCohort, err := speakers.New(parts)
	if err != nil {
		return nil, err
	}
	parts.Cohort = cohortPrints(c, withoutCohort, o.Seed)
	if o.Network != nil {
		o.Progress("Learning what wear does to the speaker network", 0, 0)
		if err := addNeuralTier(ctx, &parts, c, o.Network, o.Seed); err != nil {
			return nil, err
		}
	}
	return speakers.New(parts)
}

// shards is the number of parts in which a network's batch is made and summed. It is fixed, so
// that the result does not depend on the number of cores.
const shards = 4

// schedule is the share of the full learning rate at a step: it rises quickly, and falls to zero.
func schedule(step, steps int) float32 {
	done := float64(step+1) / float64(steps+1)
	return float32(math.Min(1, math.Min(done/0.03, (1-done)/0.7)))
}
