package ingest

import (
	"fmt"
	"math"
	"testing"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/span"
	"indexd/internal/subtitles"
	"indexd/internal/transcript"
)

func TestCorrectedTextFollowsAnEditAndRecognisedWordsOutlastOnlyGrowth(t *testing.T) {
	r := newRig(t)
	r.useRealReader()
	takes := [][]float32{Take(t, Ada, 0), Take(t, Ben, 0), Take(t, Cleo, 0), Take(t, Dev, 0), Take(t, Ada, 1)}
	put := func(parts [][]float32) { r.PutAudio("tape.wav", parts...); r.scan() }
	words := func() (texts []string) {
		id := r.RecordingID("tape.wav")
		r.View(func(tx *catalog.Tx) {
			for _, word := range tx.Said(id).Transcripts[0].Words {
				texts = append(texts, fmt.Sprint(math.Round(span.Seconds(word.Start)), word.Text))
			}
		})
		return texts
	}
	put(takes[:4])
	id := r.RecordingID("tape.wav")
	r.Update(func(tx *catalog.Tx) {
		tx.PutRecognised(id, catalog.Transcript{Version: "v", Covered: span.Set{{End: 48_000}}, Words: []transcript.Word{{Span: span.Of(20, 21), Text: " heard"}}})
		for i, c := range []catalog.TextCorrection{{Span: span.Of(3, 6)}, {Span: span.Of(27, 30)}} {
			c.Recording, c.Made, c.Words = id, int64(i+1), subtitles.Spread([]string{"early", "late"}[i], c.Span)
			tx.AddTextCorrection(c)
		}
	})
	put(takes)
	Equal(t, "grown", words(), []string{"3 early", "20 heard", "27 late"})
	put(takes[1:])
	Equal(t, "trimmed", words(), []string{"15 late"})
	put(takes)
	Equal(t, "with the original back", words(), []string{"3 early", "27 late"})

	// A mirror keeps the old audio, so the edit becomes a recording of its own.
	r.PutAudio("mirror/tape.wav", takes...)
	r.scan()
	put(takes[1:])
	Equal(t, "beside a mirror", words(), []string{"15 late"})
	r.PutAudio("mirror/tape.wav", takes[1:]...)
	r.scan()
	r.View(func(tx *catalog.Tx) {
		Equal(t, "corrections once the mirror has caught up", len(tx.TextCorrections(r.RecordingID("tape.wav"))), 1)
	})
}
