package audio

import (
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
)

// This file reads just enough of an MPEG transport stream (ISO/IEC 13818-1) to tell where its audio changes.

const (
	packetSize = 188
	syncByte   = 0x47
	// tableReach is the most bytes that are searched for the programme tables, which repeat several times a second.
	tableReach = 1 << 20
	// clockWrap is the number of seconds after which the 33-bit clock starts again.
	clockWrap = float64(1<<33) / 90000
)

// findPackets returns the offset of the first packet in data, and the distance between packets, or 0 if there are none.
// Blu-ray and DVB receivers add bytes to each packet.
func findPackets(data []byte) (first, step int) {
	const inARow = 5
	for first = range data {
		for _, step := range []int{packetSize, 192, 204} {
			count := 0
			for i := first; count < inARow && i < len(data) && data[i] == syncByte; i += step {
				count++
			}
			if count == inARow {
				return first, step
			}
		}
	}
	return 0, 0
}

// transportPacket is a packet that has a payload.
type transportPacket struct {
	offset int64
	pid    int
	// opens is set if a table or a piece of a stream starts in the payload.
	opens   bool
	payload []byte
}

// transportPackets yields the packets in tableReach bytes from an offset. A payload is valid until the next.
func transportPackets(file io.ReaderAt, offset int64) iter.Seq[transportPacket] {
	return func(yield func(transportPacket) bool) {
		buffer := make([]byte, 16<<10)
		for end := offset + tableReach; offset < end; {
			n, _ := file.ReadAt(buffer, offset)
			i, step := findPackets(buffer[:n])
			if step == 0 && n < len(buffer) {
				return
			} else if step == 0 {
				offset += int64(n)
				continue
			}
			for ; i+packetSize <= n && buffer[i] == syncByte; i += step {
				p, body := buffer[i:i+packetSize], 4
				if p[3]&0x20 != 0 {
					body += 1 + int(p[4])
				}
				pid := int(binary.BigEndian.Uint16(p[1:]) & 0x1FFF)
				if p[3]&0x10 != 0 && body < packetSize && !yield(transportPacket{offset + int64(i), pid, p[1]&0x40 != 0, p[body:]}) {
					return
				}
			}
			offset += int64(i)
		}
	}
}

// carriesPID reports whether a PID that a programme lists has any packets, at the places of a survey.
func carriesPID(file *io.SectionReader, pid int) bool {
	reached := int64(0)
	for _, offset := range surveyOffsets(file.Size()) {
		for p := range transportPackets(file, max(offset, reached)) {
			if reached = p.offset; p.pid == pid {
				return true
			}
		}
	}
	return false
}

// programmeTables reads each programme's table after an offset, until one comes again.
func programmeTables(file io.ReaderAt, offset int64) codings {
	const programmeMap = 2
	type partial struct {
		offset int64
		data   []byte
	}
	found, sections := codings{}, map[int]partial{}
	for p := range transportPackets(file, offset) {
		section, started := sections[p.pid]
		if start := 1 + int(p.payload[0]); p.opens && start < len(p.payload) && p.payload[start] == programmeMap {
			section = partial{p.offset, slices.Clone(p.payload[start:])}
		} else if started {
			section.data = append(section.data, p.payload...)
		} else {
			continue
		}
		if sections[p.pid] = section; len(section.data) < 3 || len(section.data) < 3+length12(section.data[1:]) {
			continue
		}
		delete(sections, p.pid)
		table := section.data[:3+length12(section.data[1:])]
		// The last bit of the sixth byte is clear in a table that does not apply yet.
		if len(table) < 16 || table[5]&1 == 0 || tableChecksum(table) != 0 {
			continue
		}
		programme := int(binary.BigEndian.Uint16(table[3:]))
		if _, again := found[programme]; again {
			break
		}
		found[programme] = coding{audioOfProgramme(table), section.offset}
	}
	return found
}

// audioOfProgramme lists the PIDs and the codecs of a table's audio streams.
func audioOfProgramme(table []byte) string {
	const (
		// The stream types of MPEG audio, AAC, and the codecs of ATSC and Blu-ray.
		audioTypes = "\x03\x04\x0F\x11\x1C\x80\x81\x82\x83\x84\x85\x87"
		// DVB gives other codecs the private type and one of these descriptors: registration, AC-3, E-AC-3, DTS or AAC.
		privateType = 6
		audioTags   = "\x05\x6A\x7A\x7B\x7C"
	)
	var list []string
	streams := table[min(12+length12(table[10:]), len(table)-4) : len(table)-4]
	for len(streams) >= 5 {
		end := min(5+length12(streams[3:]), len(streams))
		kind, pid := streams[0], binary.BigEndian.Uint16(streams[1:])&0x1FFF
		if strings.IndexByte(audioTypes, kind) >= 0 {
			// MPEG-1 and MPEG-2 audio have one decoder.
			list = append(list, fmt.Sprint(pid, max(kind, 4)))
		}
		for tags := streams[5:end]; kind == privateType && len(tags) >= 2; tags = tags[min(2+int(tags[1]), len(tags)):] {
			if strings.IndexByte(audioTags, tags[0]) >= 0 {
				list = append(list, fmt.Sprint(pid, kind, tags[0]))
			}
		}
		streams = streams[end:]
	}
	slices.Sort(list)
	return strings.Join(list, ",")
}

func length12(b []byte) int { return int(binary.BigEndian.Uint16(b) & 0xFFF) }

// tableChecksum is 0 for an undamaged table. hash/crc32 cannot compute it, since it takes the bits in the other order.
func tableChecksum(table []byte) uint32 {
	sum := ^uint32(0)
	for _, b := range table {
		sum ^= uint32(b) << 24
		for range 8 {
			sum = sum<<1 ^ sum>>31*0x04C11DB7
		}
	}
	return sum
}
