package audio

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
)

// ffmpeg finds a time in MPEG audio by reading every frame before it, which over a network takes
// many seconds for a day's log. Most logs have a constant bit rate, so the frame can be computed.
const (
	// shortcutFrom is the time from which that is worth doing.
	shortcutFrom = 300
	// gridChecks is the number of frames that must lie where a constant rate puts them.
	gridChecks = 12
	// encoderDelay is what ffmpeg drops from the start of a file with an Info frame.
	encoderDelay = 1105
)

// mpegHeader is the first four bytes of a frame of MPEG-1 or MPEG-2 audio in Layer II or III.
type mpegHeader uint32

// sameCoding masks the sync word, the version, the layer, the bit rate and the sample rate.
const sameCoding mpegHeader = 0xFFFEFC00

var (
	kilobitsLayer2 = [16]int{0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384}
	kilobitsLayer3 = [16]int{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320}
	kilobitsMPEG2  = [16]int{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}
)

// mpegFrame describes the frames of a stream. size is their mean size in bytes, padding included.
type mpegFrame struct{ size, seconds, rate float64 }

func (h mpegHeader) frame() (mpegFrame, bool) {
	version, layer := h>>19&3, 4-h>>17&3
	rate, samples, kilobits := [4]int{44100, 48000, 32000}[h>>10&3], 1152, kilobitsLayer2
	if layer == 3 {
		kilobits = kilobitsLayer3
	}
	if version != 3 {
		rate, kilobits = rate/[3]int{4, 1, 2}[version], kilobitsMPEG2
		if layer == 3 {
			samples /= 2
		}
	}
	bitRate := 1000 * kilobits[h>>12&15]
	if h>>21 != 0x7FF || version == 1 || layer != 2 && layer != 3 || rate == 0 || bitRate == 0 {
		return mpegFrame{}, false
	}
	seconds := float64(samples) / float64(rate)
	return mpegFrame{size: float64(bitRate) / 8 * seconds, seconds: seconds, rate: float64(rate)}, true
}

// shortcut is a frame to start decoding at. The zero value is none.
type shortcut struct {
	offset int64
	// at is the frame's time, and length that of the whole file, in seconds.
	at, length float64
}

// findShortcut finds a frame shortly before a time, in the MPEG audio between the offsets start and end. It finds
// none unless the bit rate is constant up to there. It ignores read errors, which ffmpeg reports later.
func findShortcut(file io.ReaderAt, start, end int64, seconds float64) shortcut {
	start += tagSize(readAt(file, start, 10))
	headerAt := func(offset int64) mpegHeader {
		// Past the end of the file, the bytes are zero.
		return mpegHeader(binary.BigEndian.Uint32(readAt(file, offset, 4)[:4]))
	}
	frame, ok := headerAt(start).frame()
	if !ok {
		return shortcut{}
	}
	delay := 0.0
	if bytes.Contains(readAt(file, start, 42), []byte("Info")) {
		start += int64(frame.size) + int64(headerAt(start)>>9&1)
		delay = encoderDelay / frame.rate
	}
	coding := headerAt(start) & sameCoding
	if frame, ok = coding.frame(); !ok {
		return shortcut{}
	}
	target, offset := math.Floor(seconds/frame.seconds), int64(0)
	for check := 1.0; check <= gridChecks; check++ {
		mean := start + int64(math.Floor(target*check/gridChecks)*frame.size)
		for offset = mean - 1; headerAt(offset)&sameCoding != coding; offset++ {
			if offset > mean {
				return shortcut{}
			}
		}
	}
	return shortcut{offset: offset, at: target*frame.seconds - delay, length: float64(end-start)/frame.size*frame.seconds - delay}
}
