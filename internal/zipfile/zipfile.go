// Package zipfile writes backups and library files, and tells which archive one came from.
package zipfile

import (
	"archive/zip"
	"fmt"
	"io"
	"time"
)

const commentFormat = "indexd archive created at %d"

// NewWriter starts a file of the archive that was created at a moment, in Unix milliseconds.
func NewWriter(w io.Writer, created int64) *zip.Writer {
	out := zip.NewWriter(w)
	_ = out.SetComment(fmt.Sprintf(commentFormat, created)) // Only a very long comment is an error.
	return out
}

// MayBeOf reports whether a file may be of the archive that was created at a moment. A file that
// does not name its archive may be of any that is older than the file.
func MayBeOf(in *zip.Reader, created int64) bool {
	var named int64
	if _, err := fmt.Sscanf(in.Comment, commentFormat, &named); err == nil {
		return named == created
	}
	return len(in.File) > 0 && created <= in.File[0].Modified.UnixMilli()
}

// Add starts a member that only its owner can read when it is unpacked. It is not compressed,
// because voiceprints and audio hardly shrink.
func Add(out *zip.Writer, name string) (io.Writer, error) {
	header := &zip.FileHeader{Name: name, Modified: time.Now()}
	header.SetMode(0o600)
	return out.CreateHeader(header)
}
