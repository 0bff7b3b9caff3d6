package contract

import (
	"context"

	"indexd/internal/timeline"
)

// Example is what a search by example looks for: a clip, or else an indexed voice.
type Example struct {
	Clip    Clip
	VoiceID int64
	Limit   int
}

// Ranker lists the voices most like one example. It holds the example's voiceprint, and no audio.
type Ranker func(ctx context.Context, limit int) ([]Match, error)

// Match is a voice that resembles an example.
type Match struct {
	VoiceClip
	// Score is the log likelihood ratio. Likely is set where it suffices to count as one person.
	Score  float64 `json:"score"`
	Likely bool    `json:"likely"`
}

// VoiceClip is a voice with its place in the archive and a stretch to listen to.
type VoiceClip struct {
	VoiceID int64 `json:"voice_id"`
	Airing
	// Speaker is the voice's present name, if it has one.
	Speaker *SpeakerRef `json:"speaker"`
	Seconds float64     `json:"seconds"`
	// Listen is the longest stretch in which the voice speaks alone, cut to half a minute.
	Listen timeline.Turn   `json:"listen"`
	Turns  []timeline.Turn `json:"turns"`
}

// CloseCall is a voice that may be the suggested speaker. Answer it with Confirm or Reject.
type CloseCall struct {
	VoiceClip
	Suggested  SpeakerRef `json:"suggested"`
	Confidence float64    `json:"confidence"`
	// SampleID is a sample of the suggested speaker to compare with, or 0.
	SampleID int64 `json:"sample_id"`
}

// CloseCalls is a page of the review queue, the most useful first.
type CloseCalls struct {
	Total int         `json:"total"`
	Calls []CloseCall `json:"calls"`
}

// RecurringVoice is an unnamed person heard in several recordings. To name them, enrol the voices
// of the clips that were heard. To ignore them, correct any one of the voices with Ignore.
type RecurringVoice struct {
	ID         int64       `json:"id"`
	Days       int         `json:"days"`
	Recordings int         `json:"recordings"`
	Seconds    float64     `json:"seconds"`
	Clips      []VoiceClip `json:"clips"`
	// IgnoredBy holds the corrections to undo to list the voice again.
	IgnoredBy []int64 `json:"ignored_by,omitempty"`
}

// RecurringVoices is a page of recurring voices, those heard on most days first.
type RecurringVoices struct {
	Total  int              `json:"total"`
	Voices []RecurringVoice `json:"voices"`
}
