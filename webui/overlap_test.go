package webui_test

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"indexd/internal/archive"
	"indexd/internal/folders"
	"indexd/internal/ingest"
	"indexd/internal/job"
	"indexd/internal/timeline"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
	"indexd/webui"
)

// serveOverlap serves a recording whose two voices interrupt each other, and at 50 s say the same second.
func serveOverlap(t *testing.T) *daemon {
	dir := t.TempDir()
	a, err := archive.Open(t.Context(), archive.Options{Data: filepath.Join(t.TempDir(), "data"), Folders: []folders.Settings{{Path: dir}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { a.Close() })
	voice := func(spans ...timeline.Span) (v pipeline.Voice) {
		for _, span := range spans {
			v.Turns = append(v.Turns, timeline.Turn{Span: span})
		}
		return v
	}
	both := timeline.Span{Start: 50, End: 51}
	result := &job.Result{Fingerprint: audio.Fingerprint{Sum: "talk"}, Analysis: &pipeline.Analysis{
		Model: speakers.DefaultID(), Duration: 60,
		Voices: []pipeline.Voice{
			voice(timeline.Span{End: 22}, both),
			voice(timeline.Span{Start: 8, End: 9}, timeline.Span{Start: 20, End: 45}, both),
		},
	}}
	path := cut(t, 8, 68, filepath.Join(dir, "talk.wav"))
	file := must(os.Stat(path))
	if err := a.Store.Add(t.Context(), []ingest.Analysed{{Path: path, Size: file.Size(), Modified: file.ModTime(), Result: result}}); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(webui.New(a))
	t.Cleanup(server.Close)
	return &daemon{t: t, url: server.URL}
}

func TestPeopleWhoTalkAtOnceAreShownCorrectedAndExportedApart(t *testing.T) {
	b := openBrowser(t, serveOverlap(t).url)
	b.open("/recordings/1")
	name := func(within, control, name string) {
		b.click(within, control)
		if evaluate[bool](b, `document.querySelector("#naming [name=enrol]").checked`) {
			b.click("#naming", "Find this person")
		}
		b.fill("#naming", "Name", name+kb.Enter)
		b.see("#lanes", name)
	}
	name("#lanes", "Name unknown-1", "Ada")
	name("#lanes", "Name unknown-2", "Ben")
	name("#turn-2-50", "Correct the turn", "Cleo")

	b.open("/recordings/1?t=8.5")
	b.until(`document.querySelector("#turn-1-0.heard") && document.querySelector("#turn-2-8.heard")`)
	b.audit("overlap")
	b.click("#lanes", "Play all turns of Ben")
	b.until(`document.querySelector("audio").src.endsWith("start=20&end=45")`)

	for path, lines := range map[string][]string{
		"/recordings/1?format=rttm":     {"0.000 22.000 <NA> <NA> Ada", "8.000 1.000 <NA> <NA> Ben", "50.000 1.000 <NA> <NA> Ada", "50.000 1.000 <NA> <NA> Cleo"},
		"/recordings/1?format=vtt":      {"00:00:00.000 --> 00:00:22.000\n<v Ada>", "00:00:20.000 --> 00:00:45.000\n<v Ben>"},
		"/recordings/1?format=audacity": {"0.000000\t22.000000\tAda", "8.000000\t9.000000\tBen"},
		"/search?format=csv":            {"0.00,22.00,22.00", "8.00,9.00,1.00", "20.00,45.00,25.00"},
		"/search?format=json":           {`"start":0,"end":22`, `"start":8,"end":9`},
		"/totals?format=csv":            {"Ben,1,26.00", "Ada,1,23.00", "Cleo,1,1.00"},
	} {
		got := evaluate[string](b, script(`fetch(%s).then((response) => response.text())`, "/api/v1"+path))
		for _, line := range lines {
			if !strings.Contains(got, line) {
				t.Errorf("%s lacks %q:\n%s", path, line, got)
			}
		}
	}
}
