package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"syscall"

	"indexd/internal/contract"
	"indexd/internal/refusal"
)

// Error is the body of every error response.
type Error struct {
	Status  int    `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
	// Offered are the existing speakers whom a name may mean.
	Offered []contract.SpeakerRef `json:"offered,omitempty"`
}

func (e *Error) Error() string { return e.Message }

type errorBody struct {
	Error *Error `json:"error"`
}

func problem(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// BadRequest refuses input that makes no sense.
func BadRequest(format string, args ...any) error {
	return problem(http.StatusBadRequest, "invalid", format, args...)
}

var kinds = []struct {
	cause  error
	status int
	code   string
}{
	{refusal.ErrInvalid, http.StatusBadRequest, "invalid"},
	{refusal.ErrNotFound, http.StatusNotFound, "not_found"},
	{refusal.ErrConflict, http.StatusConflict, "conflict"},
	{refusal.ErrOffline, http.StatusServiceUnavailable, "offline"},
	{context.Canceled, http.StatusServiceUnavailable, "interrupted"},
	{syscall.ENOSPC, http.StatusInsufficientStorage, "disk_full"},
}

func classify(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge(large.Limit)
	}
	answer := &Error{Status: http.StatusInternalServerError, Code: "internal", Message: err.Error()}
	for _, kind := range kinds {
		if errors.Is(err, kind.cause) {
			answer.Status, answer.Code = kind.status, kind.code
			break
		}
	}
	if refusal, ok := errors.AsType[*refusal.Error](err); ok {
		answer.Offered = refusal.Offered
	}
	return answer
}

func tooLarge(limit int64) *Error {
	return problem(http.StatusRequestEntityTooLarge, "too_large", "the request is larger than the limit of %d MiB", limit>>20)
}

// StatusOf is the HTTP status that goes with an error.
func StatusOf(err error) int { return classify(err).Status }

// WriteError answers with an error as JSON.
func WriteError(w http.ResponseWriter, r *http.Request, err error) {
	answer := classify(err)
	if answer.Status == http.StatusInternalServerError && r.Context().Err() == nil && !isOwner(r) {
		slog.Error("request failed", "method", r.Method, "path", r.URL.Path, "error", err)
	}
	w.Header().Del("Content-Disposition")
	writeJSON(w, answer.Status, errorBody{answer})
}
