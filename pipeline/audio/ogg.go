package audio

import (
	"bytes"
	"io"
)

const (
	oggHeaderSize = 27
	maxOggPage    = 65307
	// oggOpening is enough of a stream's first page for its header and the start of its one packet.
	oggOpening = oggHeaderSize + 1 + 32
	// oggLinkOpening is more than any first page takes.
	oggLinkOpening = 256
)

// oggCuts returns the offsets at which a chained Ogg file changes its codec, its sample rate or its channels.
// ffmpeg itself follows a chain of links that are alike.
func oggCuts(file *io.SectionReader) (cuts []int64) {
	serial := func(page []byte) string { return string(page[min(14, len(page)):min(18, len(page))]) }
	first, tail := readAt(file, 0, oggOpening), readAt(file, max(0, file.Size()-maxOggPage), maxOggPage)
	if last := bytes.LastIndex(tail, []byte("OggS\x00")); last < 0 || serial(tail[last:]) == serial(first) {
		return nil
	}
	const step = 1 << 20
	known, previous := "", int64(0)
	for start := int64(0); start < file.Size(); start += step {
		data := readAt(file, start, step+oggOpening)
		for i := 0; ; i++ {
			// The flag 2 marks a stream's first page.
			found := bytes.Index(data[i:], []byte("OggS\x00\x02"))
			if i += found; found < 0 || i >= step || len(data)-i < oggHeaderSize+20 {
				break
			}
			offset, how := start+int64(i), oggCoding(data[i+oggHeaderSize+1:])
			if how == "" {
				continue
			}
			// The tracks of one link have their first pages next to each other. The first of them stands for the link.
			if known == "" || offset-previous > oggLinkOpening {
				if known != "" && how != known {
					cuts = append(cuts, offset)
				}
				known = how
			}
			previous = offset
		}
	}
	return cuts
}

// oggCoding returns the bytes of a stream's first packet that name its codec, channels and rate. It is empty if the
// stream is not audio.
func oggCoding(packet []byte) string {
	switch {
	case bytes.HasPrefix(packet, []byte("\x01vorbis")):
		return string(packet[:16])
	case bytes.HasPrefix(packet, []byte("OpusHead")):
		return string(packet[:10])
	case bytes.HasPrefix(packet, []byte("\x7fFLAC")) && len(packet) >= 31:
		return "FLAC" + string(packet[27:30])
	case bytes.HasPrefix(packet, []byte("Speex")):
		return "Speex"
	}
	return ""
}
