package audio

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// openingSeconds is longer than most signature tunes, but still quick to decode.
const openingSeconds = 60

// Fingerprint identifies audio by every sample of the chosen channels, at the file's own rate.
// Moving, retagging and lossless conversion leave it as it is.
type Fingerprint struct {
	// Sum is equal for the same audio, and only for that.
	Sum string `json:"sum"`
	// Opening covers the first minute. If no known recording has it, the file is new. If one has,
	// only Sum can tell: programmes share jingles, tones and silence.
	Opening string `json:"opening"`
	// Stem covers all but about the last second, which may decode differently once the file has grown. Store it for a
	// later call of Extends.
	Stem string `json:"stem"`
	// Marks holds the running hash at every second. Extends needs it; it need not be stored.
	Marks []uint64 `json:"marks,omitempty"`
}

// Extends reports whether this audio starts with all of the recording that had the given Stem, as
// it does when a file is appended to. A programme also extends a file that holds only its jingle,
// so ask only about a recording whose file this one has replaced.
func (f Fingerprint) Extends(stem string) bool {
	count, _, _ := strings.Cut(stem, "-")
	seconds, err := strconv.Atoi(count)
	return err == nil && seconds > 0 && seconds <= len(f.Marks) && stem == key(int64(seconds), f.Marks[seconds-1])
}

func key(length int64, hash uint64) string { return fmt.Sprintf("%d-%016x", length, hash) }

type hasher struct {
	digest         *xxhash.Digest
	frames, blocks int64
	marks          []uint64
}

func newHasher(rate int) *hasher { return &hasher{digest: xxhash.NewWithSeed(uint64(rate))} }

// add takes a block. Copies of the first channel are left out, so that mono saved as stereo is the same audio.
func (h *hasher) add(planes [][]float32) {
	if len(planes[0]) == 0 {
		return
	}
	first := asBytes(planes[0])
	for i, plane := range planes {
		if data := asBytes(plane); i == 0 || !bytes.Equal(data, first) {
			_, _ = h.digest.Write(data) // It never fails.
		}
	}
	h.frames += int64(len(planes[0]))
	if h.blocks++; h.blocks%blocksPerSecond == 0 {
		h.marks = append(h.marks, h.digest.Sum64())
	}
}

func (h *hasher) opened() bool { return len(h.marks) >= openingSeconds }

func (h *hasher) fingerprint() Fingerprint {
	sum := key(h.frames, h.digest.Sum64())
	f := Fingerprint{Sum: sum, Opening: sum, Marks: h.marks}
	if h.opened() {
		f.Opening = key(openingSeconds, h.marks[openingSeconds-1])
	}
	if seconds := (h.blocks - blocksPerSecond/2) / blocksPerSecond; seconds > 0 {
		f.Stem = key(seconds, h.marks[seconds-1])
	}
	return f
}

// asBytes views samples without copying them. Every supported machine is little-endian.
func asBytes(samples []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(samples))), 4*len(samples))
}
