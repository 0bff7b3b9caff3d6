package label

import (
	"cmp"
	"maps"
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
		// Time that an earlier merge took is noted for this one too, so that it stays waived if that one is undone.
		whole := c
		whole.Spans = c.Spans.Union(c.Waived.All())
		waived[i] = timeOf(tx, whole, from+into-c.Speaker)
		lost := waived[i].Intersect(c.Spans)
		if len(lost) > 0 {
			cut++
		}
		for j, earlier := range corrections[:i] {
			if cancels(c, earlier) {
				waived[j] = waived[j].Union(earlier.Spans.Intersect(lost)).Union(earlier.Waived.All().Intersect(waived[i]))
			}
		}
	}
	for i, c := range corrections {
		c.Spans = c.Spans.Subtract(waived[i])
		c.Waived.Add(from, waived[i])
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
		leaves := c.FirstSpeaker == from || slices.Contains(mergedBefore, c.FirstSpeaker)
		// A correction that goes back to from is also free of the other merges of the speaker whom it leaves.
		ended := func(merge int64) bool { return merge == from || leaves && !slices.Contains(mergedBefore, merge) }
		if leaves {
			c.Speaker = from
		}
		if giveBack(&c.Spans, c.Waived, ended) || leaves {
			tx.PutCorrection(c)
		}
		giveBackLost(tx, c, ended)
	}
}

// giveBack returns to spans the time that only ended merges hold, and reports whether it changed anything.
func giveBack(spans *span.Set, waived catalog.Waived, ended func(merge int64) bool) bool {
	before, merges := waived.All(), len(waived)
	maps.DeleteFunc(waived, func(merge int64, _ span.Set) bool { return ended(merge) })
	*spans = spans.Union(before.Subtract(waived.All()))
	return len(waived) < merges
}

// giveBackLost is giveBack for the parts of a correction that an edit cut from the file, as they may come back.
func giveBackLost(tx *catalog.Tx, c catalog.Correction, ended func(merge int64) bool) {
	lost, changed := tx.LostParts(c.Recording), false
	for _, parts := range lost {
		for i, part := range parts.List {
			if part.Correction == c.ID && giveBack(&parts.List[i].Spans, part.Waived, ended) {
				changed = true
			}
		}
	}
	if changed {
		tx.DeleteLostParts(c.Recording)
		for _, parts := range lost {
			tx.AddLostParts(c.Recording, parts)
		}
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
