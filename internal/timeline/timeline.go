// Package timeline declares the spans and turns that the pipeline finds, that users see, and that
// annotations and exports hold. Times are in seconds from the start of the recording.
package timeline

// Span is a stretch of a recording.
type Span struct {
	Start float64 `json:"start"`
	End   float64 `json:"end"`
}

// Seconds is the span's length.
func (s Span) Seconds() float64 { return s.End - s.Start }

// Overlaps reports whether two spans share some time.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// Turn is one stretch of one person speaking, across their own short pauses.
type Turn struct {
	Span
	// Label says who speaks, in an annotation such as an RTTM file.
	Label string `json:"-"`
	// VoiceID is set for a turn in the archive, unless a person named a span in which no voice was found.
	VoiceID   int64 `json:"voice_id,omitempty"`
	Confirmed bool  `json:"confirmed,omitempty"`
	// Narrow is set for telephone-band speech, and MusicBed for speech over music.
	Narrow   bool `json:"narrow,omitempty"`
	MusicBed bool `json:"music_bed,omitempty"`
	// Text is what is said, in a search for words and in the export of a search. Marks are the parts of it that
	// match, each from one Unicode code point up to another, counted from 0.
	Text  string   `json:"text,omitempty"`
	Marks [][2]int `json:"marks,omitempty"`
}

// Labelled makes a turn of an annotation.
func Labelled(start, end float64, label string) Turn {
	return Turn{Span: Span{start, end}, Label: label}
}
