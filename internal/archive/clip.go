package archive

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"indexd/internal/catalog"
	"indexd/internal/span"
	"indexd/internal/timeline"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

const (
	samplesPerMilli = audio.Rate / 1000
	// A sample keeps so many milliseconds of a file, or of a voice's longest turns. More adds little.
	longestSample = 300_000
	longestTurns  = 120_000
	mostTurns     = 24
)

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
		return nil, modelTrouble(ctx, model, err)
	}
	return voice.Print, nil
}

func modelTrouble(ctx context.Context, model *speakers.Model, err error) error {
	return cmp.Or[error](ctx.Err(), refuse(ErrOffline, "the model %s cannot make voiceprints just now: %v", model.ID(), err))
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

// decode joins some spans of a file. A span with no end runs to the file's.
func decode(ctx context.Context, media Media, spans []timeline.Span) (wav []byte, err error) {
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
	for stream.Duration() <= 1.1*MaxClipSeconds && wavSamples(wav) <= MaxClipSeconds*audio.Rate {
		n, err := stream.Read(block)
		if wav = audio.AppendPCM(wav, block[:n]); errors.Is(err, io.EOF) {
			return wav, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, refuse(ErrInvalid, "%s: a clip can last %d minutes at most: choose a span of it", path, MaxClipSeconds/60)
}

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

// heard is a clip that has been looked up and, if it can be, decoded.
type heard struct {
	name string
	// wav is nil for a voice whose recording is offline.
	wav []byte
	// For a clip of a recording, spans are where the audio is from, and named is all that the clip stands for.
	recording    catalog.Recording
	spans, named span.Set
	// overlapped is when two voices of the recording talk at once, which spans leave out.
	overlapped span.Set
	whose      catalog.Whose
	// print is the stored one of a whole voice.
	print speakers.Voiceprint
}

// hear fetches a clip. Turns of a voice that a person gave to others than the speaker are left out.
func (a *Archive) hear(ctx context.Context, clip Clip, speaker int64) (h heard, err error) {
	if !(clip.Start >= 0 && clip.Start < 1e9 && (clip.End == 0 || clip.End > clip.Start && clip.End < 1e9)) {
		return h, refuse(ErrInvalid, "%g to %g s is not a span", clip.Start, clip.End)
	}
	if clip.Path != "" {
		h.name = cmp.Or(clip.Name, clip.Path)
		spans := spanList(bestTurns(clip.turns))
		if len(spans) == 0 {
			spans = []timeline.Span{{Start: clip.Start, End: clip.End}}
		}
		if h.wav, err = decode(ctx, Media{Path: clip.Path}, spans); err != nil {
			err = cmp.Or[error](ctx.Err(), refuse(ErrInvalid, "%s", strings.ReplaceAll(err.Error(), clip.Path, h.name)))
		}
		return h, err
	}
	if h, err = read(ctx, a, func(tx *catalog.Tx) (heard, error) { return locate(tx, clip, speaker) }); err != nil {
		return h, err
	}
	if h.wav, err = a.fetch(ctx, h.recording.ID, h.spans); errors.Is(err, ErrOffline) && h.print != nil {
		return h, nil
	}
	return h, err
}

func locate(tx *catalog.Tx, clip Clip, speaker int64) (h heard, err error) {
	if clip.VoiceID == 0 && clip.RecordingID == 0 {
		return h, refuse(ErrInvalid, "a clip needs a file, a voice or a recording")
	}
	c := Correction{VoiceID: clip.VoiceID, RecordingID: clip.RecordingID}
	cut := []timeline.Span{{Start: clip.Start, End: cmp.Or(clip.End, audio.MaxSeconds)}}
	if clip.VoiceID == 0 {
		c.Spans = cut
	}
	if h.recording, h.named, err = target(tx, c); err != nil {
		return h, err
	}
	airing, _ := firstAiring(tx, h.recording.ID)
	voices := tx.Voices(h.recording.ID)
	h.name, h.overlapped = filepath.Base(airing.Path), overlappedTime(voices)
	h.whose = whoseSpeech(tx, h.recording.ID, h.named, clip.VoiceID, speaker)
	if clip.VoiceID == 0 {
		if h.spans = h.named.Subtract(h.overlapped); len(h.spans) == 0 {
			return h, refuse(ErrInvalid, "two people talk at once in all of that span of %s", h.name)
		}
		return h, nil
	}
	own := h.named
	for other, given := range rulingsOf(tx, h.recording.ID, voices)[clip.VoiceID].given {
		if other != speaker {
			own = own.Subtract(given)
		}
	}
	if len(own) == 0 || slices.Equal(own, h.named) {
		h.print = tx.Voiceprint(clip.VoiceID)
	} else {
		h.named = own
	}
	if h.spans = bestTurns(h.named.Intersect(spanSet(cut)).Subtract(h.overlapped)); len(h.spans) == 0 {
		return h, refuse(ErrInvalid, "voice %d does not speak alone in that span of %s", clip.VoiceID, h.name)
	}
	return h, nil
}

// fetch decodes spans of a recording, from a file that is still the one that was indexed.
func (a *Archive) fetch(ctx context.Context, recording int64, spans span.Set) ([]byte, error) {
	media, err := a.Media(ctx, recording)
	if err != nil {
		return nil, err
	}
	var indexed catalog.File
	if err := a.look(ctx, func(tx *catalog.Tx) { indexed, _ = tx.FileAt(media.Path) }); err != nil {
		return nil, err
	}
	if stamp, err := stampOf(media.Path); err != nil || stamp != indexed.Stamp {
		return nil, refuse(ErrOffline, "%s has changed, and is yet to be read again", media.Path)
	}
	wav, err := decode(ctx, media, spanList(spans))
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrInvalid) {
		err = refuse(ErrOffline, "%v", err)
	}
	return wav, err
}
