package train

import "indexd/speakers"

// calibration is that of every new model. The training corpus has few people who were recorded twice,
// so the weights come from the evaluation sets, as docs/training.md describes. internal/calibrate
// fits those of Naming.
func calibration() speakers.Calibration {
	c := speakers.Calibration{
		Linking: speakers.ByKind(
			speakers.Terms{
				speakers.WideView: 0.49, speakers.SketchLikenessTerm: 11.4,
				speakers.OtherVoicesTerm: -0.4, speakers.ReliabilityTerm: -17.3, speakers.ConstantTerm: -0.9,
			},
			speakers.Terms{
				speakers.WideView: 0.11, speakers.NarrowView: 0.11, speakers.NeuralLikenessTerm: 19.2,
				speakers.OtherVoicesTerm: -0.4, speakers.ReliabilityTerm: -2.1, speakers.ConstantTerm: -16,
			},
		),
		// Each constant is lowered, because a wrong name costs more than a missed one.
		Naming: speakers.ByKind(
			speakers.Terms{
				speakers.WideView: 0.56, speakers.SketchView: 0.58, speakers.ChannelTerm: -3.3,
				speakers.BrevityTerm: 3.95, speakers.ReliabilityTerm: -5.32, speakers.ConstantTerm: 1.71 - 0.6,
			},
			speakers.Terms{
				speakers.WideView: 0.01, speakers.NarrowView: 0.35, speakers.NeuralLikenessTerm: 24.4, speakers.ChannelTerm: -5.56,
				speakers.BrevityTerm: 5.25, speakers.ReliabilityTerm: 6.98, speakers.ConstantTerm: -15.32 - 1.4,
			},
		),
		Company: [speakers.Views]float32{speakers.WideView: 1, speakers.NarrowView: 1, speakers.SketchView: 0.5, speakers.NeuralView: 0.7},
	}
	// With the line taken out of its embedding, a caller scores higher with people who only sound alike, too.
	c.Naming[speakers.NeuralNarrowKind][speakers.ConstantTerm] -= 1.3
	return c
}
