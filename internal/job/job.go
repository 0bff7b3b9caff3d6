// Package job is what a worker does with one file, in this process or on another machine. A file goes
// through stages, each of which is one Job. The ingest and words packages decide which stages it needs.
package job

import (
	"errors"
	"fmt"
	"log/slog"

	"indexd/internal/parallel"
	"indexd/internal/recognition"
	"indexd/pipeline"
	"indexd/pipeline/audio"
)

// Stage is what a Job finds out. The early ones are cheap, and tell whether the audio is already known.
type Stage int

// The stages, in order.
const (
	// Opening reads a minute, for Fingerprint.Opening.
	Opening Stage = iota
	// Fingerprint decodes everything, for the whole Fingerprint.
	Fingerprint
	// Analysis also finds the voices.
	Analysis
	// Subtitles reads the text tracks. It and the next stage come later, each by itself.
	Subtitles
	// Words recognises some of the speech.
	Words
)

// Job is one stage of reading one file. It and its result are plain data, so it can run on any machine.
type Job struct {
	Path     string            `json:"path"`
	Track    int               `json:"track"`
	Channel  int               `json:"channel"`
	Settings pipeline.Settings `json:"settings"`
	Model    string            `json:"model"`
	Stage    Stage             `json:"stage"`
	// The rest is for the stages after Analysis. Length is the recording's, in seconds.
	Length      float64             `json:"length"`
	Whisper     string              `json:"whisper"`
	Recognition recognition.Request `json:"recognition"`
}

// Result holds what the job's Stage asked for, or else a Fault.
type Result struct {
	Tags        audio.Tags            `json:"tags"`
	Fingerprint audio.Fingerprint     `json:"fingerprint"`
	Damage      string                `json:"damage,omitempty"`
	Analysis    *pipeline.Analysis    `json:"analysis,omitempty"`
	Subtitles   []audio.SubtitleTrack `json:"subtitles,omitempty"`
	Words       *recognition.Result   `json:"words,omitempty"`
	Fault       *Fault                `json:"fault,omitempty"`
}

// Fault says why a file could not be read, and what can help.
type Fault struct {
	Reason string `json:"reason"`
	Remedy Remedy `json:"remedy"`
}

// Remedy decides when a file is tried again.
type Remedy string

// The remedies.
const (
	// TryLater is for faults of the storage, the machine or the model.
	TryLater Remedy = "later"
	// InstallFFmpeg waits until ffmpeg is there.
	InstallFFmpeg Remedy = "ffmpeg"
	// SetAside waits until the file changes, or a person asks.
	SetAside Remedy = "none"
)

// FaultOf describes an error that came of reading a file.
func FaultOf(path string, err error) *Fault {
	if crash, panicked := errors.AsType[*parallel.Panic](err); panicked {
		slog.Error("the analysis crashed", "path", path, "error", crash.Value, "stack", string(crash.Stack))
		return &Fault{fmt.Sprintf("%s: the analysis failed with an %v", path, crash), SetAside}
	}
	switch {
	case errors.Is(err, audio.ErrNeedsFFmpeg):
		return &Fault{err.Error(), InstallFFmpeg}
	case errors.Is(err, audio.ErrNotAudio), errors.Is(err, audio.ErrNoTrack), errors.Is(err, audio.ErrTooLong):
		return &Fault{err.Error(), SetAside}
	}
	return &Fault{err.Error(), TryLater}
}
