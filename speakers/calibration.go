package speakers

// Terms are what a score is a weighted sum of. The first are each view's normalised score.
type Terms [termCount]float64

// The other terms.
const (
	ConstantTerm = Views + iota
	// ReliabilityTerm grows with the speech in both voiceprints. So do the scores of people who
	// merely sound alike, so its weight is negative.
	ReliabilityTerm
	// ChannelTerm is the closeness of the two channels. Its weight is negative too.
	ChannelTerm
	// SketchLikenessTerm and NeuralLikenessTerm are the cosines that those views would have with
	// endless speech. Unlike normalised scores, they cannot grow without bound.
	SketchLikenessTerm
	NeuralLikenessTerm
	// CrowdTerm is known only within a recording: see crowdScore.
	CrowdTerm
	// BrevityTerm grows as the shorter voice gets shorter.
	BrevityTerm
	termCount
)

// A pair of voices is of one kind, by the band in which both were heard and by whether both have
// the neural view.
const (
	WideKind = iota
	NarrowKind
	NeuralWideKind
	NeuralNarrowKind
	Kinds
)

// Calibration turns the terms of two voiceprints into scores. It is part of a model, because the
// scores that are stored with an archive hold only for the weights that gave them.
type Calibration struct {
	// Naming makes a log likelihood ratio of the terms of voices from any two recordings.
	Naming [Kinds]Terms
	// Linking makes the log odds that two voices of one recording are one person.
	Linking [Kinds]Terms
	// Company is how much of what a voice shares with the others at its microphone is taken out
	// of each view.
	Company [Views]float32
}

// ByKind makes the weights of every kind of pair from those of the two tiers. The built-in tier has
// one weight for the mixtures, in the wide view's place, which a kind shares out among those that it has.
func ByKind(builtIn, neural Terms) [Kinds]Terms {
	weights, mixtures := [Kinds]Terms{builtIn, builtIn, neural, neural}, builtIn[WideView]
	weights[WideKind][WideView], weights[WideKind][NarrowView] = 0.75*mixtures, 0.25*mixtures
	weights[NarrowKind][WideView], weights[NarrowKind][NarrowView] = 0, mixtures
	return weights
}
