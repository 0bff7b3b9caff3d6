package speakers

import (
	"crypto/sha256"
	"encoding/hex"
)

// DefaultID is the ID of the built-in model, read from the checksum at the end of its file. It does not load the
// model.
func DefaultID() string {
	return hex.EncodeToString(defaultFile[len(defaultFile)-sha256.Size:][:idSize])
}
