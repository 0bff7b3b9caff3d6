package label

import (
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/span"
)

// A correction of a voice must not undo what a person said about one of its turns, perhaps on another
// page a moment before. So it is stored without the time of the narrower corrections that it contradicts.

// WithoutNarrower returns the spans of a new correction of a voice, less the time that it must leave alone.
func WithoutNarrower(tx *catalog.Tx, c catalog.Correction, voice int64) span.Set {
	earlier, spans := effectsOf(tx, c.Recording, tx.Voices(c.Recording))[voice].corrections, c.Spans
	// The earlier corrections are cut to the voice's turns, so the new one is compared without its pauses too.
	stored, _ := tx.Voice(voice)
	c.Spans = c.Spans.Intersect(stored.Turns.Spans())
	samples := tx.SamplesFrom(c.Recording)
	for i, old := range earlier {
		// Rejecting a voice from which the speaker was enrolled says that the sample is a mistake. If it
		// stayed, the voice would keep the name in every other recording.
		enrolled := slices.ContainsFunc(samples, func(s catalog.Sample) bool { return s.Correction == old.ID })
		if !Contradict(old, c) || enrolled && c.Action == catalog.Reject {
			continue
		}
		held := narrowerPart(old, c)
		for _, later := range earlier[i+1:] {
			if Contradict(old, later) {
				held = held.Subtract(later.Spans)
			}
		}
		spans = spans.Subtract(held)
	}
	return spans
}

// narrowerPart is the time of an old correction if that is about less than the new one, and otherwise empty.
func narrowerPart(old, c catalog.Correction) span.Set {
	switch {
	case len(c.Spans.Subtract(old.Spans)) == 0:
		return nil
	case old.Scope == catalog.OfSpans:
		return old.Spans
	case old.Analysis == c.Analysis:
		if old.Scope == catalog.OfVoice {
			return nil
		}
		return old.Spans
	case c.Spans.MostlyIn(old.Spans):
		// It was made of this voice, with the boundaries of an earlier analysis.
		return nil
	}
	// It was made of another voice of an earlier analysis. Where only a boundary has moved, it gives way.
	turns := slices.DeleteFunc(slices.Clone(c.Spans), func(turn span.Span) bool { return !span.Set{turn}.MostlyIn(old.Spans) })
	return turns.Intersect(old.Spans)
}

// Contradict reports whether two corrections cannot both be true of the same speech.
func Contradict(a, b catalog.Correction) bool {
	return givesName(a) && denies(b, a.Speaker) || givesName(b) && denies(a, b.Speaker)
}
