package webui

import (
	"fmt"
	"net/http"

	"indexd/internal/contract"
)

type speakerPage struct {
	*contract.Speaker
	Status *contract.Status
	// Groups are those that other speakers are in.
	Groups []string
}

var speakerView = newView[speakerPage]("speaker.html", "Speakers")

func (s *site) showSpeaker(w http.ResponseWriter, r *http.Request) error {
	id, err := pathID(r)
	if err != nil {
		return err
	}
	speaker, err := s.archive.Library.Speaker(r.Context(), id)
	if err != nil {
		return err
	}
	if speaker.ID != id {
		// The redirect is not permanent, because a merge can be undone.
		http.Redirect(w, r, fmt.Sprint("/speakers/", speaker.ID), http.StatusFound)
		return nil
	}
	form, err := s.filters(r)
	if err != nil {
		return err
	}
	return speakerView.render(w, r, speaker.Name, speakerPage{speaker, form.Status, form.Choices.Groups})
}
