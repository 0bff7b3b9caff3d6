package audio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
)

// Audio moves in blocks of a tenth of a second, which stay in the processor's cache.
const blocksPerSecond = 10

// decoder yields a file's samples, as bytes in its layout.
type decoder interface {
	io.ReadCloser
	// damage says what was wrong with the part read so far, or is empty.
	damage() string
}

// pending is the rest of the block that a decoder made last.
type pending []byte

// read calls refill until there is something to give.
func (rest *pending) read(p []byte, refill func() error) (int, error) {
	for len(*rest) == 0 {
		if err := refill(); err != nil {
			return 0, err
		}
	}
	n := copy(p, *rest)
	*rest = (*rest)[n:]
	return n, nil
}

// track is an opened decoder and what is known before reading.
type track struct {
	decoder
	layout layout
	// start is the time stamp at which it begins.
	start, seconds float64
	tags           Tags
	subtitles      []subtitleDescription
	// further has the number of channels of each track after the first. Those are the last of the layout.
	further []int
	// fullScale is for the limiter.
	fullScale float32
	// channelChosen is set if the decoder has already applied Options.Channel.
	channelChosen bool
}

func (t track) checkChannel(channel int) error {
	if channel > t.layout.channels && !t.channelChosen {
		return fmt.Errorf("%w: channel %d was asked for, and it has %d", ErrNoTrack, channel, t.layout.channels)
	}
	return nil
}

// Stream is a file's audio at Rate, in mono. It is not safe for concurrent use.
type Stream struct {
	ctx   context.Context
	path  string
	file  *os.File
	track track
	// seconds is the expected length of the chosen span.
	seconds float64
	channel int

	raw       bytes.Buffer
	planes    [][]float32
	gate      *gate
	limiter   limiter
	mixer     *mixer
	resampler *resampler
	hasher    *hasher

	// skip and left count the samples before the span and in the rest of it.
	skip, left int64
	ready      []float32
	taken      int
	err        error
}

// Open starts to read a file, whose content decides its format. The caller must Close the Stream.
func Open(ctx context.Context, path string, options Options) (*Stream, error) {
	stream, err := open(ctx, path, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return stream, nil
}

func open(ctx context.Context, path string, options Options) (stream *Stream, err error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	// Opening a named pipe would block, so look first.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, unavailable(err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%w: it is not a regular file", ErrNotAudio)
	case info.Size() == 0:
		return nil, fmt.Errorf("%w: the file is empty", ErrNotAudio)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, unavailable(err)
	}
	// The file is closed again after an error or a panic.
	defer func() {
		if stream == nil {
			file.Close()
		}
	}()
	whole := source{file: file, size: info.Size(), end: info.Size()}
	if whole.path, err = filepath.Abs(path); err != nil {
		return nil, unavailable(err)
	}
	if whole.wav, err = readWAVHeader(file, whole.size); err != nil {
		return nil, err
	}
	if stream, err = startStream(ctx, options, func(from int64) (track, error) { return openFile(ctx, whole, options, from) }); err == nil {
		stream.path, stream.file = path, file
	}
	return stream, err
}

// openFile starts to decode at a whole second.
func openFile(ctx context.Context, whole source, options Options, from int64) (track, error) {
	if whole.wav.layout.decode != nil {
		return whole.wav.open(whole.file, options.Track, from)
	}
	if parts, stamped := findParts(whole); len(parts) > 1 {
		// A track that no part has may still be one by ffmpeg's count, in which each new PID is another track.
		if opened, err := openJoined(ctx, parts, stamped, options, from); !errors.Is(err, ErrNoTrack) {
			return opened, err
		}
	}
	opened, err := openTracks(ctx, whole, options, from)
	opened.tags = whole.wav.tags.or(opened.tags)
	return opened, err
}

// openSource opens a Stream within another, which keeps the file and names it in errors. The caller must Close its track.
func openSource(ctx context.Context, part source, options Options) (*Stream, error) {
	return startStream(ctx, options, func(from int64) (track, error) { return openTracks(ctx, part, options, from) })
}

// startStream makes a Stream of the track that open starts at the given second.
func startStream(ctx context.Context, options Options, open func(from int64) (track, error)) (stream *Stream, err error) {
	// Decoding starts on a whole second before the span. That fills the resampler's filter and keeps its
	// phase, so that spans join without a click.
	from := int64(max(0, options.Start-0.1))
	opened, err := open(from)
	if err != nil {
		return nil, err
	}
	// The track is closed again after an error or a panic.
	defer func() {
		if stream == nil {
			opened.Close()
		}
	}()
	if err := opened.checkChannel(options.Channel); err != nil {
		return nil, err
	}
	return newStream(ctx, opened, options, from), nil
}

// newStream takes a track that starts at the given second.
func newStream(ctx context.Context, track track, options Options, from int64) *Stream {
	first := int64(math.Round(options.Start * Rate))
	s := &Stream{
		ctx: ctx, track: track, limiter: limiter{fullScale: track.fullScale},
		seconds: max(0, track.seconds-options.Start),
		skip:    first - from*Rate, left: math.MaxInt64,
		mixer: newMixer(track.layout.rate), resampler: newResampler(track.layout.rate), hasher: newHasher(track.layout.rate),
	}
	if !track.channelChosen {
		s.channel = options.Channel
	}
	if len(track.further) > 0 {
		s.gate = newGate(track.layout, track.further)
	}
	if options.End > 0 && options.End <= MaxSeconds {
		s.left = int64(math.Round(options.End*Rate)) - first
		s.seconds = min(s.seconds, options.End-options.Start)
	}
	return s
}

// Close ends the reading and ffmpeg, if it runs.
func (s *Stream) Close() error {
	return errors.Join(s.track.Close(), s.file.Close())
}

// Tags are known from the start.
func (s *Stream) Tags() Tags { return s.track.tags }

// Duration is the expected length in seconds of what will be read, or 0 if the file does not say.
// Some formats give only an estimate; the number of samples read is the truth.
func (s *Stream) Duration() float64 { return s.seconds }

// Damage is empty for an undamaged file. Once the Stream has been read to its end, it says in a few words how the
// file is truncated or damaged, or which of its audio was not read.
func (s *Stream) Damage() string { return s.track.damage() }

// Read follows io.Reader's rules. Samples are between -1 and 1.
func (s *Stream) Read(samples []float32) (int, error) {
	n := 0
	for n < len(samples) {
		if s.taken == len(s.ready) {
			if s.err != nil {
				break
			}
			s.ready, s.taken = s.ready[:0], 0
			s.advance(true)
		}
		copied := copy(samples[n:], s.ready[s.taken:])
		s.taken += copied
		n += copied
	}
	if n == 0 && len(samples) > 0 {
		return 0, s.err
	}
	return n, nil
}

// Opening returns Fingerprint.Opening, for which it decodes a minute ahead. Nothing is consumed:
// Read then starts from the beginning as usual.
func (s *Stream) Opening() (string, error) {
	for s.err == nil && !s.hasher.opened() {
		s.advance(true)
	}
	if s.err != nil && !errors.Is(s.err, io.EOF) {
		return "", s.err
	}
	return s.hasher.fingerprint().Opening, nil
}

// Fingerprint identifies the audio of a Stream that was opened without a span. It decodes and
// discards what has not been read, which is several times faster than analysing it.
func (s *Stream) Fingerprint() (Fingerprint, error) {
	for s.err == nil {
		s.advance(false)
	}
	s.ready, s.taken = nil, 0
	if !errors.Is(s.err, io.EOF) {
		return Fingerprint{}, s.err
	}
	return s.hasher.fingerprint(), nil
}

// advance decodes and hashes one block. If keep is set, it also appends the block to ready. It sets err at the end.
func (s *Stream) advance(keep bool) {
	planes, err := s.decodeBlock()
	if err != nil && !errors.Is(err, io.EOF) {
		if s.err = err; s.path != "" {
			s.err = fmt.Errorf("%s: %w", s.path, err)
		}
		return
	}
	s.err = err
	if s.gate != nil {
		planes = s.gate.pass(planes)
	}
	s.hasher.add(planes)
	if !keep {
		return
	}
	if s.track.layout.float {
		s.limiter.apply(planes)
	}
	before := len(s.ready)
	s.ready = s.resampler.append(s.ready, s.mixer.mix(planes, err != nil), err != nil)
	fresh := s.ready[before:]
	if s.skip > 0 {
		skipped := min(s.skip, int64(len(fresh)))
		s.skip -= skipped
		fresh = fresh[:copy(fresh, fresh[skipped:])]
	}
	if int64(len(fresh)) >= s.left {
		fresh, s.err = fresh[:s.left], io.EOF
	}
	s.left -= int64(len(fresh))
	s.ready = s.ready[:before+len(fresh)]
	if s.track.layout.float || s.track.layout.rate != Rate {
		clip(fresh)
	}
}

// decodeBlock returns the chosen channels of the next block, with io.EOF if it is the last.
func (s *Stream) decodeBlock() ([][]float32, error) {
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	layout := s.track.layout
	if s.hasher.frames > MaxSeconds*int64(layout.rate) {
		return nil, ErrTooLong
	}
	if s.planes == nil {
		s.planes = make([][]float32, layout.channels)
		if s.channel > 0 {
			s.planes = s.planes[:1]
		}
	}
	// The buffer grows with what is really there, not with what a header claims.
	s.raw.Reset()
	_, err := io.CopyN(&s.raw, s.track, int64(layout.rate/blocksPerSecond*layout.frameSize()))
	frames := s.raw.Len() / layout.frameSize()
	for i := range s.planes {
		s.planes[i] = slices.Grow(s.planes[i][:0], frames)[:frames]
		if frames > 0 {
			layout.decode(s.planes[i], s.raw.Bytes()[(i+max(0, s.channel-1))*layout.width:], layout.frameSize())
		}
	}
	return s.planes, err
}

func clip(samples []float32) {
	for i, x := range samples {
		if x*x > 1 {
			samples[i] = max(-1, min(1, x))
		}
	}
}
