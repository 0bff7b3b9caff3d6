package webui_test

import (
	"crypto/sha512"
	"encoding/base64"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"indexd/internal/contract"
	"indexd/internal/testkit"
)

var screenshots = flag.String("screenshots", "", "save a picture of every page, in every look, in this `folder`")

const (
	axeVersion = "4.14.1"
	axeSHA512  = "FHfa+lmNjQZfJz1q8wKqIDwC6DExcHt/pkjNQb09a3NPjCKg2rhu5qb2S4r76ASyFNNtuFooJpZe37OgudVGtQ=="
)

// axeSource fetches axe-core with npm, once, into the user's cache folder.
func axeSource(t *testing.T) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	name := "axe-core-" + axeVersion + ".tgz"
	path := filepath.Join(cache, "indexd", "tests", name)
	if _, err := os.Stat(path); err != nil {
		scratch := t.TempDir()
		testkit.Run(t, "npm", "pack", "axe-core@"+axeVersion, "--pack-destination", scratch)
		testkit.Copy(t, filepath.Join(scratch, name), path)
	}
	packed, err := os.ReadFile(path)
	if sum := sha512.Sum512(packed); err != nil || base64.StdEncoding.EncodeToString(sum[:]) != axeSHA512 {
		t.Fatalf("%s is not axe-core %s; delete it: %v", path, axeVersion, err)
	}
	return string(testkit.Run(t, "tar", "-xzOf", path, "package/axe.min.js"))
}

// audit holds the open page to all of axe-core's default rules, and to the width of the screen.
func (b *browser) audit(name string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](axeSource(b.t)))
	for _, look := range []struct {
		width   int64
		scheme  string
		checked bool
	}{{desktop, "dark", false}, {phone, "light", false}, {phone, "dark", true}, {desktop, "light", true}} {
		if !look.checked && *screenshots == "" {
			continue
		}
		b.look(look.width, look.scheme)
		label := fmt.Sprintf("%s-%d-%s", name, look.width, look.scheme)
		if evaluate[bool](b, `document.querySelector("dialog[open]") !== null`) {
			b.save(label, chromedp.CaptureScreenshot())
		} else {
			b.save(label, chromedp.FullScreenshot(100))
		}
		if evaluate[bool](b, `document.documentElement.scrollWidth > innerWidth`) {
			b.t.Errorf("%s is wider than the screen", label)
		}
		if !look.checked {
			continue
		}
		for _, violation := range evaluate[[]string](b, `axe.run({ resultTypes: ["violations"] }).then(({ violations }) =>
			violations.map(({ id, nodes }) => id + ": " + nodes[0].html + "\n" + nodes[0].failureSummary))`) {
			b.t.Errorf("%s: %s", label, violation)
		}
	}
}

func (b *browser) save(name string, screenshot chromedp.Action[[]byte]) {
	b.t.Helper()
	if *screenshots == "" {
		return
	}
	picture, err := chromedp.Run(b.ctx, screenshot)
	if err != nil {
		b.t.Fatal(err)
	}
	testkit.Write(b.t, filepath.Join(*screenshots, name+".png"), picture)
}

func TestEveryPageWithTheNewsroomSet(t *testing.T) {
	d := startDaemon(t, "")
	b := openBrowser(t, d.url)
	programmes, _ := filepath.Glob(filepath.Join(testkit.WAV(t, "newsroom", "programmes"), "*.wav"))
	if *screenshots == "" {
		programmes = programmes[:6]
	}
	b.open("/")
	b.audit("empty")

	d.run("enroll", "--from", testkit.WAV(t, "newsroom", "enrol"))
	for i, programme := range programmes {
		name := fmt.Sprintf("2019-%02d-%02d 0700 %s", 3+i/5, 2+2*i, filepath.Base(programme))
		if i == 0 {
			name = "undated " + filepath.Base(programme)
		}
		testkit.Copy(t, programme, filepath.Join([]string{d.radio, d.others}[i%2], name))
	}
	testkit.Write(t, filepath.Join(d.radio, "broken.wav"), []byte("RIFF and no more"))
	d.waitForFiles(len(programmes))

	hit := ask[contract.Results](d, "/search?sort=longest").Hits[0]
	recording := fmt.Sprintf("/recordings/%d", hit.RecordingID)
	b.expectStatus(404)
	for _, page := range [][2]string{
		{"search", "/"},
		{"search-filtered", fmt.Sprintf("/?speaker_id=%d&min_seconds=1", hit.SpeakerID)},
		{"search-nobody", "/?speaker=nobody"},
		{"similar", fmt.Sprint("/similar?voice_id=", hit.Turns[0].VoiceID)},
		{"totals", "/totals"},
		{"totals-by-month", "/totals?by=month"},
		{"recordings", "/recordings"},
		{"recording", recording + "?t=100"},
		{"recording-zoomed", recording + "?from=60&to=240"},
		{"speakers", "/speakers"},
		{"speaker", fmt.Sprint("/speakers/", hit.SpeakerID)},
		{"recurring", "/review"},
		{"calls", "/review/calls"},
		{"status", "/status"},
		{"not-found", "/recordings/999999"},
	} {
		b.open(page[1])
		b.audit(page[0])
	}
	b.open(recording + "?from=0&to=30")
	b.click("#turns", "Correct the turn")
	b.press("rea")
	b.see("[role=option]", "reader")
	b.audit("naming")

	answerCloseCalls(t, d, b)
}

func answerCloseCalls(t *testing.T, d *daemon, b *browser) {
	calls := ask[contract.CloseCalls](d, "/review").Calls
	if len(calls) < 2 {
		t.Fatalf("the newsroom set has %d close calls, and this test needs 2", len(calls))
	}
	playing := func(call contract.CloseCall) {
		t.Helper()
		b.until(script(`((audio) => audio.currentSrc.includes(%s) && audio.currentTime > 0)(document.querySelector("audio"))`,
			fmt.Sprintf("/recordings/%d/audio?start=%d", call.RecordingID, int(call.Listen.Start))))
	}
	b.open("/review/calls")
	b.press("l")
	playing(calls[0])
	b.press("j")
	playing(calls[1])
	b.press("k")
	playing(calls[0])
	b.press("n")
	b.see(".toast", "Rejected "+calls[0].Suggested.Name)
	playing(calls[1])
	b.press("y")
	b.see(".toast", "Confirmed "+calls[1].Suggested.Name)
	b.press("u")
	b.see(".toast", "Undone")

	var standing []string
	for _, decision := range ask[struct{ Decisions []contract.Decision }](d, "/decisions").Decisions {
		standing = append(standing, fmt.Sprint(decision.Action, decision.RecordingID, decision.Speaker.ID))
	}
	if got, want := strings.Join(standing, ","), fmt.Sprint(contract.Reject, calls[0].RecordingID, calls[0].Suggested.ID); got != want {
		t.Errorf("the decisions are %s, want %s", got, want)
	}
}
