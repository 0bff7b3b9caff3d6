package ingest

import (
	"math"
	"slices"
	"testing"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/label"
	"indexd/internal/span"
)

func TestEachMergeGivesBackItsOwnTimeAfterAnEdit(t *testing.T) {
	r := newRig(t)
	r.useRealReader()
	takes := [][]float32{Take(t, Ada, 0), Take(t, Ben, 0), Take(t, Cleo, 0), Take(t, Dev, 0), Take(t, Ada, 1)}
	put := func(parts [][]float32) { r.PutAudio("tape.wav", parts...); r.scan() }
	put(takes)
	r.Correct(contract.Assign, "tape.wav", 50, 58, "Ada")
	r.Correct(contract.Assign, "tape.wav", 2, 10, "Ben")
	r.Correct(contract.Assign, "tape.wav", 26, 34, "Cleo")
	rejection := r.Correct(contract.Reject, "tape.wav", 2, 34, "Ada").ID
	ada, ben, cleo := r.SpeakerID("Ada"), r.SpeakerID("Ben"), r.SpeakerID("Cleo")
	rejected := func() (seconds []float64) {
		r.View(func(tx *catalog.Tx) {
			c, _ := tx.Correction(rejection)
			for _, s := range c.Spans.InSeconds() {
				seconds = append(seconds, math.Round(s.Start), math.Round(s.End))
			}
		})
		return seconds
	}
	r.Update(func(tx *catalog.Tx) {
		label.Merge(tx, ben, ada)
		label.Merge(tx, cleo, ada)
	})
	put(takes[1:])
	r.Update(func(tx *catalog.Tx) { label.Unmerge(tx, ben, ada, nil) })
	Equal(t, "while the time of the undone merge is cut from the file", rejected(), []float64{0, 14})
	put(takes)
	Equal(t, "with the original back", rejected(), []float64{2, 26})
	r.Update(func(tx *catalog.Tx) { label.Unmerge(tx, cleo, ada, nil) })
	Equal(t, "with both merges undone", rejected(), []float64{2, 34})
}

func TestUndoingACopyOfACorrectionRemovesTheSampleThatWasEnrolledWithIt(t *testing.T) {
	r := newRig(t)
	r.useRealReader()
	start := slices.Concat(Take(t, Ada, 0), Take(t, Ben, 0))
	r.PutAudio("tape.wav", start)
	r.PutAudio("mirror.wav", start)
	r.scan()
	original := r.Correct(contract.Assign, "tape.wav", 1, 11, "Ada")
	ada := r.SpeakerID("Ada")
	r.Update(func(tx *catalog.Tx) {
		tx.PutSample(catalog.Sample{Speaker: ada, Recording: original.RecordingID, Correction: original.ID, Spans: span.Set{span.Of(1, 11)}})
	})
	r.PutAudio("tape.wav", start, Take(t, Cleo, 0))
	r.scan()
	Equal(t, "the copy is the latest", Must(r.Labeller.Undo(r.Ctx, 0)).ID != original.ID, true)
	r.View(func(tx *catalog.Tx) {
		Equal(t, "corrections, samples and speakers", []int{len(tx.LatestCorrections(0, 9)), len(tx.Samples(ada)), len(tx.Speakers())}, []int{0, 0, 0})
	})
}
