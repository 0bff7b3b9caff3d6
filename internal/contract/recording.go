package contract

import (
	"time"

	"indexd/internal/timeline"
)

// Recording is all that is known of one piece of audio, with current names.
type Recording struct {
	ID       int64   `json:"id"`
	Duration float64 `json:"duration"`
	// Damage says what is wrong with a file that was indexed only as far as it goes.
	Damage    string `json:"damage"`
	AudioGone bool   `json:"audio_gone"`
	// OlderModel is set until the current model has analysed the recording.
	OlderModel bool `json:"older_model"`
	// Airings is never empty. The earliest is first.
	Airings []Airing `json:"airings"`
	// Lanes are in the order in which they are first heard. The turns of two lanes overlap where
	// two people talk at once.
	Lanes []Lane          `json:"lanes"`
	Music []timeline.Span `json:"music"`
	// Loudness has a value per second: decibels above -96 dBFS. In JSON it is base64.
	Loudness []byte `json:"loudness"`
	// Decisions are the corrections that are not undone, the latest first.
	Decisions []Decision `json:"decisions"`
	// Transcript is left out if the recording has no words, and nobody has asked for them.
	Transcript *Transcript `json:"transcript,omitempty"`
}

// Lane is a voice, or the part of it that goes by one name once corrections are applied.
type Lane struct {
	// VoiceID is 0 for time that a person named across several voices, or where no voice was found.
	// Each turn has its own.
	VoiceID int64 `json:"voice_id"`
	// Label is the speaker's name, or unknown-N. N is the voice's place among all voices, so corrections do not change it.
	Label      string      `json:"label"`
	Speaker    *SpeakerRef `json:"speaker"`
	Confidence float64     `json:"confidence"`
	Confirmed  bool        `json:"confirmed"`
	// Suggested is a close call for an unknown voice. Confidence is then the suggestion's.
	Suggested *SpeakerRef `json:"suggested"`
	Ignored   bool        `json:"ignored"`
	// Part is set when the voice has other lanes too. Correct such a lane by its VoiceID and its turns, as Spans.
	Part    bool            `json:"part"`
	Seconds float64         `json:"seconds"`
	Turns   []timeline.Turn `json:"turns"`
}

// RecordingList is a page of airings.
type RecordingList struct {
	Total   int      `json:"total"`
	Airings []Airing `json:"airings"`
	Caveats
}

// Media says how to decode a recording.
type Media struct {
	Path           string
	Track, Channel int
	Duration       float64
}

// The actions of a Correction.
const (
	// Confirm and Reject are about the speaker in Who, or else about the present label or suggestion.
	Confirm = "confirm"
	Reject  = "reject"
	// Assign gives the speech to Who. A new name makes a speaker with no samples.
	Assign = "assign"
	// Nobody keeps every name off the speech.
	Nobody = "nobody"
	// Ignore keeps a voice, and those linked to it, out of the recurring voices.
	Ignore = "ignore"
)

// Correction says who speaks in a whole voice, or in spans of a recording. Where two people talk at once it
// means one of them: the voice, if one is given with the spans.
type Correction struct {
	Action      string          `json:"action"`
	VoiceID     int64           `json:"voice_id,omitempty"`
	RecordingID int64           `json:"recording_id,omitempty"`
	Spans       []timeline.Span `json:"spans,omitempty"`
	Who
}

// Decision is the API's name for a correction that has been stored.
type Decision struct {
	ID          int64           `json:"id"`
	RecordingID int64           `json:"recording_id"`
	Action      string          `json:"action"`
	Speaker     *SpeakerRef     `json:"speaker"`
	Spans       []timeline.Span `json:"spans"`
	Made        time.Time       `json:"made"`
}

// AiringEdit corrects the fields that are not nil. An empty one takes the correction back.
type AiringEdit struct {
	Aired *string `json:"aired,omitempty"`
	Title *string `json:"title,omitempty"`
	// Version, if it is given, must be the airing's.
	Version string `json:"version,omitempty"`
}

// DatesImported says what a CSV of dates and titles changed, or would change.
type DatesImported struct {
	// ID undoes the import. It is 0 for a dry run, and if nothing changed.
	ID int64 `json:"id"`
	// Corrected counts the rows that were applied. Changes has those of them that made a difference.
	Corrected int          `json:"corrected"`
	Changes   []DateChange `json:"changes"`
	// Refused holds a message, with its line, for each row that was not applied.
	Refused []string `json:"refused"`
	// DateColumn and TitleColumn are the headings that were read, and UnusedColumns those that were not.
	DateColumn    string   `json:"date_column"`
	TitleColumn   string   `json:"title_column"`
	UnusedColumns []string `json:"unused_columns"`
}

// DateChange is what one row does to an airing.
type DateChange struct {
	Line     int    `json:"line"`
	Path     string `json:"path"`
	OldAired string `json:"old_aired"`
	Aired    string `json:"aired"`
	OldTitle string `json:"old_title"`
	Title    string `json:"title"`
	// Overrides is set if the row replaces a date or a title that a person entered before.
	Overrides bool `json:"overrides"`
}

// DateImport is an import that can be undone.
type DateImport struct {
	ID   int64     `json:"id"`
	Made time.Time `json:"made"`
	// Files counts those that it changed.
	Files int `json:"files"`
}

// DatesUndone says what undoing an import did.
type DatesUndone struct {
	// Restored counts files.
	Restored int `json:"restored"`
	// Kept lists the files whose date or title was corrected again after the import, and stays so.
	Kept []string `json:"kept"`
}
