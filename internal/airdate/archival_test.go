package airdate

import (
	"strings"
	"testing"
	"time"
)

func TestANamesOwnZoneIsFoundWhereverItStands(t *testing.T) {
	rules, _ := NewRules("America/New_York", "", false)
	const inUTC, sevenEast, local = "2019-03-05T02:00:00", "2019-03-04T19:00:00", "2019-03-05T07:00:00"
	for name, want := range map[string]string{
		"2019-03-05_07-00-00-123456+0700": sevenEast, "2019-03-05_07-00-00-123456-+0700": sevenEast,
		"2019-03-05_07-00-00_+0700": sevenEast, "2019-03-05T07-00-00+07-00": sevenEast, "20190305T070000.5+07": sevenEast,
		"2019-03-05 07.00.00 GMT+7": sevenEast, "20190305_070000123+0700": sevenEast, "2019-03-05_0700_UTC-0300": "2019-03-05T05:00:00",
		"2019-03-05T07-00-00.123Z": inUTC, "2019-03-05T07-00-00-123Z": inUTC, "2019-03-05T07_00_00_123456Z": inUTC,
		"20190305T070000.123456789Z": inUTC, "20190305-070000-UTC": inUTC, "2019-03-05 07.00 (UTC)": inUTC,
		"GMT20190305-070000_Recording": inUTC, "log_UTC_2019-03-05_0700": inUTC, "2019-03-05_0700Z-0800Z": inUTC,
		"2019-03-05_0700-0800": local, "20190305_070000-080000": local, "2019-03-05_07-00-00-123": local,
		"mgmt20190305-070000": local, "2019-03-05_0700_zoo": local, "2019-03-05_0700+1": local,
	} {
		if got := rules.Find(Evidence{Path: name + ".wav"}).String(); got != want+"-05:00" {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestATagWithAnOddRemainderGivesItsYear(t *testing.T) {
	for tag, want := range map[string]string{
		"1984-13-45": "1984", "1984-13": "1984", "19841345": "1984", "1984-00-12": "1984", "1984-??-??": "1984", "1984-85": "1984",
		"1984/99/99 25:61": "1984", "45.13.1984": "1984", "c. 1975": "1975", "1970s": "1970s", "0000-13-45": "", "12345": "",
	} {
		if got := (Rules{}).Find(Evidence{Path: "a.wav", Tag: tag}).String(); got != want {
			t.Errorf("%s: got %q, want %q", tag, got, want)
		}
	}
}

func TestDatesAsCataloguesWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"c. 1975": "c. 1975", "c1975": "c. 1975", "ca. 1975": "c. 1975", "Circa 1975": "c. 1975", "[1975?]": "c. 1975", "~1975": "c. 1975",
		"c. June 1975": "c. 1975-06", "[1975]": "1975", "1970s": "1970s", "1970’s": "1970s", "late 1970s": "1970s", "197?": "1970s",
		"c. 1970s": "1970s", "1975s": "", "70s": "", "c.": "", "1975 (?)": "c. 1975", "1984-06-02 07:00 (UTC)": "1984-06-02T07:00:00Z",
	} {
		if date, _ := Parse(text, time.UTC); date.String() != want {
			t.Errorf("%s: got %q, want %q", text, date, want)
		}
	}
}

func TestColumnsAreChosenByTheirBestHeading(t *testing.T) {
	for sheet, want := range map[string]string{
		"File,Recording date,Title\na,1984-06-02,T":                     "1984-06-02|T|",
		"path,date,Programme title\na,1984-06-02,T":                     "1984-06-02|T|",
		"path,date (digitised),Broadcast date\na,2015-01-01,1984-06-02": "1984-06-02||date (digitised)",
		"path,date,Date of broadcast\na,2015-01-01,1984-06-02":          "1984-06-02||date",
		"path,Series title,Title,TX_DATE\na,S,T,1984":                   "1984|T|Series title",
		"path,date,Start time,Notes\na,1984-06-02,07:30,x":              "1984-06-02T07:30:00Z||Notes",
		"path,Date digitized,title\na,2015-01-01,T":                     "|T|Date digitized",
		"path,Sendedatum,title\na,1984-06-02,T":                         `the column "Sendedatum" holds dates`,
		"path,Recording date,Interview date\na,1984-06-02,1985":         `the columns "Recording date" and "Interview date" may both`,
		"path,date (digitised)\na,2015-01-01":                           "there is no header row",
		"path,Sendedatum,Titel\na,1984-06-02,T":                         "there is no header row",
	} {
		var got string
		if read, err := ReadCSV(strings.NewReader(sheet)); err != nil {
			got = err.Error()
		} else {
			date, _ := read.Rows[0].Date(time.UTC)
			got = date.String() + "|" + read.Rows[0].Title + "|" + strings.Join(read.Unused, ",")
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %q, want %q", sheet, got, want)
		}
	}
}
