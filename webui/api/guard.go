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
	// Exposed is set when the daemon listens on more than loopback.
	Exposed bool
	// AlwaysLogin asks for the password on loopback too.
	AlwaysLogin bool
	// Password is for people and Token for scripts. An empty one never matches.
	Password, Token string
	// PublicURL is where a reverse proxy offers the daemon, or nil.
	PublicURL *url.URL
	// Hosts are further names under which the daemon is reached.
	Hosts []string
}

// LoginRequired reports whether a browser on this machine must log in.
func (a Access) LoginRequired() bool {
	return a.Exposed || a.AlwaysLogin || a.PublicURL != nil || len(a.Hosts) > 0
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

// Guard wraps the pages and the API. It refuses unknown Host headers and cross-site writes, asks for a login where one
// is required, and serves POST /login and POST /logout.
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
	case r.Method == http.MethodPost && r.URL.Path == "/logout":
		g.logOut(w, r)
	case g.hasSession(r):
		g.next.ServeHTTP(w, withCaller(r, loggedIn))
	case g.hasToken(r), isPublic(r), !g.LoginRequired() && !isProxied(r):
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

// isProxied detects a reverse proxy that the settings do not mention, so that its callers are not treated as local. By
// default nginx adds no header, but it uses HTTP/1.0.
func isProxied(r *http.Request) bool {
	for name := range r.Header {
		if strings.HasPrefix(name, "X-Forwarded-") || name == "Forwarded" || name == "X-Real-Ip" || name == "Via" {
			return true
		}
	}
	return !r.ProtoAtLeast(1, 1)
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
	scheme := "Bearer"
	if r.URL.Query().Get("format") == "atom" {
		scheme = "Basic"
	}
	w.Header().Set("WWW-Authenticate", scheme+` realm="indexd"`)
	WriteError(w, r, problem(http.StatusUnauthorized, "login_required",
		"log in, or send the token that `indexd password --token` prints as \"Authorization: Bearer TOKEN\""))
}
