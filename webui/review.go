package webui

import (
	"net/http"
	"slices"

	"indexd/internal/contract"
	"indexd/internal/lists"
)

const reviewsPerPage = 20

func reviewTabs(at address) []link {
	return []link{
		{"Recurring voices", "/review", at.Path == "/review" && !at.Has("ignored")},
		{"Close calls", "/review/calls", at.Path == "/review/calls"},
		{"Ignored", "/review?ignored=true", at.Path == "/review" && at.Has("ignored")},
	}
}

type recurringPage struct {
	Tabs    []link
	Status  *contract.Status
	Ignored bool
	Voices  []contract.RecurringVoice
	Pager   pager
}

var recurringView = newView[recurringPage]("recurring.html", "Review")

func (s *site) showRecurring(w http.ResponseWriter, r *http.Request) error {
	at := addressOf(r)
	shown, err := at.page(reviewsPerPage)
	if err != nil {
		return err
	}
	status, err := s.archive.Status(r.Context())
	if err != nil {
		return err
	}
	list, err := s.archive.Review.Recurring(r.Context(), at.Has("ignored"), shown)
	if err != nil {
		return err
	}
	// A voice that is heard only in excluded files has no clips.
	list.Voices = slices.DeleteFunc(list.Voices, func(voice contract.RecurringVoice) bool { return len(voice.Clips) == 0 })
	page := recurringPage{reviewTabs(at), status, at.Has("ignored"), list.Voices, at.pager(shown, list.Total)}
	return recurringView.render(w, r, "Recurring voices", page)
}

type closeCallsPage struct {
	Tabs  []link
	Calls []callRow
	Pager pager
}

type callRow struct{ contract.CloseCall }

// Answer confirms or rejects the suggestion.
func (c callRow) Answer(action string) contract.Correction {
	return contract.Correction{Action: action, VoiceID: c.VoiceID, Who: contract.Who{SpeakerID: c.Suggested.ID}}
}

var closeCallsView = newView[closeCallsPage]("calls.html", "Review")

func (s *site) showCloseCalls(w http.ResponseWriter, r *http.Request) error {
	at := addressOf(r)
	shown, err := at.page(reviewsPerPage)
	if err != nil {
		return err
	}
	list, err := s.archive.Review.CloseCalls(r.Context(), shown)
	if err != nil {
		return err
	}
	calls := lists.Map(list.Calls, func(call contract.CloseCall) callRow { return callRow{call} })
	return closeCallsView.render(w, r, "Close calls", closeCallsPage{reviewTabs(at), calls, at.pager(shown, list.Total)})
}
