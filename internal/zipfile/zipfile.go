// Package zipfile writes the members of backups and library files.
package zipfile

import (
	"archive/zip"
	"io"
	"time"
)

// Add starts a member that only its owner can read when it is unpacked. It is not compressed,
// because voiceprints and audio hardly shrink.
func Add(out *zip.Writer, name string) (io.Writer, error) {
	header := &zip.FileHeader{Name: name, Modified: time.Now()}
	header.SetMode(0o600)
	return out.CreateHeader(header)
}
