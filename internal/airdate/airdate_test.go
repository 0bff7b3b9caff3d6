package airdate

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func berlin(t testing.TB, pattern string, trust bool) Rules {
	t.Helper()
	rules, err := NewRules("Europe/Berlin", pattern, trust)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

const seven = "2019-03-05T07:00:00+01:00"

func TestDatesInNames(t *testing.T) {
	for want, paths := range map[string][]string{
		seven: {
			"2019-03-05_0700.mp3", "news 2019-03-05 07.00.wav", "20190305-070000.mp2", "20190305070000.ts", "201903050700.wav",
			"2019030507.mp3", "R1_20190305T060000Z.flac", "2019-03-05T01:00:00-05:00.wav", "2019_03_05_07_00_00.WAV",
			"2019.03.05 - 07h00 Journal.m4a", "2019-03-05-07-00.mp3", "2019-03-05 0700-0800.mp3", "2019-03-05 at 7.00.00 AM.m4a",
			"2019/03/05/0700.mp3", "2019-03-05/news_07-00.mp3", "2019/03/05_0700.mp3", "2019-03/05/070000.mp3", "2019-03-05 7am.wav",
			"20190305_070000_20190305_080000.mp3", "20190305_070000-20190306_070000.mp3", "rec20190305_070000123.wav",
			"copied 2021-01-01/2019-03-05_0700.mp3", "2019-03-05T07.mp3", "2019-03-05_0600_UTC.mp3", "2019-03-05T0700+0100.mp3",
		},
		"2019-03-05T19:30:00+01:00": {"2019-03-05 7.30pm.wav", "2019-03-05_1930_news.wav"},
		"2019-03-05T00:00:00+01:00": {"2019-03-05_0000.wav"},
		"2019-03-05": {
			"2019-03-05.wav", "show20190305.wav", "2019-3-5.wav", "2019 03 05 news.wav", "5 March 2019.wav", "March 5th, 2019.wav",
			"2019-Mar-05.wav", "2019年3月5日.wav", "２０１９－０３－０５.wav", "2019/3/5/news.wav", "2019/March/05/news.wav",
			"2019-03-05_01.wav", "2019-03-05_0001.wav", "2019-03-05/ZOOM0700.wav", "2019-03-05/track 1200.wav", "2019-03-05/07.mp3",
			"2019-03-05_1920x1080.mp4", "2019-03-05 remembering 1914.wav", "2019-03-05/1984 revisited.wav", "2019-03-05",
			"2019-03-05 2500.wav", "2019-03-05/March 2019 review.wav", "2019-03-05_128k.mp3",
		},
		"2019-12-25": {"25-12-2019.wav", "12.25.2019.wav"},
		"2019-03":    {"2019-03 interview.wav", "2019/03/interview.wav", "March 2019.wav", "2019-03-05 to 2019-03-09.wav", "20190305-20190309.wav"},
		"2019":       {"2019/01.wav", "2019 tape A.wav", "Okafor (2019).wav", "03-05-2019.wav", "03.05.2019 0700.wav", "2019-03-05_2019-04-05.wav"},
		"1900-01-01": {"1900-01-01.wav"},
		// The clocks went back, and forward.
		"2019-10-27": {"2019-10-27_0230.mp3"},
		"2019-03-31": {"2019-03-31_0230.mp3"},
		"": {
			"news.wav", "190305.wav", "ZOOM2019.wav", "tape 2013.wav", "12345678.wav", "20190231.wav", "1899-12-31.wav", "2150-01-01.wav",
			"1984-1986.wav", "1984-85.wav", "1960s.wav", "2019-03-05 repeat of 1984-06-02.wav", "920190305.wav", "1551765600.wav",
		},
	} {
		for _, path := range paths {
			if got := berlin(t, "", false).Find(Evidence{Path: path}); got.String() != want || got.Guess {
				t.Errorf("%s gives %q, want %q", path, got, want)
			}
		}
	}
}

func TestAFoldersOwnPattern(t *testing.T) {
	for _, c := range [][3]string{
		{"%d%m%y_%H%M", "R1_050319_0700.mp3", seven},
		{"%m-%d-%Y", "News 03-05-2019.wav", "2019-03-05"},
		{"%Y/%m/%d/%H.mp3", "log/2019/03/05/07.MP3", seven},
		{"%-d.%-m.%y * %H", "5.3.19 Journal 07.wav", seven},
		{"%d%b%y", "02JUN84.wav", "1984-06-02"},
		{"%Y%j", "2019064.wav", "2019-03-05"},
		{"%s", "ch1-1551765600.ts", seven},
		{"%d%m%y", "1050319.wav", ""},
		{"%d%m%y", "310219.wav", ""},
		{"%Y%j", "2019366.wav", ""},
	} {
		if got := berlin(t, c[0], false).Find(Evidence{Path: c[1]}); got.String() != c[2] || c[2] != "" && got.Source != FromPattern {
			t.Errorf("%s in %s gives %q from the %s, want %q", c[0], c[1], got, got.Source, c[2])
		}
	}
	for _, pattern := range []string{"DD-MM-YYYY", "%d%m", "%Y-%d", "%Y%m%d%Q", "%Y%", "%Y%m%d_%M"} {
		if _, err := NewRules("", pattern, false); err == nil || !strings.Contains(err.Error(), pattern) {
			t.Errorf("%s: %v", pattern, err)
		}
	}
	if _, err := NewRules("Mars/Olympus", "", false); err == nil {
		t.Error("an unknown zone was taken")
	}
}

func TestSourcesCountInTheirOrder(t *testing.T) {
	copied := time.Date(2024, 1, 2, 3, 4, 5, 6, time.UTC)
	for _, c := range []struct {
		evidence Evidence
		trust    bool
		date     string
		source   Source
		guess    bool
	}{
		{Evidence{"2001-01-01 d020684.wav", "2002-02-02", "2003-03-03", copied}, true, "1984-06-02", FromPattern, false},
		{Evidence{"2001-01-01.wav", "2002-02-02", "2003-03-03", copied}, true, "2001-01-01", FromName, false},
		{Evidence{"a.wav", "2002", "2003-03-03", copied}, true, "2002", FromTag, false},
		{Evidence{"a.wav", "soon", "2003-03-03 12:00:00", copied}, true, "2003-03-03T12:00:00+01:00", FromChunk, false},
		{Evidence{"a.wav", "", "2003-03-03T12:00:00.000000Z", copied}, false, "2003-03-03T13:00:00+01:00", FromChunk, true},
		{Evidence{"a.wav", "0000", "", copied}, true, "2024-01-02T04:04:05+01:00", FromFileTime, true},
		{Evidence{"a.wav", "", "", time.Unix(0, 0)}, true, "", "", false},
		{Evidence{"1984/a.wav", "1984-06-02", "", copied}, false, "1984-06-02", FromTag, false},
		{Evidence{"1984/a.wav", "1985-06-02", "1984-06-02", copied}, false, "1984", FromName, false},
		{Evidence{"Remembering 1914.wav", "2014-08-04", "", copied}, false, "2014-08-04", FromTag, false},
		{Evidence{"a.wav", "1984-00-00", "", copied}, false, "1984", FromTag, false},
		{Evidence{"a.wav", "Aired 2 June 1984 on P1", "", copied}, false, "1984-06-02", FromTag, false},
		{Evidence{"a.wav", "2019-03-05T07", "", copied}, false, seven, FromTag, false},
		{Evidence{"a.wav", "02/06/1984", "", copied}, false, "1984", FromTag, false},
	} {
		if got := berlin(t, "d%d%m%y", c.trust).Find(c.evidence); got.String() != c.date || got.Source != c.source || got.Guess != c.guess {
			t.Errorf("%v gives %q from the %s, guess %t", c.evidence, got, got.Source, got.Guess)
		}
	}
}

func TestTypedDates(t *testing.T) {
	zone := berlin(t, "", false).Zone()
	for want, texts := range map[string][]string{
		"1984":    {"1984", " 1984 "},
		"1984-06": {"1984-06", "1984-6", "June 1984", "6/1984", "1984/06", "jun. 1984"},
		"1984-06-02": {
			"1984-06-02", "1984/6/2", "19840602", "2 June 1984", "June 2, 1984", "Saturday, June 2nd, 1984", "02-Jun-1984", "2.6.1984",
			"1984–06–02", "1984. 6. 2.", "'1984-06-02",
		},
		"1984-06-25":                {"25/06/1984", "6/25/1984", "6.25.1984"},
		"1984-06-06":                {"6/6/1984"},
		seven:                       {seven, "2019-03-05 07:00", "2019-03-05T07:00:00.250", "5 Mar 2019 7:00 AM", "05.03.2019 07:00", "201903050700"},
		"2019-03-05T00:30:00+01:00": {"2019-03-05 12:30 am"},
		"2019-10-27T02:30:00+02:00": {"2019-10-27 02:30+02:00", "2019-10-27 02:30 +0200"},
		"2019-03-05T07:00:00-03:30": {"2019-03-05T07:00:00-03:30"},
		"2019-03-05T07:00:00Z":      {"2019-03-05 07:00 UTC"},
	} {
		for _, text := range texts {
			if got, err := Parse(text, zone); err != nil || got.String() != want {
				t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
			}
		}
	}
	for text, reason := range map[string]string{
		"02/06/1984": "write 1984-06-02 or 1984-02-06", "2-Jun-84": "four digits", "Jun-84": "four digits", "02/06/84": "four digits",
		"30835": "day number", "1899": "between the years", "1984-02-30": "calendar", "1984-13": "calendar", "1984-06-02 25:00": "time of day",
		"2019-10-27 02:30": "clocks went back", "2019-03-31 02:30": "clocks went forward", "": "not understood", "1984 or so": "not understood",
		"1984-06-021": "not understood", strings.Repeat("1", 1000): "too long",
	} {
		if got, err := Parse(text, zone); err == nil || !strings.Contains(err.Error(), reason) || got != (Date{}) {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, reason)
		}
	}
	if _, err := Parse("02/06/1984", nil); !errors.Is(err, ErrAmbiguous) {
		t.Errorf("got %v", err)
	}
}

func TestADateKeepsItsDayWhereMidnightIsSkipped(t *testing.T) {
	// São Paulo's clocks went forward at midnight on 4 November 2018.
	zone, err := time.LoadLocation("America/Sao_Paulo")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"1984", "1984-12", "2018-11-03", "2018-11-04", seven} {
		if date, err := Parse(text, zone); err != nil || date.String() != text {
			t.Errorf("%s is read as %s (%v)", text, date, err)
		}
	}
}

func FuzzDates(f *testing.F) {
	f.Add("2019/03/05/news 07h00 pm+01.mp3", "%d%m%y_%H*%M")
	f.Add("Saturday, June 2nd, 1984 7:00:00.5 -03:30", "%Y%j")
	f.Add("02.06.1984", "%s")
	f.Fuzz(func(t *testing.T, text, pattern string) {
		rules, err := NewRules("UTC", pattern, true)
		if err != nil {
			rules = berlin(t, "", true)
		}
		typed, _ := Parse(text, rules.Zone())
		for _, date := range []Date{typed, rules.Find(Evidence{Path: text, Tag: text}).Date} {
			if date.Precision == Unknown {
				continue
			}
			if again, err := Parse(date.String(), rules.Zone()); err != nil || again.String() != date.String() {
				t.Errorf("%q gives %s, which reads back as %s, %v", text, date, again, err)
			}
		}
	})
}
