package subtitles

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"indexd/internal/span"
)

const (
	first, second, third = "00:00:01,000 --> 00:00:02,500\n", "00:00:03,000 --> 00:00:04,000\n", "00:01:05,000 --> 00:01:06,000\n"

	clean     = "1\n" + first + "Grüße from\nthe café\n\n2\n" + second + "1984\n\n3\n" + third + "Bye\n"
	cleanCues = "1000-2500 Grüße from|the café; 3000-4000 1984; 65000-66000 Bye"
)

func cue(start, end int64, lines ...string) Cue { return Cue{span.Span{Start: start, End: end}, lines} }

// readAsText gives the cues in the form of cleanCues, or the error.
func readAsText(file string) string {
	cues, err := Read(strings.NewReader(file))
	if err != nil {
		return err.Error()
	}
	var all []string
	for _, c := range cues {
		all = append(all, fmt.Sprintf("%d-%d %s", c.Start, c.End, strings.Join(c.Lines, "|")))
	}
	return strings.Join(all, "; ")
}

func encode(as encoding.Encoding, text string) string {
	encoded, _ := as.NewEncoder().String(text)
	return encoded
}

func changed(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

var savedForms = map[string]string{
	"clean":                   clean,
	"BOM":                     "\uFEFF" + clean,
	"UTF-16":                  encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), clean),
	"UTF-16, big-endian":      encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean),
	"Windows-1252":            encode(charmap.Windows1252, clean),
	"late UTF-8":              strings.Repeat("A title\n", 500) + "\n" + clean,
	"CRLF":                    changed("\n", "\r\n"),
	"CR":                      changed("\n", "\r"),
	"dots":                    changed(",", "."),
	"no hours":                changed("00:00:", "00:", "00:01:05", "1:05", "00:01:06", "1:06"),
	"short fractions":         changed(",000", "", ",500", ",5"),
	"long fractions":          changed(",500", ",500000"),
	"other arrow":             changed(" --> ", "—>"),
	"positions":               changed(",500", ",500 X1:10 X2:20"),
	"no numbers":              changed("1\n", "", "2\n", "", "3\n", ""),
	"wrong numbers":           changed("1\n", "0\n", "2\n", "7\n", "3\n", "7\n"),
	"no blank lines":          changed("\n\n", "\n"),
	"no numbers, no blanks":   changed("1\n", "", "\n2\n", "", "\n3\n", ""),
	"double spacing":          changed("from\n", "from\n\n", "\n", "\n\n"),
	"spaces":                  changed("\n", " \t\n "),
	"title":                   "My film\n2019\n" + clean,
	"empty cues":              changed("\n3\n", "\n3\n"+second+"\n4\n"+second+"<i></i>\n\n5\n"),
	"out of order":            third + "Bye\n\n" + strings.Split(clean, "\n3\n")[0],
	"cut after a number":      clean + "\n4\n",
	"WebVTT":                  "WEBVTT\n\n" + changed(",", "."),
	"WebVTT with a bare head": "webvtt\n" + changed("1\n", ""),
	"WebVTT with everything": "WEBVTT - Title\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nREGION\nid:top\n\nNOTE\nfrom 0:01 --> later\n\n" +
		changed("1\n", "intro\n", "2\n", "NOTE check this\nand this\n\nsecond cue\n", ",500", ".500 region:top align:start") + "\nNOTE the end\n",
}

func TestAFileAsPeopleSaveItReadsTheSame(t *testing.T) {
	for name, file := range savedForms {
		if got := readAsText(file); got != cleanCues {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestMarkupIsRemovedAndTextIsKept(t *testing.T) {
	long := strings.Repeat("long ", 20000) + "line"
	for text, want := range map[string]string{
		`{\an8}<i>one</i> <FONT color="#fff">two</font>`:            "one two",
		"<v.loud Ada Lovelace>one</v> <v Bo><c.red>two</c>":         "one two",
		"one<00:00:01.500><c> two</c><br>three":                     "one two|three",
		"<ruby>漢<rt>kan</rt>字<rt>ji</ruby>":                         "漢字",
		"R&amp;D&nbsp;&#233; &lt;i&gt; &amp;lt; cut&copy":           "R&D é <i> &lt; cut&copy",
		"a <b and c> d, x<y <laughs> {sic}":                         "",
		"Paris --> Rome":                                            "",
		"10:00 - 11:00":                                             "",
		"NOTE this\nSTYLE\nRegion: north":                           "NOTE this|STYLE|Region: north",
		"in the year\n1984\n\n" + second + "2\n\n" + third + "last": "in the year|1984; 3000-4000 2; 65000-66000 last",
		long: "",
	} {
		if want == "" {
			want = text
		}
		for _, head := range []string{"1\n", "WEBVTT\n\n"} {
			if got := readAsText(head + first + text); got != "1000-2500 "+want {
				t.Errorf("%.80q gave %.80q", head+text, got)
			}
		}
	}
}

func TestAnErrorNamesTheLineAndTheCause(t *testing.T) {
	for file, want := range map[string]string{
		changed("00:00:03,000", "00:00:O3,000"):                         `line 7: "00:00:O3,000 --> 00:00:04,000" is not a start and an end`,
		changed("00:00:04,000", "00:00:61,000"):                         `line 7: "00:00:03,000 --> 00:00:61,000" is not a start`,
		changed("00:00:04,000", ""):                                     `line 7: "00:00:03,000 -->" is not a start`,
		changed("04,000\n", "04,000 Some text\n"):                       "line 7: ",
		changed(",000", ":24"):                                          "line 2: ",
		changed(second, ""):                                             `line 7: "1984" is not a start`,
		changed("00:00:04,000", "00:00:02,000"):                         `line 7: "00:00:03,000 --> 00:00:02,000" ends before it starts`,
		changed("00:00:04,000", "73:00:04,000"):                         `line 7: "00:00:03,000 --> 73:00:04,000" is past 72 hours`,
		"\n<html>Not found</html>":                                      "line 2: this is not an SRT or WebVTT file",
		"WEBVTT\n\nJust text":                                           "line 3: this is not an SRT or WebVTT file",
		"RIFF\x00\x00WAVE":                                              "line 1 is not UTF-8",
		encode(charmap.Windows1251, first+"Привет"):                     "line 2 is not UTF-8",
		"\uFEFF" + first + "caf\xe9 noir":                               "line 2 is not UTF-8",
		first + "é" + strings.Repeat(" ", 2000) + "\n" + "caf\xe9 noir": "line 3 is not UTF-8",
		strings.Repeat("\n", MaxBytes+1):                                "it is larger than 32 MB",
	} {
		if got := readAsText(file); !strings.HasPrefix(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestAnEmptyFileHasNoCues(t *testing.T) {
	for _, file := range []string{"", "\uFEFF\r\n", "WEBVTT", "WEBVTT\nKind: captions\n\nNOTE nothing yet\n"} {
		if got := readAsText(file); got != "" {
			t.Errorf("%q: %s", file, got)
		}
	}
}

func TestRollingCaptionsGiveEachLineOnce(t *testing.T) {
	rolling := "WEBVTT\n\n00:01.000 --> 00:02.990\n \nno<00:01.500><c> no</c>\n\n00:02.990 --> 00:03.000\nno no\n \n\n" +
		"00:03.000 --> 00:04.990\nno no\nno no\n\n00:04.990 --> 00:05.000\nno no\n \n\n00:05.000 --> 00:06.000\nno no\nyes\n"
	if got := readAsText(rolling); got != "1000-2990 no no; 3000-4990 no no; 5000-6000 yes" {
		t.Error(got)
	}
	if got := readAsText(first + "No.\n\n" + second + "No.\n"); got != "1000-2500 No.; 3000-4000 No." {
		t.Error(got)
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range savedForms {
		f.Add(file)
	}
	f.Add(first + "- 你好，世界。\n>> « Oui ! » <i>x</i>")
	f.Fuzz(func(t *testing.T, file string) {
		cues, err := Read(strings.NewReader(file))
		if err != nil && !strings.HasPrefix(err.Error(), "line ") || !slices.IsSortedFunc(cues, byStart) {
			t.Fatal(cues, err)
		}
		for _, c := range cues {
			if c.Start < 0 || c.Length() < 0 || isEmpty(c) || slices.Contains(c.Lines, "") || !utf8.ValidString(strings.Join(c.Lines, " ")) {
				t.Fatalf("%+v", c)
			}
		}
		checkWords(t, cues, Words(cues, turnsAt(0, 1500, 3200, 70000)))
	})
}
