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
	"indexd/speakers"
)

// logs has a day's log that runs over the end of March and into summer time, and three tapes.
func logs(t *testing.T) *rig {
	r := newRig(t, func(o *Options) {
		o.Folders = append(o.Folders, Folder{Path: filepath.Join(o.Folders[0].Path, "tapes"), Station: "Tapes"})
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
	r.correct(Confirm, "log 2019-03-31_0100.wav", 0, 40, "Ada")
	for _, name := range []string{"1984 harvest.wav", "2019-03-05 budget.wav", "unmarked.wav"} {
		r.score("tapes/"+name, 0, "Ada", 8)
	}
	must(r.EditSpeaker(r.ctx, r.id("Ada"), SpeakerEdit{Group: new("Greens")}))
	return r
}

func TestFiltersApplyToTurns(t *testing.T) {
	r := logs(t)
	const log, harvest, budget, unmarked = "log 2019-03-31_0100.wav", "Ada tapes/1984 harvest.wav 0-10 30-40", "Ada tapes/2019-03-05 budget.wav 0-10 30-40", "Ada tapes/unmarked.wav 0-10 30-40"
	const wholeLog = "Ada " + log + " 0-40 40-100 17970-18070 79190-79220"
	for _, c := range []struct {
		query Query
		want  []string
	}{
		{Query{Speaker: "ada"}, []string{unmarked, wholeLog, budget, harvest}},
		{Query{Group: "greens", Sort: SortOldest}, []string{harvest, budget, wholeLog, unmarked}},
		{Query{Sort: SortLongest, Page: Page{Offset: 1, Limit: 2}}, []string{"Ben " + log + " 200-250", unmarked}},
		{Query{Sort: SortConfidence, Page: Page{Limit: 1}}, []string{"Ben " + log + " 200-250"}},
		// The clocks went forward an hour after the log began, so its fifth hour ends at 07:00.
		{Query{TimeFrom: "07:00", TimeTo: "9", To: "2019"}, []string{"Ada " + log + " 18000-18070"}},
		{Query{TimeFrom: "23:00", TimeTo: "01:01", To: "2019"}, []string{"Ada " + log + " 0-40 40-60 79190-79220"}},
		{Query{From: "2019-04", To: "2019"}, []string{"Ada " + log + " 79200-79220"}},
		{Query{From: "1984", To: "2019-03-05"}, []string{budget, harvest}},
		{Query{From: "1984-06", To: "1990"}, nil},
		{Query{Speaker: "Ada", ConfirmedOnly: true}, []string{"Ada " + log + " 0-40"}},
		{Query{MinSeconds: 51}, []string{wholeLog}},
		{Query{MinSeconds: 21, From: "2019-04", To: "2019"}, nil},
		{Query{Station: "tapes", Text: "HARV 1984"}, []string{harvest}},
		{Query{Folder: r.file("tapes") + "/", To: "2019"}, []string{budget, harvest}},
		{Query{Folder: r.file("tap")}, nil},
		{Query{Text: `"*`}, nil},
		{Query{Speaker: "Zed"}, nil},
		{Query{Speaker: "Ben", Group: "Greens"}, nil},
	} {
		equal(t, fmt.Sprintf("%+v", c.query), r.found(c.query), c.want)
		if c.query.Limit == 0 {
			equal(t, fmt.Sprintf("total of %+v", c.query), r.search(c.query).Total, len(c.want))
		}
	}
	for _, query := range []Query{{From: "03/04/2019"}, {From: "2020", To: "2019"}, {TimeTo: "25:00"}, {Sort: "x"}, {MinSeconds: -1}, {Page: Page{Offset: -1}}, {Page: Page{Limit: MaxPageSize + 1}}} {
		_, err := r.Search(r.ctx, query)
		equal(t, fmt.Sprintf("%+v is refused", query), errors.Is(err, ErrInvalid), true)
	}
}

func TestTotalsCutTurnsAtTheEdgesAndLeaveGuessesOut(t *testing.T) {
	r := logs(t)
	for _, c := range []struct {
		query Query
		by    string
		want  string
	}{
		{Query{}, BySpeaker, "[Ada 40+250 Ben 50+0] undated 0/0 indexed 86580/4 unidentified 55"},
		{Query{}, ByGroup, "[Greens 40+250  50+0] undated 0/0 indexed 86580/4 unidentified 55"},
		{Query{Speaker: "Ada"}, ByStation, "[ 40+190 Tapes 0+60] undated 0/0 indexed 86580/4 unidentified 55"},
		{Query{}, ByMonth, "[2019-03 90+190 2019-04 0+20] undated 40/2 indexed 86460/2 unidentified 23"},
		{Query{From: "2019-04"}, BySpeaker, "[Ada 0+20] undated 20/1 indexed 7200/1 unidentified 0"},
		{Query{From: "1984", To: "1984"}, BySpeaker, "[Ada 0+20] undated 20/1 indexed 60/1 unidentified 16"},
	} {
		s := must(r.Totals(r.ctx, c.query, c.by))
		rows := mapped(s.Rows, func(row TotalsRow) string {
			return fmt.Sprintf("%s %g+%g", row.Label, row.ConfirmedSeconds, row.AutomaticSeconds)
		})
		got := fmt.Sprintf("%s undated %g/%d indexed %g/%d unidentified %g", rows, s.UndatedSeconds, s.UndatedAirings, s.IndexedSeconds, s.IndexedAirings, s.UnidentifiedSeconds)
		equal(t, fmt.Sprintf("%+v by %s", c.query, c.by), got, c.want)
	}
}

// generate adds recordings of an hour, six hours apart, whose voices are labelled from a skewed spread of speakers.
func (r *rig) generate(recordings, voices, people int) {
	check(r.write(r.ctx, func(tx *catalog.Tx) {
		for i := range people {
			putSpeaker(tx, catalog.Speaker{Name: fmt.Sprintf("Person %d", i+1)})
		}
	}))
	model := must(r.models.current()).ID()
	var batch []Analysed
	for i := range recordings {
		s, aired := script{Audio: fmt.Sprint(i), Seconds: 3600}, time.Unix(1e9, 0).Add(time.Duration(i)*6*time.Hour)
		file := Analysed{Path: r.file(aired.UTC().Format("2006/01/news 2006-01-02_1504.wav")), Modified: aired}
		for v := range voices {
			start := float64(v * 3600 / voices)
			s.Voices = append(s.Voices, says(nil, start, start+5+float64((i*v)%23), start+30, start+40))
			// The first voice is always person 1, and later ones are drawn from ever more people.
			speaker := 1 + v + (i*(2*v+7919))%(1+(people-voices)*v*v/(voices*voices))
			file.Candidates = append(file.Candidates, []speakers.Candidate{{Speaker: int64(speaker), Score: 6 + float64(i%7)}})
		}
		file.Result = s.result(Job{Model: model, Depth: Full})
		if batch = append(batch, file); len(batch) == 500 || i == recordings-1 {
			check(r.Add(r.ctx, batch))
			batch = nil
		}
	}
	check(r.Settle(r.ctx))
}

func TestPagesOfALargeSearchAgreeWithTheWholeOfIt(t *testing.T) {
	r := newRig(t)
	r.generate(300, 20, 200)
	for _, sort := range []string{SortNewest, SortOldest, SortLongest} {
		results, hits, err := r.SearchAll(r.ctx, Query{Sort: sort})
		check(err)
		var all []Hit
		for hit, err := range hits {
			all = append(all, must(hit, err))
		}
		equal(t, "more than are read whole", len(all) > 5000 && len(all) == results.Total, true)
		for _, offset := range []int{0, 2400, len(all) - 10} {
			page := r.search(Query{Sort: sort, Page: Page{Offset: offset, Limit: 100}})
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
		equal(t, "hits in "+path, r.search(Query{Folder: filepath.Dir(r.file(path))}).Total, 1)
	}
	imported := must(r.ImportDates(r.ctx, strings.NewReader("path,date\n"+typed+",1984\n")))
	equal(t, "rows", *imported, DatesImported{Corrected: 1, Refused: []string{}})
}

func TestCorrectingOneCopysDateAgainDoesNotCountItTwice(t *testing.T) {
	r := newRig(t)
	r.put("a.wav", talk("one"))
	r.put("b.wav", talk("one"))
	r.scan()
	aired := func(rows string) []string {
		must(r.ImportDates(r.ctx, strings.NewReader("path,date\n"+rows)))
		return slices.Sorted(slices.Values(mapped(r.recording("a.wav").Airings, func(a Airing) string { return *a.Aired })))
	}
	must(r.EditAiring(r.ctx, r.recording("a.wav").Airings[0].AiringID, AiringEdit{Aired: new("1984")}))
	equal(t, "one copy named", aired("a.wav,1985\n"), []string{"1985"})
	equal(t, "a repeat", aired("a.wav,1985\nb.wav,1986\n"), []string{"1985", "1986"})
}

func TestAFolderFilterOutsideTheArchiveIsRefused(t *testing.T) {
	r := logs(t)
	for _, path := range []string{"tapes", t.TempDir()} {
		_, err := r.Totals(r.ctx, Query{Folder: path}, "")
		equal(t, path+" is refused", errors.Is(err, ErrInvalid), true)
	}
	before := r.found(Query{Folder: r.dir})
	r.restart(func(o *Options) { o.Folders = []Folder{{Path: t.TempDir()}} })
	equal(t, "a folder that is no longer watched", r.found(Query{Folder: r.dir}), before)
}
