package ingest

import (
	"math"
	"testing"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/label"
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
