package airdate

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func summary(t *testing.T, text string) string {
	t.Helper()
	sheet, err := ReadCSV(strings.NewReader(text))
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, row := range sheet.Rows {
		if date, _ := row.Date(time.UTC); row.Err == nil {
			lines = append(lines, fmt.Sprintf("%s|%s|%s", row.Path, date, row.Title))
		} else {
			lines = append(lines, fmt.Sprintf("line %d: %v", row.Line, row.Err))
		}
	}
	return strings.Join(lines, "\n")
}

func TestASheetReadsTheSameHoweverItWasSaved(t *testing.T) {
	const want = "a.wav|1984-06-02|Früh, 朝\nb/c.wav|1984-06-25|"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("path\tdate\ttitle\r\na.wav\t1984-06-02\tFrüh, 朝\r\nb/c.wav\t1984-06-25\t\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":       "path,date,title\na.wav,1984-06-02,\"Früh, 朝\"\nb/c.wav,1984-06-25,\n",
		"American":    "\ufeffPath,Date,Title\r\na.wav,6/2/1984,\"Früh,\r\n朝\"\r\nb/c.wav,6/25/1984,\r\n,,\r\n",
		"British":     "PATH, DATE, TITLE\ra.wav, 02/06/1984, \"Früh, 朝\"\rb/c.wav, 25/06/1984",
		"German":      "sep=;\npath;date;title;\na.wav;02.06.1984;Früh, 朝;\n\n;;;\nb/c.wav;25.06.1984;;\n",
		"UTF-16":      utf16,
		"no header":   "a.wav;1984-06-02;Früh, 朝\nb/c.wav;1984-06-25\n",
		"other order": "Tapes, 1984\n\nTitle,Box,Broadcast date,File name\n\"Früh, 朝\",7,2 June 1984,a.wav\n,8,19840625,b/c.wav\n",
	} {
		if got := summary(t, text); got != want {
			t.Errorf("%s gives:\n%s", name, got)
		}
	}
}

func TestASheetsFaultsAreNamedAndTheRestIsRead(t *testing.T) {
	for text, want := range map[string]string{
		"path,date\na,02/06/1984\nb,1984":                        `line 2: the date "02/06/1984" reads two ways; write 1984-06-02 or 1984-02-06, or head the column "date (dd/mm/yyyy)" or "date (mm/dd/yyyy)"` + "\nb|1984|",
		"path,date (mm/dd/yyyy)\na,02/06/1984":                   "a|1984-02-06|",
		"path,Date (DD/MM/YYYY)\na,02/06/1984":                   "a|1984-06-02|",
		"path,date\na,25/06/1984\nb,06/25/1984\nc,01/02/1984":    "a|1984-06-25|\nb|1984-06-25|\nline 4: the date",
		"path,title\na,Only a title":                             "a||Only a title",
		"path,date,title\na,1984,One, two\n,1985,x\nb,1986,Fine": "line 2: it has more than 3 cells; put a cell that holds ',' in quotes\nline 3: it has no path\nb|1986|Fine",
		"path,date,title\na,1984,\"Open\nb,1985,x\n":             "line 2: its quotes do not pair up by line 3",
		"path,date,title\na,1984,Fr\xfch\n":                      `line 2 is not UTF-8 text; save the sheet as "CSV UTF-8"`,
		"path,date,title\na,1984,Fr\ufffdh\n":                    "a|1984|Fr\ufffdh",
		"name,when\nx,y":                                         "there is no header row",
		"":                                                       "there is no header row",
	} {
		if got := summary(t, text); !strings.HasPrefix(got, want) {
			t.Errorf("%q gives:\n%s", text, got)
		}
	}
}

func FuzzReadCSV(f *testing.F) {
	f.Add("sep=;\npath;date (dd/mm/yyyy);title\na;02/06/1984 7:00;\"b\nc\"\n")
	f.Add("a,1984\n\"")
	f.Fuzz(func(t *testing.T, text string) {
		sheet, err := ReadCSV(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, row := range sheet.Rows {
			if _, err := row.Date(time.UTC); row.Line < 1 || row.Err == nil && (row.Path == "" || err != nil) {
				t.Errorf("%+v was accepted", row)
			}
		}
	})
}
