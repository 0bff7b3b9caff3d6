package webui

import (
	"net/http"
	"strings"

	"indexd/internal/contract"
)

const (
	failuresPerPage = 20
	runsShown       = 10
)

type statusPage struct {
	*contract.Status
	Failures []contract.Failure
	Pager    pager
	Runs     []contract.ReindexRun
}

// Queued is the number of files in the present batch of work, done or not.
func (p statusPage) Queued() int { return p.Queue.Done + p.Queue.Waiting }

// Recognising is the talk in the present batch of recognition, done or not.
func (p statusPage) Recognising() float64 { return p.Recognition.DoneSeconds + p.Recognition.Seconds }

// Retryable reports whether any file can be queued again. A damaged one cannot: it has been read.
func (p statusPage) Retryable() bool {
	return p.Recordings.Failed > 0 || len(p.Failures) > 0 && p.Failures[0].FileID != 0
}

var statusView = newView[statusPage]("status.html", "Status")

func (s *site) showStatus(w http.ResponseWriter, r *http.Request) error {
	at := addressOf(r)
	shown, err := at.page(failuresPerPage)
	if err != nil {
		return err
	}
	status, err := s.archive.Status(r.Context())
	if err != nil {
		return err
	}
	failures, err := s.archive.Queue.Failures(r.Context(), shown)
	if err != nil {
		return err
	}
	for i, failure := range failures.Failures {
		failures.Failures[i].Reason = strings.TrimPrefix(failure.Reason, failure.Path+": ")
	}
	runs, err := s.archive.Reindex.History(r.Context(), contract.Page{Limit: runsShown})
	if err != nil {
		return err
	}
	return statusView.render(w, r, "Status", statusPage{status, failures.Failures, at.pager(shown, failures.Total), runs})
}
