package archive

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"indexd/internal/catalog"
	"indexd/internal/span"
	"indexd/pipeline"
	"indexd/speakers"
)

const taskSamples = "making the samples' voiceprints"

func showSample(s catalog.Sample) Sample {
	return Sample{
		ID: s.ID, SpeakerID: s.Speaker, Source: s.Source, RecordingID: s.Recording, Seconds: span.Seconds(s.Talk),
		Added: time.UnixMilli(s.Added), HasAudio: s.Digest != "", Withdrawn: s.Withdrawn,
	}
}

// SampleAudio is a sample as a WAV file.
func (a *Archive) SampleAudio(ctx context.Context, id int64) ([]byte, error) {
	return read(ctx, a, func(tx *catalog.Tx) ([]byte, error) {
		sample, found := tx.Sample(id)
		switch {
		case !found:
			return nil, notFound("sample", id)
		case sample.Digest == "":
			return nil, refuse(ErrOffline, "the audio of sample %d will be fetched when %s is back", id, sample.Source)
		}
		return tx.SampleAudio(id), nil
	})
}

// RemoveSample erases a sample, and rebuilds the speaker from the rest.
func (a *Archive) RemoveSample(ctx context.Context, id int64) error {
	if _, err := change(ctx, a, func(tx *catalog.Tx) (any, error) {
		sample, found := tx.Sample(id)
		if !found {
			return nil, notFound("sample", id)
		}
		return nil, a.deleteSample(tx, sample)
	}); err != nil {
		return err
	}
	return a.scrub(ctx)
}

func (a *Archive) deleteSample(tx *catalog.Tx, sample catalog.Sample) error {
	tx.DeleteSample(sample.ID)
	markErased(tx)
	_, err := a.rebuildSpeaker(tx, sample.Speaker)
	return err
}

// prepared is a clip that is ready to be a sample.
type prepared struct {
	heard
	talk int64
	// prints has an entry for each model that has heard it, and model is the best of those.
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

// prepare keeps a clip's main voice, and makes its voiceprint under every model in use.
func (a *Archive) prepare(ctx context.Context, h heard) (p prepared, err error) {
	p = prepared{heard: h, prints: map[string]speakers.Voiceprint{}}
	if h.wav == nil {
		return p, a.prepareOffline(&p)
	}
	var models []*speakers.Model
	var missing error
	if err := a.look(ctx, func(tx *catalog.Tx) { models, missing = a.models.inUse(tx) }); err != nil || len(models) == 0 {
		return p, cmp.Or(err, missing)
	}
	if p.model, err = a.models.able(models[0]); err != nil {
		return p, err
	}
	if err := p.keepMainVoice(ctx); err != nil {
		return p, err
	}
	for _, older := range models[1:] {
		older, err := a.models.able(older)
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

func (a *Archive) prepareOffline(p *prepared) (err error) {
	if p.talk = p.spans.Length(); p.talk < pipeline.MinSampleSpeech*1000 {
		return refuse(ErrInvalid, "%s: %v: %.1f s, and a sample needs %d s", p.name, pipeline.ErrTooLittleSpeech, span.Seconds(p.talk), pipeline.MinSampleSpeech)
	}
	p.prints[p.print.Model()] = p.print
	p.warn("its audio cannot be read just now, so its voiceprint serves until it can")
	p.model, err = a.models.get(p.print.Model())
	return err
}

func (p *prepared) keepMainVoice(ctx context.Context) error {
	voice, err := mainVoice(ctx, p.model, p.wav)
	if err == nil && (voice.OtherSeconds > 0 || wavSamples(p.wav) > longestSample*samplesPerMilli) {
		turns := turnRows(voice.Voice).Spans()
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
		return refuse(ErrInvalid, "%s: %v", p.name, err)
	case err != nil:
		return modelTrouble(ctx, p.model, err)
	}
	p.talk, p.prints[p.model.ID()] = span.Millis(voice.Seconds()), voice.Print
	return nil
}

// putSample stores a sample with the audio and voiceprints of a clip, and rebuilds its speaker.
func (a *Archive) putSample(tx *catalog.Tx, sample catalog.Sample, p prepared) (catalog.Sample, error) {
	sample.Digest, sample.Talk = digestOf(p.wav), p.talk
	if sample.ID = tx.PutSample(sample); p.wav != nil {
		tx.PutSampleAudio(sample.ID, p.wav)
	}
	for model, print := range p.prints {
		tx.PutSamplePrint(sample.ID, model, print)
	}
	_, err := a.rebuildSpeaker(tx, sample.Speaker)
	return sample, err
}

// completeSamples fetches the audio that was offline, and makes the voiceprints that are missing.
func (a *Archive) completeSamples(ctx context.Context) error {
	var unfetched []catalog.Sample
	var models []*speakers.Model
	var trouble error
	if err := a.look(ctx, func(tx *catalog.Tx) {
		unfetched = tx.SamplesWithDigest("")
		models, trouble = a.models.inUse(tx)
	}); err != nil {
		return err
	}
	for _, sample := range unfetched {
		trouble = errors.Join(trouble, a.fetchSample(ctx, sample))
	}
	for _, model := range models {
		trouble = errors.Join(trouble, a.printSamples(ctx, model))
	}
	return trouble
}

func (a *Archive) fetchSample(ctx context.Context, sample catalog.Sample) error {
	wav, err := a.fetch(ctx, sample.Recording, sample.Spans)
	if errors.Is(err, ErrOffline) || errors.Is(err, ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	p, err := a.prepare(ctx, heard{name: sample.Source, wav: wav})
	if errors.Is(err, ErrInvalid) {
		// It is too short to be heard afresh, so the voice's own voiceprint goes on serving.
		p = prepared{heard: heard{wav: wav}, talk: sample.Talk}
	} else if err != nil {
		return err
	}
	defer a.relabelDue.raise()
	return a.catalog.Write(ctx, func(tx *catalog.Tx) (err error) {
		if current, found := tx.Sample(sample.ID); found {
			_, err = a.putSample(tx, current, p)
		}
		return err
	})
}

// printSamples has a model hear the samples that it has not.
func (a *Archive) printSamples(ctx context.Context, model *speakers.Model) error {
	var samples []catalog.Sample
	if err := a.look(ctx, func(tx *catalog.Tx) { samples = tx.SamplesWithoutPrint(model.ID()) }); err != nil || len(samples) == 0 {
		return err
	}
	model, err := a.models.able(model)
	if err != nil {
		return err
	}
	defer a.board.finish(taskSamples)
	defer a.relabelDue.raise()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, sample := range samples {
		a.board.show(taskSamples, i, len(samples))
		group.Go(func() error { return a.printSample(ctx, model, sample.ID) })
	}
	return group.Wait()
}

func (a *Archive) printSample(ctx context.Context, model *speakers.Model, id int64) error {
	var wav []byte
	if err := a.look(ctx, func(tx *catalog.Tx) { wav = tx.SampleAudio(id) }); err != nil || wav == nil {
		return err
	}
	print, err := printOf(ctx, model, wav)
	if err != nil {
		return err
	}
	return a.catalog.Write(ctx, func(tx *catalog.Tx) (err error) {
		if sample, found := tx.Sample(id); found {
			tx.PutSamplePrint(id, model.ID(), print)
			_, err = a.rebuildSpeaker(tx, sample.Speaker)
		}
		return err
	})
}
