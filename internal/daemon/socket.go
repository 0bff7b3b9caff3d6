package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
)

// The process that has the archive open serves it on a socket in the data folder, which only the owner can access.
const (
	daemonSocket  = "daemon.sock"
	commandSocket = "command.sock"
)

// longestSocketPath is macOS's limit. Linux and Windows allow four bytes more.
const longestSocketPath = 103

// withShortPath calls use with a socket path that fits the system's limit. If the real path is too long, it goes
// through a temporary symbolic link.
func withShortPath(folder, name string, use func(path string) error) error {
	path := filepath.Join(folder, name)
	if len(path) <= longestSocketPath {
		return use(path)
	}
	base := os.TempDir()
	if len(base) > longestSocketPath/2 && runtime.GOOS != "windows" {
		base = "/tmp"
	}
	private, err := os.MkdirTemp(base, "indexd")
	if err != nil {
		return err
	}
	defer os.Remove(private)
	link := filepath.Join(private, "d")
	if err := os.Symlink(folder, link); err != nil {
		return fmt.Errorf("the data folder's path is too long for a socket, and a shorter link to it cannot be made: %w", err)
	}
	defer os.Remove(link)
	return use(filepath.Join(link, name))
}

func dial(ctx context.Context, folder, name string) (conn net.Conn, err error) {
	if _, err := os.Lstat(filepath.Join(folder, name)); err != nil {
		return nil, err
	}
	err = withShortPath(folder, name, func(path string) error {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
		return err
	})
	return conn, err
}

// socket removes its file by its real path, since it may have been bound through a link.
type socket struct {
	*net.UnixListener
	path string
}

// listen must be called with the archive open, which proves that an existing socket is stale.
func listen(folder, name string) (net.Listener, error) {
	s := &socket{path: filepath.Join(folder, name)}
	if err := os.Remove(s.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	err := withShortPath(folder, name, func(path string) (err error) {
		s.UnixListener, err = net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot make a socket in the data folder, which must be on a local disk: %w", err)
	}
	s.SetUnlinkOnClose(false)
	// The socket asks for no login, and the data folder may be one that other users can enter.
	if err := os.Chmod(s.path, 0o600); err != nil && runtime.GOOS != "windows" {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *socket) Close() error {
	return errors.Join(os.Remove(s.path), s.UnixListener.Close())
}
