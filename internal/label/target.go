package label

import (
	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/refusal"
	"indexd/internal/roster"
	"indexd/internal/span"
	"indexd/internal/timeline"
	"indexd/speakers"
)

// Target finds the spans that a correction is about.
func Target(tx *catalog.Tx, asked contract.Correction) (recording catalog.Recording, spans span.Set, err error) {
	if asked.VoiceID == 0 && (asked.RecordingID == 0 || len(asked.Spans) == 0) {
		return recording, nil, refusal.Invalid("say which speech is meant: a voice, or a recording and spans of it")
	}
	if asked.VoiceID != 0 {
		voice, err := voiceWithID(tx, asked.VoiceID)
		if err != nil {
			return recording, nil, err
		}
		if asked.RecordingID != 0 && asked.RecordingID != voice.Recording {
			return recording, nil, refusal.Invalid("voice %d is not in recording %d", asked.VoiceID, asked.RecordingID)
		}
		asked.RecordingID, spans = voice.Recording, voice.Turns.Spans()
	}
	if recording, _, err = tx.ShownRecording(asked.RecordingID); err != nil || len(asked.Spans) == 0 {
		return recording, spans, err
	}
	spans, err = spansIn(recording, asked.Spans)
	return recording, spans, err
}

func voiceWithID(tx *catalog.Tx, id int64) (catalog.Voice, error) {
	voice, found := tx.Voice(id)
	if !found {
		return voice, refusal.NotFound("there is no voice %d; its recording may have been analysed again", id)
	}
	return voice, nil
}

// spansIn checks spans that a person gave, and cuts them at the recording's end.
func spansIn(recording catalog.Recording, spans []timeline.Span) (span.Set, error) {
	if len(spans) > contract.MaxSpans {
		return nil, refusal.Invalid("%d spans are given, and the limit is %d", len(spans), contract.MaxSpans)
	}
	for _, s := range spans {
		if !(s.Start >= 0 && s.Start < s.End && s.End < 1e9) || span.Of(s.Start, s.End).Intersect(span.Span{End: recording.Duration}).Length() <= 0 {
			return nil, refusal.Invalid("%g to %g s is not a span of this recording, which lasts %g s", s.Start, s.End, span.Seconds(recording.Duration))
		}
	}
	return span.SetOf(spans).Within(span.Span{End: recording.Duration}), nil
}

// subject finds the speaker whom a correction is about, and makes them if need be.
func subject(tx *catalog.Tx, asked contract.Correction, c catalog.Correction) (int64, error) {
	switch {
	case asked.Action == contract.Nobody || asked.Action == contract.Ignore:
		return 0, nil
	case asked.Action != contract.Assign && asked.SpeakerID == 0 && asked.Name == "":
		if speaker := currentSpeaker(tx, asked, c); speaker != 0 {
			return speaker, nil
		}
		return 0, refusal.Conflict("there is no name here to %s", asked.Action)
	}
	speaker, err := roster.Resolve(tx, asked.Who)
	switch {
	case err != nil || speaker.ID != 0:
		return speaker.ID, err
	case asked.Action != contract.Assign:
		return 0, refusal.NotFound("no speaker is called %q", speaker.Name)
	}
	return roster.Put(tx, speaker), nil
}

// currentSpeaker is the speaker who has most of the speech that a correction means. A suggestion
// counts too, for a whole voice or where there is no name.
func currentSpeaker(tx *catalog.Tx, asked contract.Correction, c catalog.Correction) (speaker int64) {
	whose := WhoseSpeech(tx, c.Recording, c.Spans, asked.VoiceID, 0)
	var most int64
	consider := func(id int64, turns catalog.Turns) {
		meant := turns.Spans().Subtract(whose.Own).Union(turns.Of(whose.Voice).Spans())
		if length := meant.Intersect(c.Spans).Length(); length > most && id != catalog.Unnamed {
			speaker, most = id, length
		}
	}
	for _, appearance := range tx.Appearances(c.Recording) {
		consider(appearance.Speaker, appearance.Turns)
	}
	unnamed, suggest := tx.Appearance(c.Recording, catalog.Unnamed), len(asked.Spans) == 0 || speaker == 0
	for _, voice := range tx.Voices(c.Recording) {
		if suggest && voice.Outcome == speakers.Suggested {
			consider(voice.Speaker, unnamed.Of(voice.ID))
		}
	}
	if _, found := tx.Speaker(speaker); !found {
		return 0
	}
	return speaker
}
