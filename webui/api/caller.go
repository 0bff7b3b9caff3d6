package api

import (
	"context"
	"net/http"
)

// caller is how a request was authorised.
type caller int

const (
	loggedIn caller = iota + 1
	owner
)

type callerKey struct{}

func withCaller(r *http.Request, who caller) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), callerKey{}, who))
}

// LoggedIn reports whether the request came with a login, which can be ended.
func LoggedIn(ctx context.Context) bool { return ctx.Value(callerKey{}) == loggedIn }

// AsOwner replaces Guard for callers who can open the data folder themselves. Only they may name files on this
// machine.
func AsOwner(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, withCaller(r, owner))
	})
}

func isOwner(r *http.Request) bool { return r.Context().Value(callerKey{}) == owner }

func requireOwner(r *http.Request) error {
	if isOwner(r) {
		return nil
	}
	return problem(http.StatusForbidden, "local_only",
		"only the indexd command on the daemon's machine may do this or name a path there")
}
