package audio

import (
	"io"
	"math"
)

const (
	// slack is how many seconds a time stamp may differ from the count of samples and still be ignored. Some
	// containers' stamps jitter by a frame or two.
	slack = 0.07
	// maxGap is the longest jump, in seconds, that counts as lost signal. A longer one means that the clock was
	// reset.
	maxGap = 3600
)

// timeline places decoded packets by their time stamps, so that a position in its bytes is a time in the recording.
// It fills gaps with silence and drops what lies before the start.
type timeline struct {
	packets   *matroskaReader
	rate      float64
	frameSize int64
	// frames is where the next packet goes, and zero the time stamp of frame 0. What lies before that is dropped.
	zero   float64
	frames int64
	// last is the previous packet's time stamp.
	last float64
	// afterSeek is set until the first packet after a seek, which must be placed by its time stamp alone.
	afterSeek bool
	// silence and sound are the bytes to give before the next packet.
	silence, sound int64
	broken         bool
}

// newTimeline begins at second from of a file whose first time stamp is start.
func newTimeline(packets *matroskaReader, start float64, from int64, afterSeek bool) *timeline {
	return &timeline{
		packets: packets, rate: float64(packets.layout.rate), frameSize: int64(packets.layout.frameSize()),
		zero: start + float64(from), frames: -from * int64(packets.layout.rate), last: math.Inf(-1), afterSeek: afterSeek,
	}
}

// clock is the time stamp that the next packet should have.
func (t *timeline) clock() float64 { return t.zero + float64(t.frames)/t.rate }

func (t *timeline) Read(p []byte) (int, error) {
	for t.silence == 0 && t.sound == 0 {
		if err := t.placePacket(); err != nil {
			return 0, err
		}
	}
	if t.silence > 0 {
		n := min(t.silence, int64(len(p)))
		clear(p[:n])
		t.silence -= n
		return int(n), nil
	}
	n, err := t.packets.input.Read(p[:min(t.sound, int64(len(p)))])
	t.sound -= int64(n)
	return n, err
}

func (t *timeline) placePacket() error {
	stamp, size, err := t.packets.nextPacket()
	if err != nil {
		return err
	}
	late := stamp - t.clock()
	switch {
	case t.afterSeek:
	case math.Abs(late) < slack:
		late = 0
	case math.Abs(late) > maxGap || stamp <= t.last:
		// The clock was reset. While the new clock is behind, ffmpeg repeats the last time stamp.
		t.zero, late, t.broken = t.zero+late, 0, true
	case late > 2*slack && !math.IsInf(t.last, -1):
		t.broken = true
	}
	t.last, t.afterSeek = stamp, false
	given := max(0, t.frames)
	first := t.frames + int64(math.Round(max(-MaxSeconds, min(late, MaxSeconds))*t.rate))
	dropped := min(max(0, given-first)*t.frameSize, size)
	t.silence, t.sound = max(0, first-given)*t.frameSize, size-dropped
	t.frames = max(t.frames, first+size/t.frameSize)
	if dropped > 0 {
		_, err = io.CopyN(io.Discard, t.packets.input, dropped)
	}
	return err
}
