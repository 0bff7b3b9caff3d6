package api

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
)

// Access says who may reach the daemon over the network.
type Access struct {
	// Exposed is set when the daemon listens on more than loopback, so that it has more names and addresses.
	Exposed bool
	// Password is for people and Token for scripts. An empty one never matches.
	Password, Token string
	// LinkCode is the secret of LoginLink. An empty one never matches.
	LinkCode string
	// PublicURL is where a reverse proxy offers the daemon, or nil.
	PublicURL *url.URL
	// Hosts are further names under which the daemon is reached.
	Hosts []string
}

var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'self'; media-src 'self' blob:; object-src 'none'; " +
		"base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
}

// proxyKey finds Access.PublicURL in a request's context.
type proxyKey struct{}

type guard struct {
	Access
	next    http.Handler
	names   []string
	origins *http.CrossOriginProtection
	logins  *logins
}

// Guard wraps the pages and the API. It refuses unknown Host headers and cross-site writes, and serves logging in and
// out. It asks for a login on loopback too, because the machine's other users and a proxy's callers come from there.
func Guard(access Access, next http.Handler) http.Handler {
	g := &guard{Access: access, next: next, origins: http.NewCrossOriginProtection(), logins: newLogins()}
	for _, host := range access.Hosts {
		g.names = append(g.names, hostName(host))
	}
	if access.PublicURL != nil {
		g.names = append(g.names, hostName(access.PublicURL.Host))
		// Over plain HTTP a browser sends only Origin, and a proxy may have rewritten Host.
		// A URL's scheme and host are always a valid origin.
		_ = g.origins.AddTrustedOrigin(access.PublicURL.Scheme + "://" + strings.ToLower(access.PublicURL.Host))
	}
	if machine, err := os.Hostname(); err == nil && access.Exposed {
		g.names = append(g.names, hostName(machine), hostName(machine)+".local")
	}
	return g
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range securityHeaders {
		w.Header().Set(name, value)
	}
	if host := hostName(r.Host); !g.allowsHost(host) {
		WriteError(w, r, problem(http.StatusForbidden, "foreign_host",
			"this daemon does not answer to the name %q; if it should, add the name to the setting hosts", host))
		return
	}
	if g.origins.Check(r) != nil {
		WriteError(w, r, problem(http.StatusForbidden, "cross_site", "another site may not change this archive"))
		return
	}
	if g.PublicURL != nil {
		r = r.WithContext(context.WithValue(r.Context(), proxyKey{}, g.PublicURL))
	}
	switch {
	case r.Method == http.MethodPost && r.URL.Path == loginPath:
		g.logIn(w, r)
	case r.Method == http.MethodGet && r.URL.Path == loginPath && r.URL.Query().Has(codeParameter):
		g.followLink(w, r)
	case r.Method == http.MethodPost && r.URL.Path == "/logout":
		g.logOut(w, r)
	case g.hasSession(r):
		g.next.ServeHTTP(w, withCaller(r, loggedIn))
	case g.hasToken(r), isPublic(r):
		g.next.ServeHTTP(w, r)
	default:
		askForLogin(w, r)
	}
}

// allowsHost protects against DNS rebinding, where another site points its own name at this machine. That attack
// cannot use an IP address.
func (g *guard) allowsHost(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil && (g.Exposed || address.IsLoopback()) {
		return true
	}
	return host == "localhost" || slices.Contains(g.names, host)
}

func hostName(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(host, "[]"), "."))
}

func isPublic(r *http.Request) bool {
	path := r.URL.Path
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	return reads && (path == loginPath || path == "/healthz" ||
		strings.HasPrefix(path, "/static/") && !strings.Contains(path, ".."))
}

func askForLogin(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet && !strings.HasPrefix(r.URL.Path, "/api/") && r.URL.Path != "/metrics" {
		http.Redirect(w, r, loginPath+"?"+url.Values{"next": {r.URL.RequestURI()}}.Encode(), http.StatusSeeOther)
		return
	}
	w.Header().Set("WWW-Authenticate", challenge(r)+` realm="indexd"`)
	WriteError(w, r, problem(http.StatusUnauthorized, "login_required",
		"log in, or send the token that `indexd password --token` prints as \"Authorization: Bearer TOKEN\""))
}

// challenge is Basic for a feed and for audio, because a feed reader sends its password only when it is asked for it.
// The pages' own player is not asked so: the browser would open a dialog that does not take the pages' password.
func challenge(r *http.Request) string {
	if r.URL.Query().Get("format") == "atom" || strings.HasSuffix(r.URL.Path, "/audio") && !isFromOurPage(r) {
		return "Basic"
	}
	return "Bearer"
}

// isFromOurPage goes by the cookie of an ended login where a browser sends no Sec-Fetch-Site, as over plain HTTP.
func isFromOurPage(r *http.Request) bool {
	hasCookie := len(r.CookiesNamed(cookieName(r))) > 0
	site := r.Header.Get("Sec-Fetch-Site")
	return site == "same-origin" || site == "" && hasCookie
}
