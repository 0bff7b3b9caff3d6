package export_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/export"
	"indexd/internal/rttm"
	"indexd/internal/testkit"
	"indexd/internal/timeline"
)

func hitOf(speaker string) contract.Hit {
	return contract.Hit{
		Speaker: speaker, SpeakerID: 3, Confidence: 0.9312, Seconds: 31.5, Named: "2020-01-02T03:04:05Z",
		Airing: contract.Airing{
			AiringID: 8, RecordingID: 7, Path: "/radio/late, \"live\".mp2", Station: "北京",
			Aired: new("2019-03-05T23:59:50+01:00"), Added: "2020-01-02T03:04:05Z",
		},
		Turns: []timeline.Turn{{Span: timeline.Span{Start: 8.34, End: 29.84}}, {Span: timeline.Span{Start: 40, End: 50}, Confirmed: true}},
	}
}

func hitsOf(hits ...contract.Hit) export.Hits {
	return func(yield func(contract.Hit, error) bool) {
		for _, hit := range hits {
			if !yield(hit, nil) {
				return
			}
		}
	}
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestSearchCSVHasARowForEachTurnAsExcelReadsIt(t *testing.T) {
	older, guessed := hitOf("Δήμητρα"), hitOf("Zoë")
	older.OlderModel = true
	guessed.AiredGuessed, guessed.Turns = true, guessed.Turns[:1]
	got := written(t, func(w io.Writer) error { return export.SearchCSV(w, hitsOf(older, guessed), false) })
	want := "\uFEFFspeaker,group,station,aired,aired_guessed,title,path,start,end,seconds,on_air,confidence,confirmed,speaker_id,recording_id,older_model\r\n" +
		`Δήμητρα,,北京,2019-03-05T23:59:50+01:00,no,,"/radio/late, ""live"".mp2",8.34,29.84,21.50,2019-03-05 23:59:58,0.9312,no,3,7,yes` + "\r\n" +
		`Δήμητρα,,北京,2019-03-05T23:59:50+01:00,no,,"/radio/late, ""live"".mp2",40.00,50.00,10.00,2019-03-06 00:00:30,0.9312,yes,3,7,no` + "\r\n" +
		`Zoë,,北京,2019-03-05T23:59:50+01:00,yes,,"/radio/late, ""live"".mp2",8.34,29.84,21.50,,0.9312,no,3,7,no` + "\r\n"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestNoCellBecomesAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1":          "'=1+1",
		"+44 20":        "'+44 20",
		"-M-":           "'-M-",
		"@home":         "'@home",
		"  =A1":         "'  =A1",
		"\t=A1":         "'\t=A1",
		"＝A1":           "'＝A1",
		"news;=A1":      "news;'=A1",
		"Jean-Luc = JL": "Jean-Luc = JL",
	} {
		hit := hitOf(text)
		hit.Group, hit.Station, hit.Title, hit.Path = text, text, text, text
		search := cells(t, func(w io.Writer) error { return export.SearchCSV(w, hitsOf(hit), false) })[1]
		totals := cells(t, func(w io.Writer) error {
			return export.TotalsCSV(w, &contract.Totals{By: contract.ByGroup, Rows: []contract.TotalsRow{{Label: text}}}, nil)
		})[1]
		for _, got := range []string{search[0], search[1], search[2], search[5], search[6], totals[0]} {
			if got != want {
				t.Errorf("%q became the cell %q, want %q", text, got, want)
			}
		}
	}
}

func cells(t *testing.T, write func(io.Writer) error) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(written(t, write))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestTotalsCSVSaysWhatItLeavesOut(t *testing.T) {
	totals := &contract.Totals{
		By:                  contract.ByStation,
		Rows:                []contract.TotalsRow{{Label: "One", Appearances: 2, Seconds: 30, ConfirmedSeconds: 10, AutomaticSeconds: 20}},
		UnidentifiedSeconds: 5, UndatedSeconds: 6, IndexedSeconds: 70, Recordings: contract.Counts{Pending: 8, Failed: 9},
	}
	got := cells(t, func(w io.Writer) error { return export.TotalsCSV(w, totals, nil) })[1]
	if want := []string{"One", "2", "10.00", "20.00", "30.00", "5.00", "6.00", "70.00", "8", "9", "", "", "", "excluded", "0.00", "0.00"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSearchJSONIsTheAPIsObject(t *testing.T) {
	for _, hits := range [][]contract.Hit{{}, {hitOf("Ada")}, {hitOf("Ada"), hitOf("</script>\"")}} {
		want := contract.Results{Total: len(hits), Hits: hits, Speakers: []contract.SpeakerRef{{ID: 3, Name: "Ada"}}}
		text := written(t, func(w io.Writer) error { return export.SearchJSON(w, &want, hitsOf(hits...)) })
		var got contract.Results
		if err := json.Unmarshal([]byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestSearchesAreStreamedAndFailuresReported(t *testing.T) {
	broken := errors.New("the disk went away")
	for name, write := range map[string]func(io.Writer, export.Hits) error{
		"CSV":  func(w io.Writer, hits export.Hits) error { return export.SearchCSV(w, hits, true) },
		"JSON": func(w io.Writer, hits export.Hits) error { return export.SearchJSON(w, &contract.Results{}, hits) },
	} {
		var out bytes.Buffer
		err := write(&out, func(yield func(contract.Hit, error) bool) {
			for range 100 {
				yield(hitOf("Ada"), nil)
			}
			yield(contract.Hit{}, broken)
		})
		if !errors.Is(err, broken) || out.Len() == 0 || json.Valid(out.Bytes()) {
			t.Errorf("%s: error %v after %d bytes", name, err, out.Len())
		}
	}
}

type feed struct {
	XMLName xml.Name `xml:"http://www.w3.org/2005/Atom feed"`
	Title   string   `xml:"title"`
	Entries []struct {
		ID      string `xml:"id"`
		Title   string `xml:"title"`
		Updated string `xml:"updated"`
		Summary string `xml:"summary"`
		Links   []struct {
			Href string `xml:"href,attr"`
		} `xml:"link"`
	} `xml:"entry"`
}

func feedOf(t *testing.T, host string, hits ...contract.Hit) feed {
	t.Helper()
	self := &url.URL{Scheme: "https", Host: host, Path: "/api/v1/search", RawQuery: "speaker=A%26B&format=atom"}
	var parsed feed
	text := written(t, func(w io.Writer) error { return export.Atom(w, self, hitsOf(hits...)) })
	if err := xml.Unmarshal([]byte(text), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestAtomEntriesSayWhoIsOnTheAir(t *testing.T) {
	got := feedOf(t, "archive.example", hitOf("<b>Ada</b>"))
	entry := got.Entries[0]
	for _, pair := range [][2]string{
		{got.Title, "A&B on the air"},
		{entry.Title, `<b>Ada</b> in late, "live".mp2`},
		{entry.Updated, "2020-01-02T03:04:05Z"},
		{entry.Summary, "Speaks for 32s on 北京, aired 2019-03-05T23:59:50+01:00. Recognised automatically, 93% sure."},
		{entry.Links[0].Href, "https://archive.example/recordings/7?t=8.34&airing=8"},
		{entry.Links[1].Href, "https://archive.example/api/v1/recordings/7/audio?start=8.34&end=29.84&airing=8"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}

func TestAtomEntriesAreNewOnlyOnce(t *testing.T) {
	changed, repeat := hitOf("Renamed"), hitOf("Ada")
	changed.Path, repeat.AiringID = "/moved.flac", 9
	before, after := feedOf(t, "a.example", hitOf("Ada")).Entries, feedOf(t, "b.example", changed, repeat).Entries
	if after[0].ID != before[0].ID || after[1].ID == before[0].ID {
		t.Errorf("ids %q, then %q and for a repeat %q", before[0].ID, after[0].ID, after[1].ID)
	}
}

var lanes = []contract.Lane{
	{Label: "Zoë <i>&\n--> Co", Turns: []timeline.Turn{{Span: timeline.Span{Start: 0.5, End: 2}}, {Span: timeline.Span{Start: 90000, End: 90001.9996}}}},
	{Label: "unknown-1", Turns: []timeline.Turn{{Span: timeline.Span{Start: 2, End: 61.25}}}},
}

func TestLabelFilesReadBack(t *testing.T) {
	want := []timeline.Turn{{Span: timeline.Span{Start: 0.5, End: 2}, Label: "Zoë <i>& --> Co"}, {Span: timeline.Span{Start: 2, End: 61.25}, Label: "unknown-1"}}
	got, err := rttm.ReadAudacity(strings.NewReader(written(t, func(w io.Writer) error { return export.Audacity(w, lanes) })))
	if err != nil || len(got) != 3 || !reflect.DeepEqual(got[:2], want) {
		t.Errorf("Audacity: %v, %v", got, err)
	}
	want[0].Label = "Zoë_<i>&_-->_Co"
	got, err = rttm.Read(strings.NewReader(written(t, func(w io.Writer) error { return export.RTTM(w, "late show", lanes) })))
	if err != nil || len(got) != 3 || !reflect.DeepEqual(got[:2], want) {
		t.Errorf("RTTM: %v, %v", got, err)
	}
}

func TestWebVTTKeepsNamesAsText(t *testing.T) {
	text := written(t, func(w io.Writer) error { return export.WebVTT(w, lanes, nil) })
	const name = "Zoë &lt;i&gt;&amp; --&gt; Co"
	if !strings.HasSuffix(text, "\n\n25:00:00.000 --> 25:00:02.000\n<v "+name+">"+name+"</v>\n") {
		t.Errorf("the last cue is wrong in\n%s", text)
	}
	path := filepath.Join(t.TempDir(), "turns.vtt")
	testkit.Write(t, path, []byte(text))
	read := string(testkit.FFmpeg(t, "-i", path, "-c:s", "text", "-f", "srt", "-"))
	if !strings.Contains(read, "2\n00:00:02,000 --> 00:01:01,250\nunknown-1\n\n3\n") {
		t.Errorf("ffmpeg reads\n%s", read)
	}
}
