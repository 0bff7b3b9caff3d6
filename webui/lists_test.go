package webui_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"indexd/internal/contract"
	"indexd/internal/ingest"
	"indexd/internal/testkit"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

func TestBackShowsTheFiltersOfItsResults(t *testing.T) {
	b := openBrowser(t, newStage(t).withSpeakers("Ada", "Ben").url)
	for _, path := range []string{"/", "/totals", "/recordings"} {
		b.open(path + "?from=2018")
		b.fill("#search", "Aired from", "2020"+kb.Enter)
		b.until(`location.search === "?from=2020"`)
		b.back()
		b.until(`location.search === "?from=2018"`)
		b.holds("[name=from]", "2018")
	}
	b.open("/?speaker_id=1")
	b.press("/be")
	b.see("[role=option]", "Ben")
	b.press(kb.ArrowDown + kb.Enter)
	b.see("h2", "of Ben")
	b.back()
	b.see("h2", "of Ada")
	b.holds("#speaker", "Ada")
	b.holds("[name=speaker_id]", "1")
}

func TestByExampleGoesOnPastThirtyAndSurvivesBack(t *testing.T) {
	s := newStage(t)
	clip := cut(t, 9, 21, filepath.Join(s.radio, "news.wav"))
	sound := must(audio.Open(t.Context(), clip, audio.Options{}))
	defer sound.Close()
	voiceprint := must(pipeline.Analyze(t.Context(), speakers.Default(), sound, pipeline.Settings{})).Voices[0].Print
	for i := range 35 {
		file := madeUp(filepath.Join(s.radio, fmt.Sprint(i, ".wav")), 20, []float64{0, 12})
		file.Result.Analysis.Voices[0].Print = voiceprint
		s.add(file)
	}
	b := openBrowser(t, s.url)
	hits := func(n int) { b.until(script(`document.querySelectorAll(".hit").length === %s`, n)) }
	b.open("/similar")
	b.upload("main", clip)
	b.click("main", "Find this voice")
	hits(30)
	b.see("#more", "30 nearest voices")
	b.click("#more", "Show more")
	hits(35)
	b.see("#more", "no more voices")
	b.click("header", "Speakers")
	b.see("h1", "Speakers")
	b.back()
	hits(35)
	b.see("h2", "news.wav")

	b.expectStatus(400)
	notAudio := filepath.Join(t.TempDir(), "notes.wav")
	testkit.Write(t, notAudio, []byte("RIFF and no more"))
	b.upload("main", notAudio)
	b.click("main", "Find this voice")
	b.see("[role=alert]", "notes.wav")
	b.click("header", "Speakers")
	b.see("h1", "Speakers")
	b.back()
	b.see("[role=alert]", "notes.wav")

	if reply, page := s.get("/similar?clip=OLD", ""); reply.Status != http.StatusNotFound || !strings.Contains(page, "choose it again") {
		t.Errorf("a forgotten clip gives status %d", reply.Status)
	}
}

// withCloseCalls adds voices that may be speaker 1's. Their IDs count from 2, in the order of the review.
func (s *stage) withCloseCalls(n int) *stage {
	var files []ingest.Analysed
	for i := range n {
		file := madeUp(filepath.Join(s.radio, fmt.Sprint("call ", i, ".wav")), 100, []float64{0, float64(90 - i)})
		file.Candidates = [][]speakers.Candidate{{{Speaker: 1, Score: 3}}}
		files = append(files, file)
	}
	s.add(files...)
	return s
}

func TestAPagePastTheEndDoesNotSayThatTheListIsEmpty(t *testing.T) {
	s := newStage(t).withSpeakers("Ada").withCloseCalls(2)
	for _, path := range []string{"/", "/totals", "/recordings", "/recordings/1", "/speakers", "/review/calls"} {
		if _, page := s.get(path+"?offset=500", ""); strings.Contains(page, "card empty") || !strings.Contains(page, "The list ends before this page") {
			t.Errorf("%s does not say that the page is past the end", path)
		}
	}
}

func TestCloseCallsFollowAnswersAndUndos(t *testing.T) {
	s := newStage(t).withSpeakers("Ada").withCloseCalls(21)
	b := openBrowser(t, s.url)
	selected := func(voice int) {
		b.until(script(`document.querySelector(".call.current")?.id === %s`, fmt.Sprint("call-", voice)))
	}

	t.Log("The last answer on page 2 leads to the calls that are left, and its undo leads back.")
	b.open("/review/calls?offset=20")
	b.press("n")
	b.see("main", "20 close calls")
	b.press("u")
	b.see(".toast", "Undone")
	selected(22)

	t.Log("After an undo, the next key answers the same call again.")
	b.open("/review/calls")
	b.press("j")
	selected(3)
	b.press("n")
	b.see(".toast", "Rejected")
	selected(4)
	b.press("u")
	b.see(".toast", "Undone")
	b.press("y")
	b.see(".toast", "Confirmed")
	if latest := must(s.Labels.Corrections(t.Context(), contract.Page{}))[0]; latest.RecordingID != 3 {
		t.Errorf("the answer went to recording %d, want 3", latest.RecordingID)
	}
}

func TestTotalsFitAPhone(t *testing.T) {
	s := newStage(t)
	const day = 24 * 3600
	for i := range 50 {
		s.add(madeUp(filepath.Join(s.radio, fmt.Sprintf("%d-09-05_0000.wav", 1970+i)), day, []float64{0, day - 100}))
		s.name(int64(i+1), "Wolfeschlegelsteinhausenbergerdorff, Hubert Blaine")
	}
	b := openBrowser(t, s.url)
	for _, by := range []string{"speaker", "group", "station", "month"} {
		b.open("/totals?from=1970&speaker_id=1&by=" + by)
		for _, width := range []int64{320, phone} {
			b.look(width, "light")
			if outside := evaluate[[]string](b, `[...document.querySelectorAll("main *")]
				.filter((e) => e.checkVisibility() && !e.closest("svg, select") && (e.getBoundingClientRect().right > innerWidth || e.matches("th, td, dd") && e.scrollWidth > e.clientWidth))
				.map((e) => e.outerHTML.slice(0, 80))`); len(outside) > 0 {
				t.Errorf("by %s, at %d pixels, these do not fit: %q", by, width, outside[:min(3, len(outside))])
			}
		}
	}
	b.open("/totals")
	b.audit("totals-long")
}
