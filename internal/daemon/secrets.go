package daemon

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"indexd/internal/atomicfile"
)

// The generated secrets are files of these names in the data folder.
const (
	PasswordFile = "password"
	TokenFile    = "token"
)

// Secret returns the configured secret, or else the generated one in the data folder.
func Secret(data, file, configured string) (string, error) {
	if configured != "" {
		return configured, nil
	}
	content, err := os.ReadFile(filepath.Join(data, file))
	if secret := strings.TrimSpace(string(content)); secret != "" {
		return secret, nil
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s: %w; `indexd serve` makes it when it starts", filepath.Join(data, file), fs.ErrNotExist)
	}
	return "", err
}

func ensureSecret(data, file, configured string) (string, error) {
	secret, err := Secret(data, file, configured)
	if !errors.Is(err, fs.ErrNotExist) {
		return secret, err
	}
	// A full disk must not leave half a secret, which would be easy to guess.
	secret = strings.ToLower(rand.Text())
	return secret, atomicfile.WriteBytes(filepath.Join(data, file), 0o600, []byte(secret+"\n"))
}
