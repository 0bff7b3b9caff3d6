package speakers

import (
	"indexd/internal/gmm"
	"indexd/internal/mfcc"
)

// A model of format 1 has no Hearing, Calibration or TurnWorld, and its voiceprints have no metadata.
const format1Signature = "indexd model 1\n"

// completeFormat1 adds the parts that all models of format 1 share. Stored voiceprints and scores
// depend on the Hearing and the Naming, so those must not change.
func (p *Parts) completeFormat1() {
	p.TurnWorld = format1TurnWorld(p.Worlds[WideView])
	p.Hearing = Hearing{Depth: 16, Bank: mfcc.Config{
		Window: mfcc.Hamming(400), Hop: 160, Bands: 64, Low: 20, High: 7600, Preemphasis: 0.97, Floor: 1e-9,
	}}
	p.Calibration = Calibration{
		Naming: [Kinds]Terms{
			WideKind:         {0.62, 0.17, 0.61, 0, 5.02, -14.77},
			NarrowKind:       {0, 0.88, 0.02, 0, 3.46, -10.55},
			NeuralWideKind:   {0.27, 0, 0, 1.48, 0.61, -12.21},
			NeuralNarrowKind: {0, 0.85, 0, 1.13, -0.44, -8.69},
		},
		Linking: [Kinds]Terms{
			WideKind:         {WideView: 1, ConstantTerm: -14, ReliabilityTerm: -14, SketchLikenessTerm: 15},
			NarrowKind:       {NarrowView: 1.3, ConstantTerm: -14, ReliabilityTerm: -14, SketchLikenessTerm: 15},
			NeuralWideKind:   {WideView: 1, ConstantTerm: -70, ReliabilityTerm: -14, NeuralLikenessTerm: 100},
			NeuralNarrowKind: {NarrowView: 1.3, ConstantTerm: -70, ReliabilityTerm: -14, NeuralLikenessTerm: 100},
		},
	}
}

// format1TurnWorld builds the missing TurnWorld from 64 of the wide world's Gaussians.
func format1TurnWorld(wide *World) *World {
	const size = 64
	world := &World{FrontEnd: wide.FrontEnd, Mixture: &gmm.Mixture{}}
	world.FrontEnd.Static = true
	for i := range size {
		k, mixture := i*len(wide.Mixture.Weights)/size, world.Mixture
		mixture.Weights = append(mixture.Weights, 1.0/size)
		mixture.Means.Append(wide.Mixture.Means.Row(k)[:world.FrontEnd.Cepstra])
		mixture.Variances.Append(wide.Mixture.Variances.Row(k)[:world.FrontEnd.Cepstra])
	}
	return world
}
