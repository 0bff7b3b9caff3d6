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
	"sync/atomic"
	"time"
)

const (
	loginPath         = "/login"
	codeParameter     = "code"
	sessionLife       = 30 * 24 * time.Hour
	attemptsPerMinute = 10
	maxLoginBytes     = 16 << 10
)

// LoginLink returns a link that logs in once, for a daemon that browsers find at base.
func (a Access) LoginLink(base string) string {
	return base + loginPath + "?" + url.Values{codeParameter: {a.LinkCode}}.Encode()
}

// logins holds the sessions and the recent wrong passwords. A restart ends every session.
type logins struct {
	mu            sync.Mutex
	expiry        map[string]time.Time
	attempts      map[string]int
	attemptsSince time.Time
	linkUsed      atomic.Bool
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

// refundAttempt takes back an attempt whose password was right.
func (l *logins) refundAttempt(address string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.attempts[address]--
}

func (l *logins) start() string {
	l.mu.Lock()
	defer l.mu.Unlock()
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
	address := hostName(r.RemoteAddr)
	switch {
	case !g.logins.allowAttempt(address):
		refuseLogin(w, r, "wait", next)
	case !sameSecret(r.PostFormValue("password"), g.Password):
		slog.Warn("wrong password", "from", address)
		refuseLogin(w, r, "wrong", next)
	default:
		g.logins.refundAttempt(address)
		g.admit(w, r, next)
	}
}

// followLink serves LoginLink. The link works only once, because it stays in the terminal and the browser's history.
func (g *guard) followLink(w http.ResponseWriter, r *http.Request) {
	switch {
	case sameSecret(r.URL.Query().Get(codeParameter), g.LinkCode) && !g.logins.linkUsed.Swap(true):
		g.admit(w, r, "/")
	case g.hasSession(r):
		http.Redirect(w, r, "/", http.StatusSeeOther)
	default:
		refuseLogin(w, r, "link", "/")
	}
}

func (g *guard) admit(w http.ResponseWriter, r *http.Request, next string) {
	g.setSession(w, r, g.logins.start(), int(sessionLife.Seconds()))
	http.Redirect(w, r, next, http.StatusSeeOther)
}

// refuseLogin leads back to the login page, which has a text for each problem.
func refuseLogin(w http.ResponseWriter, r *http.Request, problem, next string) {
	http.Redirect(w, r, loginPath+"?"+url.Values{"problem": {problem}, "next": {next}}.Encode(), http.StatusSeeOther)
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
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: g.browserUsesTLS(r),
	})
}

// browserUsesTLS goes by the form's origin. A link has none, and leads to PublicURL if that is set.
func (g *guard) browserUsesTLS(r *http.Request) bool {
	if origin, err := url.Parse(r.Header.Get("Origin")); err == nil && origin.Scheme != "" {
		return origin.Scheme == "https"
	}
	return g.PublicURL != nil && g.PublicURL.Scheme == "https"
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
