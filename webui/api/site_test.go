package api

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"indexd/internal/archive"
	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/models"
)

// site is an archive of scripted recordings, with no daemon, and a client of its API.
type site struct {
	*Base
	archive *archive.Archive
	handler http.Handler
	client  Client
}

func newSite(t *testing.T) *site {
	s := &site{Base: NewFolders(t)}
	s.Models = models.NewStore(s.Data, models.Options{})
	s.client = Client{URL: "http://indexd", Transport: s}
	t.Cleanup(s.close)
	s.restart()
	return s
}

func (s *site) restart() {
	s.close()
	s.archive = Must(archive.Open(s.Ctx, archive.Options{Data: s.Data, Folders: s.Settings, Settle: 5 * time.Millisecond, Pool: NewWorkers(s.Base)}))
	s.handler = AsOwner(New(s.archive))
	// The test reads the voices through a connection of its own.
	s.Catalog = Must(catalog.Open(s.Ctx, filepath.Join(s.Data, catalog.FileName)))
}

func (s *site) close() {
	if s.archive != nil {
		Check(errors.Join(s.Catalog.Close(), s.archive.Close()))
	}
	s.archive = nil
}

func (s *site) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	if request.Body == nil {
		request.Body = http.NoBody
	}
	s.handler.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

func (s *site) scan()   { Must(send[any](s, "POST /reindex", map[string]bool{"wait": true})) }
func (s *site) settle() { Check(s.client.Send(s.Ctx, http.MethodPost, "/settle", nil, nil)) }

// send makes a request such as "POST /decisions".
func send[Result any](s *site, request string, body any) (result Result, err error) {
	method, path, _ := strings.Cut(request, " ")
	err = s.client.Send(s.Ctx, method, path, body, &result)
	return result, err
}

func get[Result any](s *site, path string) Result { return Must(send[Result](s, "GET "+path, nil)) }
