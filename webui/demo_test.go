package webui_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestTheDemoIsSearchableAndPlayable(t *testing.T) {
	b := openBrowser(t, launch(t, "demo"))
	b.open("/")
	b.press("/Ada Okafor" + kb.Enter)
	b.see("h2", "appearances of Ada Okafor")
	b.click("main", "Longest")
	b.see("[aria-current]", "Longest")
	b.clickAt(`document.querySelector(".hit .title")`, 0.5)
	b.see("#lanes", "Ada Okafor")
	b.clickAt(`document.querySelectorAll("#lanes .lane path")[1]`, 0.01)
	b.until(`document.querySelector("audio").currentTime > 2 && document.querySelector(".turns .heard")`)
	b.do(chromedp.Evaluate[chromedp.Void](`scrollTo(0, 0)`))
	b.save("demo", chromedp.CaptureScreenshot())
}
