package webui

import (
	"bytes"
	"encoding/json"
	"html/template"
	"net/http"
	"path/filepath"
	"sync"

	"indexd/internal/advice"
	"indexd/internal/airdate"
	"indexd/internal/contract"
	"indexd/internal/export"
	"indexd/internal/lists"
	"indexd/internal/timeline"
	"indexd/webui/api"
)

var functions = template.FuncMap{
	"advice":    advice.ForProblem,
	"base":      filepath.Base,
	"clock":     clock,
	"count":     count,
	"date":      date,
	"guessed":   export.GuessedNote,
	"hue":       hue,
	"imprecise": export.ImpreciseNote,
	"json":      asJSON,
	"length":    length,
	"megabytes": megabytes,
	"number":    number,
	"percent":   percent,
	"remedy":    advice.ForFailure,
	"seconds":   seconds,
	"sentence":  sentence,
	"share":     share,
	"source":    func(source string) string { return dateSources[airdate.Source(source)] },
	"sureness":  export.Sureness,
	"speaker":   export.SpeakerOf,
	"timecode":  export.Timecode,
	"title":     export.Title,
	"turn":      func(turn timeline.Turn) string { return spanList(turn.Span) },
	"wordsNote": func(c contract.Caveats) string { return export.WordsNote(c, length) },
	"turns":     func(turns []timeline.Turn) string { return spanList(spansOf(turns)...) },
}

func asJSON(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}

// link is an entry of the navigation or of a row of tabs.
type link struct {
	Label   string
	URL     string
	Current bool
}

var sections = []link{
	{Label: "Search", URL: "/"},
	{Label: "Recordings", URL: "/recordings"},
	{Label: "Speakers", URL: "/speakers"},
	{Label: "Review", URL: "/review"},
	{Label: "Status", URL: "/status"},
}

// view is a template and the type of its data.
type view[Page any] struct {
	// template is parsed on first use, so that commands that show no page start faster.
	template func() *template.Template
	section  string
}

func newView[Page any](file, section string, more ...string) view[Page] {
	return view[Page]{section: section, template: sync.OnceValue(func() *template.Template {
		return template.Must(template.New("layout.html").Funcs(functions).
			ParseFS(files, lists.Map(append([]string{"layout.html", "parts.html", file}, more...), func(name string) string { return "templates/" + name })...))
	})}
}

func (v view[Page]) render(w http.ResponseWriter, r *http.Request, title string, page Page) error {
	return v.renderStatus(w, r, http.StatusOK, title, page)
}

func (v view[Page]) renderStatus(w http.ResponseWriter, r *http.Request, status int, title string, page Page) error {
	frame := struct {
		Title    string
		Sections []link
		LoggedIn bool
		Page     Page
	}{Title: title, LoggedIn: api.LoggedIn(r.Context()), Page: page}
	if r.URL.Path != "/login" {
		for _, section := range sections {
			section.Current = section.Label == v.section
			frame.Sections = append(frame.Sections, section)
		}
	}
	var html bytes.Buffer
	if err := v.template().Execute(&html, frame); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	// A failed write means that the browser has disconnected.
	_, _ = html.WriteTo(w)
	return nil
}
