package ingest

import (
	"slices"

	"indexd/internal/align"
	"indexd/internal/catalog"
	"indexd/internal/span"
	"indexd/internal/subtitles"
	"indexd/internal/transcript"
)

// carryWords takes the corrections of the text to where their speech is now, and returns those whose speech is not
// there. Recognised words stay only if the audio has merely grown: an edit may have been made to silence some.
func (r *arrival) carryWords(tx *catalog.Tx, former predecessor, to int64) (lost []catalog.Parts) {
	current := catalog.Parts{Loudness: former.audio.Loudness, Duration: former.audio.Duration}
	for _, c := range tx.TextCorrections(former.Recording) {
		if current.List = append(current.List, catalog.Part{Text: &c}); former.Recording == to {
			tx.DeleteTextCorrection(c)
		}
	}
	if former.Recording == to && !former.grown {
		tx.PutRecognised(to, catalog.Transcript{})
	}
	had := tx.Inherited(to)
	for _, c := range tx.TextCorrections(to) {
		had = append(had, c.Made)
	}
	move := func(parts catalog.Parts, m align.Map) {
		left := catalog.Parts{Loudness: parts.Loudness, Duration: parts.Duration}
		for _, part := range parts.List {
			if part.Text == nil || former.Recording != to && slices.Contains(had, part.Text.Made) {
				continue
			}
			c := *part.Text
			moved, _ := m.Move(span.Set{c.Span})
			if 2*moved.Length() < c.Length() || moved[len(moved)-1].End-moved[0].Start > 2*c.Length() {
				left.List = append(left.List, part)
				continue
			}
			if c.Recording = to; former.Recording != to {
				tx.AddInherited(to, c.Made)
			}
			c.ID, c.Span = 0, span.Span{Start: moved[0].Start, End: moved[len(moved)-1].End}
			c.Words = subtitles.Spread(transcript.Text(c.Words), c.Span)
			tx.AddTextCorrection(c)
		}
		lost = append(lost, left)
	}
	r.eachLost(tx, former, move)
	move(current, former.moved)
	return lost
}
