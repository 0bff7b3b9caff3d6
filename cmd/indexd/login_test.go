package main

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// visitor is someone on the network with no token, who keeps cookies and follows redirects as a browser does.
type visitor struct {
	*testing.T
	client http.Client
	base   string
}

type visit struct {
	status     int
	path, body string
}

func newVisitor(t *testing.T, base string, transport http.RoundTripper) *visitor {
	jar, _ := cookiejar.New(nil) // It cannot fail.
	return &visitor{t, http.Client{Jar: jar, Transport: transport}, base}
}

// send sends "METHOD /path", with the headers of one of the daemon's own pages.
func (v *visitor) send(line, contentType, body string) visit {
	v.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(v.Context(), method, v.base+path, strings.NewReader(body))
	if err != nil {
		v.Fatal(err)
	}
	if method != http.MethodGet {
		request.Header = http.Header{"Content-Type": {contentType}, "Origin": {v.base}, "Sec-Fetch-Site": {"same-origin"}}
	}
	response, err := v.client.Do(request)
	if err != nil {
		v.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		v.Fatal(err)
	}
	return visit{response.StatusCode, response.Request.URL.Path, string(content)}
}

func (v *visitor) get(path string) visit {
	v.Helper()
	return v.send("GET "+path, "", "")
}

func (v *visitor) logsIn(password string) bool {
	v.Helper()
	v.send("POST /login", "application/x-www-form-urlencoded", url.Values{"password": {password}}.Encode())
	return v.isIn()
}

func (v *visitor) isIn() bool {
	v.Helper()
	return v.get("/api/v1/library").status == http.StatusOK
}

func (v *visitor) expectToBeKeptOut() {
	v.Helper()
	for _, request := range []string{
		"GET /api/v1/library", "GET /api/v1/samples/1/audio", "GET /api/v1/recordings/1/audio", "GET /api/v1/search?format=atom",
		"GET /metrics", "POST /api/v1/reindex", "POST /similar",
	} {
		if got := v.send(request, "application/json", "").status; got != http.StatusUnauthorized {
			v.Errorf("%s with no login: status %d", request, got)
		}
	}
	if got := v.get("/speakers").path; got != "/login" {
		v.Errorf("a page with no login led to %s", got)
	}
	if got := v.get("/healthz").status; got != http.StatusOK {
		v.Errorf("/healthz has status %d", got)
	}
}

func (s *site) secret(args ...string) string {
	s.Helper()
	return strings.TrimSpace(s.run(append([]string{"password"}, args...)...))
}

func TestOnLoopbackTheGeneratedSecretsAreRequired(t *testing.T) {
	s := newSite(t)
	s.env = []string{"INDEXD_TOKEN="}
	d := s.serve()
	newVisitor(t, d.URL, nil).expectToBeKeptOut()

	password := s.secret()
	d.Token = s.secret("--token")
	fetch[any](d, "/status")
	if log := d.output(); len(password) < 20 || strings.Contains(log, password) || strings.Contains(log, d.Token) || strings.Contains(log, "code=") {
		t.Errorf("the password %q is short, or a secret is in the log", password)
	}
	if info, err := os.Stat(filepath.Join(s.data, "daemon.sock")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the socket is %v, %v", info, err)
	}
	d.stop()

	v := newVisitor(t, s.serve().URL, nil)
	if !v.logsIn(password) {
		t.Error("the password does not outlast a restart")
	}
	if got := v.get("/secrets"); got.status != http.StatusNotFound {
		t.Errorf("the socket's secrets are on the network: %+v", got)
	}
}

func TestThePasswordCommandPrintsNoStaleSecret(t *testing.T) {
	s := newSite(t)
	plain := []string{"INDEXD_TOKEN="}
	chosen := []string{"INDEXD_PASSWORD=open sesame", "INDEXD_TOKEN=" + siteToken}

	s.env = plain
	d := s.serve()
	generated := s.secret()
	s.env = chosen
	d.must(os.Remove(filepath.Join(s.data, "token")))
	if d.Token = s.secret("--token"); s.secret() != generated {
		t.Error("it prints its own setting, which the daemon does not have")
	}
	fetch[any](d, "/status")
	d.stop()

	d = s.serve()
	s.env = plain
	if password, token := s.secret(), s.secret("--token"); password != "open sesame" || token != siteToken {
		t.Errorf("without the daemon's settings it prints %q and %q", password, token)
	}
	d.kill()
	if password, err := s.try("password"); password != "" || err == nil || !strings.Contains(err.Error(), "--config") {
		t.Errorf("with the daemon stopped it gives %q, %v", password, err)
	}
}
