package daemon

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"indexd/internal/archive"
	"indexd/internal/config"
	"indexd/webui"
	"indexd/webui/api"
)

const maxHeaderBytes = 64 << 10

// serveHTTP serves until ctx ends, and cancels running requests after the grace period. It returns after the last
// handler, so that the archive can then be closed.
func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, grace time.Duration) error {
	requests, cancelRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelRequests()
	var connections sync.WaitGroup
	// There is no limit on a whole request: uploads, exports and audio take as long as they take.
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 20 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelError),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				connections.Add(1)
			case http.StateClosed:
				connections.Done()
			}
		},
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
		deadline, cancel := context.WithTimeout(requests, grace)
		defer cancel()
		_ = server.Shutdown(deadline) // Close deals with what is left.
		<-ended
	}
	cancelRequests()
	_ = server.Close()
	connections.Wait()
	return err
}

// handlerOf returns the handler of the pages and the API. Uploads are stored in the data folder, where they are
// private. It deletes those that a crash left behind.
func handlerOf(a *archive.Archive, data string) (http.Handler, error) {
	uploads := filepath.Join(data, archive.UploadsDir)
	if err := os.MkdirAll(uploads, 0o700); err != nil {
		return nil, err
	}
	// The folder itself stays, since a full disk might not let it be made again.
	left, err := os.ReadDir(uploads)
	for _, entry := range left {
		err = errors.Join(err, os.RemoveAll(filepath.Join(uploads, entry.Name())))
	}
	return api.UploadsIn(uploads, webui.New(a)), err
}

func accessOn(address *net.TCPAddr, settings *config.Config) (access api.Access, err error) {
	access = api.Access{Exposed: !address.IP.IsLoopback(), LinkCode: newSecret(), Hosts: settings.Hosts}
	host, _, _ := net.SplitHostPort(settings.Listen)
	if _, err := netip.ParseAddr(host); err != nil && host != "" {
		access.Hosts = append([]string{host}, access.Hosts...)
	}
	if access.PublicURL, err = settings.Proxy(); err != nil {
		return access, err
	}
	if access.Password, err = ensureSecret(settings.Data, passwordFile, settings.Password); err != nil {
		return access, err
	}
	access.Token, err = ensureSecret(settings.Data, tokenFile, settings.Token)
	return access, err
}

// browseURL is where a browser finds a daemon that listens on address.
func browseURL(settings *config.Config, address string) string {
	if settings.PublicURL != "" {
		return strings.TrimSuffix(settings.PublicURL, "/")
	}
	host, port, _ := net.SplitHostPort(address)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}
