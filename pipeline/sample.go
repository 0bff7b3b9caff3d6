package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"indexd/internal/timeline"
	"indexd/speakers"
)

// MinSampleSpeech is the least speech, in seconds, that a sample must hold.
const MinSampleSpeech = 5

// ErrTooLittleSpeech is wrapped by Sample's refusal, which gives the amounts.
var ErrTooLittleSpeech = errors.New("too little speech")

// Sample is the main voice of a clip that is enrolled or searched for.
type Sample struct {
	Voice
	// OtherSeconds is the talk time of other voices, which were left out.
	OtherSeconds float64
}

// MainVoice finds the voice that speaks longest in a clip. Its turns are cut to where it is alone.
func MainVoice(ctx context.Context, model *speakers.Model, source Source) (*Sample, error) {
	analysis, err := analyze(ctx, source, &cast{model: model, sample: true})
	if err != nil {
		return nil, err
	}
	sample := &Sample{}
	voices := analysis.Voices
	slices.SortStableFunc(voices, func(a, b Voice) int { return cmp.Compare(b.Seconds(), a.Seconds()) })
	for i, voice := range voices {
		if i == 0 {
			sample.Voice = voice
		} else {
			sample.OtherSeconds += voice.Seconds()
			for _, turn := range voice.Turns {
				sample.Turns = without(sample.Turns, turn.Span)
			}
		}
	}
	if sample.Seconds() < MinSampleSpeech {
		return nil, fmt.Errorf("%w: %.1f s from one person, and %d s are needed", ErrTooLittleSpeech, sample.Seconds(), MinSampleSpeech)
	}
	return sample, nil
}

// without cuts a span out of some turns.
func without(turns []timeline.Turn, span timeline.Span) (rest []timeline.Turn) {
	for _, turn := range turns {
		before, after := turn, turn
		before.End, after.Start = min(turn.End, span.Start), max(turn.Start, span.End)
		for _, part := range []timeline.Turn{before, after} {
			if part.Seconds() > 0 {
				rest = append(rest, part)
			}
		}
	}
	return rest
}
