package webui

import (
	"net/http"

	"indexd/internal/contract"
	"indexd/webui/api"
)

type recordingsPage struct {
	Form    filters
	Airings []contract.Airing
	Sorts   []link
	Pager   pager
	// Imports are those of dates, which can be undone.
	Imports []contract.DateImport
}

var recordingsView = newView[recordingsPage]("recordings.html", "Recordings")

func (s *site) showRecordings(w http.ResponseWriter, r *http.Request) error {
	form, err := s.filters(r)
	if err != nil {
		return err
	}
	page := recordingsPage{Form: form}
	if page.Imports, err = s.archive.Recordings.DateImports(r.Context()); err != nil {
		return err
	}
	status, problem, err := splitFormError(s.listRecordings(r, &page))
	if err != nil {
		return err
	}
	page.Form.Problem = problem
	return recordingsView.renderStatus(w, r, status, "Recordings", page)
}

func (s *site) listRecordings(r *http.Request, page *recordingsPage) error {
	query, err := api.ParseQuery(page.Form.Values)
	if err != nil {
		return err
	}
	query.Limit = contract.DefaultPageSize
	list, err := s.archive.Search.Recordings(r.Context(), query, page.Form.Has("gone"))
	if err != nil {
		return err
	}
	page.Airings, page.Pager = list.Airings, page.Form.pager(query.Page, list.Total)
	page.Sorts = page.Form.tabs("sort",
		option{contract.SortNewest, "Newest"}, option{contract.SortOldest, "Oldest"}, option{contract.SortAdded, "Last added"})
	page.Form.Caveats = list.Caveats
	return nil
}
