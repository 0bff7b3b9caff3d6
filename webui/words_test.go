package webui_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"indexd/internal/network/networktest"
	"indexd/internal/testkit"
)

func TestTheDemosWordsAreFoundPlayedFollowedAndCorrected(t *testing.T) {
	b := openBrowser(t, launch(t, "demo"))
	b.open("/")
	b.clickAt(`document.querySelector("#said")`, 0.5)
	b.press(`"new FERRY"` + kb.Enter)
	b.see(".hit", "Ada Okafor")
	b.see(".quote mark", "new ferry")
	b.see("#coverage", "has words")
	b.audit("words-search")
	b.clickAt(`document.querySelector(".quote")`, 0.5)
	b.until(`document.querySelector("audio").currentTime > 0.3 && Math.abs(new URL(document.querySelector("audio").src).searchParams.get("start") - 8.7) < 0.5`)

	b.clickAt(`document.querySelector(".hit .title")`, 0.5)
	b.see("#transcript .heard", "Today the new ferry")
	b.audit("words-transcript")
	b.do(chromedp.Evaluate[chromedp.Void](`document.querySelector(".transcript").style.maxHeight = "5rem"`))
	b.click("#transcript .heard", "Play from")
	b.see("#transcript .heard", "harbour master")
	b.until(`((row, box) => row.top >= box.top - 1 && row.bottom <= box.bottom + 1)(
		document.querySelector("#transcript .heard").getBoundingClientRect(), document.querySelector(".transcript").getBoundingClientRect())`)
	b.do(chromedp.Evaluate[chromedp.Void](`document.querySelector("audio").pause(); document.querySelector(".transcript").style.maxHeight = ""`))

	b.click("#transcript", "Correct the text")
	b.audit("words-correcting")
	b.fill("#reword", "Text", "<img src=x> Good evening.")
	b.click("#reword", "Save")
	b.see("#transcript", "<img src=x> Good evening.")
	b.click("#corrections", "Undo")
	b.see("#transcript", "Good morning.")

	b.open("/?said=frost")
	b.see(".hit", "Unknown speaker")
	b.open("/?said=zeppelin")
	b.see(".empty", "were not found")
}

func TestAPersonAsksForATranscriptAndSeesItArrive(t *testing.T) {
	whisper := filepath.Join(t.TempDir(), "whisper")
	d := startDaemon(t, "whisper: "+whisper+"\n")
	b := openBrowser(t, d.url)
	testkit.Copy(t, testkit.WAV(t, "studio", "programmes", "table-01"), filepath.Join(d.radio, "table.wav"))
	d.waitForFiles(1)
	d.run("pause")
	// A running daemon notices Whisper when it arrives.
	if err := os.Symlink(networktest.Whisper(t), whisper); err != nil {
		t.Fatal(err)
	}
	b.open("/status")
	b.see("#words", "of talk to go")
	b.audit("words-status")
	b.open("/recordings/1")
	b.click("#transcript", "Transcribe this")
	b.see("#transcript", "First in the queue")
	d.run("resume")
	b.see("#transcript", "Wochenenden")
}
