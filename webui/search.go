package webui

import (
	"cmp"
	"fmt"
	"net/http"

	"indexd/internal/contract"
	"indexd/internal/timeline"
	"indexd/webui/api"
)

const (
	hitsPerPage = 25
	turnsPerHit = 5
)

type searchPage struct {
	Form  filters
	Hits  []hitRow
	Sorts []link
	Pager pager
}

var (
	searchView  = newView[searchPage]("search.html", "Search")
	welcomeView = newView[*contract.Status]("welcome.html", "Search")
)

func (s *site) showSearch(w http.ResponseWriter, r *http.Request) error {
	form, err := s.filters(r)
	if err != nil {
		return err
	}
	if counts := form.Status.Recordings; counts.Indexed+counts.Missing == 0 || form.Status.Speakers == 0 && !form.SearchesWords() {
		return welcomeView.render(w, r, "Welcome", form.Status)
	}
	page := searchPage{Form: form}
	status, problem, err := splitFormError(s.search(r, &page))
	if err != nil {
		return err
	}
	page.Form.Problem = problem
	return searchView.renderStatus(w, r, status, cmp.Or(page.Form.Get("speaker"), page.Form.Get("said"), "Search"), page)
}

func (s *site) search(r *http.Request, page *searchPage) error {
	query, err := api.ParseQuery(page.Form.Values)
	if err != nil {
		return err
	}
	query.Limit = hitsPerPage
	results, err := s.archive.Search.Page(r.Context(), query)
	if err != nil {
		return err
	}
	page.Form.setSpeakers(query, results.Speakers)
	for _, hit := range results.Hits {
		page.Hits = append(page.Hits, hitRow{hit, newStrip(hit.Airing, hit.Turns, hit.SpeakerID)})
	}
	page.Pager = page.Form.pager(query.Page, results.Total)
	page.Sorts = page.Form.tabs("sort",
		option{contract.SortNewest, "Newest"}, option{contract.SortOldest, "Oldest"},
		option{contract.SortLongest, "Longest"}, option{contract.SortConfidence, "Surest"})
	page.Form.Caveats = results.Caveats
	return nil
}

type hitRow struct {
	contract.Hit
	Strip strip
}

// strip shows where in a recording someone speaks, and offers their first turns.
type strip struct {
	contract.Airing
	Path  string
	First []timeline.Turn
	More  int
	// AllTurns is the URL of the page with all the turns.
	AllTurns string
}

func newStrip(airing contract.Airing, turns []timeline.Turn, speakerID int64) strip {
	first := turns[:min(len(turns), turnsPerHit)]
	all := fmt.Sprintf("/recordings/%d?airing=%d&from=0&to=%s", airing.RecordingID, airing.AiringID, seconds(airing.Duration))
	if speakerID != 0 {
		all += fmt.Sprintf("&speaker_id=%d#turns", speakerID)
	}
	return strip{airing, blocksPath(spansOf(turns), timeline.Span{End: airing.Duration}), first, len(turns) - len(first), all}
}

// Start is when the first turn begins.
func (s strip) Start() float64 {
	if len(s.First) == 0 {
		return 0
	}
	return s.First[0].Start
}
