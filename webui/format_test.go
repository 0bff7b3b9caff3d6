package webui

import (
	"strings"
	"testing"

	"indexd/internal/export"
)

func TestSpellings(t *testing.T) {
	for _, pair := range [][2]string{
		{length(0.3), "0.3 s"},
		{length(59.4), "59 s"},
		{length(59.6), "1 min"},
		{length(3599), "59 min 59 s"},
		{length(7190), "2 h"},
		{length(1000*3600 + 600), "1,000 h 10 min"},
		{export.Timecode(247.9), "4:07"},
		{export.Timecode(47047), "13:04:07"},
		{date("1984"), "1984"},
		{date("1984-06"), "June 1984"},
		{date("1984-06-02"), "Sat 2 Jun 1984"},
		{date("2019-03-05T00:30:00+13:00"), "Tue 5 Mar 2019, 00:30"},
		{sentence("there is no such speaker"), "There is no such speaker."},
		{sentence("news.wav: too short."), "news.wav: too short."},
	} {
		if got := strings.ReplaceAll(pair[0], "\u00a0", " "); got != pair[1] {
			t.Errorf("got %q, want %q", got, pair[1])
		}
	}
}
