package contract

import (
	"time"

	"indexd/internal/span"
	"indexd/internal/timeline"
)

// SpeakerRef names a speaker.
type SpeakerRef struct {
	ID    int64  `json:"id"`
	Name  string `json:"name"`
	Group string `json:"group"`
}

// IDOrZero is 0 for a voice with no name, whose reference is nil.
func (r *SpeakerRef) IDOrZero() int64 {
	if r == nil {
		return 0
	}
	return r.ID
}

// Speaker is a person with a name. One with no samples is found only where a person named them.
type Speaker struct {
	SpeakerRef
	Aliases       []string `json:"aliases"`
	Note          string   `json:"note"`
	SampleCount   int      `json:"sample_count"`
	SampleSeconds float64  `json:"sample_seconds"`
	// Recordings and Seconds count each recording once, however often it was aired.
	Recordings int     `json:"recordings"`
	Seconds    float64 `json:"seconds"`
	// Version changes with the name, aliases, note and group. Send it with an edit, to have the edit
	// refused if someone else has made one meanwhile.
	Version string `json:"version"`
	// Merged are the speakers who were merged into this one, with the IDs that they had.
	Merged []SpeakerRef `json:"merged,omitempty"`
	// Samples is left out of lists.
	Samples []Sample `json:"samples,omitempty"`
}

// SpeakerList is a page of speakers, by name.
type SpeakerList struct {
	Total    int       `json:"total"`
	Speakers []Speaker `json:"speakers"`
}

// SpeakerEdit changes the fields that are not nil.
type SpeakerEdit struct {
	Name    *string   `json:"name,omitempty"`
	Aliases *[]string `json:"aliases,omitempty"`
	Note    *string   `json:"note,omitempty"`
	Group   *string   `json:"group,omitempty"`
	// Version, if it is given, must be the speaker's.
	Version string `json:"version,omitempty"`
}

// MergePreview says what a merge would do.
type MergePreview struct {
	// From is the speaker who would go. Result is the one who would stay, with the details and
	// samples of both, but with only their own talk time.
	From   Speaker `json:"from"`
	Result Speaker `json:"result"`
	// Corrections counts those that would move. Rejections counts those that would be cut or dropped,
	// because they only chose between the two speakers.
	Corrections int `json:"corrections"`
	Rejections  int `json:"rejections"`
}

// Sample is audio that a person enrolled for a speaker.
type Sample struct {
	ID        int64 `json:"id"`
	SpeakerID int64 `json:"speaker_id"`
	// Source is the name of the file that it came from.
	Source      string    `json:"source"`
	RecordingID int64     `json:"recording_id,omitempty"`
	Seconds     float64   `json:"seconds"`
	Added       time.Time `json:"added"`
	// HasAudio is false while the recording that it came from is offline.
	HasAudio bool `json:"has_audio"`
	// Withdrawn samples are not used, because corrections say that nearly all of them is someone
	// else. If less is, only that is left out, and Seconds does not count it.
	Withdrawn bool `json:"withdrawn"`
}

// Who picks a speaker by ID or else by name, and makes one if nobody has that name. A name that
// several share, or that differs from one only in accents or word order, is refused as a
// conflict that lists the speakers whom it may mean.
type Who struct {
	SpeakerID int64  `json:"speaker_id,omitempty"`
	Name      string `json:"name,omitempty"`
	// New makes another speaker, even if one has that name.
	New bool `json:"new,omitempty"`
}

// Clip is a piece of audio: a file, an indexed voice, or a span of a recording.
type Clip struct {
	// Path is a file on this machine. It is never taken from JSON, so that no request can name one.
	Path string `json:"-"`
	// Name stands for Path in messages, as an upload needs.
	Name        string `json:"-"`
	VoiceID     int64  `json:"voice_id,omitempty"`
	RecordingID int64  `json:"recording_id,omitempty"`
	// Spans limit a voice to some of its turns, as the lane of a Part needs.
	Spans []timeline.Span `json:"spans,omitempty"`
	// Start and End cut a span from a file or a recording. An End of 0 means to its end. Of a voice
	// they choose the part that becomes the sample, and all of it gets the name.
	Start float64 `json:"start,omitempty"`
	End   float64 `json:"end,omitempty"`
	// Turns, if there are any, are the parts of the file that an annotation gives to the speaker.
	Turns span.Set `json:"-"`
}

// Enrolment adds samples to one speaker. A clip of an indexed recording is also named there.
type Enrolment struct {
	Who
	Clips []Clip `json:"clips"`
}

// Enrolled says what became of an enrolment.
type Enrolled struct {
	// Speaker has ID 0 if every clip was refused and nobody was made.
	Speaker SpeakerRef `json:"speaker"`
	Created bool       `json:"created"`
	Samples []Sample   `json:"samples"`
	// Warnings point out clips that hold other voices, sound like someone else or unlike this
	// speaker, or were enrolled before.
	Warnings []string `json:"warnings"`
	// Refused holds a message for each clip that was not taken.
	Refused []string `json:"refused"`
	// Decisions are the IDs of the corrections that name the clips in their recordings. Undoing one
	// also removes its sample.
	Decisions []int64 `json:"decisions"`
}

// Imported counts what a library file added. What is already there is not added again.
type Imported struct {
	Speakers int      `json:"speakers"`
	Samples  int      `json:"samples"`
	Warnings []string `json:"warnings"`
}
