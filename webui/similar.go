package webui

import (
	"net/http"

	"indexd/internal/contract"
	"indexd/webui/api"
)

const matchesShown = 30

type similarPage struct {
	Form filters
	// Example says what was searched for, and is empty before a search.
	Example string
	Matches []matchRow
}

type matchRow struct {
	contract.Match
	Strip strip
}

var similarView = newView[similarPage]("similar.html", "Search")

func (s *site) showSimilar(w http.ResponseWriter, r *http.Request) error {
	page := similarPage{Form: filters{address: addressOf(r)}}
	status, problem, err := splitFormError(s.findSimilar(w, r, &page))
	if err != nil {
		return err
	}
	page.Form.Problem = problem
	return similarView.renderStatus(w, r, status, "Search by example", page)
}

func (s *site) findSimilar(w http.ResponseWriter, r *http.Request, page *similarPage) error {
	example, described := contract.Example{Limit: matchesShown}, "the chosen voice"
	switch {
	case r.Method == http.MethodPost:
		upload, err := api.ReceiveFiles(w, r)
		if err != nil {
			return err
		}
		defer upload.Remove()
		example.Clip, described = upload.Files[0], upload.Files[0].Name
	case page.Form.Has("voice_id"):
		id, err := page.Form.number("voice_id", 0)
		if err != nil {
			return err
		}
		example.VoiceID = int64(id)
	default:
		return nil
	}
	matches, err := s.archive.Review.Similar(r.Context(), example)
	if err != nil {
		return err
	}
	page.Example = described
	for _, match := range matches {
		page.Matches = append(page.Matches, matchRow{match, newStrip(match.Airing, match.Turns, 0)})
	}
	return nil
}
