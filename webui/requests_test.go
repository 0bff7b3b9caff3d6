package webui_test

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"indexd/internal/contract"
	"indexd/pipeline/audio"
)

type reply struct {
	Status int
	Header http.Header
}

func (d *daemon) get(path, byteRange string) (reply, string) {
	d.t.Helper()
	request, err := http.NewRequestWithContext(d.t.Context(), http.MethodGet, d.url+path, nil)
	if err != nil {
		d.t.Fatal(err)
	}
	if byteRange != "" {
		request.Header.Set("Range", "bytes="+byteRange)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		d.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		d.t.Fatal(err)
	}
	return reply{response.StatusCode, response.Header}, string(body)
}

func TestRequests(t *testing.T) {
	d := startDaemon(t, "")
	d.run("enroll", "Ada", cut(t, 9, 29, filepath.Join(d.radio, "北京 \"news\".flac")))
	d.waitForFiles(1)
	id := ask[contract.RecordingList](d, "/recordings").Airings[0].RecordingID
	page, clip := fmt.Sprint("/recordings/", id), fmt.Sprintf("/api/v1/recordings/%d/audio", id)

	t.Run("playback supports ranges", func(t *testing.T) {
		response, whole := d.get(clip+"?start=2&end=7&download=1", "")
		if len(whole) != audio.WAVHeaderSize+5*audio.Rate*audio.WAVSampleSize || response.Header.Get("Accept-Ranges") != "bytes" {
			t.Fatalf("status %d with %d bytes: %v", response.Status, len(whole), response.Header)
		}
		if got, want := response.Header.Get("Content-Disposition"), "attachment; filename*=utf-8''%E5%8C%97%E4%BA%AC%20%22news%22%20at%202s.wav"; got != want {
			t.Errorf("the disposition is %s, want %s", got, want)
		}
		for byteRange, want := range map[string]string{"0-1": whole[:2], "40-99": whole[40:100], "100001-": whole[100001:], "-7": whole[len(whole)-7:]} {
			if response, part := d.get(clip+"?start=2&end=7", byteRange); response.Status != http.StatusPartialContent || part != want {
				t.Errorf("range %s: status %d with %d bytes, which differ", byteRange, response.Status, len(part))
			}
		}
	})

	t.Run("odd addresses get a clear page", func(t *testing.T) {
		for _, c := range []struct {
			path   string
			status int
			says   string
		}{
			{clip + "?start=60", 400, `"message":"60 to 20 s is not a span`},
			{clip + "?start=soon", 400, `"message":"start must be a number`},
			{clip + "?start=1&ned=2", 400, `no parameter \"ned\"`},
			{"/api/v1/recordings/99/audio", 404, `"code":"not_found"`},
			{"/api/v1/samples/99/audio", 404, `"code":"not_found"`},
			{"/?speaker=Ada&from=03/04/2019", 400, `value="03/04/2019"`},
			{"/?offset=-1", 400, `role="alert"`},
			{"/?offset=5000", 200, `rel="prev"`},
			{"/?speaker=%22%3E%3Cb%3E", 200, "&#34;&gt;&lt;b&gt;"},
			{"/totals?speaker_id=1&by=month", 200, `name="speaker" value="Ada"`},
			{"/totals?by=colour", 400, `role="alert"`},
			{"/totals?offset=-1", 400, `role="alert"`},
			{"/totals?offset=5000", 200, `rel="prev"`},
			{"/similar?voice_id=99", 404, "no voice 99"},
			{"/speakers?offset=x", 400, "must be a number"},
			{"/speakers/x", 404, "Not found"},
			{page + "?t=-1", 400, "must be a number"},
			{page + "?offset=5000", 200, `rel="prev"`},
			{"/static/..%2Ftemplates%2Flayout.html", 404, "Not found"},
		} {
			if response, body := d.get(c.path, ""); response.Status != c.status || !strings.Contains(body, c.says) {
				t.Errorf("%s: status %d, want %d and %s", c.path, response.Status, c.status, c.says)
			}
		}
	})
}
