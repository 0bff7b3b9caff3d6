// Package pipeline turns one recording into one Analysis. It stores nothing and
// knows no speaker library.
package pipeline

import (
	"indexd/internal/timeline"
	"indexd/speakers"
)

// Analysis is the result for one recording. It depends only on the audio, the model and the Settings.
type Analysis struct {
	Model    string  `json:"model"`
	Duration float64 `json:"duration"`
	// Voices are in the order of their first turns. The turns of two voices overlap where the segmentation network
	// finds that both speak. One voice's turns never overlap.
	Voices []Voice `json:"voices"`
	// Music is where music plays and nobody speaks.
	Music []timeline.Span `json:"music"`
	// Loudness has a value per second: decibels above -96 dBFS.
	Loudness []byte `json:"loudness"`
}

// Voice is the turns of one person in one recording.
type Voice struct {
	Turns []timeline.Turn     `json:"turns"`
	Print speakers.Voiceprint `json:"print"`
	// Female is the estimated sex. It is reported by analyze and eval, and never stored.
	Female bool `json:"-"`
}

// Seconds is the voice's talk time.
func (v Voice) Seconds() float64 {
	total := 0.0
	for _, turn := range v.Turns {
		total += turn.Seconds()
	}
	return total
}
