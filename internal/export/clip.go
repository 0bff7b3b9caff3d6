package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"indexd/internal/contract"
	"indexd/internal/refusal"
	"indexd/pipeline/audio"
)

// Clip is a span of a recording as a 16 kHz mono WAV file, made on demand. A byte's offset gives its time, and the
// recording is decoded from there when the byte is read. So a player can seek exactly, whatever the recording's format
// and length.
type Clip struct {
	*io.SectionReader
	file *virtualWAV
}

// OpenClip opens the span from start to end, in seconds. An end of 0, or past the recording's, is
// the recording's end. The caller must Close the Clip.
func OpenClip(ctx context.Context, media contract.Media, start, end float64) (*Clip, error) {
	if end == 0 || end > media.Duration {
		end = media.Duration
	}
	if !(start >= 0 && end-start >= 1.0/audio.Rate) {
		return nil, &refusal.Error{Kind: refusal.ErrInvalid, Message: fmt.Sprintf(
			"%g to %g s is not a span of this recording, which is %.2f s long", start, end, media.Duration)}
	}
	first := int64(math.Round(start * audio.Rate))
	samples := int64(math.Round(end*audio.Rate)) - first
	file := &virtualWAV{
		header: audio.WAVHeader(samples),
		open: func(sample int64) (*audio.Stream, error) {
			return audio.Open(ctx, media.Path, audio.Options{
				Track: media.Track, Channel: media.Channel, Length: media.Duration,
				Start: float64(first+sample) / audio.Rate, End: end,
			})
		},
	}
	// Start decoding now, so that an unreadable file is reported before any of the clip is sent.
	if err := file.decodeFrom(0); err != nil {
		return nil, &refusal.Error{Kind: refusal.ErrOffline, Message: err.Error()}
	}
	return &Clip{io.NewSectionReader(file, 0, audio.WAVHeaderSize+samples*audio.WAVSampleSize), file}, nil
}

// Close ends the decoding.
func (c *Clip) Close() error {
	c.file.mu.Lock()
	defer c.file.mu.Unlock()
	return c.file.closeStream()
}

// virtualWAV is a header and the samples after it. Sequential reads share one decoder.
type virtualWAV struct {
	header []byte
	open   func(sample int64) (*audio.Stream, error)

	// mu is for http.ServeContent, which reads a request of several ranges in another goroutine.
	mu     sync.Mutex
	stream *audio.Stream
	// block holds decoded bytes, starting blockAt bytes after the header. The stream continues where it ends.
	block   []byte
	blockAt int64
	samples [audio.Rate / 4]float32
}

func (f *virtualWAV) ReadAt(p []byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	n := copy(p, f.header[min(offset, audio.WAVHeaderSize):])
	for n < len(p) {
		at := offset + int64(n) - audio.WAVHeaderSize
		blockEnd := f.blockAt + int64(len(f.block))
		var err error
		switch {
		case f.stream == nil:
			err = io.ErrClosedPipe
		case at < f.blockAt || at > blockEnd:
			err = f.decodeFrom(at / audio.WAVSampleSize)
		case at == blockEnd:
			err = f.decodeBlock()
		default:
			n += copy(p[n:], f.block[at-f.blockAt:])
		}
		if err != nil {
			return n, err
		}
	}
	return n, nil
}

func (f *virtualWAV) decodeFrom(sample int64) (err error) {
	if err := f.closeStream(); err != nil {
		return err
	}
	if f.stream, err = f.open(sample); err != nil {
		return err
	}
	f.block, f.blockAt = f.block[:0], sample*audio.WAVSampleSize
	if err := f.decodeBlock(); err != nil {
		return errors.Join(err, f.closeStream())
	}
	return nil
}

func (f *virtualWAV) decodeBlock() error {
	n, err := f.stream.Read(f.samples[:])
	if errors.Is(err, io.EOF) {
		// After a seek, a lossy file may end a little before the length that the header promised.
		clear(f.samples[:])
		n = len(f.samples)
	} else if err != nil {
		return err
	}
	f.blockAt += int64(len(f.block))
	f.block = audio.AppendPCM(f.block[:0], f.samples[:n])
	return nil
}

func (f *virtualWAV) closeStream() error {
	stream := f.stream
	if stream == nil {
		return nil
	}
	f.stream = nil
	return stream.Close()
}
