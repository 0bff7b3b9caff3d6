package webui_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"indexd/internal/contract"
	"indexd/internal/testkit"
)

func TestDailyWorkNeedsNoTerminal(t *testing.T) {
	d := startDaemon(t, "")
	b := openBrowser(t, d.url)
	for _, step := range []func(*testing.T, *daemon, *browser){runQueue, ignoreVoice, keepLibrary, correctRecording, tidyLibrary} {
		step(t, d, b)
	}
}

const tape = "tape 12.wav"

func runQueue(t *testing.T, d *daemon, b *browser) {
	b.open("/status")
	b.see("#model", "indexd models get")
	b.tabTo("#queue", "Pause")
	b.press(kb.Enter)
	b.see("#queue", "paused")
	cut(t, 0, 94, filepath.Join(d.radio, tape))
	cut(t, 94, 158, filepath.Join(d.radio, "1984 archive.wav"))
	testkit.Write(t, filepath.Join(d.radio, "broken.wav"), []byte("RIFF and no more"))
	b.see("#queue", "0 of 3 files done")
	// The page has been drawn again meanwhile, and the focus must still be on the button.
	b.press(kb.Enter)
	b.see("#failures", "broken.wav")
	d.waitForFiles(2)
	b.click("#failures", "Retry broken.wav")
	b.see(".toast", "queued again")
	b.click("#reindex", "Run now")
	b.see("#reindex", "relabelled")
}

func ignoreVoice(_ *testing.T, _ *daemon, b *browser) {
	b.open("/review")
	b.click("#voices", "Ignore this voice")
	b.see("h2", "No unknown voice recurs")
	b.click("main", "Ignored")
	b.click("#voices", "Stop ignoring")
	b.see("h2", "No voice is ignored")
}

func keepLibrary(t *testing.T, d *daemon, b *browser) {
	scratch := t.TempDir()
	b.open("/speakers")
	b.click("main", "Enrol a speaker")
	b.press("José Ruiz")
	b.expectStatus(400)
	b.upload("#enrol", cut(t, 9, 10, filepath.Join(scratch, "word.wav")))
	b.click("#enrol", "Enrol")
	b.see("#enrol [role=alert]", "word.wav")
	b.upload("#enrol", cut(t, 9, 29, filepath.Join(scratch, "first.wav")))
	b.click("#enrol", "Enrol")
	b.see("#speakers", "José Ruiz")

	t.Log("The same name without its accent is offered the existing speaker.")
	b.expectStatus(409)
	b.click("main", "Enrol a speaker")
	b.upload("#enrol", cut(t, 356, 371, filepath.Join(scratch, "second.wav")))
	b.press("Jose Ruiz" + kb.Enter)
	b.until(`document.activeElement.innerText.startsWith("José Ruiz")`)
	b.press(kb.Enter)
	b.see(".toast", "Enrolled 1 sample of José Ruiz")

	b.click("#speakers", "José Ruiz")
	b.click("#samples", "Play the sample from second.wav")
	b.until(`document.querySelector("audio").currentTime > 0.2`)
	b.click("#samples", "Remove the sample from second.wav")
	b.click("dialog[open]", "Remove")
	b.see(".toast", "erased")
	b.fill("#details", "Aliases", "Pepe"+kb.Enter+kb.Enter+"J. R.")
	b.fill("#details", "Note", "Reads the news")
	b.fill("#details", "Group", "Staff")
	b.fill("#details", "Name", "José Ruiz Soto"+kb.Enter)
	b.see("h1", "José Ruiz Soto")
	got := ask[contract.SpeakerList](d, "/speakers").Speakers[0]
	slices.Sort(got.Aliases)
	if !slices.Equal(got.Aliases, []string{"J. R.", "Pepe"}) || got.Note != "Reads the news" || got.Group != "Staff" || got.SampleCount != 1 {
		t.Errorf("the speaker is %+v", got)
	}
	d.waitForFiles(2)
}

func correctRecording(t *testing.T, d *daemon, b *browser) {
	b.open("/recordings")
	b.click("#airings", tape)
	// The list says "guessed" too, so wait for what only the recording's page has.
	b.until(`document.querySelector("#loudness svg")`)
	b.see("main", "guessed")
	id := evaluate[string](b, `location.pathname`)

	b.clickAt(`document.querySelector("#loudness svg")`, 0.5)
	b.until(`Math.abs(new URL(document.querySelector("audio").src).searchParams.get("start") - 47) < 0.5 && document.querySelector(".playhead.shown")`)
	b.click(".track:has(a.who)", "Confirm José")
	b.see("#lanes", "confirmed")
	b.click("#lanes", "Zoom in")
	b.see("#lanes h2", "0:35 to 0:58")
	b.until(`!document.querySelector("audio").paused`)
	b.click("#lanes", "Whole")
	b.gone("#overview")

	t.Log("Name a guest here only, and give a typed span to someone else.")
	b.click("#lanes", "Name unknown-")
	b.press("Guest")
	b.click("#naming", "Find this person")
	b.click("#naming", "Save")
	b.see(".toast", "Named Guest, in this recording only")
	b.tabTo("#turns", "Correct a time span")
	b.press(kb.Enter + "Visitor\t0:10\t20,5" + kb.Enter)
	b.see("#lanes", "Visitor")
	if turns := ask[contract.Results](d, "/search?speaker=Visitor").Hits[0].Turns; turns[0].Start != 10 || turns[len(turns)-1].End != 20.5 {
		t.Errorf("the span became %+v", turns)
	}
	b.click("#turns", "Correct the turn")
	b.click("#naming", "Nobody")
	b.see("#corrections", "Kept every name off")
	b.click("#corrections", "Undo")
	b.see("#corrections li:first-child", "Named Visitor")

	t.Log("A corrected title does not make the guessed date a fact.")
	b.click("#airings", "Correct the date or title")
	b.fill("#airings", "Title", "Harbour strike"+kb.Enter)
	b.see("h1", "Harbour strike")
	if !ask[contract.Recording](d, id).Airings[0].AiredGuessed {
		t.Error("the date is no longer a guess")
	}
	sheet := filepath.Join(t.TempDir(), "dates.csv")
	testkit.Write(t, sheet, fmt.Appendf(nil, "path,date,title\n%s,1984-06-02,Harbour strike\n", filepath.Join(d.radio, tape)))
	b.open("/recordings")
	b.click("main", "Correct dates")
	b.upload("#dates", sheet)
	b.click("#dates", "Preview")
	b.click("#choose", "Correct")
	b.see("#airings", "Sat 2 Jun 1984")
}

func tidyLibrary(_ *testing.T, _ *daemon, b *browser) {
	b.open("/speakers")
	b.click("#speakers", "Visitor")
	b.click("main", "Merge")
	b.press("Guest" + kb.Enter)
	b.click("#choose", "Merge")
	b.see(".toast", "Merged into Guest")
	b.see("h1", "Guest")

	b.open("/speakers")
	b.click("main", "Library")
	b.click(".menu", "Export the library")
	library, _ := b.downloaded("*.zip")
	b.click("#speakers", "José")
	b.click("main", "Delete")
	b.click("#delete", "Delete")
	b.see("#speakers", "1 speaker")
	b.click("main", "Library")
	b.click(".menu", "Import a library")
	b.upload("#import", library)
	b.click("#import", "Import")
	b.see("#speakers", "José Ruiz Soto")
}

func TestLogin(t *testing.T) {
	b := openBrowser(t, startDaemon(t, "password: open sesame 1234").url)
	b.open("/speakers")
	b.see("h1", "Log in")
	b.audit("login")
	b.fill("main", "Password", "wrong"+kb.Enter)
	b.see("[role=alert]", "That is not the password")
	b.fill("main", "Password", "open sesame 1234"+kb.Enter)
	b.see("h1", "Speakers")
	b.click("header", "Log out")
	b.see("h1", "Log in")
}
