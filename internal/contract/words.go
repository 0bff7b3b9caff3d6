package contract

import (
	"time"

	"indexd/internal/timeline"
)

// Coverage says how much of some talk has words.
type Coverage struct {
	Seconds            float64 `json:"seconds"`
	TranscribedSeconds float64 `json:"transcribed_seconds"`
}

// CoverageOf takes milliseconds.
func CoverageOf(talk, withoutWords int64) Coverage {
	return Coverage{float64(talk) / 1000, float64(talk-withoutWords) / 1000}
}

// Transcript is what is said in a recording, with current names.
type Transcript struct {
	// Source is the subtitle file, or the file with the subtitle track, that supplied it. It is empty for recognised words.
	Source string `json:"source"`
	Coverage
	// Requested is set while a person's request to transcribe all of the recording waits.
	Requested bool      `json:"requested"`
	Passages  []Passage `json:"passages"`
	// Corrections are the latest first.
	Corrections []TextCorrection `json:"corrections"`
}

// NoLane is the Label of words that lie in no turn.
const NoLane = "unknown"

// Passage is what one person says without a break, in at most 10 seconds.
type Passage struct {
	timeline.Span
	Text string `json:"text"`
	// Label is that of the lane that says it, or NoLane.
	Label   string      `json:"label"`
	Speaker *SpeakerRef `json:"speaker"`
	// VoiceID is set for a voice with no name.
	VoiceID int64 `json:"voice_id,omitempty"`
	// CorrectionID is set if a person typed the text.
	CorrectionID int64 `json:"correction_id,omitempty"`
}

// TextEdit says what was said in a span, which is usually a passage's. An empty Text takes the words away.
type TextEdit struct {
	RecordingID int64 `json:"recording_id"`
	timeline.Span
	Text string `json:"text"`
	// Was, if it is given, must be the text that the span has now. So an edit is refused if someone else has made one meanwhile.
	Was *string `json:"was,omitempty"`
}

// TextCorrection is a TextEdit that has been stored.
type TextCorrection struct {
	ID          int64 `json:"id"`
	RecordingID int64 `json:"recording_id"`
	timeline.Span
	Text string    `json:"text"`
	Made time.Time `json:"made"`
}

// Transcribe asks for the words of one recording, or of one speaker in every recording, before all others.
type Transcribe struct {
	RecordingID int64 `json:"recording_id,omitempty"`
	SpeakerID   int64 `json:"speaker_id,omitempty"`
}

// Requested is the talk that a Transcribe has put first. The rest has its words already, or no audio.
type Requested struct {
	Recordings int     `json:"recordings"`
	Seconds    float64 `json:"seconds"`
}

// Recognition is the state of speech recognition.
type Recognition struct {
	Model string `json:"model"`
	// Recordings have Seconds of talk that wait, the active ones included.
	Recordings int         `json:"recordings"`
	Seconds    float64     `json:"seconds"`
	Active     []ActiveJob `json:"active"`
	// DoneSeconds of talk were recognised since the queue was last empty.
	DoneSeconds float64 `json:"done_seconds"`
	// SecondsLeft is an estimate, or null while there is none.
	SecondsLeft *float64 `json:"seconds_left"`
}
