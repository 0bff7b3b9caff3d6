// Package webui serves the pages and playback, and mounts the JSON API. Pages only read: their
// scripts make every change through the API, and then draw the page again.
package webui

import (
	"embed"
	"net/http"
	"strconv"
	"sync"

	"indexd/internal/archive"
	"indexd/internal/refusal"
	"indexd/webui/api"
)

//go:embed templates static
var files embed.FS

type site struct {
	archive *archive.Archive
	// examples holds an example for each clip that was searched for lately, by the key in its URL.
	examples sync.Map
}

// New returns the handler of every route. It checks no access: put api.Guard before it.
func New(a *archive.Archive) http.Handler {
	s := &site{archive: a}
	mux := http.NewServeMux()
	for pattern, show := range map[string]action{
		"GET /{$}":             s.showSearch,
		"GET /totals":          s.showTotals,
		"GET /similar":         s.showSimilar,
		"POST /similar":        s.receiveExample,
		"GET /recordings":      s.showRecordings,
		"GET /recordings/{id}": s.showRecording,
		"GET /speakers":        s.showSpeakers,
		"GET /speakers/{id}":   s.showSpeaker,
		"GET /review":          s.showRecurring,
		"GET /review/calls":    s.showCloseCalls,
		"GET /status":          s.showStatus,
		"GET /login":           showLogin,
		"GET /static/{name}":   serveStatic,
		"/":                    showNotFound,
	} {
		mux.Handle(pattern, show.or(showProblem))
	}
	mux.Handle("GET /api/v1/recordings/{id}/audio", action(s.playRecording).or(api.WriteError))
	mux.Handle("GET /api/v1/samples/{id}/audio", action(s.playSample).or(api.WriteError))
	json := api.New(a)
	for _, pattern := range []string{"/api/", "/healthz", "/metrics"} {
		mux.Handle(pattern, json)
	}
	return mux
}

// action answers a request, or writes nothing and returns an error.
type action func(http.ResponseWriter, *http.Request) error

func (act action) or(report func(http.ResponseWriter, *http.Request, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := act(w, r); err != nil {
			report(w, r, err)
		}
	}
}

var errNoPage = &refusal.Error{Kind: refusal.ErrNotFound, Message: "there is nothing at this address"}

func showNotFound(http.ResponseWriter, *http.Request) error { return errNoPage }

func pathID(r *http.Request) (int64, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return 0, errNoPage
	}
	return id, nil
}
