package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"indexd/internal/config"
	"indexd/internal/contract"
	"indexd/internal/daemon"
	"indexd/internal/wait"
	"indexd/webui/api"
)

// session is a command's connection to the archive. Its output is buffered until the archive is closed, so that a slow
// reader of the output does not block other commands.
type session struct {
	*daemon.Connection
	ctx        context.Context
	settings   *config.Config
	progress   *progress
	out, notes bytes.Buffer
}

func newSession(ctx context.Context, settings *config.Config) *session {
	progress := newProgress()
	return &session{Connection: daemon.Connect(settings, progress.show), ctx: ctx, settings: settings, progress: progress}
}

func (s *session) finish() error {
	err := s.Close()
	s.progress.clear()
	_, unwritten := io.Copy(os.Stdout, &s.out)
	fmt.Fprint(os.Stderr, s.notes.String())
	return errors.Join(err, unwritten)
}

// get sends a GET request. The parameters are one of package api's structs, or nil.
func (s *session) get(path string, parameters, result any) error {
	if parameters == nil {
		return s.Get(s.ctx, path, nil, result)
	}
	return s.Get(s.ctx, path, api.Values(parameters), result)
}

func (s *session) post(path string, body, result any) error {
	return s.Send(s.ctx, http.MethodPost, path, body, result)
}

func (s *session) delete(path string, result any) error {
	return s.Send(s.ctx, http.MethodDelete, path, nil, result)
}

// waitForLabels waits until a change to the library shows in search results.
func (s *session) waitForLabels() error {
	defer s.showProgress()()
	return s.post("/settle", nil, nil)
}

// showProgress prints the daemon's progress until stop is called. Without a daemon, the archive prints its own.
func (s *session) showProgress() (stop func()) {
	ctx, cancel := context.WithCancel(s.ctx)
	var polling sync.WaitGroup
	polling.Go(func() {
		for wait.For(ctx, 500*time.Millisecond) {
			var status contract.Status
			if !s.Hosting() && s.Get(ctx, "/status", nil, &status) == nil && len(status.Tasks) > 0 {
				task := status.Tasks[len(status.Tasks)-1]
				s.progress.show(task.What, task.Done, task.Total)
			}
		}
	})
	return func() {
		cancel()
		polling.Wait()
	}
}

// speaker finds the one speaker with a name, an alias or an id.
func (s *session) speaker(nameOrID string) (speaker contract.SpeakerRef, err error) {
	err = s.Get(s.ctx, "/speakers/lookup", url.Values{"name": {nameOrID}}, &speaker)
	return speaker, err
}

// recording finds a recording by its id or one of its files. It returns 0 for an empty argument.
func (s *session) recording(idOrFile string) (int64, error) {
	if id, err := strconv.ParseInt(idOrFile, 10, 64); err == nil || idOrFile == "" {
		return id, nil
	}
	path, err := filepath.Abs(idOrFile)
	if err != nil {
		return 0, err
	}
	var found api.RecordingRef
	err = s.Get(s.ctx, "/recordings/lookup", url.Values{"path": {path}}, &found)
	// The working directory may be behind a symbolic link.
	if resolved, unresolved := filepath.EvalSymlinks(path); err != nil && unresolved == nil && resolved != path {
		return s.recording(resolved)
	}
	return found.ID, err
}

// at returns the API path of one item, such as /speakers/7.
func at(collection string, id int64) string { return fmt.Sprintf("/%s/%d", collection, id) }
