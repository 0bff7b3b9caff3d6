package label

import (
	"context"
	"slices"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/input"
	"indexd/internal/lists"
	"indexd/internal/refusal"
	"indexd/internal/roster"
)

// Correct stores a correction. Search shows it when Correct returns.
func (l *Labeller) Correct(ctx context.Context, asked contract.Correction) (*contract.Decision, error) {
	if !slices.Contains([]string{contract.Confirm, contract.Reject, contract.Assign, contract.Nobody, contract.Ignore}, asked.Action) {
		return nil, refusal.Invalid("%.40q is not an action: use confirm, reject, assign, nobody or ignore", asked.Action)
	}
	return catalog.Change(ctx, l.catalog, func(tx *catalog.Tx) (*contract.Decision, error) {
		recording, spans, err := Target(tx, asked)
		if err != nil {
			return nil, err
		}
		c := catalog.Correction{Recording: recording.ID, Analysis: recording.Analysis, Action: asked.Action, Spans: spans}
		if c.Speaker, err = subject(tx, asked, c); err != nil {
			return nil, err
		}
		c.Whose = WhoseSpeech(tx, c.Recording, spans, asked.VoiceID, c.Speaker)
		if c, err = l.Save(tx, c); err != nil {
			return nil, err
		}
		return showWithName(tx, c), nil
	})
}

// Save stores a correction, labels its recording again and reviews the samples taken from it.
func (l *Labeller) Save(tx *catalog.Tx, c catalog.Correction) (catalog.Correction, error) {
	c.Made = time.Now().UnixMilli()
	c.ID = tx.PutCorrection(c)
	Relabel(tx, c.Recording)
	return c, l.ReviewSamples(tx, c.Recording)
}

// ReviewSamples withdraws a sample that was taken from this recording, if corrections say that more
// than a tenth of it is not its speaker. It brings the sample back when they no longer say so.
func (l *Labeller) ReviewSamples(tx *catalog.Tx, recording int64) error {
	corrections := tx.Corrections(recording)
	// Naming one of two people who talk at once says nothing about a sample of the other.
	for i, c := range corrections {
		corrections[i].Spans = c.Spans.Subtract(c.Own.Intersect(c.Others))
	}
	for _, sample := range tx.SamplesFrom(recording) {
		wrong := sample.Spans.Intersect(ruledOut(corrections, sample.Speaker))
		if withdrawn := 10*wrong.Length() > sample.Spans.Length(); withdrawn != sample.Withdrawn {
			sample.Withdrawn = withdrawn
			tx.PutSample(sample)
			if _, err := l.roster.Rebuild(tx, sample.Speaker); err != nil {
				return err
			}
		}
	}
	return nil
}

// Undo takes a correction back, and returns it. An ID of 0 means the latest.
func (l *Labeller) Undo(ctx context.Context, id int64) (*contract.Decision, error) {
	return catalog.Change(ctx, l.catalog, func(tx *catalog.Tx) (*contract.Decision, error) {
		if id == 0 {
			latest := tx.LatestCorrections(0, 1)
			if len(latest) == 0 {
				return nil, refusal.NotFound("there is nothing to undo")
			}
			id = latest[0].ID
		}
		c, found := tx.Correction(id)
		if !found {
			return nil, refusal.NoSuch("correction", id)
		}
		undone := showWithName(tx, c)
		tx.DeleteCorrection(c.ID)
		for _, sample := range tx.SamplesFrom(c.Recording) {
			if sample.Correction == c.ID {
				if err := l.roster.RemoveSample(tx, sample); err != nil {
					return nil, err
				}
			}
		}
		// A name that was only typed for this correction goes with it.
		if s, found := tx.Speaker(c.Speaker); found && c.Action == contract.Assign && s.Note+s.Group == "" && len(s.Aliases)+len(tx.Samples(s.ID)) == 0 && !tx.HasCorrections(s.ID) {
			tx.DeleteSpeaker(s.ID)
		}
		Relabel(tx, c.Recording)
		return undone, l.ReviewSamples(tx, c.Recording)
	})
}

// Corrections lists the archive's corrections, the latest first.
func (l *Labeller) Corrections(ctx context.Context, page contract.Page) ([]contract.Decision, error) {
	if err := input.CheckPage(&page); err != nil {
		return nil, err
	}
	return catalog.Query(ctx, l.catalog, func(tx *catalog.Tx) ([]contract.Decision, error) {
		return Show(tx.LatestCorrections(page.Offset, page.Limit), l.roster.Names(tx).Refs), nil
	})
}

func showWithName(tx *catalog.Tx, c catalog.Correction) *contract.Decision {
	refs := roster.Refs{}
	if speaker, found := tx.Speaker(c.Speaker); found {
		refs[speaker.ID] = speaker.Ref()
	}
	return &Show([]catalog.Correction{c}, refs)[0]
}

// Show converts corrections for output.
func Show(corrections []catalog.Correction, refs roster.Refs) []contract.Decision {
	return lists.Map(corrections, func(c catalog.Correction) contract.Decision {
		if c.Action == catalog.Forgotten {
			c.Action, c.Speaker = contract.Nobody, 0
		}
		return contract.Decision{
			ID: c.ID, RecordingID: c.Recording, Action: c.Action, Speaker: refs.Find(c.Speaker), Spans: c.Spans.InSeconds(), Made: time.UnixMilli(c.Made),
		}
	})
}
