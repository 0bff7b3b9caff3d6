package speakers

// Terms are the values whose weighted sum is a score. The first ones are each view's normalised score.
type Terms [termCount]float64

// The other terms.
const (
	ConstantTerm = Views + iota
	// ReliabilityTerm grows with the amount of speech in both voiceprints. It corrects for people who only sound
	// alike, whose scores also grow with that amount.
	ReliabilityTerm
	// ChannelTerm is the closeness of the two channels. Its weight is negative.
	ChannelTerm
	// SketchLikenessTerm and NeuralLikenessTerm estimate those views' cosines for unlimited speech. Unlike normalised
	// scores, they are bounded.
	SketchLikenessTerm
	NeuralLikenessTerm
	// OtherVoicesTerm is known only within a recording: see otherVoicesScore.
	OtherVoicesTerm
	// BrevityTerm grows as the shorter voice gets shorter.
	BrevityTerm
	termCount
)

// The kind of a pair of voices depends on the widest band that both have, and on whether both have the neural view.
const (
	WideKind = iota
	NarrowKind
	NeuralWideKind
	NeuralNarrowKind
	Kinds
)

// Calibration turns the terms of two voiceprints into scores. It is part of a model, because an archive's stored
// scores are valid only for the weights that gave them.
type Calibration struct {
	// Naming makes a log likelihood ratio of the terms of voices from any two recordings.
	Naming [Kinds]Terms
	// Linking makes the log odds that two voices of one recording are one person.
	Linking [Kinds]Terms
	// Company is, for each view, how much of a voice's neighbours CompensatedPrint subtracts.
	Company [Views]float32
}

// ByKind makes the weights for every kind of pair from those of the two tiers. builtIn has one weight for both
// mixtures, stored at WideView. It is divided among the mixtures that each kind has.
func ByKind(builtIn, neural Terms) [Kinds]Terms {
	weights, mixtures := [Kinds]Terms{builtIn, builtIn, neural, neural}, builtIn[WideView]
	weights[WideKind][WideView], weights[WideKind][NarrowView] = 0.75*mixtures, 0.25*mixtures
	weights[NarrowKind][WideView], weights[NarrowKind][NarrowView] = 0, mixtures
	return weights
}
