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
	speech, byVoice := newSpeech(recording.Analysis, voices), map[int64]effect{}
	for _, c := range corrections {
		for voice, part := range speech.divide(c) {
			if c.Spans = part; len(part) > 0 {
				byVoice[voice] = byVoice[voice].with(c, c.Analysis < recording.Analysis)
			}
		}
	}
	return byVoice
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
		e.assigned[c.Speaker] = e.assigned[c.Speaker].Subtract(c.Spans)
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

// ruledOut is the time that some corrections say is not a speaker's.
func ruledOut(corrections []catalog.Correction, speaker int64) (set span.Set) {
	for _, c := range corrections {
		switch {
		case c.Action == catalog.Ignore, c.Action == catalog.Reject && c.Speaker != speaker:
		case givesName(c) && c.Speaker == speaker, c.Action == catalog.Forgotten && speaker > c.Speaker:
			set = set.Subtract(c.Spans)
		default:
			set = set.Union(c.Spans)
		}
	}
	return set
}

// AssignedToOthers is the time of a voice that corrections give to anyone but one speaker.
func AssignedToOthers(tx *catalog.Tx, recording, voice, speaker int64) span.Set {
	e := effectsOf(tx, recording, tx.Voices(recording))[voice]
	delete(e.assigned, speaker)
	return e.named()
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
