package webui_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"indexd/internal/contract"
	"indexd/internal/testkit"
)

func TestAnEditOfAnOutdatedSpeakerIsRefusedAndKept(t *testing.T) {
	s := newStage(t).withSpeakers("Ada")
	b := openBrowser(t, s.url)
	b.expectStatus(409)
	b.open("/speakers/1")
	b.fill("#details", "Aliases", "Mine")
	must(s.Library.Edit(t.Context(), 1, contract.SpeakerEdit{Aliases: &[]string{"<b>Theirs</b>"}, Note: new("Their note")}))
	// The page draws itself again while labels are updated. That must not renew the form's version.
	evaluate[bool](b, `import("/static/redraw.js").then(({ redraw }) => redraw()).then(() => true)`)
	b.click("#details", "Save")
	b.see(".toast", "Their aliases: <b>Theirs</b>")
	b.holds("[name=aliases]", "Mine")
	b.holds("[name=note]", "Their note")
	b.audit("conflict")
	if got := must(s.Library.Speaker(t.Context(), 1)); !slices.Equal(got.Aliases, []string{"<b>Theirs</b>"}) {
		t.Errorf("the aliases are %q", got.Aliases)
	}
	b.click("#details", "Save")
	b.see(".toast", "Saved")
	b.fill("#details", "Group", "Staff"+kb.Enter)
	b.see("main .facts", "Staff")
	if got := must(s.Library.Speaker(t.Context(), 1)); !slices.Equal(got.Aliases, []string{"Mine"}) || got.Note != "Their note" {
		t.Errorf("the speaker is %+v", got)
	}
}

func TestAMergeIsShownFirstAndCanBeUndone(t *testing.T) {
	s := newStage(t).withSpeakers("Ada", "<i>Addie</i>", "Ben")
	b := openBrowser(t, s.url)
	speakers := func(want int) {
		t.Helper()
		if got := ask[contract.SpeakerList](s.daemon, "/speakers").Total; got != want {
			t.Fatalf("there are %d speakers, want %d", got, want)
		}
	}
	preview := func() {
		b.open("/speakers/2")
		b.click("main", "Merge")
		b.press("Ada" + kb.Enter)
		b.see("#choose", "Ada gets 0 samples and 1 correction from <i>Addie</i>")
	}
	merge := func() {
		preview()
		b.click("#choose", "Merge")
		b.see(".toast", "Merged into Ada")
		speakers(2)
	}
	preview()
	b.audit("merge-preview")
	b.click("#choose", "Cancel")
	b.see("#merge", "Nothing was changed")
	speakers(3)

	merge()
	b.press("u")
	b.see(".toast", "Undone")
	speakers(3)

	t.Log("A bookmark of the old speaker leads to the kept one, whose page can undo the merge.")
	merge()
	b.open("/speakers/2")
	b.until(`location.pathname === "/speakers/1"`)
	b.audit("merged")
	b.click("#merged", "Undo the merge of <i>Addie</i>")
	b.gone("#merged")
	speakers(3)

	t.Log("An undo that is refused says why.")
	merge()
	must(s.Library.Merge(t.Context(), 1, 3))
	b.expectStatus(409)
	b.press("u")
	b.see(".toast", "undo that merge first")
}

func TestCancelStopsAnUpload(t *testing.T) {
	s := newStage(t).withSpeakers("Ada")
	// This server holds each upload, as a slow line would, until the browser gives it up.
	begun, dropped := make(chan bool, 3), make(chan bool, 3)
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
			s.pages.ServeHTTP(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body) // A server notices a closed connection only after the body.
		begun <- true
		<-r.Context().Done()
		dropped <- true
	}))
	t.Cleanup(slow.Close)
	b := openBrowser(t, slow.URL)
	clip := cut(t, 9, 12, filepath.Join(t.TempDir(), "clip.wav"))
	cancelled := func(form, button string, cancel func()) {
		t.Helper()
		b.upload(form, clip)
		b.click(form, button)
		testkit.Eventually(t, "the upload begins", func() bool { return len(begun) > len(dropped) })
		cancel()
		testkit.Eventually(t, "the upload is given up", func() bool { return len(begun) == len(dropped) })
		b.see(".toast", "The upload is cancelled")
	}
	// The usual click would wait for the upload to end.
	cancelIn := func(form string) func() {
		return func() { evaluate[bool](b, script(`(`+find+`).click() ?? true`, form, "Cancel")) }
	}
	b.open("/speakers")
	b.click("main", "Enrol a speaker")
	b.press("Ben")
	cancelled("#enrol", "Enrol", cancelIn("#enrol"))
	b.open("/speakers")
	b.click("main", "Library")
	b.click(".menu", "Import a library")
	cancelled("#import", "Import", func() { b.press(kb.Escape) })
	b.open("/speakers/1")
	cancelled("#samples", "Add samples", cancelIn("#samples"))
}
