package label

import (
	"cmp"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/span"
)

// This file is what becomes of a speaker's corrections when they are merged or deleted.

// Merge gives one speaker's corrections to another, and counts them and the rejections that it cut.
//
// Rejecting one of the two for speech that has the other's label only chose between them, and must
// not take that speech from the merged speaker. So such a rejection loses that time, and so do the
// assignments that it had cancelled there.
func Merge(tx *catalog.Tx, from, into int64) (moved, cut int) {
	corrections := slices.Concat(tx.CorrectionsOf(from), tx.CorrectionsOf(into))
	waived := make([]span.Set, len(corrections))
	for i, c := range corrections {
		if c.Action != catalog.Reject {
			continue
		}
		if waived[i] = timeOf(tx, c, from+into-c.Speaker); len(waived[i]) == 0 {
			continue
		}
		cut++
		for j, earlier := range corrections[:i] {
			if cancels(c, earlier) {
				waived[j] = waived[j].Union(earlier.Spans.Intersect(waived[i]))
			}
		}
	}
	for i, c := range corrections {
		if len(waived[i]) > 0 {
			c.Spans, c.Waived, c.WaivedBy = c.Spans.Subtract(waived[i]), c.Waived.Union(waived[i]), from
		}
		if c.Speaker == from {
			c.Speaker, c.FirstSpeaker, moved = into, cmp.Or(c.FirstSpeaker, from), moved+1
		} else if len(waived[i]) == 0 {
			continue
		}
		tx.PutCorrection(c)
	}
	return moved, cut
}

// timeOf is the part of a correction's speech that is another speaker's.
func timeOf(tx *catalog.Tx, c catalog.Correction, other int64) (theirs span.Set) {
	recording, _ := tx.Recording(c.Recording)
	labelled := tx.Appearance(c.Recording, other)
	for voice, part := range newSpeech(recording.Analysis, tx.Voices(c.Recording)).divide(c) {
		theirs = theirs.Union(part.Intersect(labelled.Of(voice).Spans()))
	}
	// A later correction may hide that a person gave the speech to the other, until it is undone.
	for _, earlier := range withoutCancelled(tx.Corrections(c.Recording)) {
		if earlier.ID < c.ID && givesName(earlier) && earlier.Speaker == other {
			theirs = theirs.Union(c.Spans.Intersect(earlier.Spans.Subtract(earlier.Others)))
		}
	}
	return theirs
}

// cancels reports whether a correction rejects the speaker whom an earlier one of its recording named.
func cancels(c, earlier catalog.Correction) bool {
	return c.Action == catalog.Reject && givesName(earlier) && earlier.ID < c.ID && earlier.Recording == c.Recording && earlier.Speaker == c.Speaker
}

// Unmerge undoes Merge. mergedBefore are the speakers who had been merged into from by then.
func Unmerge(tx *catalog.Tx, from, into int64, mergedBefore []int64) {
	for _, c := range tx.CorrectionsOf(into) {
		if c.WaivedBy == from {
			c.Spans, c.Waived, c.WaivedBy = c.Spans.Union(c.Waived), nil, 0
		}
		if c.FirstSpeaker == from || slices.Contains(mergedBefore, c.FirstSpeaker) {
			c.Speaker = from
		}
		tx.PutCorrection(c)
	}
}

// DropCancelled prepares the deletion of a speaker, whose rejections go with them. The assignments
// that those had cancelled go too, or they would come back into force.
func DropCancelled(tx *catalog.Tx, speaker int64) {
	for _, c := range tx.CorrectionsOf(speaker) {
		before := c.Spans
		for _, later := range tx.Corrections(c.Recording) {
			if cancels(later, c) {
				c.Spans = c.Spans.Subtract(later.Spans)
			}
		}
		switch {
		case slices.Equal(c.Spans, before):
		case len(c.Spans) == 0:
			tx.DeleteCorrection(c.ID)
		default:
			tx.PutCorrection(c)
		}
	}
}
