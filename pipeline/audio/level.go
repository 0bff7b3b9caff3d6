package audio

import (
	"io"
	"slices"

	"indexd/internal/vec"
)

const (
	// A float WAV file's level is measured on levelProbes blocks, spread over the file.
	levelProbes = 32
	// headroom allows for peaks above those that were measured.
	headroom = 2
	// After a peak, the limiter's gain rises by this factor for each block: 8 dB a second.
	release = 1.1
)

// limiter lowers float audio that is above full scale, which would otherwise be clipped. Field recorders write such
// files on purpose. The zero value leaves alone all that is within full scale.
type limiter struct {
	// fullScale is the level that the file's peaks are expected to stay under, if that is above 1.
	fullScale float32
	// held is the level that the previous block was divided by.
	held float32
}

func (l *limiter) apply(planes [][]float32) {
	l.held = max(1, l.fullScale, l.held/release)
	for _, plane := range planes {
		if level := peakOf(plane); level > l.held {
			l.held = level * release
		}
	}
	if l.held > 1 {
		for _, plane := range planes {
			vec.Scale(plane, 1/l.held)
		}
	}
}

// peakOf is the highest level that two samples in a row reach, or 1 if that is more. A single wild sample is a click.
func peakOf(samples []float32) float32 {
	peak := float32(1)
	for i, x := range samples {
		if x*x > peak*peak && i > 0 {
			peak = max(peak, min(max(x, -x), max(samples[i-1], -samples[i-1])))
		}
	}
	return peak
}

// measureFullScale finds a limiter's fullScale, so that one gain serves the whole file and each span of it. The loudest
// blocks do not count, since they may be garbage. It ignores read errors, which the decoder reports later.
func measureFullScale(data *io.SectionReader, l layout) float32 {
	size, frames := int64(l.frameSize()), data.Size()/int64(l.frameSize())
	raw := make([]byte, min(int64(l.rate/blocksPerSecond), frames, 1+(64<<10)/size)*size)
	plane, peaks := make([]float32, int64(len(raw))/size), make([]float32, levelProbes)
	for i := range peaks {
		_, _ = data.ReadAt(raw, (frames-int64(len(plane)))*int64(i)/levelProbes*size)
		for offset := 0; offset < min(l.frameSize(), len(raw)); offset += l.width {
			l.decode(plane, raw[offset:], l.frameSize())
			peaks[i] = max(peaks[i], peakOf(plane))
		}
	}
	slices.Sort(peaks)
	if usual := peaks[levelProbes-3]; usual > 1 {
		return headroom * usual
	}
	return 1
}
