// Package api has the JSON API, its client, and the access control for both the API and the pages.
package api

import (
	_ "embed"
	"io"
	"net/http"
	"slices"
	"strings"

	"indexd/internal/archive"
)

const prefix = "/api/v1"

//go:generate go test -run TestOpenAPIFileMatchesTheRoutes . -update
//go:embed openapi.yaml
var openAPI string

const (
	csvType  = "text/csv; charset=utf-8"
	textType = "text/plain; charset=utf-8"
	vttType  = "text/vtt; charset=utf-8"
	srtType  = "application/x-subrip; charset=utf-8"
	atomType = "application/atom+xml; charset=utf-8"
	zipType  = "application/zip"
	yamlType = "application/yaml"
)

type route struct {
	// pattern is a method, and a path below prefix.
	pattern  string
	endpoint endpoint
	summary  string
	// downloads are the types that it can answer with besides JSON.
	downloads []string
}

var routes = slices.Concat(searchRoutes, libraryRoutes, recordingRoutes, correctionRoutes, wordRoutes, maintenanceRoutes, archiveRoutes)

// New serves /api/, /healthz and /metrics. Put it behind Guard or AsOwner.
func New(a *archive.Archive) http.Handler {
	mux := http.NewServeMux()
	for _, route := range routes {
		mux.Handle(strings.Replace(route.pattern, " ", " "+prefix, 1), route.endpoint.on(a))
	}
	mux.Handle("GET /healthz", handle(inQuery, health).on(a))
	mux.Handle("GET /metrics", metrics(a))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { noRoute(mux, w, r) })
	return mux
}

func noRoute(mux *http.ServeMux, w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete} {
		if _, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		WriteError(w, r, problem(http.StatusNotFound, "not_found", "no such endpoint; %s/openapi.yaml lists them", prefix))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	WriteError(w, r, problem(http.StatusMethodNotAllowed, "wrong_method", "this endpoint takes %s", strings.Join(allowed, " or ")))
}

func describe(c *call, _ none) (none, error) {
	return none{}, c.download(yamlType, "", func(w io.Writer) error {
		_, err := io.WriteString(w, openAPI)
		return err
	})
}
