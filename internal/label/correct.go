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
		c := catalog.Correction{Recording: recording.ID, Analysis: recording.Analysis, Action: asked.Action, Spans: spans, Scope: ScopeOf(asked)}
		if c.Speaker, err = subject(tx, asked, c); err != nil {
			return nil, err
		}
		c.Whose = WhoseSpeech(tx, c.Recording, spans, asked.VoiceID, c.Speaker)
		if c, err = l.Save(tx, c, asked.VoiceID); err != nil {
			return nil, err
		}
		return showWithName(tx, c), nil
	})
}

// ScopeOf tells a correction of a whole voice from one of spans.
func ScopeOf(asked contract.Correction) string {
	if len(asked.Spans) == 0 {
		return catalog.OfVoice
	}
	return catalog.OfSpans
}

// Save stores a correction and labels its recording again. If the correction was made of a voice or
// of part of one, narrower corrections in it stay. Otherwise voice is 0.
func (l *Labeller) Save(tx *catalog.Tx, c catalog.Correction, voice int64) (catalog.Correction, error) {
	if voice != noVoice {
		// A person who picks exactly the turns that were corrected means to change them.
		if rest := WithoutNarrower(tx, c, voice); len(rest) > 0 {
			c.Spans = rest
		} else if c.Scope == catalog.OfVoice {
			return c, refusal.Conflict("every turn of voice %d has been corrected by itself, to say something else: correct those turns, or undo their corrections", voice)
		}
	}
	// A copy of a correction is known by when it was made, so no two are made at the same moment.
	c.Made = time.Now().UnixMilli()
	if latest := tx.LatestCorrections(0, 1); len(latest) > 0 && latest[0].Made >= c.Made && latest[0].Made < c.Made+1000 {
		c.Made = latest[0].Made + 1
	}
	c.ID = tx.PutCorrection(c)
	Relabel(tx, c.Recording)
	return c, l.reviewSamples(tx, c.Recording)
}

// Undo takes a correction back, and returns it. An ID of 0 means the latest.
func (l *Labeller) Undo(ctx context.Context, id int64) (*contract.Decision, error) {
	return catalog.Change(ctx, l.catalog, func(tx *catalog.Tx) (*contract.Decision, error) {
		c, found := tx.Correction(id)
		if latest := tx.LatestCorrections(0, 1); id == 0 && len(latest) > 0 {
			c = latest[0]
		} else if id == 0 {
			return nil, refusal.NotFound("there is nothing to undo")
		} else if !found {
			return nil, refusal.NoSuch("correction", id)
		}
		undone := showWithName(tx, c)
		// The sample that was enrolled with a correction may be tied to any of its copies.
		copies := append(tx.Copies(c), c)
		for _, each := range copies {
			tx.DeleteCorrection(each.ID)
			if err := l.removeSamplesOf(tx, each, id != 0); err != nil {
				return nil, err
			}
		}
		// A name that was only typed for this correction goes with it.
		if s, found := tx.Speaker(c.Speaker); found && c.Action == contract.Assign && s.Note+s.Group == "" && len(s.Aliases)+len(tx.Samples(s.ID)) == 0 && !tx.HasCorrections(s.ID) {
			tx.DeleteSpeaker(s.ID)
		}
		for _, each := range copies {
			Relabel(tx, each.Recording)
			if err := l.reviewSamples(tx, each.Recording); err != nil {
				return nil, err
			}
		}
		return undone, nil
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
	c.Waived = nil
	return &Show([]catalog.Correction{c}, refs)[0]
}

// Show converts corrections for output, and leaves out those that a merge has waived whole.
func Show(corrections []catalog.Correction, refs roster.Refs) []contract.Decision {
	corrections = slices.DeleteFunc(corrections, func(c catalog.Correction) bool { return len(c.Spans) == 0 && len(c.Waived) > 0 })
	return lists.Map(corrections, func(c catalog.Correction) contract.Decision {
		if c.Action == catalog.Forgotten {
			c.Action, c.Speaker = contract.Nobody, 0
		}
		return contract.Decision{
			ID: c.ID, RecordingID: c.Recording, Action: c.Action, Speaker: refs.Find(c.Speaker), Spans: c.Spans.InSeconds(), Made: time.UnixMilli(c.Made),
		}
	})
}
