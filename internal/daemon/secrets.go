package daemon

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"indexd/internal/atomicfile"
	"indexd/internal/config"
	"indexd/internal/wait"
	"indexd/webui/api"
)

// The generated secrets are files of these names in the data folder.
const (
	passwordFile = "password"
	tokenFile    = "token"
)

// secretsPath is served only on the daemon's socket. It is no part of the API, so no login can reach it.
const secretsPath = "/secrets"

// Secrets are what a daemon accepts as a login.
type Secrets struct {
	Password, Token string
}

// FindSecrets asks the running daemon, because its settings may not be the caller's. If no daemon runs, it returns the
// secrets that one would have with these settings. A secret that has yet to be generated is empty.
func FindSecrets(ctx context.Context, settings *config.Config) (secrets Secrets, running bool, err error) {
	for {
		if conn, err := dial(ctx, settings.Data, daemonSocket); err == nil {
			secrets, err = askForSecrets(ctx, conn)
			return secrets, true, err
		} else if errors.Is(err, fs.ErrPermission) {
			return secrets, false, fmt.Errorf("%w; run this command as the daemon's user", err)
		}
		if !daemonIsStarting(settings.Data) {
			break
		}
		if !wait.For(ctx, pollEvery) {
			return secrets, false, ctx.Err()
		}
	}
	if secrets.Password, err = readSecret(settings.Data, passwordFile, settings.Password); err == nil {
		secrets.Token, err = readSecret(settings.Data, tokenFile, settings.Token)
	}
	return secrets, false, err
}

func askForSecrets(ctx context.Context, conn net.Conn) (secrets Secrets, err error) {
	defer conn.Close()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://localhost"+secretsPath, nil)
	if err != nil {
		return secrets, err
	}
	response, err := send(conn, request)
	if err != nil {
		return secrets, fmt.Errorf("the daemon stopped before it answered: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return secrets, fmt.Errorf("the daemon answered %s; if indexd has been upgraded, restart the daemon", response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&secrets)
	return secrets, err
}

// withSecrets adds the answer to askForSecrets to a handler.
func withSecrets(access api.Access, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != secretsPath {
			next.ServeHTTP(w, r)
			return
		}
		// A failed write means that the command has gone.
		_ = json.NewEncoder(w).Encode(Secrets{access.Password, access.Token})
	})
}

// readSecret returns the configured secret, or else the generated one in the data folder, if there is one.
func readSecret(data, file, configured string) (string, error) {
	if configured != "" {
		return configured, nil
	}
	content, err := os.ReadFile(filepath.Join(data, file))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(string(content)), err
}

// ensureSecret returns the secret for a daemon that starts. It leaves the file holding that secret or removes it, so
// that the file is never out of date.
func ensureSecret(data, file, configured string) (string, error) {
	path := filepath.Join(data, file)
	stored, err := readSecret(data, file, "")
	switch {
	case err != nil:
		return "", err
	case configured != "":
		if stored != "" && stored != configured {
			err = os.Remove(path)
		}
		return configured, err
	case stored != "":
		return stored, nil
	}
	// A full disk must not leave half a secret, which would be easy to guess.
	secret := newSecret()
	return secret, atomicfile.WriteBytes(path, 0o600, []byte(secret+"\n"))
}

func newSecret() string { return strings.ToLower(rand.Text()) }
