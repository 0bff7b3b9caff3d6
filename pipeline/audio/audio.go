// Package audio reads any recording as a 16 kHz mono stream, with its tags and its fingerprint.
//
// WAV is decoded here and all else by ffmpeg. Both deliver the file's own rate and channels, which
// are then mixed and resampled by the same code, so a lossless conversion changes no sample.
package audio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// ReaderVersion changes whenever some file would be read differently: with other samples, or at other times. What
// was found in a file by an earlier version must then be checked against the file's new Fingerprint.
const ReaderVersion = 2

const (
	// Rate is the number of samples per second of every Stream.
	Rate = 16000
	// MaxSeconds is the length of the longest recording that is read.
	MaxSeconds = 72 * 3600

	minRate     = 1000
	maxRate     = 768000
	maxChannels = 128
)

// Every error of this package names the file and wraps one of these, or the context's error.
var (
	// ErrNeedsFFmpeg means that the file can be tried again once HaveFFmpeg is true.
	ErrNeedsFFmpeg = errors.New("needs ffmpeg, which is not on PATH; install it (apt install ffmpeg, brew install ffmpeg or winget install ffmpeg)")
	// ErrNotAudio means that trying again will not help unless the file changes.
	ErrNotAudio = errors.New("no audio that can be read")
	// ErrNoTrack means that the file lacks the track or the channel that Options ask for.
	ErrNoTrack = errors.New("no such track or channel")
	// ErrTooLong means longer than MaxSeconds.
	ErrTooLong = fmt.Errorf("longer than the limit of %d hours; split it", MaxSeconds/3600)
	// ErrUnavailable is a fault of the storage or the machine, so trying again can help.
	// The cause, such as fs.ErrNotExist, is wrapped too.
	ErrUnavailable = errors.New("cannot be read now")
)

// What Stream.Damage can say.
const (
	damageCutShort    = "it is cut short"
	damageUnfinished  = "its header was never finished"
	damageGaps        = "it has gaps"
	damageUndecodable = "parts of it cannot be decoded"
	damageBadTrack    = "one of its tracks cannot be decoded"
	damageLateTrack   = "a track that appears on the way was not read"
	damageManyTracks  = "it has more tracks than can be read together; choose one with the track setting"
	damageRival       = "another programme or language plays at the same time and was not read; choose it with the track setting"
)

var errShrank = fmt.Errorf("%w: it got shorter while it was read", ErrUnavailable)

// Options choose a part of a file. The zero value is all of it.
type Options struct {
	// Track and Channel count from 1. By default all tracks and channels are mixed. A Channel without a Track is one
	// of the first track.
	Track, Channel int
	// Start and End are in seconds; an End of 0 is the end of the file.
	Start, End float64
	// Length is the recording's length as a full read found it, or 0. It reveals a file whose time stamps restart, so
	// that seeking to Start by time stamp would go wrong. Without it, a format that allows that is decoded from its start.
	Length float64
}

func (o Options) check() error {
	if o.Track < 0 || o.Channel < 0 {
		return fmt.Errorf("%w: they count from 1", ErrNoTrack)
	}
	if !(o.Start >= 0 && o.Start <= MaxSeconds && (o.End == 0 || o.End > o.Start)) {
		return fmt.Errorf("%g to %g s is not a span of a recording", o.Start, o.End)
	}
	return nil
}

// Tags are a file's metadata. Dates are as they were written; package airdate parses them.
type Tags struct {
	Title string `json:"title,omitempty"`
	// Date was entered by a person or a logger as the date of the content.
	Date string `json:"date,omitempty"`
	// Origination is from the cart or bext chunk or the container's creation time. It is often
	// the day of a transfer or a conversion.
	Origination string `json:"origination,omitempty"`
	// Subtitles counts the subtitle tracks that are text; see ReadSubtitles.
	Subtitles int `json:"subtitles,omitempty"`
}

// or fills t's blanks from other.
func (t Tags) or(other Tags) Tags {
	return Tags{
		Title:       cmp.Or(t.Title, other.Title),
		Date:        cmp.Or(t.Date, other.Date),
		Origination: cmp.Or(t.Origination, other.Origination),
		Subtitles:   cmp.Or(t.Subtitles, other.Subtitles),
	}
}

// ReadAll returns the chosen part of a file in memory. Use it only for short audio.
func ReadAll(ctx context.Context, path string, options Options) ([]float32, error) {
	stream, err := Open(ctx, path, options)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	for stream.err == nil {
		stream.advance(true)
	}
	if !errors.Is(stream.err, io.EOF) {
		return nil, stream.err
	}
	return stream.ready, nil
}

// Samples is audio in memory as a pipeline.Source. Reading consumes it.
type Samples []float32

func (s *Samples) Read(samples []float32) (int, error) {
	if len(*s) == 0 {
		return 0, io.EOF
	}
	n := copy(samples, *s)
	*s = (*s)[n:]
	return n, nil
}

func unavailable(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}
