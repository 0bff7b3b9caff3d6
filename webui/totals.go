package webui

import (
	"cmp"
	"net/http"

	"indexd/internal/contract"
	"indexd/webui/api"
)

const totalsPerPage = 100

type totalsPage struct {
	Form filters
	*contract.Totals
	Groupings []link
	// Shown is one page of the rows, and Longest the longest of them all.
	Shown   []contract.TotalsRow
	Longest float64
	Pager   pager
}

// Named is the talk time of all rows.
func (p totalsPage) Named() float64 { return p.ConfirmedSeconds + p.AutomaticSeconds }

var totalsView = newView[totalsPage]("totals.html", "Search")

func (s *site) showTotals(w http.ResponseWriter, r *http.Request) error {
	form, err := s.filters(r)
	if err != nil {
		return err
	}
	page := totalsPage{Form: form}
	status, problem, err := splitFormError(s.loadTotals(r, &page))
	if err != nil {
		return err
	}
	page.Form.Problem = problem
	return totalsView.renderStatus(w, r, status, "Totals", page)
}

func (s *site) loadTotals(r *http.Request, page *totalsPage) error {
	query, err := api.ParseQuery(page.Form.Values)
	if err != nil {
		return err
	}
	shown, err := page.Form.page(totalsPerPage)
	if err != nil {
		return err
	}
	query.Page = contract.Page{}
	page.Totals, err = s.archive.Search.Totals(r.Context(), query, cmp.Or(page.Form.Get("by"), contract.BySpeaker))
	if err != nil {
		return err
	}
	page.Form.setSpeakers(query, page.Speakers)
	for _, row := range page.Rows {
		page.Longest = max(page.Longest, row.Seconds)
	}
	page.Shown, page.Pager = contract.PageOf(page.Rows, shown), page.Form.pager(shown, len(page.Rows))
	page.Groupings = page.Form.tabs("by",
		option{contract.BySpeaker, "Speaker"}, option{contract.ByGroup, "Group"},
		option{contract.ByStation, "Station"}, option{contract.ByMonth, "Month"})
	page.Form.Caveats = page.Caveats
	return nil
}
