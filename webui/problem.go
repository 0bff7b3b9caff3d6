package webui

import (
	"log/slog"
	"net/http"

	"indexd/webui/api"
)

type problemPage struct {
	Heading string
	Message string
}

var problemView = newView[problemPage]("problem.html", "")

func showProblem(w http.ResponseWriter, r *http.Request, err error) {
	status := api.StatusOf(err)
	page := problemPage{"That did not work", err.Error()}
	switch {
	case r.Context().Err() != nil:
		return
	case status == http.StatusNotFound:
		page.Heading = "Not found"
	case status == http.StatusInternalServerError:
		slog.Error("a page failed", "path", r.URL.Path, "error", err)
	}
	if err := problemView.renderStatus(w, r, status, page.Heading, page); err != nil {
		http.Error(w, page.Message, status)
	}
}

// splitFormError separates a user's mistake, which is shown beside the form, from an internal error.
func splitFormError(err error) (status int, message string, fault error) {
	if err == nil {
		return http.StatusOK, "", nil
	}
	if status = api.StatusOf(err); status == http.StatusInternalServerError {
		return status, "", err
	}
	return status, sentence(err.Error()), nil
}
