package search

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/lists"
	"indexd/internal/progress"
	"indexd/internal/refusal"
	"indexd/internal/roster"
	"indexd/internal/span"
)

// rig is a Searcher and its Index, on a bare catalog.
type rig struct {
	*Base
	*Searcher
	// onProgress, if it is set, is told of the index's long work.
	onProgress func(task string, done int)
}

func newRig(t testing.TB) *rig {
	r := &rig{Base: NewBase(t)}
	r.Catalog.SetPublisher(func(ctx context.Context) error { return r.index.Sync(ctx) })
	t.Cleanup(r.close)
	r.restart()
	return r
}

func (r *rig) close() {
	if r.Searcher != nil {
		Check(r.index.Close())
	}
	r.Searcher = nil
}

func (r *rig) restart() {
	r.close()
	tracker := progress.NewTracker(nil, func(task string, done, _ int) {
		if r.onProgress != nil {
			r.onProgress(task, done)
		}
	})
	x := Must(OpenIndex(r.Ctx, r.Catalog, tracker, filepath.Join(r.Data, "index"), filepath.Join(r.Data, "draft")))
	r.Searcher = New(r.Catalog, x, r.Models, r.Roster, r.Watched(), func(*catalog.Tx) contract.Counts { return contract.Counts{} })
}

func (r *rig) search(query contract.Query) *contract.Results { return Must(r.Page(r.Ctx, query)) }

func (r *rig) found(query contract.Query) []string { return r.SpellHits(r.search(query).Hits) }

// generate adds recordings of an hour, six hours apart, in which a skewed spread of speakers is heard.
func (r *rig) generate(recordings, voices, people int) {
	r.Update(func(tx *catalog.Tx) {
		for i := range people {
			roster.Put(tx, catalog.Speaker{Name: fmt.Sprintf("Person %d", i+1)})
		}
		for i := range recordings {
			aired := time.Unix(1e9, 0).Add(time.Duration(i) * 6 * time.Hour).UTC()
			id := tx.PutAnalysis(catalog.Recording{Model: r.Models.CurrentID(), Duration: 3600_000}, catalog.Outline{})
			tx.PutAiring(catalog.Airing{
				Recording: id, Paths: []string{r.File(fmt.Sprint(i, ".wav"))}, Broadcast: catalog.Broadcast{Zone: "UTC", Aired: aired.Format(time.RFC3339)},
			})
			for v := range voices {
				// The first voice is always person 1, and later ones are drawn from ever more people.
				speaker, start := 1+v+(i*(2*v+7919))%(1+(people-voices)*v*v/(voices*voices)), float64(v*3600/voices)
				tx.PutAppearance(id, int64(speaker), catalog.Turns{{Span: span.Of(start, start+5+float64((i*v)%23))}, {Span: span.Of(start+30, start+40)}})
			}
			tx.MarkEntries(id)
		}
	})
}

// logs has a day's log that runs over the end of March and into summer time, and three tapes.
func logs(t *testing.T) *rig {
	r := newRig(t)
	r.Settings = append(r.Settings, folders.Settings{Path: r.File("tapes"), Station: "Tapes"})
	r.restart()
	const hour = 3600
	r.Add("log 2019-03-31_0100.wav", Script{Audio: "log", Seconds: 24 * hour, Voices: []Voice{
		Says(nil, 0, 100, 5*hour-30, 5*hour+70, 22*hour-10, 22*hour+20), Says(nil, 200, 250), Says(nil, 300, 307),
	}})
	for _, name := range []string{"1984 harvest.wav", "2019-03-05 budget.wav", "unmarked.wav"} {
		r.Add("tapes/"+name, Talk(name))
	}
	r.Score("log 2019-03-31_0100.wav", 0, "Ada", 6)
	r.Name("log 2019-03-31_0100.wav", 1, "Ben")
	r.Correct(contract.Confirm, "log 2019-03-31_0100.wav", 0, 40, "Ada")
	for _, name := range []string{"1984 harvest.wav", "2019-03-05 budget.wav", "unmarked.wav"} {
		r.Score("tapes/"+name, 0, "Ada", 8)
	}
	r.Update(func(tx *catalog.Tx) {
		ada := Must(roster.Resolve(tx, contract.Who{Name: "Ada"}))
		ada.Group = "Greens"
		roster.Put(tx, ada)
	})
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
		{contract.Query{Folder: r.File("tapes") + "/", To: "2019"}, []string{budget, harvest}},
		{contract.Query{Text: `"*`}, nil},
		{contract.Query{Speaker: "Zed"}, nil},
		{contract.Query{Speaker: "Ben", Group: "Greens"}, nil},
	} {
		Equal(t, fmt.Sprintf("%+v", c.query), r.found(c.query), c.want)
		if c.query.Limit == 0 {
			Equal(t, fmt.Sprintf("total of %+v", c.query), r.search(c.query).Total, len(c.want))
		}
	}
	for _, query := range []contract.Query{{From: "03/04/2019"}, {From: "2020", To: "2019"}, {TimeTo: "25:00"}, {Sort: "x"}, {Folder: r.File("tap")}, {MinSeconds: -1}, {Page: contract.Page{Offset: -1}}, {Page: contract.Page{Limit: contract.MaxPageSize + 1}}} {
		_, err := r.Page(r.Ctx, query)
		Equal(t, fmt.Sprintf("%+v is refused", query), errors.Is(err, refusal.ErrInvalid), true)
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
		s := Must(r.Totals(r.Ctx, c.query, c.by))
		rows := lists.Map(s.Rows, func(row contract.TotalsRow) string {
			return fmt.Sprintf("%s %g+%g", row.Label, row.ConfirmedSeconds, row.AutomaticSeconds)
		})
		got := fmt.Sprintf("%s undated %g/%d indexed %g/%d unidentified %g", rows, s.UndatedSeconds, s.UndatedAirings, s.IndexedSeconds, s.IndexedAirings, s.UnidentifiedSeconds)
		Equal(t, fmt.Sprintf("%+v by %s", c.query, c.by), got, c.want)
	}
}

func TestTwoPeopleWhoTalkAtOnceBothGetTheirTurn(t *testing.T) {
	r := newRig(t)
	r.Add("a.wav", Interrupted())
	Equal(t, "unidentified speech", Must(r.Totals(r.Ctx, contract.Query{}, "")).UnidentifiedSeconds, 50.0)
	r.ScoreVoices("a.wav", "Ada", "Ben")
	Equal(t, "lanes", r.AllLanes("a.wav"), "Ada 0-20 42-50, Ben 4-5 19-40")
	Equal(t, "hits", r.found(contract.Query{}), []string{"Ada a.wav 0-20 42-50", "Ben a.wav 4-5 19-40"})
	Equal(t, "totals", lists.Map(Must(r.Totals(r.Ctx, contract.Query{}, "")).Rows, func(row contract.TotalsRow) float64 { return row.Seconds }), []float64{28, 22})
}

func TestUnknownSpeechIsCutAtAPeriodsEdgeInsideAnOverlap(t *testing.T) {
	r := newRig(t)
	r.Add("2019-03-05_0700.wav", Script{Audio: "one", Seconds: 100, Voices: []Voice{Says(nil, 0, 90), Says(nil, 10, 11, 20, 21, 59, 62)}})
	Equal(t, "speech from 07:01", Must(r.Totals(r.Ctx, contract.Query{From: "2019-03-05T07:01"}, "")).UnidentifiedSeconds, 32.0)
}

func TestPagesOfALargeSearchAgreeWithTheWholeOfIt(t *testing.T) {
	r := newRig(t)
	r.generate(300, 20, 200)
	for _, sort := range []string{contract.SortNewest, contract.SortOldest, contract.SortLongest} {
		results, hits, err := r.All(r.Ctx, contract.Query{Sort: sort}, false)
		Check(err)
		var all []contract.Hit
		for hit, err := range hits {
			all = append(all, Must(hit, err))
		}
		Equal(t, "more than are read whole", len(all) > 5000 && len(all) == results.Total, true)
		for _, offset := range []int{0, 2400, len(all) - 10} {
			page := r.search(contract.Query{Sort: sort, Page: contract.Page{Offset: offset, Limit: 100}})
			Equal(t, "total", page.Total, len(all))
			Equal(t, fmt.Sprint(sort, " from ", offset), page.Hits, slices.Clip(all[offset:min(offset+100, len(all))]))
		}
	}
}

func TestAFolderFilterOutsideTheArchiveIsRefused(t *testing.T) {
	r := logs(t)
	for _, path := range []string{"tapes", t.TempDir()} {
		_, err := r.Totals(r.Ctx, contract.Query{Folder: path}, "")
		Equal(t, path+" is refused", errors.Is(err, refusal.ErrInvalid), true)
	}
	before := r.found(contract.Query{Folder: r.Dir})
	r.Settings = []folders.Settings{{Path: t.TempDir()}}
	r.restart()
	Equal(t, "a folder that is no longer watched", r.found(contract.Query{Folder: r.Dir}), before)
}
