package daemon

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The generated secrets are files of these names in the data folder.
const (
	PasswordFile = "password"
	TokenFile    = "token"
)

// Secret is the one that the settings give, or else the generated one in the data folder.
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
	// Renaming keeps a full disk from leaving half a secret, which would be easy to guess.
	secret, path := strings.ToLower(rand.Text()), filepath.Join(data, file)
	if err := os.WriteFile(path+".new", []byte(secret+"\n"), 0o600); err != nil {
		return "", err
	}
	return secret, os.Rename(path+".new", path)
}
