package speakers

import (
	"math"
	"math/bits"
)

// Scores are those of Model.Compare.
const (
	// CandidateScore is the least score that Decide considers, so lower ones need not be kept.
	CandidateScore = 2.0
	// From SamePersonScore, two voices count as one person without a name to go by. It is used to link unknown
	// voices, and to warn that a sample sounds like someone else.
	SamePersonScore = 5.0
	// OtherPersonScore is the score under which a sample is unlike a speaker.
	OtherPersonScore = 0.0
)

const (
	labelConfidence   = 0.6
	suggestConfidence = 0.2
	fewestPriorPeople = 32
	// A second speaker with a good score counts as rivalPeople people, because strangers with the same studio or
	// accent would score as well. So would a voice that is a mix of two people. Such a voice still goes up for
	// review.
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

// PriorPeople is the number of people that Decide assumes a voice could be. With more speakers enrolled, a chance
// match is likelier, so a name needs a higher score. It grows in steps, so that most enrolments change a verdict only
// if the voice's own candidates change.
func PriorPeople(enrolled int) int {
	doublings := bits.Len(uint(enrolled) * 2 / 3)
	// Among hundreds of people there are closer matches than in the calibration data, so they count twice.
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
	// Rounding makes the result independent of the order of the sum.
	share := func(rivals float64) float64 { return math.Round(1e4/(1+world+rivals)) / 1e4 }
	switch confidence := share(rivalPeople * rivals); {
	case confidence >= labelConfidence:
		return Verdict{Labelled, best.Speaker, confidence}
	case share(rivals) >= suggestConfidence:
		return Verdict{Suggested, best.Speaker, confidence}
	}
	return Verdict{}
}
