package audio

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/bits"
	"slices"
)

// The elements of Matroska that ffmpeg's output needs.
const (
	elementSegment     = 0x18538067
	elementTracks      = 0x1654AE6B
	elementTrackEntry  = 0xAE
	elementAudio       = 0xE1
	elementRate        = 0xB5
	elementChannels    = 0x9F
	elementCluster     = 0x1F43B675
	elementClusterTime = 0xE7
	elementBlockGroup  = 0xA0
	elementBlock       = 0xA1
	elementSimpleBlock = 0xA3
)

// maxPacket is more bytes than any codec's frame decodes to.
const maxPacket = 64 << 20

var errMatroska = errors.New("ffmpeg's output is malformed")

// matroskaReader reads what ffmpeg writes: one track of PCM, stamped in milliseconds.
type matroskaReader struct {
	input       *bufio.Reader
	layout      layout
	clusterTime int64
	// ahead are packets that have been read but not taken. The last one may lie in input's buffer.
	ahead []packet
	err   error
}

// packet is some samples and their time stamp in seconds.
type packet struct {
	stamp float64
	data  []byte
}

// readHeader reads up to the first packet. A span past the end of the file has none.
func (m *matroskaReader) readHeader(float bool) (layout, error) {
	m.layout = layout{width: 2, decode: decoderFor(formatInteger, 2, binary.LittleEndian)}
	if float {
		m.layout = layout{width: 4, float: true, decode: decodeFloat32}
	}
	for m.layout.rate == 0 || m.layout.channels == 0 {
		size, err := m.step()
		if err != nil {
			return layout{}, err
		}
		if size > 0 {
			return layout{}, errMatroska
		}
	}
	return m.layout, nil
}

// peek returns the packet that comes after i others. If there is none, err says why.
func (m *matroskaReader) peek(i int) (packet, bool) {
	for len(m.ahead) <= i && m.err == nil {
		m.err = m.readPacket()
	}
	if len(m.ahead) <= i {
		return packet{}, false
	}
	return m.ahead[i], true
}

// take removes the packet that peek has returned. Its data is valid until the next peek.
func (m *matroskaReader) take() packet {
	first := m.ahead[0]
	m.ahead = slices.Delete(m.ahead, 0, 1)
	return first
}

// strayAhead reports whether the next packet's time stamp is a stray one: the two after it are no later. ffmpeg 5 makes
// such a stamp where the sample rate rises, and repeats it until the true time has caught up.
func (m *matroskaReader) strayAhead() bool {
	first, _ := m.peek(0)
	third, ok := m.peek(2)
	// Very short packets can rightly have the same stamp.
	return ok && third.stamp <= first.stamp && len(first.data)/m.layout.frameSize() > m.layout.rate/1000
}

func (m *matroskaReader) readPacket() (err error) {
	if last := len(m.ahead) - 1; last >= 0 {
		m.ahead[last].data = slices.Clone(m.ahead[last].data)
	}
	var size int64
	for size == 0 {
		if size, err = m.step(); err != nil {
			return err
		}
	}
	// A block opens with its track, its time within the cluster and its flags.
	header, err := m.input.Peek(4)
	if err != nil || size < 4 || size > maxPacket {
		return errMatroska
	}
	stamp := float64(m.clusterTime+int64(int16(binary.BigEndian.Uint16(header[1:])))) / 1000
	_, _ = m.input.Discard(4) // They have been peeked at.
	data, err := m.input.Peek(int(size - 4))
	if errors.Is(err, bufio.ErrBufferFull) {
		data = make([]byte, size-4)
		_, err = io.ReadFull(m.input, data)
	} else if err == nil {
		_, err = m.input.Discard(len(data))
	}
	if err == nil {
		m.ahead = append(m.ahead, packet{stamp, data})
	}
	return err
}

// step reads one element. For a block it returns the size and leaves the content unread.
func (m *matroskaReader) step() (blockSize int64, err error) {
	id, _, err := m.readVarint()
	if err != nil {
		return 0, err
	}
	marked, width, err := m.readVarint()
	if err != nil {
		return 0, err
	}
	size := int64(marked &^ (1 << (7 * width)))
	var value uint64
	switch id {
	case elementSegment, elementTracks, elementTrackEntry, elementAudio, elementCluster, elementBlockGroup:
	case elementBlock, elementSimpleBlock:
		return size, nil
	case elementRate:
		value, err = m.readUint(0, size)
		m.layout.rate = int(min(math.Float64frombits(value), math.MaxInt32))
	case elementChannels:
		value, err = m.readUint(0, size)
		m.layout.channels = int(min(value, math.MaxInt32))
	case elementClusterTime:
		value, err = m.readUint(0, size)
		m.clusterTime = int64(value)
	default:
		_, err = io.CopyN(io.Discard, m.input, size)
	}
	return 0, err
}

// readVarint returns a number with the bit that marks its width still set.
func (m *matroskaReader) readVarint() (value uint64, width int, err error) {
	first, err := m.input.ReadByte()
	if err != nil {
		return 0, 0, err
	}
	if first == 0 {
		return 0, 0, errMatroska
	}
	width = bits.LeadingZeros8(first) + 1
	value, err = m.readUint(uint64(first), int64(width-1))
	return value, width, err
}

// readUint shifts count more bytes into value.
func (m *matroskaReader) readUint(value uint64, count int64) (uint64, error) {
	for range count {
		b, err := m.input.ReadByte()
		if err != nil {
			return 0, err
		}
		value = value<<8 | uint64(b)
	}
	return value, nil
}
