package api

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	loginPath         = "/login"
	sessionLife       = 30 * 24 * time.Hour
	attemptsPerMinute = 10
	maxLoginBytes     = 16 << 10
)

// logins holds the sessions and the recent wrong passwords. A restart ends every session.
type logins struct {
	mu            sync.Mutex
	expiry        map[string]time.Time
	attempts      map[string]int
	attemptsSince time.Time
}

func newLogins() *logins {
	return &logins{expiry: map[string]time.Time{}, attempts: map[string]int{}}
}

// allowAttempt counts an attempt before the password is checked, so that parallel attempts cannot exceed the limit.
func (l *logins) allowAttempt(address string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.attemptsSince) > time.Minute {
		l.attempts, l.attemptsSince = map[string]int{}, time.Now()
	}
	l.attempts[address]++
	return l.attempts[address] <= attemptsPerMinute
}

func (l *logins) start(address string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.attempts[address]--
	maps.DeleteFunc(l.expiry, func(_ string, expiry time.Time) bool { return time.Now().After(expiry) })
	session := rand.Text()
	l.expiry[session] = time.Now().Add(sessionLife)
	return session
}

func (l *logins) end(session string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.expiry, session)
}

func (l *logins) valid(session string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Now().Before(l.expiry[session])
}

func (g *guard) logIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxLoginBytes)
	next := localTarget(r.PostFormValue("next"))
	again := func(why string) {
		http.Redirect(w, r, loginPath+"?"+url.Values{"problem": {why}, "next": {next}}.Encode(), http.StatusSeeOther)
	}
	address := hostName(r.RemoteAddr)
	switch {
	case !g.logins.allowAttempt(address):
		again("wait")
	case !sameSecret(r.PostFormValue("password"), g.Password):
		slog.Warn("wrong password", "from", address)
		again("wrong")
	default:
		g.setSession(w, r, g.logins.start(address), int(sessionLife.Seconds()))
		http.Redirect(w, r, next, http.StatusSeeOther)
	}
}

func (g *guard) logOut(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie(cookieName(r)); err == nil {
		g.logins.end(cookie.Value)
	}
	g.setSession(w, r, "", -1)
	http.Redirect(w, r, loginPath, http.StatusSeeOther)
}

func (g *guard) setSession(w http.ResponseWriter, r *http.Request, session string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: session, Path: "/", MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https://") || g.PublicURL != nil && g.PublicURL.Scheme == "https",
	})
}

// cookieName keeps two daemons on one machine apart, since cookies ignore the port.
func cookieName(r *http.Request) string {
	_, port, _ := net.SplitHostPort(r.Host)
	return "indexd" + port
}

func (g *guard) hasSession(r *http.Request) bool {
	cookie, err := r.Cookie(cookieName(r))
	return err == nil && g.logins.valid(cookie.Value)
}

// hasToken also takes the token as a Basic password, which is all that feed readers can send.
func (g *guard) hasToken(r *http.Request) bool {
	if _, token, ok := r.BasicAuth(); ok {
		return sameSecret(token, g.Token)
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && sameSecret(strings.TrimSpace(token), g.Token)
}

func sameSecret(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return secret != "" && subtle.ConstantTimeCompare(a[:], b[:]) == 1
}

// localTarget prevents an open redirect: it replaces a URL on another site with "/".
func localTarget(next string) string {
	target, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(target.Path, `\`) {
		return "/"
	}
	return next
}
