package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"indexd/internal/mfcc"
	"indexd/internal/span"
	"indexd/internal/timeline"
	"indexd/speakers"
)

// MinSampleSpeech is the least speech, in seconds, that a sample must hold.
const MinSampleSpeech = 5

// ErrTooLittleSpeech is wrapped by the error of MainVoice, which says how much speech was found and is needed.
var ErrTooLittleSpeech = errors.New("too little speech")

// Sample is the main voice of a clip that is enrolled or searched for.
type Sample struct {
	Voice
	// OtherSeconds is the talk time of other voices, which were left out.
	OtherSeconds float64
}

// MainVoice finds the voice that speaks longest in a clip, and keeps the parts of its turns where nobody else speaks.
// It returns a panic as Analyze does.
func MainVoice(ctx context.Context, model *speakers.Model, source Source) (*Sample, error) {
	analysis, err := analyze(ctx, source, &linker{model: model, sample: true})
	if err != nil {
		return nil, err
	}
	sample := &Sample{}
	voices := analysis.Voices
	slices.SortStableFunc(voices, func(a, b Voice) int { return cmp.Compare(b.Seconds(), a.Seconds()) })
	if len(voices) > 0 {
		sample.Voice, sample.Turns = voices[0], turnsAlone(voices[0], voices[1:])
		for _, other := range voices[1:] {
			sample.OtherSeconds += other.Seconds()
		}
	}
	if sample.Seconds() < MinSampleSpeech {
		return nil, fmt.Errorf("%w: %.1f s from one person, and %d s are needed", ErrTooLittleSpeech, sample.Seconds(), MinSampleSpeech)
	}
	return sample, nil
}

// turnsAlone returns the parts of a voice's turns in which none of the other voices speaks.
func turnsAlone(voice Voice, others []Voice) (alone []timeline.Turn) {
	// These spans count samples, because milliseconds would round the end of the recording.
	inSamples := func(turn timeline.Turn) span.Span {
		return span.Span{Start: int64(math.Round(turn.Start * mfcc.Rate)), End: int64(math.Round(turn.End * mfcc.Rate))}
	}
	var taken span.Set
	for _, other := range others {
		for _, turn := range other.Turns {
			taken = taken.Union(span.Set{inSamples(turn)})
		}
	}
	for _, turn := range voice.Turns {
		for _, part := range (span.Set{inSamples(turn)}).Subtract(taken) {
			turn.Start, turn.End = float64(part.Start)/mfcc.Rate, float64(part.End)/mfcc.Rate
			alone = append(alone, turn)
		}
	}
	return alone
}
