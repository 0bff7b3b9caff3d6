package api

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

const (
	testPassword = "correct horse"
	testToken    = "0123456789abcdef"
)

func guarded(access Access) http.Handler {
	access.Password, access.Token = testPassword, testToken
	return Guard(access, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "logged in: %v, owner: %v", LoggedIn(r.Context()), isOwner(r))
	}))
}

// ask sends "METHOD URL", with headers as "Name: value".
func ask(handler http.Handler, line, form string, headers ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(line, " ")
	request := httptest.NewRequest(method, target, strings.NewReader(form))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	return response
}

func TestWhoGetsIn(t *testing.T) {
	loopback, exposed := Access{}, Access{Exposed: true, Hosts: []string{"NAS.example"}}
	proxied := Access{PublicURL: &url.URL{Scheme: "https", Host: "voices.example"}}
	bearer := "Authorization: Bearer " + testToken
	for _, c := range []struct {
		name    string
		access  Access
		request string
		headers []string
		want    int
	}{
		{"loopback", loopback, "GET http://127.0.0.1:1/", nil, 303},
		{"loopback API", loopback, "GET http://127.0.0.1:1/api/v1/library", nil, 401},
		{"loopback metrics", loopback, "GET http://127.0.0.1:1/metrics", nil, 401},
		{"loopback health", loopback, "GET http://127.0.0.1:1/healthz", nil, 200},
		{"loopback by name", loopback, "POST http://LOCALHOST:1/api/v1/x", []string{bearer}, 200},
		{"loopback, IPv6", loopback, "GET http://[::1]:1/", []string{bearer}, 200},
		{"a rebound name", loopback, "GET http://other.example/", nil, 403},
		{"a name that begins like ours", loopback, "GET http://localhost.other.example/", nil, 403},
		{"loopback under another address", loopback, "GET http://192.0.2.7/", nil, 403},
		{"a cross-site write", loopback, "POST http://localhost/api/v1/x", []string{"Sec-Fetch-Site: cross-site"}, 403},
		{"a write from another port", loopback, "POST http://localhost:1/api/v1/x", []string{"Origin: http://localhost:2"}, 403},
		{"a cross-site login", exposed, "POST http://192.0.2.7/login", []string{"Origin: http://other.example"}, 403},
		{"our own write", loopback, "POST http://localhost/api/v1/x", []string{bearer, "Sec-Fetch-Site: same-origin"}, 200},
		{"exposed page", exposed, "GET http://192.0.2.7/", nil, 303},
		{"exposed API", exposed, "GET http://192.0.2.7/api/v1/x", nil, 401},
		{"exposed metrics", exposed, "GET http://192.0.2.7/metrics", nil, 401},
		{"exposed, claiming to be local", exposed, "GET http://localhost/api/v1/x", nil, 401},
		{"exposed health", exposed, "GET http://192.0.2.7/healthz", nil, 200},
		{"exposed login page", exposed, "GET http://192.0.2.7/login", nil, 200},
		{"exposed style sheet", exposed, "GET http://192.0.2.7/static/style.css", nil, 200},
		{"out of the static folder", exposed, "GET http://192.0.2.7/static/%2e%2e/speakers", nil, 303},
		{"token", exposed, "GET http://nas.example:1/api/v1/x", []string{bearer}, 200},
		{"token under a foreign name", exposed, "GET http://other.example/api/v1/x", []string{bearer}, 403},
		{"wrong token", exposed, "GET http://192.0.2.7/api/v1/x", []string{bearer + "x"}, 401},
		{"the password is no token", exposed, "GET http://192.0.2.7/api/v1/x", []string{"Authorization: Bearer " + testPassword}, 401},
		{"a feed reader", exposed, "GET http://192.0.2.7/api/v1/x", []string{"Authorization: Basic dTowMTIzNDU2Nzg5YWJjZGVm"}, 200},
		{"a made-up session", exposed, "GET http://192.0.2.7/api/v1/x", []string{"Cookie: indexd=x"}, 401},
		{"behind a proxy", proxied, "GET http://voices.example/api/v1/x", nil, 401},
		{"behind a proxy that rewrites Host", proxied, "GET http://127.0.0.1/api/v1/x", nil, 401},
		{"a write through that proxy", proxied, "POST http://127.0.0.1/api/v1/x", []string{bearer, "Origin: https://voices.example"}, 200},
	} {
		response := ask(guarded(c.access), c.request, "", c.headers...)
		if response.Code != c.want {
			t.Errorf("%s: status %d, want %d: %s", c.name, response.Code, c.want, response.Body)
		}
		if strings.Contains(response.Body.String(), "owner: true") {
			t.Errorf("%s: passed for the data folder's owner", c.name)
		}
		if !strings.HasPrefix(response.Header().Get("Content-Security-Policy"), "default-src 'self'") {
			t.Errorf("%s: no content security policy", c.name)
		}
	}
}

func TestAnEmptySecretAdmitsNobody(t *testing.T) {
	handler := Guard(Access{Exposed: true}, http.NotFoundHandler())
	if got := ask(handler, "GET http://localhost/api/v1/x", "", "Authorization: Bearer ").Code; got != 401 {
		t.Errorf("an empty token got status %d", got)
	}
	if cookie := ask(handler, "POST http://localhost/login", "password=").Header().Get("Set-Cookie"); cookie != "" {
		t.Errorf("an empty password got %s", cookie)
	}
	if cookie := ask(handler, "GET http://localhost/login?code=", "").Header().Get("Set-Cookie"); cookie != "" {
		t.Errorf("an empty code got %s", cookie)
	}
}

func logIn(handler http.Handler, password, next string) *httptest.ResponseRecorder {
	return ask(handler, "POST http://localhost/login", url.Values{"password": {password}, "next": {next}}.Encode())
}

func TestLoginLastsUntilLogout(t *testing.T) {
	handler := guarded(Access{PublicURL: &url.URL{Scheme: "https", Host: "voices.example"}})
	if got := ask(handler, "GET http://localhost/review?page=2", "").Header().Get("Location"); got != "/login?next=%2Freview%3Fpage%3D2" {
		t.Fatalf("sent to %s", got)
	}
	response := logIn(handler, testPassword, "/review?page=2")
	cookie, err := http.ParseSetCookie(response.Header().Get("Set-Cookie"))
	if err != nil || !cookie.HttpOnly || !cookie.Secure || response.Header().Get("Location") != "/review?page=2" {
		t.Fatalf("login answered %v (%v)", response.Header(), err)
	}
	session := "Cookie: " + cookie.Name + "=" + cookie.Value
	if got := ask(handler, "GET http://localhost/", "", session).Body.String(); got != "logged in: true, owner: false" {
		t.Errorf("after login: %s", got)
	}
	ask(handler, "POST http://localhost/logout", "", session)
	if got := ask(handler, "GET http://localhost/api/v1/x", "", session).Code; got != 401 {
		t.Errorf("after logout the old cookie got status %d", got)
	}
}

func TestLoginNeverLeadsToAnotherSite(t *testing.T) {
	handler := guarded(Access{Exposed: true})
	for _, next := range []string{"", "https://other.example", "//other.example", `/\other.example`, "/\t/other.example", `/./\other.example`} {
		if got := logIn(handler, testPassword, next).Header().Get("Location"); got != "/" {
			t.Errorf("next=%q led to %q", next, got)
		}
	}
}

func TestGuessingIsSlowed(t *testing.T) {
	handler := guarded(Access{Exposed: true})
	for range attemptsPerMinute {
		if got := logIn(handler, "wrong", "/").Header().Get("Location"); !strings.Contains(got, "problem=wrong") {
			t.Fatalf("a wrong password led to %s", got)
		}
	}
	if got := logIn(handler, testPassword, "/").Header().Get("Location"); !strings.Contains(got, "problem=wait") {
		t.Errorf("one guess too many led to %s", got)
	}
}

func TestTheLinkLogsInOnce(t *testing.T) {
	access := Access{LinkCode: "the-code"}
	handler, link := guarded(access), access.LoginLink("http://localhost")
	for _, request := range []string{"GET " + link + "x", "HEAD " + link, "GET http://localhost/api/v1/x?code=the-code"} {
		if cookie := ask(handler, request, "").Header().Get("Set-Cookie"); cookie != "" {
			t.Errorf("%s got %s", request, cookie)
		}
	}
	first := ask(handler, "GET "+link, "").Header()
	session, _, _ := strings.Cut("Cookie: "+first.Get("Set-Cookie"), ";")
	if got := ask(handler, "GET http://localhost/", "", session).Code; got != 200 || first.Get("Location") != "/" {
		t.Fatalf("the link answered %v, and then the page had status %d", first, got)
	}
	if again := ask(handler, "GET "+link, "").Header(); again.Get("Set-Cookie") != "" || !strings.Contains(again.Get("Location"), "problem=link") {
		t.Errorf("in a second browser the link answered %v", again)
	}
	if got := ask(handler, "GET "+link, "", session).Header().Get("Location"); got != "/" {
		t.Errorf("in the first browser the used link led to %s", got)
	}
}

func TestTheCookieIsSecureIfTheBrowserUsesTLS(t *testing.T) {
	handler := guarded(Access{PublicURL: &url.URL{Scheme: "https", Host: "voices.example"}})
	for origin, want := range map[string]bool{"https://voices.example": true, "http://localhost": false} {
		response := ask(handler, "POST http://localhost/login", "password="+url.QueryEscape(testPassword), "Origin: "+origin)
		if cookie, err := http.ParseSetCookie(response.Header().Get("Set-Cookie")); err != nil || cookie.Secure != want {
			t.Errorf("from %s: got %v, %v", origin, cookie, err)
		}
	}
}

func TestFeedReadersAreAskedForBasicAndOurPagesAreNot(t *testing.T) {
	const clip = "http://localhost/api/v1/recordings/1/audio?start=1&end=2"
	for _, c := range []struct{ request, header, want string }{
		{"GET http://localhost/api/v1/search?format=atom", "User-Agent: reader", "Basic"},
		{"GET " + clip, "User-Agent: reader", "Basic"},
		{"HEAD " + clip, "User-Agent: reader", "Basic"},
		{"GET " + clip, "Authorization: Basic dTp3cm9uZw==", "Basic"},
		{"GET " + clip, "Sec-Fetch-Site: none", "Basic"},
		{"GET " + clip, "Sec-Fetch-Site: same-origin", "Bearer"},
		{"GET " + clip, "Cookie: indexd=ended", "Bearer"},
		{"GET http://localhost/api/v1/status", "User-Agent: script", "Bearer"},
	} {
		if got := ask(guarded(Access{}), c.request, "", c.header).Header().Get("WWW-Authenticate"); got != c.want+` realm="indexd"` {
			t.Errorf("%s with %s: challenged with %q, want %s", c.request, c.header, got, c.want)
		}
	}
}
