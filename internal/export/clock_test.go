package export_test

import (
	"io"
	"net/url"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"indexd/internal/contract"
	"indexd/internal/export"
)

func TestOnAirFollowsAChangeOfClockWithinARecording(t *testing.T) {
	for aired, want := range map[string]string{
		"2024-03-31T01:59:40+01:00": "03:00:10",
		"2024-10-27T02:59:40+02:00": "02:00:10",
		"2024-03-31T00:59:40Z":      "01:00:10",
	} {
		if got, _ := export.OnAir(contract.Airing{Aired: &aired, TimeZone: "Europe/Oslo"}, 30); got.Format(time.TimeOnly) != want {
			t.Errorf("30 s after %s is %s, want %s", aired, got, want)
		}
	}
}

func TestAFileNameInLatin1LeavesTheSheetValid(t *testing.T) {
	hit := hitOf("Ada")
	hit.Path = "/caf\xe9.wav"
	if sheet := written(t, func(w io.Writer) error { return export.SearchCSV(w, hitsOf(hit), false) }); !utf8.ValidString(sheet) {
		t.Errorf("%q is not UTF-8", sheet)
	}
}

func TestAFeedsLinksKeepTheAiring(t *testing.T) {
	feed := written(t, func(w io.Writer) error {
		return export.Atom(w, &url.URL{Scheme: "http", Host: "radio"}, hitsOf(hitOf("Ada")))
	})
	if strings.Count(feed, "&amp;airing=8") != 2 {
		t.Errorf("the link and the clip do not both name the airing:\n%s", feed)
	}
}
