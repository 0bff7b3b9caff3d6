package catalog

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/cespare/xxhash/v2"
)

const (
	// endBytes at each end of a file hold its tags.
	endBytes = 64 << 10
	// Between the ends, so many pieces of pieceBytes are spread evenly.
	pieces, pieceBytes = 64, 4 << 10
)

// Digest is a hash of a file's two ends, and one of some pieces between them. It is cheap whatever the
// file's size, and changes with its tags and with any but a short change to its audio.
type Digest string

// DigestOf reads the digest of a file's first size bytes. It is empty if they cannot be read.
func DigestOf(path string, size int64) Digest {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	ends, body, buffer := xxhash.New(), xxhash.New(), make([]byte, endBytes)
	add := func(hash io.Writer, start, length int64) {
		if err == nil {
			_, err = file.ReadAt(buffer[:length], start)
			_, _ = hash.Write(buffer[:length]) // It never fails.
		}
	}
	end, step := min(size, endBytes), (size+pieces)/(pieces+1)
	add(ends, 0, end)
	add(ends, size-end, end)
	for start := step; start < size; start += step {
		add(body, start, min(pieceBytes, size-start))
	}
	if err != nil {
		return ""
	}
	return Digest(fmt.Sprintf("%x-%x", ends.Sum64(), body.Sum64()))
}

func (d Digest) body() string {
	_, body, _ := strings.Cut(string(d), "-")
	return body
}

// Intact reports that the file on the disk still has the audio that was indexed, at the same times.
// It may have grown or been retagged since.
func (f File) Intact() bool {
	if f.Digest == "" {
		stamp, err := StampOf(f.Path)
		return err == nil && stamp == f.Stamp
	}
	return DigestOf(f.Path, f.Size).body() == f.Digest.body()
}
