package library

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/refusal"
	"indexd/internal/span"
	"indexd/pipeline"
	"indexd/speakers"
)

// prepared is a clip that is ready to be a sample.
type prepared struct {
	loaded
	talk int64
	// prints has an entry for each model in use, and model is the current one.
	prints   map[string]speakers.Voiceprint
	model    *speakers.Model
	warnings []string
}

func (p *prepared) warn(format string, args ...any) {
	p.warnings = append(p.warnings, p.name+": "+fmt.Sprintf(format, args...))
}

// digestOf is empty for no audio.
func digestOf(wav []byte) string {
	if wav == nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(wav))
}

// prepareClip loads and prepares a clip that is meant for a speaker, who may be 0.
func (s *Sampler) prepareClip(ctx context.Context, clip contract.Clip, speaker int64) (prepared, error) {
	c, err := s.load(ctx, clip, speaker)
	if err != nil {
		return prepared{}, err
	}
	return s.prepare(ctx, c)
}

// Voiceprints returns a clip's voiceprint under each model in use, and stores nothing.
func (s *Sampler) Voiceprints(ctx context.Context, clip contract.Clip) (map[string]speakers.Voiceprint, error) {
	p, err := s.prepareClip(ctx, clip, 0)
	return p.prints, err
}

// prepare keeps a clip's main voice, and makes its voiceprint under every model in use.
func (s *Sampler) prepare(ctx context.Context, c loaded) (p prepared, err error) {
	p = prepared{loaded: c, prints: map[string]speakers.Voiceprint{}}
	if c.wav == nil {
		return p, s.prepareOffline(&p)
	}
	var inUse []*speakers.Model
	var missing error
	if err := s.catalog.View(ctx, func(tx *catalog.Tx) { inUse, missing = s.models.InUse(tx) }); err != nil || len(inUse) == 0 {
		return p, cmp.Or(err, missing)
	}
	if p.model, err = s.models.WithNetworks(inUse[0]); err != nil {
		return p, err
	}
	if err := p.keepMainVoice(ctx); err != nil {
		return p, err
	}
	for _, older := range inUse[1:] {
		older, err := s.models.WithNetworks(older)
		var print speakers.Voiceprint
		if err == nil {
			print, err = printOf(ctx, older, p.wav)
		}
		if missing = errors.Join(missing, err); err == nil {
			p.prints[older.ID()] = print
		}
	}
	if missing != nil {
		p.warn("some recordings cannot be searched for it yet, because %v", missing)
	}
	return p, ctx.Err()
}

func (s *Sampler) prepareOffline(p *prepared) (err error) {
	if p.talk = p.spans.Length(); p.talk < pipeline.MinSampleSpeech*1000 {
		return refusal.Invalid("%s: %v: %.1f s, and a sample needs %d s", p.name, pipeline.ErrTooLittleSpeech, span.Seconds(p.talk), pipeline.MinSampleSpeech)
	}
	p.prints[p.print.Model()] = p.print
	p.warn("its audio cannot be read just now, so its voiceprint serves until it can")
	p.model, err = s.models.Get(p.print.Model())
	return err
}

func (p *prepared) keepMainVoice(ctx context.Context) error {
	voice, err := mainVoice(ctx, p.model, p.wav)
	if err == nil && (voice.OtherSeconds > 0 || wavSamples(p.wav) > longestSample*samplesPerMilli) {
		turns := catalog.TurnsOf(voice.Turns).Spans()
		if voice.OtherSeconds > 0 {
			p.warn("it holds more than one voice: the main one (%.0f s) is used, and %.0f s of others are left out", voice.Seconds(), voice.OtherSeconds)
		}
		// A span of a recording is named only where the main voice speaks.
		if voice.OtherSeconds > 0 && slices.Equal(p.spans, p.named.Subtract(p.overlapped)) && p.print == nil {
			p.named = p.spans.Select(turns)
		}
		turns = turns.Head(longestSample)
		p.wav, p.spans = cutWAV(p.wav, turns), p.spans.Select(turns)
		voice, err = mainVoice(ctx, p.model, p.wav)
	}
	switch {
	case errors.Is(err, pipeline.ErrTooLittleSpeech):
		return refusal.Invalid("%s: %v", p.name, err)
	case err != nil:
		return modelFailure(ctx, p.model, err)
	}
	p.talk, p.prints[p.model.ID()] = span.Millis(voice.Seconds()), voice.Print
	return nil
}

// putSample stores a sample with the audio and voiceprints of a clip, and rebuilds its speaker.
func (s *Sampler) putSample(tx *catalog.Tx, sample catalog.Sample, p prepared) (catalog.Sample, error) {
	sample.Digest, sample.Talk = digestOf(p.wav), p.talk
	if sample.ID = tx.PutSample(sample); p.wav != nil {
		tx.PutSampleAudio(sample.ID, p.wav)
	}
	for model, print := range p.prints {
		tx.PutSamplePrint(sample.ID, model, print)
	}
	_, err := s.roster.Rebuild(tx, sample.Speaker)
	return sample, err
}
