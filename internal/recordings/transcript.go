package recordings

import (
	"cmp"
	"context"
	"slices"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/input"
	"indexd/internal/lists"
	"indexd/internal/names"
	"indexd/internal/refusal"
	"indexd/internal/roster"
	"indexd/internal/span"
	"indexd/internal/subtitles"
	"indexd/internal/timeline"
	"indexd/internal/transcript"
)

// transcriptOf is nil for a recording with no words, unless someone has asked for them.
func transcriptOf(tx *catalog.Tx, id int64, lanes []contract.Lane, refs roster.Refs) *contract.Transcript {
	covered, _ := tx.Covered(id)
	corrections := lists.Map(tx.TextCorrections(id), showTextCorrection)
	requested := slices.ContainsFunc(tx.RecognitionRequests(id), func(r catalog.RecognitionRequest) bool { return r.Speaker == 0 })
	if len(covered)+len(corrections) == 0 && !requested {
		return nil
	}
	slices.Reverse(corrections)
	said, labels := tx.Said(id), map[catalog.Talker]string{}
	shown := &contract.Transcript{Source: said.Transcripts[0].Source, Requested: requested, Corrections: corrections}
	var talk span.Set
	for _, lane := range lanes {
		if lane.Speaker != nil {
			labels[catalog.Talker{Speaker: lane.Speaker.ID}] = lane.Label
		} else {
			labels[catalog.Talker{Voice: lane.VoiceID}] = lane.Label
		}
		talk = talk.Union(span.SetOf(lists.Map(lane.Turns, func(turn timeline.Turn) timeline.Span { return turn.Span })))
	}
	shown.Coverage = contract.CoverageOf(talk.Length(), transcript.Uncovered(talk, covered).Length())
	words := said.Transcripts[0].Words
	shown.Passages = lists.Map(transcript.Passages(words, said.Attribute(words)), func(p transcript.Passage) contract.Passage {
		talker := said.Talker(p.Who)
		return contract.Passage{
			Span: p.InSeconds(), Text: transcript.Text(p.Words), Label: cmp.Or(labels[talker], contract.NoLane),
			Speaker: refs.Find(talker.Speaker), VoiceID: talker.Voice, CorrectionID: p.Words[0].Correction,
		}
	})
	return shown
}

func showTextCorrection(c catalog.TextCorrection) contract.TextCorrection {
	return contract.TextCorrection{ID: c.ID, RecordingID: c.Recording, Span: c.InSeconds(), Text: transcript.Text(c.Words), Made: time.UnixMilli(c.Made)}
}

// CorrectText stores what a person says was said. It is kept against time, over whatever words are found later.
func (r *Recordings) CorrectText(ctx context.Context, edit contract.TextEdit) (contract.TextCorrection, error) {
	return catalog.Change(ctx, r.catalog, func(tx *catalog.Tx) (shown contract.TextCorrection, err error) {
		text, err := input.CleanLine("text", edit.Text, contract.MaxTextLength)
		if err != nil {
			return shown, err
		}
		recording, _, err := tx.ShownRecording(edit.RecordingID)
		if err != nil {
			return shown, err
		}
		if length := span.Seconds(recording.Duration); !(edit.Start >= 0 && edit.Start < length && edit.End-edit.Start >= 0.001 && edit.End <= length+span.Seconds(transcript.MaxPassage)) {
			return shown, refusal.Invalid("%g to %g is no span of a recording of %g seconds", edit.Start, edit.End, length)
		}
		c := catalog.TextCorrection{Recording: recording.ID, Span: span.Of(edit.Start, edit.End), Made: time.Now().UnixMilli()}
		old := slices.DeleteFunc(tx.Said(recording.ID).Transcripts[0].Words, func(word transcript.Word) bool { return !span.Set{c.Span}.Contains(word.Middle()) })
		if now := transcript.Text(old); edit.Was != nil && names.Tidy(*edit.Was) != names.Tidy(now) {
			return shown, refusal.Conflict("the text has changed meanwhile, to %q: look again, and then correct it", now)
		}
		c.Words = subtitles.Spread(text, c.Span)
		c.ID = tx.AddTextCorrection(c)
		return showTextCorrection(c), nil
	})
}

// UndoText deletes a correction of the text, and returns it.
func (r *Recordings) UndoText(ctx context.Context, id int64) (contract.TextCorrection, error) {
	return catalog.Change(ctx, r.catalog, func(tx *catalog.Tx) (contract.TextCorrection, error) {
		c, found := tx.TextCorrection(id)
		if _, _, err := tx.ShownRecording(c.Recording); !found || err != nil {
			return contract.TextCorrection{}, refusal.NoSuch("correction of text", id)
		}
		tx.DeleteTextCorrection(c)
		return showTextCorrection(c), nil
	})
}
