package audio

import "math"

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
	// ignoreStamps is set where only the count of samples tells the time.
	ignoreStamps bool
	// stray is the latest time stamp that was found to be wrong.
	stray float64
	// silence counts the bytes to give before sound, which is the rest of the current packet.
	silence int64
	sound   []byte
	// gaps is set once signal was lost, and restarted once the clock was reset.
	gaps, restarted bool
}

// newTimeline begins at second from of a file whose first time stamp is start.
func newTimeline(packets *matroskaReader, start float64, from int64, afterSeek bool) *timeline {
	return &timeline{
		packets: packets, rate: float64(packets.layout.rate), frameSize: int64(packets.layout.frameSize()),
		zero: start + float64(from), frames: -from * int64(packets.layout.rate), last: math.Inf(-1), stray: math.Inf(-1), afterSeek: afterSeek,
	}
}

// clock is the time stamp that the next packet should have.
func (t *timeline) clock() float64 { return t.zero + float64(t.frames)/t.rate }

func (t *timeline) Read(p []byte) (int, error) {
	for t.silence == 0 && len(t.sound) == 0 {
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
	n := copy(p, t.sound)
	t.sound = t.sound[n:]
	return n, nil
}

// startsWithin reports whether the first packet lies before the start, by no more than some seconds.
func (t *timeline) startsWithin(seconds float64) bool {
	first, ok := t.packets.peek(0)
	return ok && first.stamp <= t.zero && first.stamp > t.zero-seconds
}

func (t *timeline) placePacket() error {
	next, ok := t.packets.peek(0)
	if !ok {
		return t.packets.err
	}
	late := next.stamp - t.clock()
	if late >= slack && t.packets.strayAhead() {
		t.stray = next.stamp
	}
	next = t.packets.take()
	switch {
	case t.afterSeek:
	case math.Abs(late) < slack:
		late = 0
	case t.ignoreStamps || next.stamp == t.stray:
		t.zero, late = t.zero+late, 0
	case math.Abs(late) > maxGap || next.stamp <= t.last:
		// The clock was reset. While the new clock is behind, ffmpeg repeats the last time stamp.
		t.zero, late, t.restarted = t.zero+late, 0, true
	case late > 2*slack && !math.IsInf(t.last, -1):
		t.gaps = true
	}
	t.last, t.afterSeek = next.stamp, false
	given, size := max(0, t.frames), int64(len(next.data))
	first := t.frames + int64(math.Round(max(-MaxSeconds, min(late, MaxSeconds))*t.rate))
	t.silence, t.sound = max(0, first-given)*t.frameSize, next.data[min(max(0, given-first)*t.frameSize, size):]
	t.frames = max(t.frames, first+size/t.frameSize)
	return nil
}
