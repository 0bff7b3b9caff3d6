package audio

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/go-audio/wav"
)

const (
	// maxChunks limits the work on a file that holds nothing but chunk headers.
	maxChunks = 1000
	// maxChunkRead is the most that is read of any chunk but the audio.
	maxChunkRead = 64 << 10
	// Fewer than trailerSize unknown bytes after the audio are ignored. More are taken to be audio.
	trailerSize = 4096
)

// wavHeader holds the metadata of a RIFF, RIFX, RF64 or BW64 file. Its layout has no decode function if the file is
// not WAV, or has an encoding that is left to ffmpeg.
type wavHeader struct {
	layout           layout
	offset, dataSize int64
	tags             Tags
	damage           string
	// irregular is set unless the file is plain integer PCM with a correct header. go-audio/wav reads only
	// such files: it misreads others without an error, and a false size can make it allocate gigabytes.
	irregular bool
}

// wavParser walks the chunks. It keeps the first I/O error, after which reads are empty.
type wavParser struct {
	wavHeader
	file  io.ReaderAt
	size  int64
	order binary.ByteOrder
	// longSize is the audio's size by the ds64 chunk.
	longSize   int64
	haveFormat bool
	// padded is set for 24-bit samples in four bytes.
	padded bool
	err    error
}

func readWAVHeader(file io.ReaderAt, size int64) (wavHeader, error) {
	p := wavParser{file: file, size: size, order: binary.LittleEndian}
	magic := string(p.read(0, 12))
	if len(magic) < 12 || magic[8:] != "WAVE" {
		return wavHeader{}, p.err
	}
	switch magic[:4] {
	case "RIFF":
	case "RF64", "BW64":
		p.irregular = true
	case "RIFX":
		p.order, p.irregular = binary.BigEndian, true
	default:
		return wavHeader{}, nil
	}
	p.walk()
	switch {
	case p.err != nil:
		return wavHeader{}, p.err
	case !p.haveFormat || p.offset == 0:
		return wavHeader{}, fmt.Errorf("%w: its WAV header is damaged or cut short", ErrNotAudio)
	case p.layout.decode == nil:
		return p.wavHeader, nil
	case p.padded && p.paddedAbove():
		p.layout.decode = decoderFor(formatInteger, 3, p.order)
	}
	return p.wavHeader, p.layout.check()
}

// paddedAbove reports whether 24-bit samples are in the low three of their four bytes, as ALSA's tools write them.
// The standard puts them in the high three, which leaves the lowest byte zero.
func (p *wavParser) paddedAbove() bool {
	low := false
	for quarter := range int64(4) {
		skipped := (p.dataSize * quarter / 4) &^ 3
		for b := p.read(p.offset+skipped, p.dataSize-skipped); len(b) >= 4; b = b[4:] {
			if b[3] != 0 && b[3] != 0xFF {
				return false
			}
			low = low || b[0] != 0
		}
	}
	return low
}

func (p *wavParser) read(offset, size int64) []byte {
	if p.err != nil || offset >= p.size {
		return nil
	}
	data := make([]byte, min(size, p.size-offset, maxChunkRead))
	n, err := p.file.ReadAt(data, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		p.err = unavailable(err)
	}
	return data[:n]
}

// chunkAt reads a chunk's header, if there is what looks like one.
func (p *wavParser) chunkAt(offset int64) (id string, size int64, ok bool) {
	header := p.read(offset, 8)
	if len(header) < 8 {
		return "", 0, false
	}
	id = string(header[:4])
	printable := !strings.ContainsFunc(id, func(r rune) bool { return r < ' ' || r > '~' })
	return id, int64(p.order.Uint32(header[4:])), printable
}

// after is where the next chunk starts. Odd chunks are padded by one byte, which some writers forget.
func (p *wavParser) after(body, size int64) int64 {
	if size%2 == 0 {
		return body + size
	}
	if id, next, ok := p.chunkAt(body + size); ok && (id == "data" || body+size+8+next <= p.size) {
		return body + size
	}
	return body + size + 1
}

func (p *wavParser) walk() {
	offset := int64(12)
	for range maxChunks {
		id, size, ok := p.chunkAt(offset)
		if id == "" || !ok && p.offset > 0 {
			return
		}
		body := offset + 8
		switch id {
		case "fmt ":
			p.parseFormat(p.read(body, size))
		case "ds64":
			if sizes := p.read(body, size); len(sizes) >= 16 {
				p.longSize = int64(min(binary.LittleEndian.Uint64(sizes[8:]), math.MaxInt64))
			}
		case "data":
			if p.offset == 0 {
				p.measureData(body, size)
				size = p.dataSize
			}
		case "LIST":
			p.tags = p.tags.or(infoTags(p.read(body, size), p.order))
		case "id3 ", "ID3 ":
			p.tags = id3Tags(p.read(body, size)).or(p.tags)
		case "bext":
			p.tags = p.tags.or(bextTags(p.read(body, size)))
		case "cart":
			p.tags = cartTags(p.read(body, size)).or(p.tags)
		}
		offset = p.after(body, size)
		if p.offset == 0 && !p.irregular {
			p.irregular = offset%2 != 0 || offset > maxChunkRead || !libraryCanPass(id, p.read(body, size))
		}
	}
}

// libraryCanPass reports whether go-audio/wav safely gets past a chunk that lies before the audio. It trusts
// the counts in a smpl chunk and the sizes in a LIST chunk, and does not skip the padding between LIST entries.
func libraryCanPass(id string, chunk []byte) bool {
	if id != "LIST" {
		return id != "smpl" && (id != "fmt " || len(chunk) >= 16)
	}
	end := int64(4)
	for end+8 <= int64(len(chunk)) {
		end += 8 + int64(binary.LittleEndian.Uint32(chunk[end+4:]))
	}
	return end == int64(len(chunk))
}

func (p *wavParser) parseFormat(chunk []byte) {
	if len(chunk) < 16 || p.haveFormat {
		return
	}
	p.haveFormat = true
	format := p.order.Uint16(chunk)
	channels, validBits := int(p.order.Uint16(chunk[2:])), int(p.order.Uint16(chunk[14:]))
	width := (validBits + 7) / 8
	p.irregular = p.irregular || format != formatInteger || validBits%8 != 0 || width > 4 || p.offset > 0
	if format == formatExtensible && len(chunk) >= 28 {
		format, validBits = uint16(p.order.Uint32(chunk[24:])), int(p.order.Uint16(chunk[18:]))
	}
	// The frame's size tells 24 bits in three bytes from 24 bits in four.
	if width == 3 && int(p.order.Uint16(chunk[12:])) == 4*channels {
		width, p.irregular = 4, true
	}
	p.padded = format == formatInteger && width == 4 && validBits == 24 && p.order == binary.LittleEndian
	p.layout = layout{rate: int(p.order.Uint32(chunk[4:])), channels: channels, width: width, float: format == formatFloat}
	if width > 0 {
		p.layout.decode = decoderFor(format, width, p.order)
	}
}

// measureData finds how much audio there really is. A recorder that crashed leaves a size of 0, 0xFFFFFFFF or the
// last one that it wrote, and a plain RIFF size overflows at 4 GiB.
func (p *wavParser) measureData(body, stated int64) {
	if p.longSize > 0 {
		stated = p.longSize
	}
	present := p.size - body
	p.offset, p.dataSize = body, present
	switch {
	case stated == math.MaxUint32 && p.longSize == 0:
		p.damage = damageUnfinished
	case stated > present:
		p.damage = damageCutShort
	case stated == present || p.endsAudio(body, stated):
		p.dataSize = stated
	default:
		p.damage = damageUnfinished
	}
	p.irregular = p.irregular || p.damage != "" || p.longSize > 0
}

// endsAudio reports whether what follows the stated end is something other than more audio.
func (p *wavParser) endsAudio(body, stated int64) bool {
	next := p.after(body, stated)
	if id, size, ok := p.chunkAt(next); ok && (id == "LIST" || size <= p.size-next-8) {
		return true
	}
	return stated > 0 && (p.size-next < trailerSize || string(p.read(next, 3)) == "ID3")
}

// open starts to read the audio at a whole second.
func (h wavHeader) open(file io.ReaderAt, trackNumber int, from int64) (track, error) {
	if trackNumber > 1 {
		return track{}, fmt.Errorf("%w: track %d was asked for, and it has 1", ErrNoTrack, trackNumber)
	}
	frameSize := int64(h.layout.frameSize())
	seconds := float64(h.dataSize/frameSize) / float64(h.layout.rate)
	if seconds > MaxSeconds {
		return track{}, ErrTooLong
	}
	skipped := min(from*int64(h.layout.rate)*frameSize, h.dataSize)
	left := h.dataSize - skipped
	var data io.Reader = io.NewSectionReader(file, h.offset+skipped, left)
	if !h.irregular {
		// The section ends with the audio, or the library would read the padding byte after it as a sample.
		library := wav.NewDecoder(io.NewSectionReader(file, 0, h.offset+h.dataSize))
		err := library.FwdToPCM()
		if at, _ := library.Seek(skipped, io.SeekCurrent); err != nil || at != h.offset+skipped {
			return track{}, unavailable(cmp.Or(err, library.Err(), io.ErrUnexpectedEOF))
		}
		// PCMBuffer would also convert the samples, but reading with it takes nine times as long.
		data = library.PCMChunk
	}
	decoder := &wavDecoder{data: bufio.NewReaderSize(data, int(min(left, 128<<10))), left: left, damaged: h.damage}
	opened := track{decoder: decoder, layout: h.layout, seconds: seconds, tags: h.tags}
	if h.layout.float {
		opened.fullScale = measureFullScale(io.NewSectionReader(file, h.offset, h.dataSize), h.layout)
	}
	return opened, nil
}

type wavDecoder struct {
	data    io.Reader
	left    int64
	damaged string
}

func (d *wavDecoder) Read(p []byte) (int, error) {
	n, err := d.data.Read(p)
	d.left -= int64(n)
	switch {
	case err == nil || d.left == 0:
		return n, err
	case errors.Is(err, io.EOF):
		return n, errShrank
	}
	return n, unavailable(err)
}

func (d *wavDecoder) Close() error   { return nil }
func (d *wavDecoder) damage() string { return d.damaged }
