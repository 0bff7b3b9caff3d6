package webui_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"indexd/internal/contract"
	"indexd/internal/ingest"
	"indexd/internal/lists"
	"indexd/internal/timeline"
)

func (s *stage) wantLanes(want string) {
	s.t.Helper()
	lanes := lists.Map(must(s.Recordings.Show(s.t.Context(), 1)).Lanes, func(lane contract.Lane) string {
		return fmt.Sprintf("%s %g-%g", lane.Label, lane.Turns[0].Start, lane.Turns[len(lane.Turns)-1].End)
	})
	if got := strings.Join(lanes, ", "); got != want {
		s.t.Errorf("the lanes are %s, want %s", got, want)
	}
}

// audible is a made-up file of a minute that can be played and enrolled from.
func audible(t *testing.T, path string, voices ...[]float64) ingest.Analysed {
	file, info := madeUp(cut(t, 8, 68, path), 60, voices...), must(os.Stat(path))
	file.Size, file.Modified = info.Size(), info.ModTime()
	return file
}

func TestAnUnknownVoiceKeepsItsNumber(t *testing.T) {
	s := newStage(t)
	s.add(madeUp(filepath.Join(s.radio, "talk.wav"), 60, []float64{0, 9, 40, 50}, []float64{10, 19}, []float64{20, 29}))
	must(s.Labels.Correct(t.Context(), contract.Correction{Action: contract.Assign, VoiceID: 1, Spans: []timeline.Span{{End: 9}}, Who: contract.Who{Name: "Ada"}}))
	s.name(2, "Ben")
	s.wantLanes("Ada 0-9, Ben 10-19, unknown-3 20-29, unknown-1 40-50")
	if _, labels := s.get("/api/v1/recordings/1?format=audacity", ""); !strings.Contains(labels, "29.000000\tunknown-3") {
		t.Errorf("the export is\n%s", labels)
	}
}

func TestACorrectedSpanIsOneLane(t *testing.T) {
	s := newStage(t)
	s.add(madeUp(filepath.Join(s.radio, "talk.wav"), 90, []float64{0, 9}, []float64{10, 19}, []float64{20, 29}, []float64{40, 49}, []float64{50, 59}))
	s.name(4, "Ben")
	s.name(5, "Ben")
	b := openBrowser(t, s.url)
	b.open("/recordings/1")
	b.click("#turns", "Correct a time span")
	b.press("Ada\t5\t25" + kb.Enter)
	b.see("#lanes", "Ada")
	s.wantLanes("unknown-1 0-5, Ada 5-25, unknown-3 25-29, Ben 40-49, Ben 50-59")

	t.Log("The lane, and each of its turns, can be corrected again.")
	b.click("#lanes", "Name Ada")
	b.press("Cleo" + kb.Enter)
	b.see("#lanes", "Cleo")
	b.click("#turns", "Correct the turn at 0:10")
	b.click("#naming", "Nobody")
	b.see("#lanes", "unknown-2")
	s.wantLanes("unknown-1 0-5, Cleo 5-25, unknown-2 10-19, unknown-3 25-29, Ben 40-49, Ben 50-59")
}

func TestTheRestOfACorrectedVoiceCanBeIgnoredOrEnrolled(t *testing.T) {
	s := newStage(t)
	s.add(audible(t, filepath.Join(s.radio, "talk.wav"), []float64{1, 21, 30, 60}))
	must(s.Labels.Correct(t.Context(), contract.Correction{Action: contract.Assign, VoiceID: 1, Spans: []timeline.Span{{Start: 30, End: 60}}, Who: contract.Who{Name: "Ben"}}))
	b := openBrowser(t, s.url)
	b.open("/recordings/1")
	b.click("#lanes", "Name unknown-1")
	b.click("#naming", "Ignore voice")
	b.see("#lanes", "ignored")
	b.press("u")
	b.see(".toast", "Undone")
	b.click("#lanes", "Name unknown-1")
	b.press("Ada" + kb.Enter)
	b.see(".toast", "Enrolled 1 sample of Ada")
	s.wantLanes("Ada 1-21, Ben 30-60")
}

func TestAPageThatWasOpenBeforeLeavesACorrectedTurnAlone(t *testing.T) {
	s := newStage(t)
	s.add(madeUp(filepath.Join(s.radio, "talk.wav"), 60, []float64{1, 21, 30, 40}))
	b := openBrowser(t, s.url)
	b.open("/recordings/1")
	must(s.Labels.Correct(t.Context(), contract.Correction{Action: contract.Assign, VoiceID: 1, Spans: []timeline.Span{{Start: 30, End: 40}}, Who: contract.Who{Name: "Ben"}}))
	b.click("#lanes", "Name unknown-1")
	b.click("#naming", "Find this person")
	b.fill("#naming", "Name", "Ada"+kb.Enter)
	b.see("#lanes", "Ada")
	s.wantLanes("Ada 1-21, Ben 30-40")
}

func TestASpanCanBeTypedOnTheStationsClock(t *testing.T) {
	for _, c := range []struct{ name, file, typed, want string }{
		{"hours and minutes", "2019-03-05_0700.wav", "7:04\t7:05:30,5\to", "240 330.5"},
		{"not chosen, but plainly meant", "2019-03-05_0700.wav", "07:04:10\t07:05:00", "250 300"},
		{"from the start", "2019-03-05_0700.wav", "7:04\t7:05", "424 425"},
		{"over midnight", "2019-03-05_2330.wav", "23:59\t0:01\to", "1740 1860"},
		{"into summer time", "2024-03-31_015940.wav", "1:59:50\t3:00:10\to", "10 30"},
		{"in the lost hour", "2024-03-31_015940.wav", "2:30\t3:10\to", "not on the air at 2:30"},
		{"in the doubled hour", "2024-10-27_0150.wav", "2:10\t2:20\to", "at 20:00 and at 1:20:00"},
		{"outside", "2019-03-05_0700.wav", "6:50\t7:10\to", "not on the air at 6:50"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newStage(t)
			s.add(madeUp(filepath.Join(s.radio, c.file), 7000, []float64{0, 7000}))
			b := openBrowser(t, s.url)
			b.open("/recordings/1")
			b.click("#turns", "Correct a time span")
			b.press("Ada\t" + c.typed)
			b.click("#naming", "Save")
			if strings.Contains(c.want, "at") {
				b.see("#naming [role=alert]", c.want)
				return
			}
			b.see("#lanes", "Ada")
			if got := must(s.Labels.Corrections(t.Context(), contract.Page{}))[0].Spans[0]; fmt.Sprint(got.Start, got.End) != c.want {
				t.Errorf("the span is %v, want %s", got, c.want)
			}
		})
	}
}

func TestLinksAndClipsKeepTheirAiring(t *testing.T) {
	s := newStage(t)
	first := audible(t, filepath.Join(s.radio, "2019-03-05_0700.wav"), []float64{2, 21})
	repeat := audible(t, filepath.Join(s.others, "2019-04-01_1800.wav"), []float64{2, 21})
	repeat.Result.Fingerprint = first.Result.Fingerprint
	s.add(first)
	s.add(repeat)
	s.name(1, "Ada")
	page := fmt.Sprintf("/recordings/1?airing=%d", must(s.Recordings.Show(t.Context(), 1)).Airings[1].AiringID)
	b := openBrowser(t, s.url)
	if _, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
		Permission: &cdpbrowser.PermissionDescriptor{Name: "clipboard-read"}, Setting: cdpbrowser.PermissionSettingGranted,
	}); err != nil {
		t.Fatal(err)
	}
	copied := func(want string) {
		t.Helper()
		b.see(".toast", "copied")
		if got := evaluate[string](b, `(window.clipboard ?? navigator.clipboard).readText()`); !strings.HasPrefix(got, s.url+page+want) {
			t.Errorf("the clipboard holds %q, want %s", got, page+want)
		}
	}

	b.open("/?station=Coast+FM")
	b.click("#hits", "Play the turn")
	b.click(".player", "Save this clip")
	b.downloaded("2019-04-01_1800 at 2s.wav")
	b.click(".player", "Copy a link")
	copied("&t=")

	t.Log("On plain HTTP the browser has no clipboard API.")
	b.open(page)
	b.see(".heading", "Coast FM")
	b.see("#turns", "18:00:02")
	b.until(script(`document.querySelector("#turns [download]").href.includes(%s)`, strings.Split(page, "?")[1]))
	evaluate[bool](b, `window.clipboard = navigator.clipboard; delete Navigator.prototype.clipboard`)
	b.click("#turns", "Copy a link")
	copied("&t=2")
	b.click("#turns", "Correct the turn")
	b.press("\t\t\to")
	b.holds("[name=start]", "18:00:02")
	b.audit("station-clock")
	b.press(kb.Escape)
	b.click("#airings", "Show this airing")
	b.see(".heading", "Radio One")
}
