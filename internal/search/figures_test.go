package search

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/recordings"
	"indexd/internal/refusal"
)

func (r *rig) totals(query contract.Query) *contract.Totals {
	return Must(r.Totals(r.Ctx, query, contract.BySpeaker))
}

func (r *rig) files(query contract.Query) []string {
	return lists.Map(r.search(query).Hits, func(hit contract.Hit) string { return filepath.Base(hit.Path) })
}

// addAda adds a recording of some seconds in which Ada talks.
func (r *rig) addAda(name string, seconds float64, times ...float64) {
	r.Add(name, Script{Audio: name, Seconds: seconds, Voices: []Voice{Says(nil, times...)}})
	r.Score(name, 0, "Ada", 12)
}

func TestAMisspeltNameIsNeverAReportOfZero(t *testing.T) {
	r := logs(t)
	for want, query := range map[string]contract.Query{
		`no speaker is called "Odo": the speakers are Ada, Ben`: {Speaker: "Odo"},
		`no speaker is called "Bem": it may be Ben`:             {Speaker: "Bem"},
		`no group is called "Grens": it may be Greens`:          {Group: "Grens"},
		`no station is called "Tape": it may be Tapes`:          {Station: "Tape"},
		"there is no speaker 99":                                {SpeakerID: 99},
	} {
		_, err := r.Totals(r.Ctx, query, "")
		Equal(t, "the report's error", fmt.Sprint(err, errors.Is(err, refusal.ErrInvalid)), want+" true")
		results := r.search(query)
		Equal(t, "the search", fmt.Sprint(results.Unknown, results.Total), want+"0")
	}
	Equal(t, "a true zero", len(r.totals(contract.Query{Speaker: "Ben", Group: "greens", Station: "TAPES"}).Rows), 0)
}

func TestSearchAndTotalsAgreeOnUncertainDates(t *testing.T) {
	r := newRig(t)
	r.addAda("1984-06-02.wav", 60, 0, 10)
	r.addAda("1984.wav", 60, 0, 20)
	r.addAda("1985.wav", 60, 0, 25)
	r.addAda("undated.wav", 60, 0, 40)
	edit := func(date string) {
		r.Update(func(tx *catalog.Tx) {
			file, _ := tx.FileAt(r.File("undated.wav"))
			file.FixedAired = date
			tx.PutFile(file)
			recordings.Regroup(tx, file.Recording)
		})
	}
	edit("c. 1984-06")
	for rule, want := range map[string]float64{contract.IncludeGuessed: 50, contract.ExcludeGuessed: 10} {
		query := contract.Query{From: "June 1984", To: "June 1984", Guessed: rule}
		results, totals, heard := r.search(query), r.totals(query), 0.0
		for _, hit := range results.Hits {
			heard += hit.Seconds
		}
		Equal(t, rule, []float64{heard, totals.AutomaticSeconds}, []float64{want, want})
		Equal(t, "the report's caveats", totals.Caveats, results.Caveats)
		Equal(t, "the caveats", results.Caveats, contract.Caveats{
			GuessedIncluded: rule == contract.IncludeGuessed,
			Guessed:         contract.Affected{Airings: 1, Seconds: 40, Examples: []string{r.File("undated.wav")}},
			Imprecise:       contract.Affected{Airings: 1, Seconds: 20, Examples: []string{r.File("1984.wav")}},
		})
	}
	edit("1970s")
	Equal(t, "a decade", r.files(contract.Query{From: "1800", To: "1970s"}), []string{"undated.wav"})
	Equal(t, "a year of it", r.search(contract.Query{From: "c. 1975", To: "c. 1975"}).Imprecise.Airings, 1)
}

func TestLoggerFilesThatOverlapCountOnce(t *testing.T) {
	r := newRig(t)
	r.Settings[0].Station = "P1"
	r.restart()
	const first, second = "a/2024-03-05_070000.wav", "b/2024-03-05_070100.wav"
	figures := func(query contract.Query) []float64 {
		totals := r.totals(query)
		return []float64{totals.AutomaticSeconds + totals.ConfirmedSeconds, totals.OverlapSeconds, totals.IndexedSeconds}
	}
	// Both hold 07:01:00 to 07:01:30. Only the second heard her from 07:01:25.
	r.addAda(second, 90, 0, 20, 25, 40)
	r.addAda(first, 90, 50, 80)
	Equal(t, "all", figures(contract.Query{}), []float64{45, 20, 150})
	Equal(t, "from 07:01:10", figures(contract.Query{TimeFrom: "07:01:10"}), []float64{25, 10, 80})
	Equal(t, "the later folder", figures(contract.Query{Folder: r.File("b")}), []float64{35, 0, 90})
	Equal(t, "both folders", figures(contract.Query{Folder: r.Dir}), []float64{45, 20, 150})
	Equal(t, "by month", Must(r.Totals(r.Ctx, contract.Query{}, contract.ByMonth)).AutomaticSeconds, 45)

	r.Correct(contract.Confirm, second, 0, 20, "Ada")
	Equal(t, "confirmed in the later file", figures(contract.Query{ConfirmedOnly: true}), []float64{20, 0, 150})
	r.Correct(contract.Nobody, first, 70, 80, "")
	Equal(t, "after a correction of the earlier file", figures(contract.Query{}), []float64{45, 10, 150})
	id := r.RecordingID(first)
	r.Update(func(tx *catalog.Tx) { tx.DeleteRecording(id) })
	Equal(t, "without the earlier file", figures(contract.Query{}), []float64{35, 0, 90})
	Equal(t, "rebuilt", Must(r.index.Check(r.Ctx)), false)
}

func TestFilesWithNoStationAreNotTakenToOverlap(t *testing.T) {
	r := newRig(t)
	r.addAda("2024-03-05_0700 a.wav", 60, 0, 10)
	r.addAda("2024-03-05_0700 b.wav", 60, 0, 10)
	Equal(t, "talk", r.totals(contract.Query{}).AutomaticSeconds, 20)
}

func TestAFilesWholeNameSinglesItOut(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"2024-03-05.wav", "2024-05-03.wav", "tape 1.wav", "tape 10.wav", "old/tape 10.wav"} {
		r.addAda(name, 60, 0, 10)
	}
	for text, want := range map[string]int{"2024-03-05.wav": 1, "Tape 1.WAV": 1, "tape 10.wav": 2, `old\tape 10.wav`: 1, r.File("tape 10.wav"): 1, "tape 1": 3} {
		Equal(t, text, r.search(contract.Query{Text: text}).Total, want)
	}
}

func TestTheStartOfANameFindsASpeaker(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"Ada Okafor", "Adam Berg", "Caller 12"} {
		r.Add(name+".wav", Talk(name))
		r.Name(name+".wav", 0, name)
	}
	for typed, want := range map[string][]string{"Okaf": {"Ada Okafor.wav"}, "ada": {"Ada Okafor.wav"}, "b adam": {"Adam Berg.wav"}, "Caller 1": {}} {
		Equal(t, typed, r.files(contract.Query{Speaker: typed}), want)
	}
}

func TestAFeedHasFirstWhatWasNamedLast(t *testing.T) {
	r := newRig(t)
	r.Add("old.wav", Talk("old"))
	r.addAda("new.wav", 60, 0, 10)
	r.Tamper("UPDATE namings SET named = named - 60000; UPDATE airings SET added = added - 60000")
	r.Name("old.wav", 0, "Ada")
	feed := contract.Query{Speaker: "Ada", Sort: contract.SortAdded}
	Equal(t, "the order", r.files(feed), []string{"old.wav", "new.wav"})
	hit := r.search(feed).Hits[0]
	Equal(t, "named after it was added", hit.Named > hit.Added, true)

	r.Correct(contract.Confirm, "new.wav", 0, 5, "Ada")
	Equal(t, "the order after a confirmation", r.files(feed), []string{"old.wav", "new.wav"})
}

// BenchmarkRepeat stores and indexes one more airing of a jingle that has been aired many times.
func BenchmarkRepeat(b *testing.B) {
	for _, aired := range []int{1, 2000, 20_000} {
		b.Run(fmt.Sprint(aired), func(b *testing.B) {
			r := newRig(b)
			r.addAda("jingle.wav", 10, 0, 10)
			id, n := r.RecordingID("jingle.wav"), 0
			repeat := func(tx *catalog.Tx) catalog.File {
				n++
				file := catalog.File{Path: r.File(fmt.Sprint(n, "/jingle.wav")), State: catalog.Present, Recording: id}
				file.Station, file.Aired = "P1", time.Unix(1e9+int64(n)*3600, 0).UTC().Format(time.RFC3339)
				tx.PutFile(file)
				return file
			}
			r.Update(func(tx *catalog.Tx) {
				for range aired {
					repeat(tx)
				}
				recordings.Regroup(tx, id)
			})
			for b.Loop() {
				r.Update(func(tx *catalog.Tx) { recordings.RegroupFile(tx, repeat(tx)) })
			}
		})
	}
}
