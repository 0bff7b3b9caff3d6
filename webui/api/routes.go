// Package api has the JSON API, its client, and the access control for both the API and the pages.
package api

import (
	_ "embed"
	"io"
	"net/http"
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

var routes = []route{
	{"GET /search", handle(inQuery, search), "Find appearances", []string{csvType, atomType}},
	{"GET /totals", handle(inQuery, totals), "Add up talk time", []string{csvType}},
	{"GET /choices", handle(inQuery, choices), "List the stations, folders and groups", nil},
	{"GET /similar", handle(inQuery, similarToIndexed), "Rank voices by their similarity to an indexed voice or span", nil},
	{"POST /similar", handle(inForm, similarToUpload), "Rank voices by their similarity to a clip", nil},

	{"GET /speakers", handle(inQuery, listSpeakers), "List speakers, or complete a name", nil},
	{"GET /speakers/lookup", handle(inQuery, findSpeaker), "Find the one speaker with a name, an alias or an id", nil},
	{"GET /speakers/{id}", handle(inQuery, showSpeaker), "Show a speaker and their samples", nil},
	{"PATCH /speakers/{id}", handle(inJSON, editSpeaker), "Change a speaker's name, aliases, note or group", nil},
	{"POST /speakers/{id}/merge", handle(inJSON, mergeSpeaker), "Merge a speaker into another", nil},
	{"DELETE /speakers/{id}", handle(inQuery, deleteSpeaker), "Delete a speaker with their samples and voiceprints", nil},
	{"DELETE /samples/{id}", handle(inQuery, removeSample), "Remove a sample", nil},
	{"POST /enroll", handle(inJSON, enrollIndexed), "Enrol indexed voices or spans of recordings", nil},
	{"POST /enroll/files", handle(inForm, enrollFiles), "Enrol clips", nil},
	{"POST /enroll/annotations", handle(inForm, enrollAnnotations), "Enrol from audio and its RTTM or Audacity label file of the same name", nil},
	{"POST /enroll/local", handle(inJSON, enrollLocal), "Enrol from the daemon's disk (on the socket only)", nil},
	{"GET /library", handle(inQuery, exportLibrary), "Export the speakers and their samples", []string{zipType}},
	{"POST /library", handle(inForm, importLibrary), "Import a library", nil},

	{"GET /recordings", handle(inQuery, listRecordings), "List airings", nil},
	{"GET /recordings/lookup", handle(inQuery, findRecording), "Find the recording in an indexed file", nil},
	{"GET /recordings/{id}", handle(inQuery, showRecording), "Show or export a recording", []string{textType, vttType}},
	{"DELETE /recordings/{id}", handle(inQuery, purgeRecording), "Purge a recording's airings whose files are gone or excluded", nil},
	{"POST /purge", handle(inJSON, purgeGone), "Purge every airing whose file is gone or excluded", nil},
	{"PATCH /airings/{id}", handle(inJSON, editAiring), "Correct an airing's date or title", nil},
	{"POST /dates", handle(inForm, importDates), "Correct dates and titles from a CSV of path, date and title", nil},

	{"GET /decisions", handle(inQuery, listCorrections), "List the corrections that have not been undone, the latest first", nil},
	{"POST /decisions", handle(inJSON, correct), "Correct a voice or spans: confirm, reject, assign, nobody or ignore", nil},
	{"DELETE /decisions/{id}", handle(inQuery, undo), "Undo a correction", nil},
	{"DELETE /decisions/latest", handle(inQuery, undo), "Undo the latest correction", nil},
	{"GET /review", handle(inQuery, review), "List close calls, the most useful first", nil},
	{"GET /recurring", handle(inQuery, recurring), "List unknown voices that recur", nil},

	{"GET /status", handle(inQuery, status), "Show the state of the archive and the work on it", nil},
	{"POST /pause", handle(inJSON, pause), "Pause or resume analysis", nil},
	{"GET /failures", handle(inQuery, listFailures), "List files that could not be indexed, or only in part", nil},
	{"POST /retry", handle(inJSON, retry), "Queue one failed file again, or all", nil},
	{"GET /reindex", handle(inQuery, reindexHistory), "List the runs of the re-index job", nil},
	{"POST /reindex", handle(inJSON, reindex), "Run the re-index job", nil},
	{"POST /networks", handle(inJSON, downloadNetworks), "Start the download of the speaker and segmentation networks", nil},
	{"POST /settle", handle(inJSON, settle), "Wait until changes to the library show in search results", nil},
	{"POST /check", handle(inJSON, check), "Look for damage, and repair what can be rebuilt", nil},
	{"GET /backup", handle(inQuery, backup), "Make a backup", []string{zipType}},
	{"GET /openapi.yaml", handle(inQuery, describe), "Describe the API", []string{yamlType}},
}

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
