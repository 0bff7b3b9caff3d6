package webui_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"indexd/internal/testkit"
)

// browser is a tab in Chromium. Any error in its console that was not expected fails the test.
type browser struct {
	t         *testing.T
	ctx       context.Context
	url       string
	downloads string

	mu       sync.Mutex
	errors   []string
	expected []string
}

func openBrowser(t *testing.T, url string) *browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testkit.Need(t, "chromium")), chromedp.NoSandbox, chromedp.DisableGPU,
		chromedp.StartTimeout(2*time.Minute))
	ctx, closeBrowser := chromedp.NewContext(context.Background(), chromedp.WithAllocatorOptions(options...))
	b := &browser{t: t, ctx: ctx, url: url, downloads: t.TempDir()}
	var reading sync.WaitGroup
	messages := chromedp.Console(ctx)
	reading.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleException {
				b.mu.Lock()
				b.errors = append(b.errors, message.Text+" "+message.URL)
				b.mu.Unlock()
			}
		}
	})
	t.Cleanup(func() {
		closeBrowser()
		reading.Wait()
		for _, text := range b.errors {
			if !slices.ContainsFunc(b.expected, func(part string) bool { return strings.Contains(text, part) }) {
				t.Errorf("the console shows: %s", text)
			}
		}
	})
	_, err := chromedp.CallBrowser(ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads,
	})
	if err != nil {
		t.Fatal(err)
	}
	b.look(desktop, "light")
	return b
}

// expectStatus allows for Chromium's logging of a refusal that the test provokes.
func (b *browser) expectStatus(status int) {
	b.expected = append(b.expected, fmt.Sprint("the server responded with a status of ", status))
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 2*time.Minute)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

const (
	desktop = 1280
	phone   = 375
)

func (b *browser) look(width int64, scheme string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 860))
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.url + path))
}

// script fills the %s of an expression with JavaScript literals.
func script(expression string, args ...any) string {
	literals := make([]any, len(args))
	for i, arg := range args {
		literals[i], _ = json.Marshal(arg)
	}
	return fmt.Sprintf(expression, literals...)
}

func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%.200s: %v", expression, err)
	}
	return value
}

// until waits for a page that is loaded and waits for the user, and on which an expression is true.
func (b *browser) until(expression string) {
	b.t.Helper()
	var done bool
	defer func() {
		if !done {
			text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
			b.t.Logf("the page shows %.3000s", text)
		}
	}()
	testkit.Eventually(b.t, expression, func() bool {
		done, _ = chromedp.Run(b.ctx, chromedp.Evaluate[bool](
			`document.readyState === "complete" && !document.querySelector("body:not(:has(#choose[open])) [aria-busy]") && Boolean(`+expression+`)`))
		return done
	})
}

// see waits until an element that matches the selector shows the text.
func (b *browser) see(selector, text string) {
	b.t.Helper()
	b.until(script(`[...document.querySelectorAll(%s)].some((e) => e.checkVisibility() && e.innerText.includes(%s))`, selector, text))
}

func (b *browser) gone(selector string) {
	b.t.Helper()
	b.until(script(`!document.querySelector(%s)`, selector))
}

// find is the first visible control with a label or text that begins so, within a selector.
const find = `[...document.querySelectorAll(%s + " :is(a, button, summary, label)")]
	.find((e) => e.checkVisibility() && (e.ariaLabel ?? e.innerText).trim().startsWith(%s))`

// click works a control with the mouse, so it fails on one that something covers.
func (b *browser) click(within, label string) {
	b.t.Helper()
	b.clickAt(script(find, within, label), 0.5)
}

func (b *browser) clickAt(element string, across float64) {
	b.t.Helper()
	b.until(element)
	at := evaluate[[2]float64](b, fmt.Sprintf(`{
		const element = %s;
		element.scrollIntoView({ block: "center" });
		const box = element.getClientRects()[0];
		[box.x + box.width * %f, box.y + box.height / 2];
	}`, element, across))
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (b *browser) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// tabTo reaches a control with the Tab key alone.
func (b *browser) tabTo(within, label string) {
	b.t.Helper()
	control := script(find, within, label)
	b.until(control)
	for range 100 {
		if evaluate[bool](b, `document.activeElement === ((e) => e.control ?? e)(`+control+`)`) {
			return
		}
		b.press("\t")
	}
	b.t.Fatalf("Tab does not reach %q in %s", label, within)
}

// fill replaces the text of the field with that label.
func (b *browser) fill(within, label, text string) {
	b.t.Helper()
	b.click(within, label)
	b.do(chromedp.Evaluate[chromedp.Void](`document.activeElement.select()`))
	b.press(text)
}

func (b *browser) upload(within string, paths ...string) {
	b.t.Helper()
	b.do(chromedp.SetUploadFiles(chromedp.CSS(within+" [type=file]"), paths))
}

// downloaded waits for a download whose name matches a pattern, and returns its path and content.
func (b *browser) downloaded(pattern string) (path, content string) {
	b.t.Helper()
	testkit.Eventually(b.t, pattern+" is downloaded", func() bool {
		paths, _ := filepath.Glob(filepath.Join(b.downloads, pattern))
		if len(paths) > 0 {
			data, _ := os.ReadFile(paths[0])
			path, content = paths[0], string(data)
		}
		return content != ""
	})
	return path, content
}
