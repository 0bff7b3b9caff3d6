package archive

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/ingest"
	"indexd/internal/job"
	"indexd/internal/lists"
	"indexd/internal/refusal"
	"indexd/internal/roster"
	"indexd/speakers"
)

// logs has a day's log that runs over the end of March and into summer time, and three tapes.
func logs(t *testing.T) *rig {
	r := newRig(t, func(o *Options) {
		o.Folders = append(o.Folders, folders.Settings{Path: filepath.Join(o.Folders[0].Path, "tapes"), Station: "Tapes"})
	})
	const hour = 3600
	r.put("log 2019-03-31_0100.wav", script{Audio: "log", Seconds: 24 * hour, Voices: []scriptedVoice{
		says(nil, 0, 100, 5*hour-30, 5*hour+70, 22*hour-10, 22*hour+20), says(nil, 200, 250), says(nil, 300, 307),
	}})
	for _, name := range []string{"1984 harvest.wav", "2019-03-05 budget.wav", "unmarked.wav"} {
		r.put("tapes/"+name, talk(name))
	}
	r.scan()
	r.score("log 2019-03-31_0100.wav", 0, "Ada", 6)
	r.name("log 2019-03-31_0100.wav", 1, "Ben")
	r.correct(contract.Confirm, "log 2019-03-31_0100.wav", 0, 40, "Ada")
	for _, name := range []string{"1984 harvest.wav", "2019-03-05 budget.wav", "unmarked.wav"} {
		r.score("tapes/"+name, 0, "Ada", 8)
	}
	must(r.Library.Edit(r.ctx, r.id("Ada"), contract.SpeakerEdit{Group: new("Greens")}))
	return r
}

func TestFiltersApplyToTurns(t *testing.T) {
	r := logs(t)
	const log, harvest, budget, unmarked = "log 2019-03-31_0100.wav", "Ada tapes/1984 harvest.wav 0-10 30-40", "Ada tapes/2019-03-05 budget.wav 0-10 30-40", "Ada tapes/unmarked.wav 0-10 30-40"
	const wholeLog = "Ada " + log + " 0-40 40-100 17970-18070 79190-79220"
	for _, c := range []struct {
		query contract.Query
		want  []string
	}{
		{contract.Query{Speaker: "ada"}, []string{unmarked, wholeLog, budget, harvest}},
		{contract.Query{Group: "greens", Sort: contract.SortOldest}, []string{harvest, budget, wholeLog, unmarked}},
		{contract.Query{Sort: contract.SortLongest, Page: contract.Page{Offset: 1, Limit: 2}}, []string{"Ben " + log + " 200-250", unmarked}},
		{contract.Query{Sort: contract.SortConfidence, Page: contract.Page{Limit: 1}}, []string{"Ben " + log + " 200-250"}},
		// The clocks went forward an hour after the log began, so its fifth hour ends at 07:00.
		{contract.Query{TimeFrom: "07:00", TimeTo: "9", To: "2019"}, []string{"Ada " + log + " 18000-18070"}},
		{contract.Query{TimeFrom: "23:00", TimeTo: "01:01", To: "2019"}, []string{"Ada " + log + " 0-40 40-60 79190-79220"}},
		{contract.Query{From: "2019-04", To: "2019"}, []string{"Ada " + log + " 79200-79220"}},
		{contract.Query{From: "1984", To: "2019-03-05"}, []string{budget, harvest}},
		{contract.Query{From: "1984-06", To: "1990"}, nil},
		{contract.Query{Speaker: "Ada", ConfirmedOnly: true}, []string{"Ada " + log + " 0-40"}},
		{contract.Query{MinSeconds: 51}, []string{wholeLog}},
		{contract.Query{MinSeconds: 21, From: "2019-04", To: "2019"}, nil},
		{contract.Query{Station: "tapes", Text: "HARV 1984"}, []string{harvest}},
		{contract.Query{Folder: r.file("tapes") + "/", To: "2019"}, []string{budget, harvest}},
		{contract.Query{Folder: r.file("tap")}, nil},
		{contract.Query{Text: `"*`}, nil},
		{contract.Query{Speaker: "Zed"}, nil},
		{contract.Query{Speaker: "Ben", Group: "Greens"}, nil},
	} {
		equal(t, fmt.Sprintf("%+v", c.query), r.found(c.query), c.want)
		if c.query.Limit == 0 {
			equal(t, fmt.Sprintf("total of %+v", c.query), r.search(c.query).Total, len(c.want))
		}
	}
	for _, query := range []contract.Query{{From: "03/04/2019"}, {From: "2020", To: "2019"}, {TimeTo: "25:00"}, {Sort: "x"}, {MinSeconds: -1}, {Page: contract.Page{Offset: -1}}, {Page: contract.Page{Limit: contract.MaxPageSize + 1}}} {
		_, err := r.Search.Page(r.ctx, query)
		equal(t, fmt.Sprintf("%+v is refused", query), errors.Is(err, refusal.ErrInvalid), true)
	}
}

func TestTotalsCutTurnsAtTheEdgesAndLeaveGuessesOut(t *testing.T) {
	r := logs(t)
	for _, c := range []struct {
		query contract.Query
		by    string
		want  string
	}{
		{contract.Query{}, contract.BySpeaker, "[Ada 40+250 Ben 50+0] undated 0/0 indexed 86580/4 unidentified 55"},
		{contract.Query{}, contract.ByGroup, "[Greens 40+250  50+0] undated 0/0 indexed 86580/4 unidentified 55"},
		{contract.Query{Speaker: "Ada"}, contract.ByStation, "[ 40+190 Tapes 0+60] undated 0/0 indexed 86580/4 unidentified 55"},
		{contract.Query{}, contract.ByMonth, "[2019-03 90+190 2019-04 0+20] undated 40/2 indexed 86460/2 unidentified 23"},
		{contract.Query{From: "2019-04"}, contract.BySpeaker, "[Ada 0+20] undated 20/1 indexed 7200/1 unidentified 0"},
		{contract.Query{From: "1984", To: "1984"}, contract.BySpeaker, "[Ada 0+20] undated 20/1 indexed 60/1 unidentified 16"},
	} {
		s := must(r.Search.Totals(r.ctx, c.query, c.by))
		rows := lists.Map(s.Rows, func(row contract.TotalsRow) string {
			return fmt.Sprintf("%s %g+%g", row.Label, row.ConfirmedSeconds, row.AutomaticSeconds)
		})
		got := fmt.Sprintf("%s undated %g/%d indexed %g/%d unidentified %g", rows, s.UndatedSeconds, s.UndatedAirings, s.IndexedSeconds, s.IndexedAirings, s.UnidentifiedSeconds)
		equal(t, fmt.Sprintf("%+v by %s", c.query, c.by), got, c.want)
	}
}

// generate adds recordings of an hour, six hours apart, whose voices are labelled from a skewed spread of speakers.
func (r *rig) generate(recordings, voices, people int) {
	check(r.catalog.Update(r.ctx, func(tx *catalog.Tx) {
		for i := range people {
			roster.Put(tx, catalog.Speaker{Name: fmt.Sprintf("Person %d", i+1)})
		}
	}))
	model := must(r.models.Current()).ID()
	var batch []ingest.Analysed
	for i := range recordings {
		s, aired := script{Audio: fmt.Sprint(i), Seconds: 3600}, time.Unix(1e9, 0).Add(time.Duration(i)*6*time.Hour)
		file := ingest.Analysed{Path: r.file(aired.UTC().Format("2006/01/news 2006-01-02_1504.wav")), Modified: aired}
		for v := range voices {
			start := float64(v * 3600 / voices)
			s.Voices = append(s.Voices, says(nil, start, start+5+float64((i*v)%23), start+30, start+40))
			// The first voice is always person 1, and later ones are drawn from ever more people.
			speaker := 1 + v + (i*(2*v+7919))%(1+(people-voices)*v*v/(voices*voices))
			file.Candidates = append(file.Candidates, []speakers.Candidate{{Speaker: int64(speaker), Score: 6 + float64(i%7)}})
		}
		file.Result = s.result(job.Job{Model: model, Stage: job.Analysis})
		if batch = append(batch, file); len(batch) == 500 || i == recordings-1 {
			check(r.Store.Add(r.ctx, batch))
			batch = nil
		}
	}
	check(r.Settle(r.ctx))
}

func TestPagesOfALargeSearchAgreeWithTheWholeOfIt(t *testing.T) {
	r := newRig(t)
	r.generate(300, 20, 200)
	for _, sort := range []string{contract.SortNewest, contract.SortOldest, contract.SortLongest} {
		results, hits, err := r.Search.All(r.ctx, contract.Query{Sort: sort})
		check(err)
		var all []contract.Hit
		for hit, err := range hits {
			all = append(all, must(hit, err))
		}
		equal(t, "more than are read whole", len(all) > 5000 && len(all) == results.Total, true)
		for _, offset := range []int{0, 2400, len(all) - 10} {
			page := r.search(contract.Query{Sort: sort, Page: contract.Page{Offset: offset, Limit: 100}})
			equal(t, "total", page.Total, len(all))
			equal(t, fmt.Sprint(sort, " from ", offset), page.Hits, slices.Clip(all[offset:min(offset+100, len(all))]))
		}
	}
}

func TestAPathIsFoundHoweverItsAccentsAreStored(t *testing.T) {
	const stored, typed = "Cafe\u0301/Rene\u0301e.wav", "Caf\u00e9/Ren\u00e9e.wav"
	r := newRig(t)
	r.put(stored, talk("one"))
	r.scan()
	r.name(typed, 0, "Ada")
	for _, path := range []string{stored, typed} {
		equal(t, "hits in "+path, r.search(contract.Query{Folder: filepath.Dir(r.file(path))}).Total, 1)
	}
	imported := must(r.Recordings.ImportDates(r.ctx, strings.NewReader("path,date\n"+typed+",1984\n")))
	equal(t, "rows", *imported, contract.DatesImported{Corrected: 1, Refused: []string{}})
}

func TestCorrectingOneCopysDateAgainDoesNotCountItTwice(t *testing.T) {
	r := newRig(t)
	r.put("a.wav", talk("one"))
	r.put("b.wav", talk("one"))
	r.scan()
	aired := func(rows string) []string {
		must(r.Recordings.ImportDates(r.ctx, strings.NewReader("path,date\n"+rows)))
		return slices.Sorted(slices.Values(lists.Map(r.recording("a.wav").Airings, func(a contract.Airing) string { return *a.Aired })))
	}
	must(r.Recordings.EditAiring(r.ctx, r.recording("a.wav").Airings[0].AiringID, contract.AiringEdit{Aired: new("1984")}))
	equal(t, "one copy named", aired("a.wav,1985\n"), []string{"1985"})
	equal(t, "a repeat", aired("a.wav,1985\nb.wav,1986\n"), []string{"1985", "1986"})
}

func TestAFolderFilterOutsideTheArchiveIsRefused(t *testing.T) {
	r := logs(t)
	for _, path := range []string{"tapes", t.TempDir()} {
		_, err := r.Search.Totals(r.ctx, contract.Query{Folder: path}, "")
		equal(t, path+" is refused", errors.Is(err, refusal.ErrInvalid), true)
	}
	before := r.found(contract.Query{Folder: r.dir})
	r.restart(func(o *Options) { o.Folders = []folders.Settings{{Path: t.TempDir()}} })
	equal(t, "a folder that is no longer watched", r.found(contract.Query{Folder: r.dir}), before)
}
