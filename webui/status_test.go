package webui_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/testkit"
)

func TestStatusGivesTheNextStepAndRetriesOnlyWhatFailed(t *testing.T) {
	d := startDaemon(t, "")
	whole := must(os.ReadFile(cut(t, 9, 29, filepath.Join(t.TempDir(), "whole.flac"))))
	testkit.Write(t, filepath.Join(d.radio, "half.flac"), whole[:len(whole)/2])
	testkit.Write(t, filepath.Join(d.radio, "broken.wav"), []byte("RIFF and no more"))
	if err := os.RemoveAll(d.others); err != nil {
		t.Fatal(err)
	}
	testkit.Eventually(t, "both files are listed", func() bool { return ask[contract.FailureList](d, "/failures").Total == 2 })

	b := openBrowser(t, d.url)
	b.open("/status")
	b.see("#failures li:first-child", "Replace it with a copy that plays")
	b.see("#failures li:last-child", "If you have a better copy")
	b.gone("#failures li:last-child button")
	b.see("#work", "Connect or mount it")
	b.audit("status-steps")

	response, err := http.Post(d.url+"/api/v1/retry", "application/json", strings.NewReader(`{"file_id": 0}`))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusBadRequest {
		t.Errorf("a retry of file 0 is answered with %s", response.Status)
	}
	for command, want := range map[string]string{"status": "Connect or mount it", "failures": "If you have a better copy"} {
		if got := string(testkit.Run(t, testkit.Binary(t), command, "--config", d.config)); !strings.Contains(got, want) {
			t.Errorf("indexd %s does not say %q:\n%s", command, want, got)
		}
	}
}

func TestPurgeAllSaysWhatItKept(t *testing.T) {
	d := startDaemon(t, "")
	file := cut(t, 9, 29, filepath.Join(d.radio, "news.wav"))
	d.waitForFiles(1)
	d.run("correct", "assign", "Ada", "--voice", "1")
	d.run("pause")
	cut(t, 9, 29, filepath.Join(d.others, "converted.flac"))
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	b := openBrowser(t, d.url)
	b.open("/status")
	b.click("#gone", "Purge all")
	b.see("#purge", "Excluded files stay")
	b.audit("purge-all")
	b.click("#purge", "Purge")
	b.see(".toast", "Kept 1 recording")
}
