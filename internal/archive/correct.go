package archive

import (
	"context"
	"slices"
	"time"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/span"
	"indexd/internal/timeline"
	"indexd/speakers"
)

// Correct stores a person's decision. Search shows it when Correct returns.
func (a *Archive) Correct(ctx context.Context, c Correction) (*Decision, error) {
	if !slices.Contains([]string{Confirm, Reject, Assign, Nobody, Ignore}, c.Action) {
		return nil, refuse(ErrInvalid, "%.40q is not an action: use confirm, reject, assign, nobody or ignore", c.Action)
	}
	return change(ctx, a, func(tx *catalog.Tx) (*Decision, error) {
		recording, spans, err := target(tx, c)
		if err != nil {
			return nil, err
		}
		d := catalog.Decision{Recording: recording.ID, Analysis: recording.Analysis, Action: c.Action, Spans: spans}
		if d.Speaker, err = subject(tx, c, d); err != nil {
			return nil, err
		}
		d.Whose = whoseSpeech(tx, d.Recording, spans, c.VoiceID, d.Speaker)
		if d, err = a.decide(tx, d); err != nil {
			return nil, err
		}
		return decisionWithName(tx, d), nil
	})
}

// target finds the spans that a correction is about.
func target(tx *catalog.Tx, c Correction) (recording catalog.Recording, spans span.Set, err error) {
	if c.VoiceID == 0 && (c.RecordingID == 0 || len(c.Spans) == 0) {
		return recording, nil, refuse(ErrInvalid, "say which speech is meant: a voice, or a recording and spans of it")
	}
	if c.VoiceID != 0 {
		voice, err := voiceWithID(tx, c.VoiceID)
		if err != nil {
			return recording, nil, err
		}
		if c.RecordingID != 0 && c.RecordingID != voice.Recording {
			return recording, nil, refuse(ErrInvalid, "voice %d is not in recording %d", c.VoiceID, c.RecordingID)
		}
		c.RecordingID, spans = voice.Recording, voice.Turns.Spans()
	}
	if recording, err = listedRecording(tx, c.RecordingID); err != nil || len(c.Spans) == 0 {
		return recording, spans, err
	}
	spans, err = spansIn(recording, c.Spans)
	return recording, spans, err
}

func voiceWithID(tx *catalog.Tx, id int64) (catalog.Voice, error) {
	voice, found := tx.Voice(id)
	if !found {
		return voice, refuse(ErrNotFound, "there is no voice %d; its recording may have been analysed again", id)
	}
	return voice, nil
}

// spansIn checks spans that a person gave, and cuts them at the recording's end.
func spansIn(recording catalog.Recording, spans []timeline.Span) (span.Set, error) {
	if len(spans) > MaxSpans {
		return nil, refuse(ErrInvalid, "%d spans are given, and the limit is %d", len(spans), MaxSpans)
	}
	for _, s := range spans {
		if !(s.Start >= 0 && s.Start < s.End && s.End < 1e9) || span.Of(s.Start, s.End).Intersect(span.Span{End: recording.Duration}).Length() <= 0 {
			return nil, refuse(ErrInvalid, "%g to %g s is not a span of this recording, which lasts %g s", s.Start, s.End, span.Seconds(recording.Duration))
		}
	}
	return spanSet(spans).Within(span.Span{End: recording.Duration}), nil
}

// subject finds the speaker whom a correction is about, and makes them if need be.
func subject(tx *catalog.Tx, c Correction, d catalog.Decision) (int64, error) {
	switch {
	case c.Action == Nobody || c.Action == Ignore:
		return 0, nil
	case c.Action != Assign && c.SpeakerID == 0 && c.Name == "":
		if speaker := presentName(tx, c, d); speaker != 0 {
			return speaker, nil
		}
		return 0, refuse(ErrConflict, "there is no name here to %s", c.Action)
	}
	speaker, err := resolve(tx, c.Who)
	switch {
	case err != nil || speaker.ID != 0:
		return speaker.ID, err
	case c.Action != Assign:
		return 0, refuse(ErrNotFound, "nobody is called %q", speaker.Name)
	}
	return putSpeaker(tx, speaker), nil
}

// presentName is the speaker who has most of the speech that a correction means. A suggestion
// counts too, for a whole voice or where there is no name.
func presentName(tx *catalog.Tx, c Correction, d catalog.Decision) (speaker int64) {
	whose := whoseSpeech(tx, d.Recording, d.Spans, c.VoiceID, 0)
	var most int64
	consider := func(id int64, turns catalog.Turns) {
		meant := turns.Spans().Subtract(whose.Own).Union(turns.Of(whose.Voice).Spans())
		if length := meant.Intersect(d.Spans).Length(); length > most && id != index.Unnamed {
			speaker, most = id, length
		}
	}
	for _, appearance := range tx.Appearances(d.Recording) {
		consider(appearance.Speaker, appearance.Turns)
	}
	unnamed, suggest := tx.Appearance(d.Recording, index.Unnamed), len(c.Spans) == 0 || speaker == 0
	for _, voice := range tx.Voices(d.Recording) {
		if suggest && voice.Outcome == speakers.Suggested {
			consider(voice.Speaker, unnamed.Of(voice.ID))
		}
	}
	if _, found := tx.Speaker(speaker); !found {
		return 0
	}
	return speaker
}

// decide stores a decision and all that follows from it.
func (a *Archive) decide(tx *catalog.Tx, d catalog.Decision) (catalog.Decision, error) {
	d.Made = time.Now().UnixMilli()
	d.ID = tx.PutDecision(d)
	relabel(tx, d.Recording)
	return d, a.reviewSamples(tx, d.Recording)
}

// reviewSamples withdraws the samples from a recording of which a person has since said that more
// than a tenth is not their speaker, and brings back those of which that no longer holds.
func (a *Archive) reviewSamples(tx *catalog.Tx, recording int64) error {
	decisions := tx.Decisions(recording)
	// Naming one of two people who talk at once says nothing about a sample of the other.
	for i, d := range decisions {
		decisions[i].Spans = d.Spans.Subtract(d.Own.Intersect(d.Others))
	}
	for _, sample := range tx.SamplesFrom(recording) {
		wrong := sample.Spans.Intersect(barred(decisions, sample.Speaker))
		if withdrawn := 10*wrong.Length() > sample.Spans.Length(); withdrawn != sample.Withdrawn {
			sample.Withdrawn = withdrawn
			tx.PutSample(sample)
			if _, err := a.rebuildSpeaker(tx, sample.Speaker); err != nil {
				return err
			}
		}
	}
	return nil
}

// Undo takes a decision back, and returns it. An ID of 0 means the latest.
func (a *Archive) Undo(ctx context.Context, decisionID int64) (*Decision, error) {
	return change(ctx, a, func(tx *catalog.Tx) (*Decision, error) {
		if decisionID == 0 {
			latest := tx.LatestDecisions(0, 1)
			if len(latest) == 0 {
				return nil, refuse(ErrNotFound, "there is nothing to undo")
			}
			decisionID = latest[0].ID
		}
		d, found := tx.Decision(decisionID)
		if !found {
			return nil, notFound("decision", decisionID)
		}
		undone := decisionWithName(tx, d)
		tx.DeleteDecision(d.ID)
		for _, sample := range tx.SamplesFrom(d.Recording) {
			if sample.Decision == d.ID {
				if err := a.deleteSample(tx, sample); err != nil {
					return nil, err
				}
			}
		}
		// A name that was only typed for this decision goes with it.
		if s, found := tx.Speaker(d.Speaker); found && d.Action == Assign && s.Note+s.Group == "" && len(s.Aliases)+len(tx.Samples(s.ID)) == 0 && !tx.HasDecisions(s.ID) {
			eraseSpeaker(tx, s.ID)
		}
		relabel(tx, d.Recording)
		return undone, a.reviewSamples(tx, d.Recording)
	})
}

// Decisions lists the archive's standing decisions, the latest first.
func (a *Archive) Decisions(ctx context.Context, page Page) ([]Decision, error) {
	if err := page.check(); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *catalog.Tx) ([]Decision, error) {
		return showDecisions(tx.LatestDecisions(page.Offset, page.Limit), a.namesAt(tx).refs), nil
	})
}

func decisionWithName(tx *catalog.Tx, d catalog.Decision) *Decision {
	refs := map[int64]SpeakerRef{}
	if speaker, found := tx.Speaker(d.Speaker); found {
		refs[speaker.ID] = refOf(speaker)
	}
	return &showDecisions([]catalog.Decision{d}, refs)[0]
}

func showDecisions(decisions []catalog.Decision, refs map[int64]SpeakerRef) []Decision {
	return mapped(decisions, func(d catalog.Decision) Decision {
		if d.Action == catalog.Forgotten {
			d.Action, d.Speaker = Nobody, 0
		}
		return Decision{d.ID, d.Recording, d.Action, refTo(refs, d.Speaker), spanList(d.Spans), time.UnixMilli(d.Made)}
	})
}
