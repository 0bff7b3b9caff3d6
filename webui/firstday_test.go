package webui_test

import (
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"indexd/internal/contract"
	"indexd/internal/testkit"
	"indexd/pipeline/audio"
)

// presenter is a name that is markup, a formula and not Latin.
const presenter = `=Zoë <b>Ю</b> & "Co"`

func TestFirstDay(t *testing.T) {
	d := startDaemon(t, "")
	b := openBrowser(t, d.url)
	scratch := t.TempDir()

	b.open("/")
	b.see("h1", "The archive is empty")
	b.see(".steps", d.radio)

	programme := cut(t, 0, 94, filepath.Join(d.radio, "2019-03-05 0700 <i>news.wav"))
	cut(t, 94, 234, filepath.Join(d.radio, "2019-03-06 0700 news.mp2"))
	cut(t, 234, 402, filepath.Join(d.others, "2019-04-01 1800 magazine.flac"))
	b.see("h1", "Nobody has a name yet")
	b.see(".steps", "3 indexed")
	d.waitForFiles(3)

	t.Log("Name the voice that recurs, by keyboard, from the one clip that was heard.")
	b.click("main", "Hear the recurring voices")
	b.see("#voices h2", "Heard on 3 days")
	b.tabTo("#voices", "Who is this?")
	b.press(presenter + kb.Enter)
	b.see(".toast", "Play at least one clip first")
	b.tabTo("#voices", "Play the clip")
	b.press(" ")
	b.until(`document.querySelectorAll(".clips :checked").length === 1`)
	heard := ask[contract.RecurringVoices](d, "/recurring").Voices[0].Clips[0].Listen
	b.tabTo("#voices", "Name")
	b.press(kb.Enter)
	b.see(".toast", "Enrolled 1 sample of "+presenter)
	d.waitForFiles(3)
	if sample := ask[contract.Speaker](d, "/speakers/1").Samples[0]; sample.Seconds > heard.End-heard.Start+0.01 {
		t.Errorf("the sample has %g s of speech, and the clip was %+v", sample.Seconds, heard)
	}

	t.Log("Find them in the other programmes.")
	b.click("header", "Search")
	b.see("h1", "Search")
	b.press("/zoe")
	b.see("[role=option]", presenter)
	b.press(kb.ArrowDown + kb.Enter)
	b.see("h2", "3 appearances of "+presenter)
	b.see(".hit", "2019-03-05 0700 <i>news.wav")
	b.gone("main i, main b")

	t.Log("Play a turn, and then all turns in a row.")
	hit := ask[contract.Results](d, "/search?sort=oldest").Hits[0]
	row := fmt.Sprintf("#hit-%d-%d", hit.AiringID, hit.SpeakerID)
	b.clickAt(script(`document.querySelectorAll(%s)[1]`, row+" .chip"), 0.5)
	b.hear(programme, hit.Turns[1].Start)
	b.click(row, "Play all turns")
	b.hear(programme, hit.Turns[0].Start)
	b.tabTo(".player", "Play or pause")
	b.press("\t\t" + kb.End)
	b.see(".player", "2 of")
	b.hear(programme, hit.Turns[1].Start)

	t.Log("Reject an automatic label, and undo that.")
	b.clickAt(`[...document.querySelectorAll(".hit")].find((hit) => hit.innerText.includes("sure")).querySelector(".title")`, 0.5)
	b.click(".track:has(a.who)", "Reject "+presenter)
	b.see("#corrections", "Rejected "+presenter)
	if total := ask[contract.Results](d, "/search").Total; total != 2 {
		t.Errorf("%d appearances after the rejection, want 2", total)
	}
	b.press("u")
	b.see("#corrections", "None so far")
	b.see("#lanes", presenter)

	t.Log("Export the recording and the search.")
	b.click("main", "Export")
	b.click(".menu", "WebVTT")
	b.downloaded("*.vtt")
	if voices := evaluate[string](b, webVTTVoices); !strings.Contains(voices, presenter) {
		t.Errorf("Chromium reads the voices %q", voices)
	}
	b.click("#turns", "Save the turn")
	if _, wav := b.downloaded("*.wav"); !strings.HasPrefix(wav, "RIFF") || len(wav) < audio.Rate/2 {
		t.Errorf("the clip has %d bytes", len(wav))
	}
	b.open("/?speaker=zoe")
	b.click("main", "Filters")
	b.fill("#search", "Aired until", "2019-03"+kb.Enter)
	b.see("h2", "2 appearances")
	if query := evaluate[string](b, `location.search`); query != "?speaker=zoe&to=2019-03" {
		t.Errorf("the search lives in %s", query)
	}
	b.click("main", "Export")
	b.click(".menu", "CSV")
	if _, csv := b.downloaded("*.csv"); !strings.Contains(csv, `"'=Zoë <b>Ю</b> & ""Co""",,Radio One,2019-03-05T07:00:00+01:00`) || strings.Contains(csv, "magazine") {
		t.Errorf("the CSV is\n%s", csv)
	}
	b.click("main", "Totals")
	b.click("main", "Month")
	b.see(".totals", "March 2019")

	t.Log("Search with a clip of a guest whom nobody has named.")
	b.click("main", "By example")
	b.see("label", "A clip of one person")
	b.upload("main", cut(t, 44, 55, filepath.Join(scratch, "guest.wav")))
	b.click("main", "Find this voice")
	b.see(".hit:first-child", "Unknown voice")
	b.see(".hit:first-child", "2019-03-05 0700")

	t.Log("A file goes: it says so, stays findable, and can be purged.")
	b.open("/?sort=oldest")
	b.expectStatus(503)
	if err := os.Remove(programme); err != nil {
		t.Fatal(err)
	}
	b.click(row, "Play all turns")
	b.see(".toast", "This cannot be played")
	testkit.Eventually(t, "the file is missed", func() bool { return ask[contract.Status](d, "/status").Recordings.Missing == 1 })
	b.open("/?sort=oldest")
	b.see(row, "audio gone")
	b.click(row, "2019-03-05")
	b.click("#airings", "Purge")
	b.click("#purge", "Purge")
	b.see("h2", "2 airings")
}

// webVTTVoices has Chromium parse the open recording's WebVTT export.
const webVTTVoices = `new Promise((resolve) => {
	const track = Object.assign(document.createElement("track"), { src: document.querySelector("[href$=vtt]").href });
	track.onload = () => resolve([...track.track.cues].map((cue) => cue.getCueAsHTML().firstChild.title).join("\n"));
	track.onerror = () => resolve("none");
	document.createElement("video").append(track);
	track.track.mode = "hidden";
})`

// hear waits until the player advances through a clip that starts at a second of a file, and then
// compares what Chromium decodes from that clip with the file.
func (b *browser) hear(file string, start float64) {
	b.t.Helper()
	b.until(script(`((audio) => !audio.paused && audio.currentTime > 0.3 &&
		Math.abs(new URL(audio.currentSrc).searchParams.get("start") - %s) < 0.01)(document.querySelector("audio"))`, start))
	heard := evaluate[[]float32](b, `fetch(document.querySelector("audio").currentSrc)
		.then((response) => response.arrayBuffer())
		.then((wav) => new OfflineAudioContext(1, 1, 16000).decodeAudioData(wav))
		.then((sound) => [...sound.getChannelData(0).slice(0, 8000)])`)
	source, _ := url.Parse(evaluate[string](b, `document.querySelector("audio").currentSrc`))
	asked, _ := strconv.ParseFloat(source.Query().Get("start"), 64)
	want, err := audio.ReadAll(b.t.Context(), file, audio.Options{Start: asked, End: asked + 1})
	if err != nil || len(heard) != 8000 {
		b.t.Fatalf("%d samples were heard: %v", len(heard), err)
	}
	for i, sample := range heard {
		if math.Abs(float64(sample-want[i])) > 1e-3 {
			b.t.Fatalf("what is heard is not the file at %g s", start)
		}
	}
}
