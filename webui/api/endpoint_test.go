package api

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/refusal"
	"indexd/internal/testkit"
)

func clientOf(t *testing.T, handler http.Handler) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &Client{URL: server.URL}
}

func codeOf(err error) string {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}

func TestEveryFilterSurvivesTheURL(t *testing.T) {
	query := contract.Query{
		Speaker: "Åse & Co", SpeakerID: 1, Group: "g", From: "1984", To: "1985", TimeFrom: "23:00", TimeTo: "01:00",
		Station: "P1", Folder: "/a b", Text: "x+y", Said: `"a b" c*`, MinSeconds: 2.5, ConfirmedOnly: true, Sort: "oldest", Guessed: contract.ExcludeGuessed,
		Page: contract.Page{Offset: 3, Limit: 4},
	}
	for field, value := range reflect.ValueOf(query).Fields() {
		if value.IsZero() {
			t.Errorf("%s is not tried", field.Name)
		}
	}
	values := EncodeQuery(query)
	values.Set("view", "totals")
	if got, err := ParseQuery(values); got != query || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	if got, err := ParseQuery(url.Values{"limit": {""}, "min_seconds": {""}, "confirmed": {""}}); got != (contract.Query{}) || err != nil {
		t.Errorf("a form's empty fields gave %+v, %v", got, err)
	}
}

func TestADownloadThatFailsNeverLooksWhole(t *testing.T) {
	for size, wantCode := range map[int]string{10: "offline", 1 << 20: ""} {
		client := clientOf(t, handle(inQuery, func(c *call, _ none) (none, error) {
			return none{}, c.download(csvType, "a.csv", func(w io.Writer) error {
				_, err := w.Write(make([]byte, size))
				return errors.Join(err, refusal.ErrOffline)
			})
		}).on(nil))
		if err := client.Get(t.Context(), "/", nil, io.Discard); err == nil || codeOf(err) != wantCode {
			t.Errorf("a failure after %d bytes gave %v", size, err)
		}
	}
}

func TestUploadsAreLimitedAndLeaveNothing(t *testing.T) {
	clip := filepath.Join(t.TempDir(), `Åse's clip.wav`)
	testkit.Write(t, clip, []byte("sound"))
	temporary := t.TempDir()
	handler := UploadsIn(temporary, handle(inForm, func(c *call, in FileEnrolment) ([]string, error) {
		if _, err := c.upload.restoreNames(); in.New {
			return nil, err
		}
		return []string{in.Name, c.upload.Files[0].Name}, nil
	}).on(nil))
	remote, owner := clientOf(t, handler), clientOf(t, AsOwner(handler))
	many := slices.Repeat([]string{clip}, MaxUploadFiles+1)

	var got []string
	if err := owner.Upload(t.Context(), "/", url.Values{"name": {"Åse"}}, many, &got); err != nil || !slices.Equal(got, []string{"Åse", "Åse's clip.wav"}) {
		t.Errorf("the owner's upload gave %q, %v", got, err)
	}
	for name, c := range map[string]struct {
		fields url.Values
		files  []string
		code   string
	}{
		"too many files": {nil, many, "too_large"},
		"no file":        {nil, nil, "invalid"},
		"a path":         {url.Values{"path": {clip}}, many[:1], "invalid"},
		"a long field":   {url.Values{"name": {strings.Repeat("x", maxFieldBytes+1)}}, many[:1], "invalid"},
		"one name twice": {url.Values{"new": {"true"}}, many[:2], "invalid"},
	} {
		if err := remote.Upload(t.Context(), "/", c.fields, c.files, nil); codeOf(err) != c.code {
			t.Errorf("%s: got %v, want %s", name, err, c.code)
		}
	}

	const cutShort = "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a\"\r\n\r\nhalf"
	for length, want := range map[int64]int{-1: http.StatusBadRequest, MaxUploadBytes + 1: http.StatusRequestEntityTooLarge} {
		request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(cutShort))
		request.Header.Set("Content-Type", "multipart/form-data; boundary=b")
		request.ContentLength = length
		response := httptest.NewRecorder()
		if handler.ServeHTTP(response, request); response.Code != want {
			t.Errorf("with a length of %d: %d %s", length, response.Code, response.Body)
		}
	}
	testkit.Eventually(t, "the uploads are removed", func() bool {
		left, err := os.ReadDir(temporary)
		return err == nil && len(left) == 0
	})
}
