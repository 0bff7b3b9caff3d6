package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/testkit"
	"indexd/webui/api"
)

const (
	publicURL = "https://voices.example.org"
	// manualsDaemon stands for the daemon's address in a location block.
	manualsDaemon = "http://127.0.0.1:7433"
)

// startNginx runs nginx with TLS in front of a daemon. Its transport takes every request to nginx, whatever the URL.
func startNginx(d *process, location string) (address string, transport http.RoundTripper) {
	d.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	d.must(err)
	defer listener.Close()
	socket, err := listener.File()
	d.must(err)
	defer socket.Close()
	address = listener.Addr().String()

	dir := d.TempDir()
	certificate, key := selfSigned(d.T)
	testkit.Write(d, filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, `
		daemon off; pid pid; error_log stderr;
		user root; # Otherwise, under root, its worker cannot enter the test's folder. Other users get a warning.
		events {}
		http {
			access_log off;
			client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path other; uwsgi_temp_path other; scgi_temp_path other;
			server { listen %s ssl; ssl_certificate %q; ssl_certificate_key %q; %s }
		}`, address, certificate, key, strings.ReplaceAll(location, manualsDaemon, d.URL)))
	nginx := exec.CommandContext(d.Context(), testkit.Need(d, "nginx"), "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	// nginx takes over the sockets that this variable lists, so no other test can get the port in between.
	nginx.Env, nginx.ExtraFiles, nginx.Stderr = []string{"NGINX=3;"}, []*os.File{socket}, d.Output()
	nginx.Cancel = func() error { return nginx.Process.Signal(os.Interrupt) }
	d.must(nginx.Start())
	d.Cleanup(func() { _ = nginx.Wait() }) // It reports the test's end.

	pem, err := os.ReadFile(certificate)
	d.must(err)
	authorities := x509.NewCertPool()
	authorities.AppendCertsFromPEM(pem)
	return address, &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: authorities, ServerName: "127.0.0.1"},
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	}
}

// serveAtOwnAddress takes the daemon's address from its log, since it announces public_url if that is set.
func (s *site) serveAtOwnAddress() *process {
	s.Helper()
	d := s.serve()
	d.URL = "http://" + regexp.MustCompile(`listen=(\S+)`).FindStringSubmatch(d.output())[1]
	return d
}

// manualsExample is the first block of a language in the manual's section on proxies.
func manualsExample(t *testing.T, language string) string {
	t.Helper()
	manual, err := os.ReadFile("../../docs/running.md")
	block := regexp.MustCompile("(?s)## Behind a reverse proxy.*?```" + language + "\n(.*?)```").FindSubmatch(manual)
	if block == nil {
		t.Fatalf("the manual has no %s example (%v)", language, err)
	}
	return string(block[1])
}

func TestBehindNginxOnlyALoginGetsIn(t *testing.T) {
	for name, c := range map[string]struct{ location, settings string }{
		"a plain proxy_pass":   {"location / { proxy_pass " + manualsDaemon + "; }", ""},
		"HTTP 1.1":             {"location / { proxy_pass " + manualsDaemon + "; proxy_http_version 1.1; }", ""},
		"the manual's example": {manualsExample(t, "nginx"), manualsExample(t, "yaml")},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.configure(c.settings)
			d := s.serveAtOwnAddress()
			_, transport := startNginx(d, c.location)
			v := newVisitor(t, publicURL, transport)
			v.expectToBeKeptOut()
			if v.logsIn("not the password") || !v.logsIn(s.secret()) {
				t.Fatal("a wrong password was taken, or the right one was not")
			}
			if cookies := v.client.Jar.Cookies(&url.URL{Scheme: "http", Host: "voices.example.org"}); len(cookies) > 0 {
				t.Errorf("the browser would send %v without TLS", cookies)
			}
			if got := v.send("POST /api/v1/pause", "application/json", `{"paused": true}`); !printed[contract.Status](s, "status").Queue.Paused {
				t.Errorf("a change from a page got %+v", got)
			}
			if v.send("POST /logout", "text/plain", ""); v.isIn() {
				t.Error("logging out did nothing")
			}
			script := api.Client{URL: publicURL, Token: siteToken, Transport: transport}
			d.must(script.Get(t.Context(), "/status", nil, nil))
			if c.settings == "" {
				return
			}

			// A feed needs public_url, and an upload of over 1 MB needs client_max_body_size.
			var feed strings.Builder
			d.must(script.Get(t.Context(), "/search?format=atom", nil, &feed))
			if !strings.Contains(feed.String(), `href="`+publicURL+"/api/") {
				t.Errorf("the feed is %s", &feed)
			}
			clip := filepath.Join(t.TempDir(), "clip.wav")
			cut(t, "enrol/reader-3663/clip", 0, 40, clip)
			d.must(script.Upload(t.Context(), "/enroll/files", url.Values{"name": {ada}}, []string{clip}, nil))
		})
	}
}
