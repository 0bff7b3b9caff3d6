package webui_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"indexd/internal/archive"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/ingest"
	"indexd/internal/job"
	"indexd/internal/timeline"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
	"indexd/webui"
)

// stage serves the pages of an archive whose voices a test makes up, so that it need not wait for an analysis.
type stage struct {
	*daemon
	*archive.Archive
	pages http.Handler
}

func newStage(t *testing.T) *stage {
	t.Helper()
	d := &daemon{t: t, radio: t.TempDir(), others: t.TempDir()}
	a := must(archive.Open(t.Context(), archive.Options{Data: filepath.Join(t.TempDir(), "data"), Folders: []folders.Settings{
		{Path: d.radio, Station: "Radio One", Zone: "Europe/Oslo"}, {Path: d.others, Station: "Coast FM", Zone: "Europe/Oslo"},
	}}))
	t.Cleanup(func() { a.Close() })
	s := &stage{daemon: d, Archive: a, pages: webui.New(a)}
	server := httptest.NewServer(s.pages)
	t.Cleanup(server.Close)
	d.url = server.URL
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// madeUp is a file with a voice for each list of times, which are the starts and ends of its turns.
func madeUp(path string, duration float64, voices ...[]float64) ingest.Analysed {
	analysis := &pipeline.Analysis{Model: speakers.DefaultID(), Duration: duration, Voices: make([]pipeline.Voice, len(voices))}
	for i, times := range voices {
		for ; len(times) > 0; times = times[2:] {
			analysis.Voices[i].Turns = append(analysis.Voices[i].Turns, timeline.Turn{Span: timeline.Span{Start: times[0], End: times[1]}})
		}
	}
	return ingest.Analysed{Path: path, Modified: time.Now(), Result: &job.Result{Fingerprint: audio.Fingerprint{Sum: path}, Analysis: analysis}}
}

func (s *stage) add(files ...ingest.Analysed) {
	s.t.Helper()
	if err := s.Store.Add(s.t.Context(), files); err != nil {
		s.t.Fatal(err)
	}
	if err := s.Settle(s.t.Context()); err != nil {
		s.t.Fatal(err)
	}
}

// name gives a voice to a speaker, and returns the speaker's ID.
func (s *stage) name(voice int64, name string) int64 {
	return must(s.Labels.Correct(s.t.Context(), contract.Correction{Action: contract.Assign, VoiceID: voice, Who: contract.Who{Name: name}})).Speaker.ID
}

// withSpeakers stores a recording in which each of them speaks once. Their IDs, and their voices', count from 1.
func (s *stage) withSpeakers(names ...string) *stage {
	var voices [][]float64
	for i := range names {
		voices = append(voices, []float64{float64(10 * i), float64(10*i + 9)})
	}
	s.add(madeUp(filepath.Join(s.radio, "2019-03-05_0700.wav"), float64(10*len(names)), voices...))
	for i, name := range names {
		s.name(int64(i+1), name)
	}
	return s
}

func (b *browser) back() {
	b.t.Helper()
	evaluate[bool](b, `setTimeout(() => history.back()) > 0`)
}

// holds waits until a field has a value.
func (b *browser) holds(selector, value string) {
	b.t.Helper()
	b.until(script(`document.querySelector(%s)?.value === %s`, selector, value))
}
