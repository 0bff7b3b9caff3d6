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
			for voice, part := range newSpeech(recording.Analysis, tx.Voices(c.Recording)).divide(c) {
				kept.Spans = kept.Spans.Subtract(part.Intersect(theirs.Of(voice).Spans()))
			}
			switch {
			case slices.Equal(kept.Spans, c.Spans):
				continue
			case len(kept.Spans) == 0:
				tx.DeleteCorrection(c.ID)
			default:
				tx.PutCorrection(kept)
			}
			changed = append(changed, c)
		}
	}
	return changed
}
