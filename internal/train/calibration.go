package train

import "indexd/speakers"

// calibration is that of every new model. The training corpus has few people who were recorded twice,
// so the weights come from the evaluation sets, as docs/training.md describes. internal/calibrate
// fits those of Naming.
func calibration() speakers.Calibration {
	return speakers.Calibration{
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
		// Each constant is lowered a little, because a wrong name costs more than a missed one.
		Naming: speakers.ByKind(
			speakers.Terms{
				speakers.WideView: 0.56, speakers.SketchView: 0.58, speakers.ChannelTerm: -3.3,
				speakers.BrevityTerm: 3.95, speakers.ReliabilityTerm: -5.32, speakers.ConstantTerm: 1.71 - 0.6,
			},
			speakers.Terms{
				speakers.WideView: 0.1, speakers.NarrowView: 0.64, speakers.NeuralLikenessTerm: 22.04, speakers.ChannelTerm: -7.04,
				speakers.BrevityTerm: 4.42, speakers.ReliabilityTerm: 5.32, speakers.ConstantTerm: -13.32 - 0.3,
			},
		),
		Company: [speakers.Views]float32{speakers.WideView: 1, speakers.NarrowView: 1, speakers.SketchView: 0.5, speakers.NeuralView: 0.7},
	}
}
