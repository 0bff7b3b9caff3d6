package library

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/label"
	"indexd/internal/refusal"
	"indexd/internal/span"
	"indexd/internal/timeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

const (
	// A sample keeps so many milliseconds of a file, or of a voice's longest turns. More adds little.
	longestSample = 300_000
	longestTurns  = 120_000
	mostTurns     = 24
)

// bestTurns picks the longest turns, which hold the least of anyone else.
func bestTurns(turns span.Set) span.Set {
	byLength := slices.SortedStableFunc(slices.Values(turns), func(a, b span.Span) int { return cmp.Compare(b.Length(), a.Length()) })
	var best []span.Span
	left := int64(longestTurns)
	for _, turn := range byLength[:min(mostTurns, len(byLength))] {
		turn.End = min(turn.End, turn.Start+left)
		best, left = append(best, turn), left-turn.Length()
	}
	return span.NewSet(best...)
}

// loaded is a clip that has been looked up and, if it can be, decoded.
type loaded struct {
	name string
	// wav is nil for a voice whose recording is offline.
	wav []byte
	// For a clip of a recording, spans are where the audio is from, and named is the speech that gets the name.
	recording    catalog.Recording
	spans, named span.Set
	// overlapped is when two voices of the recording talk at once, which spans leave out.
	overlapped span.Set
	whose      catalog.Whose
	// voice is 0 for a clip that is only a span. scope is that of the correction that gives the name.
	voice int64
	scope string
	// print is the stored one of a whole voice.
	print speakers.Voiceprint
}

// load finds and decodes a clip. Turns of a voice that a person said are not the speaker's are left out.
func (s *Sampler) load(ctx context.Context, clip contract.Clip, speaker int64) (c loaded, err error) {
	if !(clip.Start >= 0 && clip.Start < 1e9 && (clip.End == 0 || clip.End > clip.Start && clip.End < 1e9)) {
		return c, refusal.Invalid("%g to %g s is not a span", clip.Start, clip.End)
	}
	if clip.Path != "" {
		c.name = cmp.Or(clip.Name, clip.Path)
		spans := bestTurns(clip.Turns).InSeconds()
		if len(spans) == 0 {
			spans = []timeline.Span{{Start: clip.Start, End: clip.End}}
		}
		if c.wav, err = decode(ctx, contract.Media{Path: clip.Path}, spans); err != nil {
			err = cmp.Or(ctx.Err(), refusal.Invalid("%s", strings.ReplaceAll(err.Error(), clip.Path, c.name)))
		}
		return c, err
	}
	if c, err = catalog.Query(ctx, s.catalog, func(tx *catalog.Tx) (loaded, error) { return locate(tx, clip, speaker) }); err != nil {
		return c, err
	}
	if c.wav, err = s.fetch(ctx, c.recording.ID, c.spans); errors.Is(err, refusal.ErrOffline) && c.print != nil {
		return c, nil
	}
	return c, err
}

func locate(tx *catalog.Tx, clip contract.Clip, speaker int64) (c loaded, err error) {
	if clip.VoiceID == 0 && clip.RecordingID == 0 {
		return c, refusal.Invalid("a clip needs a file, a voice or a recording")
	}
	asked := contract.Correction{VoiceID: clip.VoiceID, RecordingID: clip.RecordingID, Spans: clip.Spans}
	cut := []timeline.Span{{Start: clip.Start, End: cmp.Or(clip.End, audio.MaxSeconds)}}
	if clip.VoiceID == 0 {
		if len(clip.Spans) > 0 {
			return c, refusal.Invalid("spans choose part of a voice, so they need a voice; for a recording give a start and an end")
		}
		asked.Spans = cut
	}
	c.voice, c.scope = clip.VoiceID, label.ScopeOf(asked)
	if c.recording, c.named, err = label.Target(tx, asked); err != nil {
		return c, err
	}
	_, airings, err := tx.ShownRecording(c.recording.ID)
	if err != nil {
		return c, err
	}
	c.name, c.overlapped = filepath.Base(airings[0].Paths[0]), label.Overlapped(tx.Voices(c.recording.ID))
	c.whose = label.WhoseSpeech(tx, c.recording.ID, c.named, clip.VoiceID, speaker)
	if clip.VoiceID == 0 {
		if c.spans = c.named.Subtract(c.overlapped); len(c.spans) == 0 {
			return c, refusal.Invalid("two people talk at once in all of that span of %s", c.name)
		}
		return c, nil
	}
	naming := catalog.Correction{Recording: c.recording.ID, Analysis: c.recording.Analysis, Action: catalog.Assign, Speaker: speaker, Spans: c.named}
	if own := label.WithoutNarrower(tx, naming, clip.VoiceID); len(own) > 0 {
		c.named = own
	}
	if voice, _ := tx.Voice(clip.VoiceID); slices.Equal(c.named, voice.Turns.Spans()) {
		c.print = tx.Voiceprint(clip.VoiceID)
	}
	if c.spans = bestTurns(c.named.Intersect(span.SetOf(cut)).Subtract(c.overlapped)); len(c.spans) == 0 {
		return c, refusal.Invalid("voice %d does not speak alone in that span of %s", clip.VoiceID, c.name)
	}
	return c, nil
}

// fetch decodes spans of a recording, from a file that is still the one that was indexed.
func (s *Sampler) fetch(ctx context.Context, recording int64, spans span.Set) ([]byte, error) {
	media, err := s.media(ctx, recording)
	if err != nil {
		return nil, err
	}
	var indexed catalog.File
	if err := s.catalog.View(ctx, func(tx *catalog.Tx) { indexed, _ = tx.FileAt(media.Path) }); err != nil {
		return nil, err
	}
	if stamp, err := catalog.StampOf(media.Path); err != nil || stamp != indexed.Stamp {
		return nil, refusal.Offline("%s has changed, and is yet to be read again", media.Path)
	}
	wav, err := decode(ctx, media, spans.InSeconds())
	if err != nil && ctx.Err() == nil && !errors.Is(err, refusal.ErrInvalid) {
		err = refusal.Offline("%v", err)
	}
	return wav, err
}
