package label

import (
	"maps"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/span"
)

// effect is what the corrections of one voice add up to.
type effect struct {
	// corrections are cut to the part that is about this voice.
	corrections []catalog.Correction
	// earlier are those that were made on the voices of an earlier analysis.
	earlier []catalog.Correction
	// assigned is the time that a person gave to each speaker.
	assigned map[int64]span.Set
	ignored  span.Set
}

// effectsOf returns the effect of the corrections on each voice of a recording, and on noVoice.
func effectsOf(tx *catalog.Tx, id int64, voices []catalog.Voice) map[int64]effect {
	corrections := tx.Corrections(id)
	if len(corrections) == 0 {
		return nil
	}
	recording, _ := tx.Recording(id)
	speech, parts := newSpeech(recording.Analysis, voices), map[int64][]catalog.Correction{}
	for _, c := range corrections {
		for voice, part := range speech.divide(c) {
			if c.Spans = part; len(part) > 0 {
				parts[voice] = append(parts[voice], c)
			}
		}
	}
	effects := map[int64]effect{}
	for voice, own := range parts {
		for _, c := range withoutCancelled(own) {
			effects[voice] = effects[voice].with(c, c.Analysis < recording.Analysis)
		}
	}
	return effects
}

// withoutCancelled takes from each naming of a speaker the time in which a later correction rejects
// them. That speech then has the label that it had before the naming.
func withoutCancelled(corrections []catalog.Correction) []catalog.Correction {
	rejected := map[int64]span.Set{}
	for i, c := range slices.Backward(corrections) {
		if c.Action == catalog.Reject {
			rejected[c.Speaker] = rejected[c.Speaker].Union(c.Spans)
		} else if givesName(c) {
			corrections[i].Spans = c.Spans.Subtract(rejected[c.Speaker])
		}
	}
	return corrections
}

// with adds a correction that is later than the others.
func (e effect) with(c catalog.Correction, onEarlierAnalysis bool) effect {
	if e.corrections = append(e.corrections, c); onEarlierAnalysis {
		e.earlier = append(e.earlier, c)
	}
	if e.assigned == nil {
		e.assigned = map[int64]span.Set{}
	}
	switch c.Action {
	case catalog.Ignore:
		e.ignored = e.ignored.Union(c.Spans)
	case catalog.Reject:
	default:
		for speaker, set := range e.assigned {
			e.assigned[speaker] = set.Subtract(c.Spans)
		}
		if givesName(c) {
			e.assigned[c.Speaker] = e.assigned[c.Speaker].Union(c.Spans)
		}
	}
	return e
}

// named is all the time that a person gave to anyone.
func (e effect) named() span.Set {
	return span.NewSet(slices.Concat(slices.Collect(maps.Values(e.assigned))...)...)
}

// open is the part of a voice that labelling may give to a speaker.
func (e effect) open(voice span.Set, speaker int64) span.Set {
	return voice.Subtract(e.named()).Subtract(ruledOut(e.corrections, speaker))
}

func givesName(c catalog.Correction) bool {
	return c.Action == catalog.Confirm || c.Action == catalog.Assign
}

// denies reports whether a correction says that its speech is not a speaker's. A speaker who is yet
// to be made has ID 0.
func denies(c catalog.Correction, speaker int64) bool {
	switch c.Action {
	case catalog.Ignore:
		return false
	case catalog.Reject:
		return c.Speaker == speaker
	case catalog.Forgotten:
		return speaker != 0 && speaker <= c.Speaker
	}
	return !givesName(c) || c.Speaker != speaker
}

// ruledOut is the time that some corrections say is not a speaker's.
func ruledOut(corrections []catalog.Correction, speaker int64) (set span.Set) {
	for _, c := range corrections {
		if denies(c, speaker) {
			set = set.Union(c.Spans)
		} else if c.Action != catalog.Ignore && c.Action != catalog.Reject {
			set = set.Subtract(c.Spans)
		}
	}
	return set
}

// IgnoredBy lists the IDs of the corrections that ignore some part of a voice.
func IgnoredBy(tx *catalog.Tx, voice catalog.Voice) (ids []int64) {
	for _, c := range effectsOf(tx, voice.Recording, tx.Voices(voice.Recording))[voice.ID].corrections {
		if c.Action == catalog.Ignore {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// rulesOut reports that a voice cannot be a speaker's. A correction covers its own spans only, until
// a new analysis draws other boundaries: then it covers a voice that lies mostly within them.
func (e effect) rulesOut(voice span.Set, speaker int64) bool {
	set := ruledOut(e.corrections, speaker)
	return len(set) > 0 && (len(voice.Subtract(set)) == 0 || voice.MostlyIn(set.Intersect(ruledOut(e.earlier, speaker))))
}
