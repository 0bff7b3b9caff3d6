package archive

import (
	"maps"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/span"
)

// rulings are what the decisions about one voice add up to.
type rulings struct {
	// decisions are cut to the part that is about this voice.
	decisions []catalog.Decision
	// earlier are those that were made on the voices of an earlier analysis.
	earlier []catalog.Decision
	// given is the time that a person gave to each speaker.
	given   map[int64]span.Set
	ignored span.Set
}

// rulingsOf gives the rulings about each voice of a recording, and about noVoice.
func rulingsOf(tx *catalog.Tx, id int64, voices []catalog.Voice) map[int64]rulings {
	decisions := tx.Decisions(id)
	if len(decisions) == 0 {
		return nil
	}
	recording, _ := tx.Recording(id)
	speech, byVoice := newSpeech(recording.Analysis, voices), map[int64]rulings{}
	for _, d := range decisions {
		for voice, part := range speech.divide(d) {
			if d.Spans = part; len(part) > 0 {
				byVoice[voice] = byVoice[voice].with(d, d.Analysis < recording.Analysis)
			}
		}
	}
	return byVoice
}

// with adds a decision that is later than the others.
func (r rulings) with(d catalog.Decision, onEarlierAnalysis bool) rulings {
	if r.decisions = append(r.decisions, d); onEarlierAnalysis {
		r.earlier = append(r.earlier, d)
	}
	if r.given == nil {
		r.given = map[int64]span.Set{}
	}
	switch d.Action {
	case catalog.Ignore:
		r.ignored = r.ignored.Union(d.Spans)
	case catalog.Reject:
		r.given[d.Speaker] = r.given[d.Speaker].Subtract(d.Spans)
	default:
		for speaker, set := range r.given {
			r.given[speaker] = set.Subtract(d.Spans)
		}
		if givesName(d) {
			r.given[d.Speaker] = r.given[d.Speaker].Union(d.Spans)
		}
	}
	return r
}

// named is all the time that a person gave to anyone.
func (r rulings) named() span.Set {
	return span.NewSet(slices.Concat(slices.Collect(maps.Values(r.given))...)...)
}

// open is the part of a voice that labelling may give to a speaker.
func (r rulings) open(voice span.Set, speaker int64) span.Set {
	return voice.Subtract(r.named()).Subtract(barred(r.decisions, speaker))
}

func givesName(d catalog.Decision) bool {
	return d.Action == catalog.Confirm || d.Action == catalog.Assign
}

// barred is the time that, by some decisions, is not a speaker's.
func barred(decisions []catalog.Decision, speaker int64) (set span.Set) {
	for _, d := range decisions {
		switch {
		case d.Action == catalog.Ignore, d.Action == catalog.Reject && d.Speaker != speaker:
		case givesName(d) && d.Speaker == speaker, d.Action == catalog.Forgotten && speaker > d.Speaker:
			set = set.Subtract(d.Spans)
		default:
			set = set.Union(d.Spans)
		}
	}
	return set
}

// mostly reports that more than half of a voice lies in a set.
func mostly(voice, set span.Set) bool { return 2*voice.Intersect(set).Length() > voice.Length() }

// rulesOut reports that a voice cannot be a speaker's. A decision covers its own spans only, until
// a new analysis draws other boundaries: then it covers a voice that lies mostly within them.
func (r rulings) rulesOut(voice span.Set, speaker int64) bool {
	set := barred(r.decisions, speaker)
	return len(set) > 0 && (len(voice.Subtract(set)) == 0 || mostly(voice, set.Intersect(barred(r.earlier, speaker))))
}
