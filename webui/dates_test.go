package webui_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"indexd/internal/contract"
	"indexd/internal/testkit"
)

// withVagueDates has Ada speak for 10 s on a known day of June 1984, for 20 s on a guessed one, and for 30 s in that year.
func withVagueDates(t *testing.T) *stage {
	s := newStage(t)
	for i, name := range []string{"1984-06-02.wav", "tape.wav", "1984.wav"} {
		file := madeUp(filepath.Join(s.radio, name), 60, []float64{0, float64(10 + 10*i)})
		file.Modified = time.Date(1984, 6, 15, 12, 0, 0, 0, time.UTC)
		s.add(file)
		s.name(int64(i+1), "Ada Okafor")
	}
	return s
}

func TestSearchAndTotalsSayWhatDatesLeftOut(t *testing.T) {
	b := openBrowser(t, withVagueDates(t).url)
	b.open("/?from=1984-06&to=1984-06")
	b.see("h2", "2 appearances")
	b.see("#caveats", "Included: 20s of talk in 1 airing whose date is only a guess (tape.wav)")
	b.see("#caveats", "1984.wav")
	b.audit("caveats")
	b.click("main", "Totals")
	b.see("tfoot", "30\u00a0s")
	b.click("#caveats", "Leave them out")
	b.see("tfoot", "10\u00a0s")
	evaluate[bool](b, `window.unsent = true`)
	b.click("#search", "Apply filters")
	b.until(`!window.unsent && document.readyState == "complete" && location.search.includes("guessed=exclude")`)

	b.open("/totals?from=1984-06&to=1984-06")
	b.see("#caveats", "Left out: 20s")
	b.click(".totals", "Ada")
	b.see("h2", "1 appearance")
	b.click("#caveats", "Include them")
	b.see("h2", "2 appearances")

	b.open("/recordings?from=1984-06&to=1984-06")
	b.see("#caveats", "1984.wav")
}

func TestAMisspeltFilterIsAnErrorWithTheNearMatches(t *testing.T) {
	s := withVagueDates(t)
	must(s.Library.Edit(t.Context(), 1, contract.SpeakerEdit{Group: new("Labour")}))
	for path, near := range map[string]string{
		"/?speaker=Eda+Okavor": "Ada Okafor", "/totals?speaker=Eda+Okavor": "Ada Okafor",
		"/?group=Labor": "Labour", "/totals?station=Radio+Onee": "Radio One", "/recordings?station=Radio+Onee": "Radio One",
	} {
		_, page := s.get(path, "")
		_, alert, _ := strings.Cut(page, `role="alert">`)
		if alert, _, _ = strings.Cut(alert, "</p>"); !strings.Contains(alert, near) {
			t.Errorf("%s says %q", path, alert)
		}
	}
}

func TestOnAirTimesFollowSummerTime(t *testing.T) {
	s := newStage(t)
	s.add(madeUp(filepath.Join(s.radio, "2024-03-31_015940.wav"), 60, []float64{0, 10, 30, 40}))
	if _, page := s.get("/recordings/1", ""); !strings.Contains(page, ">01:59:40<") || !strings.Contains(page, ">03:00:10<") {
		t.Error("the turns are not at 01:59:40 and 03:00:10")
	}
}

func TestAnImportOfDatesIsShownFirstAndCanBeUndone(t *testing.T) {
	s := withVagueDates(t)
	sheet := filepath.Join(t.TempDir(), "dates.csv")
	testkit.Write(t, sheet, fmt.Appendf(nil, "path,date,title,shelf\n%s,1975-02-03,<b>Strike</b>,4\n", filepath.Join(s.radio, "tape.wav")))
	b := openBrowser(t, s.url)
	b.open("/recordings")
	preview := func() {
		b.click("main", "Correct dates")
		b.upload("#dates", sheet)
		b.click("#dates", "Preview")
		b.see("#choose", "→ 1975-02-03")
	}
	preview()
	b.see("#choose", "Not read: shelf")
	b.audit("dates-preview")
	b.click("#choose", "Cancel")
	b.click("#dates", "Cancel")
	if title := must(s.Recordings.Show(t.Context(), 2)).Airings[0].Title; title != "" {
		t.Fatalf("the preview made the title %q", title)
	}
	for _, undo := range []func(){
		func() { b.press("u") },
		func() { b.click("main", "Imports of dates"); b.audit("dates-imports"); b.click("#imports", "Undo") },
	} {
		preview()
		b.click("#choose", "Correct")
		b.see("#airings", "<b>Strike</b>")
		undo()
		b.see("#airings", "tape.wav")
	}
}

func TestAnEditOfAnOutdatedAiringIsRefusedAndKept(t *testing.T) {
	s := withVagueDates(t)
	b := openBrowser(t, s.url)
	b.expectStatus(409)
	b.open("/recordings/1")
	must(s.Recordings.EditAiring(t.Context(), must(s.Recordings.Show(t.Context(), 1)).Airings[0].AiringID, contract.AiringEdit{Title: new("Theirs")}))
	b.click("#airings", "Correct the date or title")
	b.fill("#airings", "Title", "Mine"+kb.Enter)
	b.see(".toast", "Their title: Theirs")
	b.holds("[name=title]", "Mine")
}
