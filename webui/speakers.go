package webui

import (
	"net/http"

	"indexd/internal/contract"
)

type speakersPage struct {
	*contract.SpeakerList
	Status *contract.Status
	Name   string
	Pager  pager
}

var speakersView = newView[speakersPage]("speakers.html", "Speakers")

func (s *site) showSpeakers(w http.ResponseWriter, r *http.Request) error {
	at := addressOf(r)
	shown, err := at.page(contract.DefaultPageSize)
	if err != nil {
		return err
	}
	list, err := s.archive.Library.Speakers(r.Context(), at.Get("name"), shown)
	if err != nil {
		return err
	}
	status, err := s.archive.Status(r.Context())
	if err != nil {
		return err
	}
	return speakersView.render(w, r, "Speakers", speakersPage{list, status, at.Get("name"), at.pager(shown, list.Total)})
}
