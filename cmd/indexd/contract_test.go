package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"indexd/internal/contract"
	"indexd/internal/testkit"
	"indexd/internal/timeline"
	"indexd/webui/api"
)

var openAPI = sync.OnceValues(func() (*openapi3.T, error) {
	return openapi3.NewLoader().LoadFromFile("../../webui/api/openapi.yaml")
})

// conformance is a transport that holds each answer against the OpenAPI file.
type conformance struct {
	t          *testing.T
	operations *http.ServeMux
	routes     map[string]*routers.Route
	succeeded  sync.Map
}

func newConformance(t *testing.T) *conformance {
	t.Helper()
	document, err := openAPI()
	if err != nil {
		t.Fatal(err)
	}
	c := &conformance{t: t, operations: http.NewServeMux(), routes: map[string]*routers.Route{}}
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			c.operations.Handle(method+" "+path, http.NotFoundHandler())
			c.routes[method+" "+path] = &routers.Route{Spec: document, Path: path, PathItem: item, Method: method, Operation: operation}
		}
	}
	return c
}

func (c *conformance) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	_, pattern := c.operations.Handler(request)
	if err != nil || pattern == "" {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	route, kind := c.routes[pattern], response.Header.Get("Content-Type")
	if response.StatusCode < 300 {
		c.succeeded.Store(pattern, true)
		listed := route.Operation.Responses.Status(response.StatusCode)
		if listed == nil || kind != "" && listed.Value.Content.Get(kind) == nil {
			c.t.Errorf("%s: the OpenAPI file has no answer %d of type %s", pattern, response.StatusCode, kind)
		}
		if kind != "application/json" {
			return response, nil
		}
	}
	if err := openapi3filter.ValidateResponse(request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
		Status:                 response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(body)),
	}); err != nil {
		c.t.Errorf("%s: %.600v", pattern, err)
	}
	return response, nil
}

func (p *process) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// change sends "METHOD /path".
func change[T any](p *process, request string, body any) (result T) {
	p.Helper()
	method, path, _ := strings.Cut(request, " ")
	if err := p.Send(p.Context(), method, path, body, &result); err != nil && !errors.Is(err, io.EOF) {
		p.Fatalf("%s: %v", request, err)
	}
	return result
}

func upload[T any](p *process, path string, fields url.Values, files ...string) (result T) {
	p.Helper()
	p.must(p.Upload(p.Context(), path, fields, files, &result))
	return result
}

func (p *process) expect(path, part string) string {
	p.Helper()
	var body strings.Builder
	request, err := http.NewRequest(http.MethodGet, p.URL+path, nil)
	p.must(err)
	request.Header.Set("Authorization", "Bearer "+p.Token)
	response, err := (&http.Client{Transport: p.Transport}).Do(request)
	p.must(err)
	defer response.Body.Close()
	if _, err := io.Copy(&body, response.Body); err != nil || response.StatusCode != http.StatusOK || !strings.Contains(body.String(), part) {
		p.Errorf("GET %s: status %d, no %q in %.300q (%v)", path, response.StatusCode, part, &body, err)
	}
	return body.String()
}

func TestEveryOperationAnswersAsTheOpenAPIFileSays(t *testing.T) {
	s := newSite(t)
	voices, scratch := writeVoices(t, t.TempDir()), t.TempDir()
	hub := httptest.NewServer(http.NotFoundHandler())
	defer hub.Close()
	s.env = []string{"HF_ENDPOINT=" + hub.URL}
	d := s.serve()
	lists := func() {
		for _, path := range strings.Fields("search totals choices speakers recordings decisions review recurring status failures reindex") {
			fetch[any](d, "/"+path)
		}
	}
	lists()
	writeProgrammes(t, s.watched)
	testkit.Write(t, filepath.Join(s.watched, "broken.wav"), []byte("this is no audio"))
	d.awaitFiles(contract.Counts{Indexed: 3, Failed: 1})
	lists()

	clip := filepath.Join(voices, ada, "clip.wav")
	enrolled := upload[contract.Enrolled](d, "/enroll/files", url.Values{"name": {ada}}, clip)
	speaker, sample := at("speakers", enrolled.Speaker.ID), at("samples", enrolled.Samples[0].ID)
	change[any](d, "POST /settle", nil)
	hit := fetch[contract.Results](d, "/search?speaker=ada&sort=oldest").Hits[0]
	recording := at("recordings", hit.RecordingID)
	fetch[any](d, speaker)
	fetch[any](d, "/speakers/lookup?name=ada+okafor")
	fetch[any](d, recording)
	fetch[any](d, "/recordings/lookup?path="+url.QueryEscape(hit.Path))
	fetch[any](d, "/similar?"+api.Values(api.IndexedExample{VoiceID: hit.Turns[0].VoiceID}).Encode())
	upload[any](d, "/similar", nil, clip)
	for path, part := range map[string]string{
		"/search?format=csv": ada, "/search?format=json": ada, "/search?format=atom": d.URL + "/recordings/",
		"/totals?format=csv": ada, recording + "?format=rttm": "Ada_Okafor", recording + "?format=vtt": "<v " + ada,
		recording + "?format=audacity": ada, recording + "/audio?start=1&end=2": "RIFF", sample + "/audio": "RIFF",
		"/backup": "PK", "/openapi.yaml": "openapi: 3",
	} {
		d.expect("/api/v1"+path, part)
	}
	d.expect("/healthz", `{"ok":true}`)
	d.expect("/metrics", `indexd_files{state="indexed"} 3`)

	guest := contract.Clip{RecordingID: hit.RecordingID, Start: 36, End: 47}
	twin := change[contract.Enrolled](d, "POST /enroll", contract.Enrolment{Who: contract.Who{Name: "Guest"}, Clips: []contract.Clip{guest}})
	labels := filepath.Join(scratch, "clip.txt")
	testkit.Write(t, labels, []byte("0\t20\t"+ben+"\n"))
	annotated := upload[api.Enrolments](d, "/enroll/annotations", nil, labels, filepath.Join(voices, ben, "clip.wav"))
	merge, into := at("speakers", twin.Speaker.ID)+"/merge", api.Merge{Into: annotated.Enrolled[0].Speaker.ID}
	fetch[any](d, "/archive")
	fetch[any](d, fmt.Sprint(merge, "?into=", into.Into))
	for _, method := range []string{"POST ", "DELETE ", "POST "} {
		change[any](d, method+merge, into)
	}
	change[any](d, "PATCH "+speaker, contract.SpeakerEdit{Group: new("Presenters")})
	change[any](d, "PATCH "+at("airings", hit.AiringID), contract.AiringEdit{Title: new("Morning news")})
	dates := filepath.Join(scratch, "dates.csv")
	testkit.Write(t, dates, []byte("path,date,title\n"+hit.Path+",1984,Old news\n"))
	imported := upload[contract.DatesImported](d, "/dates", nil, dates)
	fetch[any](d, "/dates")
	change[any](d, "DELETE "+at("dates", imported.ID), nil)
	first := change[contract.Decision](d, "POST /decisions", contract.Correction{Action: contract.Confirm, VoiceID: hit.Turns[0].VoiceID})
	change[any](d, "POST /decisions", contract.Correction{Action: contract.Nobody, RecordingID: hit.RecordingID, Spans: []timeline.Span{{Start: 1, End: 2}}})
	change[any](d, "POST /reindex", api.Reindex{Wait: true})
	lists()
	change[any](d, "DELETE /decisions/latest", nil)
	change[any](d, "DELETE "+at("decisions", first.ID), nil)

	library := filepath.Join(scratch, "library.zip")
	testkit.Write(t, library, []byte(d.expect("/api/v1/library", "PK")))
	change[any](d, "DELETE "+sample, nil)
	change[any](d, "DELETE "+speaker, nil)
	if imported := upload[contract.Imported](d, "/library", nil, library); imported.Speakers != 1 {
		t.Errorf("imported %+v", imported)
	}
	typed := change[contract.TextCorrection](d, "POST /text-corrections", contract.TextEdit{RecordingID: hit.RecordingID, Span: hit.Turns[0].Span, Text: "harbour"})
	if said := fetch[contract.Results](d, "/search?said=harbour"); said.Total == 0 || fetch[contract.Recording](d, recording).Transcript == nil {
		t.Errorf("the corrected text is not found: %+v", said)
	}
	change[any](d, fmt.Sprint("DELETE /text-corrections/", typed.ID), nil)
	change[any](d, "POST /pause", api.Pause{Paused: new(false)})
	change[any](d, "POST /retry", nil)
	change[any](d, "POST /check", nil)
	change[any](d, "POST /networks", nil)
	d.await("the download fails", func() bool { return strings.Contains(fetch[contract.Status](d, "/status").Download.Error, "404") })
	d.must(os.Remove(hit.Path))
	d.awaitFiles(contract.Counts{Indexed: 2, Failed: 1, Missing: 1})
	change[any](d, "DELETE "+recording, nil)
	change[any](d, "POST /purge", nil)

	held := d.Transport.(*conformance)
	for pattern := range held.routes {
		// One is refused over the network, as the next test shows. The other needs Whisper, and is tried with a worker.
		if _, ok := held.succeeded.Load(pattern); !ok && pattern != "POST /api/v1/enroll/local" && pattern != "POST /api/v1/transcribe" {
			t.Errorf("%s was not tried", pattern)
		}
	}
}

func TestBadRequestsGetOneErrorShape(t *testing.T) {
	s := newSite(t)
	d := s.serve()
	type fields = map[string]any
	for _, c := range []struct {
		request       string
		body          any
		code, message string
	}{
		{"POST /enroll/local", api.LocalEnrolment{Tree: s.watched}, "local_only", "daemon's machine"},
		{"POST /enroll", fields{"name": "A", "clips": []fields{{"path": s.config}}}, "invalid", `unknown field "path"`},
		{"POST /enroll", fields{"name": 7}, "invalid", "name cannot be a JSON number"},
		{"POST /enroll", fields{"name": strings.Repeat("x", 2<<20)}, "too_large", "1 MiB"},
		{"POST /enroll/files", nil, "invalid", "multipart/form-data"},
		{"POST /pause", nil, "invalid", "paused"},
		{"POST /purge?recording_id=1", nil, "invalid", "not in the URL"},
		{"GET /search?speker=Ada", nil, "invalid", `no parameter "speker"`},
		{"GET /search?speaker=A&speaker=B", nil, "invalid", "more than once"},
		{"GET /search?limit=ten", nil, "invalid", "limit must be a whole number"},
		{"GET /search?limit=-1", nil, "invalid", ""},
		{"GET /search?limit=10001", nil, "invalid", "10000"},
		{"GET /search?min_seconds=NaN", nil, "invalid", "min_seconds must be a number"},
		{"GET /search?from=yesterday&format=csv", nil, "invalid", "yesterday"},
		{"GET /search?format=xls", nil, "invalid", "csv, json or atom"},
		{"GET /speakers/7", nil, "not_found", ""},
		{"DELETE /decisions/0", nil, "not_found", "not an id"},
		{"GET /recordings/7?format=rttm", nil, "not_found", ""},
		{"GET /recordings/7/audio", nil, "not_found", ""},
		{"GET /nothing", nil, "not_found", "openapi.yaml"},
		{"DELETE /status", nil, "wrong_method", "GET"},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		err := d.Send(t.Context(), method, path, c.body, nil)
		if got, ok := errors.AsType[*api.Error](err); !ok || got.Code != c.code || !strings.Contains(got.Message, c.message) {
			t.Errorf("%s: got %#v, want %s with %q", c.request, err, c.code, c.message)
		}
	}
}
