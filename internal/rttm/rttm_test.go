package rttm

import (
	"bytes"
	"io"
	"reflect"
	"strings"
	"testing"

	"indexd/internal/timeline"

	"golang.org/x/text/encoding/unicode"
)

const (
	cleanRTTM     = "SPEAKER news 1 1.500 2.000 <NA> <NA> José_Díaz <NA> <NA>\nSPEAKER news 1 4.000 1.000 <NA> <NA> 84 <NA> <NA>\n"
	cleanAudacity = "1.500000\t3.500000\tJosé Díaz\n4.000000\t5.000000\t84\n"
)

func asPeopleSave(text string) map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return map[string]string{
		"clean": text, "UTF-16": utf16, "byte order mark": "\uFEFF" + text, "no last line end": strings.TrimSpace(text),
		"Windows": strings.ReplaceAll(text, "\n", "\r\n"), "old Mac": strings.ReplaceAll(text, "\n", "\r"),
		"blank lines": "\n" + strings.ReplaceAll(text, "\n", " \n\t\n"), "decimal commas": strings.ReplaceAll(text, ".", ","),
		"spaces": strings.ReplaceAll(text, "\t", "  "),
	}
}

func expect(t *testing.T, read func(io.Reader) ([]timeline.Turn, error), files map[string]string) {
	t.Helper()
	for name, text := range files {
		turns, err := read(strings.NewReader(text))
		for i := range turns {
			turns[i].Label = Name(turns[i].Label)
		}
		if want := []timeline.Turn{timeline.Labelled(1.5, 3.5, "José Díaz"), timeline.Labelled(4, 5, "84")}; err != nil || !reflect.DeepEqual(turns, want) {
			t.Errorf("%s: %v, %v", name, turns, err)
		}
	}
}

func TestRTTMAsPeopleSaveIt(t *testing.T) {
	files := asPeopleSave(cleanRTTM)
	files["other lines"] = ";; a comment\nSPKR-INFO news 1 <NA> <NA> <NA> unknown x <NA> <NA>\n" + cleanRTTM
	files["spaces in a name"] = strings.ReplaceAll(cleanRTTM, "_", " ")
	files["no last fields"] = strings.ReplaceAll(cleanRTTM, " <NA> <NA>\n", "\n")
	files["a confidence"] = strings.ReplaceAll(cleanRTTM, " <NA> <NA>\n", " 0.9 <NA>\n")
	files["lower case"] = strings.NewReplacer("SPEAKER", "speaker", "NA", "na").Replace(cleanRTTM)
	expect(t, Read, files)
}

func TestAudacityLabelsAsPeopleSaveThem(t *testing.T) {
	files := asPeopleSave(cleanAudacity)
	files["frequencies, points and blanks"] = cleanAudacity + "\\\t100.0\t3000.0\n6\t6\ta point\n7\t8\t\n"
	files["from a spreadsheet"] = "\"1.5\"\t\"3.5\"\t\"José Díaz\"\n4\t5\t84\t\t\n"
	expect(t, ReadAudacity, files)
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		cleanRTTM + "SPEAKER news 1 NaN 1 <NA> <NA> a":   `line 3: "NaN" is not a time`,
		cleanRTTM + "SPEAKER news 1 1 -1 <NA> <NA> a":    `line 3: "-1" is not a time`,
		cleanRTTM + "SPEAKER news 1 1":                   "line 3: expected SPEAKER",
		cleanRTTM + "SPEAKER sport 1 1 1 <NA> <NA> a":    "2 recordings",
		"SPEAKER news 1 1 1 <NA> <NA> Jos\xe9 <NA> <NA>": "line 1 is not UTF-8",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}

func TestWriteGivesStandardRTTM(t *testing.T) {
	var out bytes.Buffer
	if err := Write(&out, "news", []timeline.Turn{timeline.Labelled(1.5, 3.5, "José\nDíaz"), timeline.Labelled(4.0004, 4.9996, "84")}); err != nil || out.String() != cleanRTTM {
		t.Errorf("%q, %v", out.String(), err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(cleanRTTM)
	f.Add(cleanAudacity)
	f.Fuzz(func(t *testing.T, text string) {
		for _, read := range []func(io.Reader) ([]timeline.Turn, error){Read, ReadAudacity} {
			turns, _ := read(strings.NewReader(text))
			for _, turn := range turns {
				if !(turn.Start >= 0 && turn.End >= turn.Start) || turn.Label == "" {
					t.Errorf("%+v is no turn", turn)
				}
			}
		}
	})
}
