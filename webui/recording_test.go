package webui

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/timeline"
)

// dayLog is 24 hours with 8,640 turns: a presenter, and a new guest every five minutes.
func dayLog() *contract.Recording {
	const day = 24 * 3600
	log := &contract.Recording{
		ID: 1, Duration: day, Loudness: make([]byte, day), Lanes: make([]contract.Lane, 1+day/300),
		Airings: []contract.Airing{{RecordingID: 1, Path: "/logs/day.mp2", Aired: new("2019-03-05T06:00:00+01:00")}},
	}
	for second := range day {
		log.Loudness[second] = byte(50 + second*second%23)
	}
	for i := range log.Lanes {
		log.Lanes[i] = contract.Lane{VoiceID: int64(i + 1), Label: fmt.Sprint("unknown-", i+1)}
	}
	log.Lanes[0].Label, log.Lanes[0].Speaker = "Presenter", &contract.SpeakerRef{ID: 5, Name: "Presenter"}
	for start := 0; start < day; start += 10 {
		lane := &log.Lanes[start/10%2*(1+start/300)]
		lane.Turns = append(lane.Turns, timeline.Turn{Span: timeline.Span{Start: float64(start), End: float64(start + 9)}})
	}
	return log
}

func renderDayLog(t testing.TB, log *contract.Recording, query string) (recordingPage, string) {
	t.Helper()
	request, response := httptest.NewRequest(http.MethodGet, "/recordings/1?"+query, nil), httptest.NewRecorder()
	page, err := newRecordingPage(log, addressOf(request))
	if err != nil {
		t.Fatal(err)
	}
	page.Status = &contract.Status{}
	if err := recordingView.render(response, request, "Log", page); err != nil {
		t.Fatal(err)
	}
	return page, response.Body.String()
}

func TestADayLongLogOpensOnOneHour(t *testing.T) {
	page, html := renderDayLog(t, dayLog(), "t=84600")
	if want := (timeline.Span{Start: 23 * 3600, End: 24 * 3600}); page.Window.Span != want || len(page.Voices) != 13 {
		t.Errorf("it shows %v with %d voices", page.Window.Span, len(page.Voices))
	}
	if !strings.Contains(html, `id="turn-1-84600"`) || !strings.Contains(html, "05:30:00") {
		t.Error("the list lacks the linked turn, or its time on the air")
	}
	if hours := page.Hours(); len(hours) != 24 || hours[23] != (link{"05:00", "/recordings/1?from=82800&to=86400", true}) {
		t.Errorf("the hours are %v", hours)
	}
	if len(html) > 300<<10 {
		t.Errorf("the page has %d bytes", len(html))
	}
}

func TestAllOfADayLongLogCanBeShown(t *testing.T) {
	page, html := renderDayLog(t, dayLog(), "from=0&to=86400&speaker_id=5&offset=4300")
	if page.Pager.Total != 4320 || len(page.Turns) != 20 || len(page.Voices) != 289 || len(html) > 1<<20 {
		t.Errorf("%d of %d turns and %d voices, in %d bytes", len(page.Turns), page.Pager.Total, len(page.Voices), len(html))
	}
}

func TestTheWindowStaysInTheRecording(t *testing.T) {
	for query, want := range map[string]timeline.Span{
		"":                  {Start: 0, End: 600},
		"t=9999":            {Start: 0, End: 600},
		"from=100&to=200":   {Start: 100, End: 200},
		"from=550&to=650":   {Start: 500, End: 600},
		"from=200&to=100":   {Start: 200, End: 215},
		"from=0&to=1000000": {Start: 0, End: 600},
	} {
		got, err := readWindow(addressOf(httptest.NewRequest(http.MethodGet, "/?"+query, nil)), 600)
		if err != nil || got.Span != want {
			t.Errorf("%q shows %v, want %v: %v", query, got.Span, want, err)
		}
	}
	for _, query := range []string{"t=NaN", "from=-1", "to=soon", "t=Inf"} {
		if _, err := readWindow(addressOf(httptest.NewRequest(http.MethodGet, "/?"+query, nil)), 600); err == nil {
			t.Errorf("%q is accepted", query)
		}
	}
}

func BenchmarkDayLongLog(b *testing.B) {
	log := dayLog()
	for name, query := range map[string]string{"hour": "", "whole": "from=0&to=86400"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				renderDayLog(b, log, query)
			}
		})
	}
}
