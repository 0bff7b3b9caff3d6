package speakers

import (
	"math"
	"math/bits"
)

// Scores are those of Model.Compare.
const (
	// CandidateScore is the least score that Decide considers, so lower ones need not be kept.
	CandidateScore = 2.0
	// SamePersonScore is where two voices count as one person with no name to go by: for
	// linking unknown voices, and for pointing out that a sample sounds like someone else.
	SamePersonScore = 5.0
	// OtherPersonScore is the score under which a sample is unlike a speaker.
	OtherPersonScore = 0.0
)

const (
	labelConfidence   = 0.6
	suggestConfidence = 0.2
	fewestPriorPeople = 32
	// rivalPeople is the number of people that a second speaker with a good score stands for. If one
	// scores well without being the voice, so do strangers who share that studio or accent. A voice
	// of two people also scores well with several. Such a voice still goes up for review.
	rivalPeople = 8
)

// Candidate is a speaker whom a voice may be.
type Candidate struct {
	Speaker int64
	Score   float64
}

// Outcome is what becomes of a voice.
type Outcome int

const (
	// Unknown voices are rejected in favour of the world model.
	Unknown Outcome = iota
	// Suggested voices stay unknown, and go up for review.
	Suggested
	// Labelled voices get the name.
	Labelled
)

// Verdict is the likeliest speaker of a voice, and the probability that it is them.
type Verdict struct {
	Outcome    Outcome
	Speaker    int64
	Confidence float64
}

// PriorPeople is the number of people that Decide expects a voice to be one of. The more are
// enrolled, the likelier a chance resemblance, so the more evidence a name needs. It moves in
// steps: between them, a verdict changes only when the voice's own candidates do.
func PriorPeople(enrolled int) int {
	doublings := bits.Len(uint(enrolled) * 2 / 3)
	// Hundreds of people hold closer look-alikes than the calibration has seen, so they count twice.
	return max(fewestPriorPeople, 1<<(doublings+min(1, doublings/8)))
}

// Decide weighs a voice's candidates against each other and against the world. Their order does
// not matter. Leave out the speakers whom a person has rejected for this voice.
func Decide(candidates []Candidate, enrolled int) Verdict {
	best := Candidate{Score: math.Inf(-1)}
	for _, c := range candidates {
		if c.Score > best.Score || c.Score == best.Score && c.Speaker < best.Speaker {
			best = c
		}
	}
	if best.Score < CandidateScore {
		return Verdict{}
	}
	world, rivals := float64(PriorPeople(enrolled))*math.Exp(-best.Score), 0.0
	for _, c := range candidates {
		if c.Speaker != best.Speaker && c.Score >= CandidateScore {
			rivals += math.Exp(c.Score - best.Score)
		}
	}
	// Rounding hides the order of the sum.
	share := func(rivals float64) float64 { return math.Round(1e4/(1+world+rivals)) / 1e4 }
	switch confidence := share(rivalPeople * rivals); {
	case confidence >= labelConfidence:
		return Verdict{Labelled, best.Speaker, confidence}
	case share(rivals) >= suggestConfidence:
		return Verdict{Suggested, best.Speaker, confidence}
	}
	return Verdict{}
}
