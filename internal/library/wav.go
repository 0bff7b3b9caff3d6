package library

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/refusal"
	"indexd/internal/span"
	"indexd/internal/timeline"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

const samplesPerMilli = audio.Rate / 1000

// Clips are held as 16-bit WAV files, in which form samples are stored, so that a voiceprint
// made today equals one that is made again from the catalog.

func wavSamples(wav []byte) int { return max(0, len(wav)-audio.WAVHeaderSize) / audio.WAVSampleSize }

func withHeader(wav []byte) []byte {
	copy(wav, audio.WAVHeader(int64(wavSamples(wav))))
	return wav
}

// isOwnWAV reports that a file is in the form of a stored sample.
func isOwnWAV(wav []byte) bool { return bytes.HasPrefix(wav, audio.WAVHeader(int64(wavSamples(wav)))) }

// pcm is the data of such a file, as a pipeline.Source.
type pcm []byte

func (p *pcm) Read(samples []float32) (int, error) {
	n := min(len(samples), len(*p)/audio.WAVSampleSize)
	if n == 0 && len(samples) > 0 {
		return 0, io.EOF
	}
	for i := range n {
		samples[i] = float32(int16(binary.LittleEndian.Uint16((*p)[i*audio.WAVSampleSize:]))) / (1 << 15)
	}
	*p = (*p)[n*audio.WAVSampleSize:]
	return n, nil
}

func mainVoice(ctx context.Context, model *speakers.Model, wav []byte) (*pipeline.Sample, error) {
	source := pcm(wav[min(len(wav), audio.WAVHeaderSize):])
	return pipeline.MainVoice(ctx, model, &source)
}

// printOf is nil if the model finds too little speech.
func printOf(ctx context.Context, model *speakers.Model, wav []byte) (speakers.Voiceprint, error) {
	voice, err := mainVoice(ctx, model, wav)
	switch {
	case errors.Is(err, pipeline.ErrTooLittleSpeech):
		return nil, nil
	case err != nil:
		return nil, modelFailure(ctx, model, err)
	}
	return voice.Print, nil
}

func modelFailure(ctx context.Context, model *speakers.Model, err error) error {
	return cmp.Or(ctx.Err(), refusal.Offline("the model %s cannot make voiceprints just now: %v", model.ID(), err))
}

// cutWAV joins some spans of a clip.
func cutWAV(wav []byte, spans span.Set) []byte {
	cut := audio.WAVHeader(0)
	at := func(millis int64) int {
		return min(len(wav), audio.WAVHeaderSize+int(millis)*samplesPerMilli*audio.WAVSampleSize)
	}
	for _, s := range spans {
		cut = append(cut, wav[at(s.Start):at(s.End)]...)
	}
	return withHeader(cut)
}

// usedAudio is a sample's audio without the parts that are left out. A withdrawn sample is whole.
func usedAudio(tx *catalog.Tx, sample catalog.Sample) []byte {
	wav := tx.SampleAudio(sample.ID)
	if wav == nil || len(sample.LeftOut) == 0 || sample.Withdrawn {
		return wav
	}
	return cutWAV(wav, span.Set{{End: sample.Spans.Length()}}.Subtract(sample.LeftOut))
}

// decode joins some spans of a file. A span with no end runs to the file's.
func decode(ctx context.Context, media contract.Media, spans []timeline.Span) (wav []byte, err error) {
	wav = audio.WAVHeader(0)
	for _, s := range spans {
		options := audio.Options{Track: media.Track, Channel: media.Channel, Start: s.Start, End: s.End, Length: media.Duration}
		if wav, err = appendSpan(ctx, wav, media.Path, options); err != nil {
			return nil, err
		}
	}
	return withHeader(wav), nil
}

func appendSpan(ctx context.Context, wav []byte, path string, options audio.Options) ([]byte, error) {
	stream, err := audio.Open(ctx, path, options)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	block := make([]float32, audio.Rate)
	for stream.Duration() <= 1.1*contract.MaxClipSeconds && wavSamples(wav) <= contract.MaxClipSeconds*audio.Rate {
		n, err := stream.Read(block)
		if wav = audio.AppendPCM(wav, block[:n]); errors.Is(err, io.EOF) {
			return wav, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, refusal.Invalid("%s: a clip can last %d minutes at most: choose a span of it", path, contract.MaxClipSeconds/60)
}
