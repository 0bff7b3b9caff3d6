package webui

import (
	"net/http"

	"indexd/internal/archive"
	"indexd/webui/api"
)

type recordingsPage struct {
	Form    filters
	Airings []archive.Airing
	Sorts   []link
	Pager   pager
}

var recordingsView = newView[recordingsPage]("recordings.html", "Recordings")

func (s *site) showRecordings(w http.ResponseWriter, r *http.Request) error {
	form, err := s.filters(r)
	if err != nil {
		return err
	}
	page := recordingsPage{Form: form}
	status, problem, err := refusal(s.listRecordings(r, &page))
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
	query.Limit = archive.DefaultPageSize
	list, err := s.archive.Recordings(r.Context(), query, page.Form.Has("gone"))
	if err != nil {
		return err
	}
	page.Airings, page.Pager = list.Airings, page.Form.pager(query.Page, list.Total)
	page.Sorts = page.Form.tabs("sort",
		option{archive.SortNewest, "Newest"}, option{archive.SortOldest, "Oldest"}, option{archive.SortAdded, "Last added"})
	return nil
}
