package audio

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
)

// maxOverlap is how many seconds a part may start before the end of the previous one, and still be on its clock.
const maxOverlap = 1

// joined reads a file's parts one after the other. They may differ in rate and channels, so each is mixed and resampled
// by a Stream of its own.
type joined struct {
	ctx context.Context
	// options choose the track and the channel in each part.
	options Options
	rest    []source
	stamped bool
	// unbroken is set if one clock runs through the file, so that parts can be skipped without being decoded.
	unbroken bool

	current *Stream
	// position is where the current part's next sample belongs, and given is where the next one to be read does.
	position, given int64
	// zero is the time stamp of position 0, by the latest part's clock.
	zero    float64
	started bool
	damaged string
	// refusal is the error of the first part that could not be read.
	refusal error
	buffer  []float32
	pending pending
}

// openJoined starts to read at a whole second.
func openJoined(ctx context.Context, parts []source, stamped bool, options Options, from int64) (track, error) {
	j := &joined{
		ctx: ctx, options: Options{Track: options.Track, Channel: options.Channel}, rest: parts, stamped: stamped,
		given: from * Rate, buffer: make([]float32, Rate/blocksPerSecond),
	}
	if stamped && from > 0 && options.Length > 0 {
		first, last := j.describe(parts[0]), j.describe(parts[len(parts)-1])
		j.unbroken = math.Abs(math.Remainder(last.start+last.seconds-first.start-options.Length, clockWrap)) < maxOverlap
	}
	if err := j.nextPart(); errors.Is(err, io.EOF) {
		return track{}, j.refusal
	} else if err != nil {
		return track{}, err
	}
	// Without a full read, the length is estimated from the sizes.
	part := parts[len(parts)-len(j.rest)-1]
	seconds := cmp.Or(options.Length, j.current.track.seconds*float64(part.size)/float64(part.end-part.start))
	return track{
		decoder: j, layout: layout{rate: Rate, channels: 1, width: 4, float: true, decode: decodeFloat32},
		seconds: min(seconds, MaxSeconds), tags: j.current.Tags(), channelChosen: true,
	}, nil
}

// describe returns a part's start and length. An error is left for when the part is read.
func (j *joined) describe(part source) track {
	opened, err := openTracks(j.ctx, part, j.options, 0)
	if err == nil {
		opened.Close()
	}
	return opened
}

// nextPart opens the next part that has the audio. The time of those that do not is silent.
func (j *joined) nextPart() error {
	for len(j.rest) > 0 {
		part := j.rest[0]
		j.rest = j.rest[1:]
		opened, err := openTracks(j.ctx, part, j.options, 0)
		if err == nil {
			if err = opened.checkChannel(j.options.Channel); err != nil {
				opened.Close()
			}
		}
		if err != nil && !errors.Is(err, ErrNotAudio) && !errors.Is(err, ErrNoTrack) {
			return err
		}
		if err == nil || opened.seconds > 0 {
			j.place(opened.start)
		}
		ahead := float64(j.given-j.position) / Rate
		switch {
		case err != nil:
			j.refusal = cmp.Or(j.refusal, err)
			// A part of a transport stream may rightly have no sound, and its clock keeps the time.
			if !j.stamped && errors.Is(err, ErrNotAudio) {
				j.damaged = cmp.Or(j.damaged, damageUndecodable)
			}
		case !j.unbroken || ahead < preroll:
			j.current = newStream(j.ctx, opened, j.options, 0)
			return nil
		case ahead > opened.seconds+preroll && len(j.rest) > 0:
			opened.Close()
		default:
			opened.Close()
			span := j.options
			span.Start, j.position = ahead, j.given
			j.current, err = openSource(j.ctx, part, span)
			return err
		}
		j.position += int64(opened.seconds * Rate)
	}
	return io.EOF
}

// place sets the position for a part that starts at a time stamp, by the rules of a timeline.
func (j *joined) place(start float64) {
	late := math.Remainder(start-j.zero-float64(j.position)/Rate, clockWrap)
	follows := j.started && j.stamped
	if follows && (late < -maxOverlap || late > maxOverlap) {
		j.damaged = cmp.Or(j.damaged, damageGaps)
	}
	if follows && late >= -maxOverlap && late <= maxGap {
		j.position += int64(math.Round(late * Rate))
	}
	j.zero, j.started = start-float64(j.position)/Rate, true
}

func (j *joined) Read(p []byte) (int, error) { return j.pending.read(p, j.readBlock) }

func (j *joined) readBlock() error {
	if j.current == nil {
		return j.nextPart()
	}
	block := j.buffer
	if j.position > j.given {
		block = block[:min(j.position-j.given, int64(len(block)))]
		clear(block)
	} else {
		n, err := j.current.Read(block)
		if errors.Is(err, io.EOF) {
			j.damaged = cmp.Or(j.damaged, j.current.Damage())
			return j.Close()
		} else if err != nil {
			return err
		}
		block = block[min(j.given-j.position, int64(n)):n]
		j.position += int64(n)
	}
	j.given += int64(len(block))
	j.pending = asBytes(block)
	return nil
}

func (j *joined) damage() string { return j.damaged }

// Close ends the current part.
func (j *joined) Close() (err error) {
	if j.current != nil {
		err, j.current = j.current.track.Close(), nil
	}
	return err
}
