package speakers

import (
	"crypto/sha256"
	"encoding/hex"
)

// DefaultID is the ID of the built-in model, read from the checksum that ends its file. Unlike
// Default, it costs nothing.
func DefaultID() string {
	return hex.EncodeToString(defaultFile[len(defaultFile)-sha256.Size:][:idSize])
}
