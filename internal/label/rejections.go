package label

import (
	"slices"

	"indexd/internal/catalog"
)

// SettleRejections prepares the merge of two speakers. Rejecting one of them for speech that has the
// other's label only chose between the two, and must not take that speech from the merged speaker.
// So each such rejection loses that time. It returns them as they were.
func SettleRejections(tx *catalog.Tx, a, b int64) (changed []catalog.Correction) {
	for rejected, other := range map[int64]int64{a: b, b: a} {
		for _, c := range tx.Rejections(rejected) {
			recording, _ := tx.Recording(c.Recording)
			theirs, kept := tx.Appearance(c.Recording, other), c
			// A later correction may hide that a person gave the speech to the other, until it is undone.
			for _, earlier := range withoutCancelled(tx.Corrections(c.Recording)) {
				if earlier.ID < c.ID && givesName(earlier) && earlier.Speaker == other {
					kept.Spans = kept.Spans.Subtract(earlier.Spans.Subtract(earlier.Others))
				}
			}
			for voice, part := range newSpeech(recording.Analysis, tx.Voices(c.Recording)).divide(c) {
				kept.Spans = kept.Spans.Subtract(part.Intersect(theirs.Of(voice).Spans()))
			}
			if slices.Equal(kept.Spans, c.Spans) {
				continue
			}
			putOrDelete(tx, kept)
			changed = append(changed, c)
		}
	}
	return changed
}

// DropCancelled prepares the deletion of a speaker, whose rejections go with them. The assignments
// that those had cancelled go too, or they would come back into force.
func DropCancelled(tx *catalog.Tx, speaker int64) {
	for _, rejection := range tx.Rejections(speaker) {
		for _, c := range tx.Corrections(rejection.Recording) {
			if c.ID < rejection.ID && givesName(c) && c.Speaker == speaker {
				c.Spans = c.Spans.Subtract(rejection.Spans)
				putOrDelete(tx, c)
			}
		}
	}
}

// putOrDelete stores a correction that has been cut, unless nothing is left of it.
func putOrDelete(tx *catalog.Tx, c catalog.Correction) {
	if len(c.Spans) == 0 {
		tx.DeleteCorrection(c.ID)
	} else {
		tx.PutCorrection(c)
	}
}
