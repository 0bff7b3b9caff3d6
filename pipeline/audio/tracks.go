package audio

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
)

// maxTracks is the most tracks that are read together, each by an ffmpeg of its own.
const maxTracks = 64

// openTracks starts to decode, at a whole second, the track that options choose or else all that belong together.
// The first run of ffmpeg describes the file. It goes on to decode, unless that shows that other options are needed.
// Even with an error, the result tells the start and the length, if ffmpeg did.
func openTracks(ctx context.Context, from source, options Options, second int64) (opened track, err error) {
	want := decoding{track: max(1, options.Track), deep: isDeepFLAC(from.bytes()), seek: max(0, second-preroll)}
	if want.seek >= shortcutFrom {
		found := findShortcut(from.bytes(), from.wav.offset, cmp.Or(from.wav.offset+from.wav.dataSize, from.end-from.start), float64(want.seek))
		// If a full read found another length, the file has damage, and offsets cannot be computed from its bit rate.
		if options.Length == 0 || math.Abs(found.length-options.Length) < 0.1 {
			want.shortcut = found
		}
	}
	first := &ffmpegDecoder{ctx: ctx, source: from}
	all := &trackSet{decoders: []*ffmpegDecoder{first}}
	// This also stops ffmpeg after a panic.
	defer func() {
		if opened.decoder == nil {
			all.Close()
		}
	}()
	if err := first.run(want); err != nil {
		return track{}, err
	}
	input := first.process.describe()
	opened = track{start: input.start, seconds: cmp.Or(want.shortcut.length, input.seconds), tags: input.tags, subtitles: input.subtitles}
	numbers := []int{want.track}
	if options.Track == 0 && len(input.tracks) > 1 {
		if numbers, all.unread, err = chooseTracks(ctx, from, input, options.Channel > 0); err != nil {
			return opened, err
		}
	}
	if opened.seconds > MaxSeconds {
		opened.seconds = 0
	}
	if err := all.begin(want.suit(input, options.Length), numbers, second); err != nil {
		return opened, err
	}
	opened.start, opened.layout = first.start, all.layout()
	if err := opened.layout.check(); err != nil {
		return opened, err
	}
	if !input.splitChannels() {
		for _, d := range all.decoders[1:] {
			opened.further = append(opened.further, d.layout.channels)
		}
	}
	opened.decoder = all
	return opened, nil
}

// trackSet gives the channels of several tracks side by side, each at its own time. A track that has ended is silent.
type trackSet struct {
	decoders []*ffmpegDecoder
	// unread says why some track is missing.
	unread string
	ended  []bool
	// block holds frames of all the tracks, and single those of one.
	block, single []byte
	pending       pending
}

// begin starts the tracks with the given numbers, at the sample rate of the first that can be decoded.
func (s *trackSet) begin(want decoding, numbers []int, from int64) error {
	first := s.decoders[0]
	for {
		want.track, numbers = numbers[0], numbers[1:]
		err := first.begin(want, from)
		if err == nil {
			break
		}
		if !errors.Is(err, ErrNotAudio) || len(numbers) == 0 {
			return err
		}
		s.unread = damageBadTrack
	}
	want.rate = first.layout.rate
	for _, want.track = range numbers {
		d := &ffmpegDecoder{ctx: first.ctx, source: first.source}
		s.decoders = append(s.decoders, d)
		if err := d.run(want); err != nil {
			return err
		}
	}
	for _, d := range slices.Clone(s.decoders[1:]) {
		if err := d.begin(d.asked, from); errors.Is(err, ErrNotAudio) {
			d.Close()
			s.decoders, s.unread = slices.DeleteFunc(s.decoders, func(other *ffmpegDecoder) bool { return other == d }), damageBadTrack
		} else if err != nil {
			return err
		}
	}
	s.ended = make([]bool, len(s.decoders))
	return nil
}

func (s *trackSet) layout() layout {
	all := s.decoders[0].layout
	for _, d := range s.decoders[1:] {
		all.channels += d.layout.channels
	}
	return all
}

func (s *trackSet) Read(p []byte) (int, error) {
	if len(s.decoders) == 1 {
		return s.decoders[0].Read(p)
	}
	return s.pending.read(p, s.readBlock)
}

func (s *trackSet) readBlock() error {
	all := s.layout()
	frames, step := all.rate/blocksPerSecond, all.frameSize()
	s.block = append(s.block[:0], make([]byte, frames*step)...)
	longest, offset := 0, 0
	for i, d := range s.decoders {
		size := d.layout.frameSize()
		if !s.ended[i] {
			s.single = slices.Grow(s.single[:0], frames*size)
			n, err := io.ReadFull(d, s.single[:frames*size])
			// The decoder's own errors are wrapped, so these two come only of its end.
			if s.ended[i] = err == io.EOF || err == io.ErrUnexpectedEOF; err != nil && !s.ended[i] { //nolint:errorlint // See above.
				return err
			}
			for frame := range n / size {
				copy(s.block[frame*step+offset:], s.single[frame*size:(frame+1)*size])
			}
			longest = max(longest, n/size)
		}
		offset += size
	}
	if s.pending = s.block[:longest*step]; longest == 0 {
		return io.EOF
	}
	return nil
}

// damage is the first that any track has. One track may be shorter than the file.
func (s *trackSet) damage() string {
	short := 0
	for _, d := range s.decoders {
		if damage := d.damage(); damage == damageCutShort {
			short++
		} else if damage != "" {
			return damage
		}
	}
	if short == len(s.decoders) && s.unread == "" {
		return damageCutShort
	}
	return s.unread
}

func (s *trackSet) Close() error {
	for _, d := range s.decoders {
		d.Close()
	}
	return nil
}
