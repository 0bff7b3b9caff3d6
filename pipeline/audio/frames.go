package audio

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"strconv"
)

// MP2, MP3 and raw AAC (ADTS) files are rows of frames, with tags before and after them.

// adtsFrame returns the size and the sample rate's code of the AAC frame that data starts with. The size is 0 for none.
func adtsFrame(data []byte) (size, rate int) {
	const headerSize = 7
	if len(data) < headerSize || data[0] != 0xFF || data[1]&0xF6 != 0xF0 {
		return 0, 0
	}
	if size = int(binary.BigEndian.Uint32(data[3:]) >> 13 & 0x1FFF); size < headerSize {
		return 0, 0
	}
	return size, int(data[2] >> 2 & 15)
}

// adtsCoding finds the next AAC frame that is followed by more of its sample rate.
func adtsCoding(file io.ReaderAt, offset int64) codings {
	const inARow = 4
	data := readAt(file, offset, 16<<10)
	for first := range data {
		size, rate := adtsFrame(data[first:])
		for i, count := first, 1; size > 0 && i+size < len(data); count++ {
			if count == inARow {
				return codings{0: {strconv.Itoa(rate), offset + int64(first)}}
			}
			i += size
			var next int
			if size, next = adtsFrame(data[i:]); next != rate {
				break
			}
		}
	}
	return nil
}

// tagSize is the size of the ID3 or APE tag that data starts with, or 0.
func tagSize(data []byte) int64 {
	switch {
	case len(data) >= 10 && bytes.HasPrefix(data, []byte("ID3")):
		footer := 10 * int64(data[5]>>4&1)
		return 10 + syncSafe(data[6:]) + footer
	case len(data) >= 16 && bytes.HasPrefix(data, []byte("APETAGEX")):
		return 32 + int64(binary.LittleEndian.Uint32(data[12:]))
	case bytes.HasPrefix(data, []byte("TAG")):
		return 128
	}
	return 0
}

// cleanlyJoined reports whether a file is whole frames and tags, with a tag after some frame. ffmpeg takes the tags
// between files that were joined for frames that it cannot decode.
func cleanlyJoined(file io.Reader) bool {
	input := bufio.NewReaderSize(file, 128<<10)
	for framed, joined := false, false; ; {
		data, err := input.Peek(16)
		if len(data) < 4 {
			return joined && len(data) == 0 && err == io.EOF //nolint:errorlint // Peek does not wrap it.
		}
		size := int(tagSize(data))
		header := mpegHeader(binary.BigEndian.Uint32(data))
		if size > 0 {
			joined = joined || framed
		} else if frame, ok := header.frame(); ok {
			size, framed = int(frame.size+1e-6)+int(header>>9&1), true
		} else {
			size, _ = adtsFrame(data)
			framed = true
		}
		if _, err := input.Discard(size); size == 0 || err != nil {
			return false
		}
	}
}
