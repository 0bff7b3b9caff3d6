package pipeline

import (
	"context"
	"errors"

	"indexd/speakers"
)

// Source is 16 kHz mono audio between -1 and 1. Read follows io.Reader's rules.
type Source interface {
	Read(samples []float32) (int, error)
}

// Settings are the choices that change an Analysis. The zero value is the default.
type Settings struct {
	// Segmenter is one of segment.Names; empty means "auto".
	Segmenter string `json:"segmenter,omitempty"`
	// Speakers is the number of people in the recording; 0 means not known.
	Speakers int `json:"speakers,omitempty"`
}

// Check reports a setting that Analyze would refuse.
func (s Settings) Check() error { return nil }

// Analyze cuts the audio into turns and voices. It may run concurrently on one model.
func Analyze(ctx context.Context, model *speakers.Model, source Source, settings Settings) (*Analysis, error) {
	return nil, errors.ErrUnsupported
}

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

// MainVoice finds the voice that speaks longest in a clip.
func MainVoice(ctx context.Context, model *speakers.Model, source Source) (*Sample, error) {
	return nil, errors.ErrUnsupported
}
