package audio

import (
	"bytes"
	"io"
	"maps"
	"slices"
)

// A recording of a stream may change its coding on the way, which ffmpeg does not follow: it keeps to the PID, the codec
// or the frame length that it saw first. So such a file is cut into parts of one coding, which are decoded one by one.

const (
	// surveyPoints is the number of places at which a file's coding is looked at. Reading all of it would delay playback.
	surveyPoints = 64
	// A file with more than maxParts changes is taken to be garbled, and is left to ffmpeg whole.
	maxParts = 1000
)

// coding says how some audio is coded, and where in the file that is stated.
type coding struct {
	how    string
	offset int64
}

// codings are those that are stated next after some place in a file, by programme.
type codings map[int]coding

// change returns the first offset at which next differs from c: a programme has another coding, or all were replaced.
func (c codings) change(next codings) (offset int64, changed bool) {
	var recoded, added []int64
	shared := false
	for programme, now := range next {
		if before, ok := c[programme]; ok && before.how != now.how {
			recoded = append(recoded, now.offset)
		} else if ok || slices.ContainsFunc(slices.Collect(maps.Values(c)), func(before coding) bool { return before.how == now.how }) {
			shared = true
		} else {
			added = append(added, now.offset)
		}
	}
	switch {
	case len(recoded) > 0:
		return slices.Min(recoded), true
	case len(added) > 0 && len(c) > 0 && !shared:
		return slices.Min(added), true
	}
	return 0, false
}

// findCuts returns the offsets at which a file's coding changes. stamped tells whether the parts may share a clock.
// It ignores read errors, which ffmpeg reports later.
func findCuts(file *io.SectionReader) (cuts []int64, stamped bool) {
	start := readAt(file, 0, 8<<10)
	switch _, packetStep := findPackets(start); {
	case bytes.HasPrefix(start, []byte("OggS")):
		return oggCuts(file), false
	case packetStep > 0:
		return surveyCuts(file.Size(), func(offset int64) codings { return programmeTables(file, offset) }), true
	case len(adtsCoding(file, tagSize(start))) > 0:
		return surveyCuts(file.Size(), func(offset int64) codings { return adtsCoding(file, offset) }), false
	}
	return nil, false
}

// findParts divides a file by findCuts.
func findParts(whole source) (parts []source, stamped bool) {
	cuts, stamped := findCuts(whole.bytes())
	if len(cuts) >= maxParts || whole.wav.offset > 0 {
		cuts = nil
	}
	part := whole
	for _, part.end = range append(cuts, whole.end) {
		parts = append(parts, part)
		part.start = part.end
	}
	return parts, stamped
}

// surveyOffsets are the places to look at. They come closer together at the end, where a short part could hide.
func surveyOffsets(size int64) (offsets []int64) {
	step := max(size/surveyPoints, 8<<10)
	for offset := int64(0); size-offset > 1<<10; offset += min(step, (size-offset)/2) {
		offsets = append(offsets, offset)
	}
	return offsets
}

// surveyCuts looks at the coding in several places, and finds each change between them by bisection.
func surveyCuts(size int64, codingAt func(offset int64) codings) (cuts []int64) {
	known, low := codings{}, int64(0)
	for _, offset := range surveyOffsets(size) {
		found := codingAt(offset)
		for low < offset && len(cuts) < maxParts {
			cut, changed := known.change(found)
			if !changed {
				break
			}
			for high := offset; high-low > 1; {
				middle := (low + high) / 2
				if at, changed := known.change(codingAt(middle)); changed {
					high, cut = middle, at
				} else {
					low = middle
				}
			}
			cuts, known, low = append(cuts, cut), codingAt(cut), cut
		}
		if low <= offset {
			maps.Copy(known, found)
			low = offset
		}
	}
	return cuts
}

// readAt returns as many of count bytes as can be read. The slice has room for all of them.
func readAt(file io.ReaderAt, offset int64, count int) []byte {
	data := make([]byte, count)
	n, _ := file.ReadAt(data, offset)
	return data[:n]
}
