package label

import (
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/refusal"
	"indexd/pipeline"
)

// reviewSamples leaves out of each sample from a recording the parts that corrections say are not its
// speaker. The stored audio stays whole, so an undo brings them back.
func (l *Labeller) reviewSamples(tx *catalog.Tx, recording int64) error {
	samples := tx.SamplesFrom(recording)
	if len(samples) == 0 {
		return nil
	}
	corrections := tx.Corrections(recording)
	// Naming one of two people who talk at once says nothing about a sample of the other.
	for i, c := range corrections {
		corrections[i].Spans = c.Spans.Subtract(c.Own.Intersect(c.Others))
	}
	corrections = withoutCancelled(corrections)
	for _, sample := range samples {
		leftOut := sample.Spans.Positions(ruledOut(corrections, sample.Speaker))
		wrong, whole := leftOut.Length(), sample.Spans.Length()
		// A sample whose audio is yet to be fetched cannot be cut, so it serves only if little is wrong.
		withdrawn := wrong > 0 && whole-wrong < pipeline.MinSampleSpeech*1000 || sample.Digest == "" && 10*wrong > whole
		if slices.Equal(leftOut, sample.LeftOut) && withdrawn == sample.Withdrawn {
			continue
		}
		tx.MarkSamplePrints(sample.ID)
		sample.LeftOut, sample.Withdrawn = leftOut, withdrawn
		tx.PutSample(sample)
		if _, err := l.roster.Rebuild(tx, sample.Speaker); err != nil {
			return err
		}
	}
	return nil
}

// removeSamplesOf removes the sample that was enrolled with a correction. An undo asks no question,
// so it refuses if the sample cannot be made again, or if a newer one is likelier to be meant.
func (l *Labeller) removeSamplesOf(tx *catalog.Tx, c catalog.Correction, chosenByID bool) error {
	for _, sample := range tx.SamplesFrom(c.Recording) {
		if sample.Correction != c.ID {
			continue
		}
		if latest, _ := tx.LatestSample(); !chosenByID && latest.ID != sample.ID {
			return refusal.Conflict("the latest correction (%d) enrolled sample %d from %s, but sample %d from %s was enrolled after it: "+
				"remove that sample, or undo the correction by its ID", c.ID, sample.ID, sample.Source, latest.ID, latest.Source)
		}
		if sample.Digest != "" && !slices.ContainsFunc(tx.Files(c.Recording), catalog.File.Intact) {
			return refusal.Conflict("correction %d enrolled sample %d, which is the only copy of that audio now that %s cannot be read: "+
				"remove the sample first, if you mean to lose it", c.ID, sample.ID, sample.Source)
		}
		if err := l.roster.RemoveSample(tx, sample); err != nil {
			return err
		}
	}
	return nil
}
