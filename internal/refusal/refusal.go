// Package refusal is the errors that tell a user why a request was not carried out. Any other error
// is a fault of the machine or of the program.
package refusal

import (
	"errors"
	"fmt"

	"indexd/internal/contract"
)

// The kinds of refusal, for errors.Is.
var (
	ErrNotFound = errors.New("not found")
	ErrInvalid  = errors.New("invalid")
	// ErrConflict is a request that clashes with what is there, such as a name that two speakers share.
	ErrConflict = errors.New("conflict")
	// ErrOffline is audio or a model that cannot be read just now.
	ErrOffline = errors.New("offline")
	// ErrLocked is a data folder that another process is using.
	ErrLocked = errors.New("locked")
)

// Error is a refusal, with a message for the user.
type Error struct {
	Kind    error
	Message string
	// Offered are the existing speakers whom a name may mean.
	Offered []contract.SpeakerRef
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the kind.
func (e *Error) Unwrap() error { return e.Kind }

// New makes a refusal of any kind.
func New(kind error, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Invalid makes an ErrInvalid.
func Invalid(format string, args ...any) error { return New(ErrInvalid, format, args...) }

// NotFound makes an ErrNotFound.
func NotFound(format string, args ...any) error { return New(ErrNotFound, format, args...) }

// Conflict makes an ErrConflict.
func Conflict(format string, args ...any) error { return New(ErrConflict, format, args...) }

// Offline makes an ErrOffline.
func Offline(format string, args ...any) error { return New(ErrOffline, format, args...) }

// NoSuch refuses an ID that does not exist.
func NoSuch(what string, id int64) error { return NotFound("there is no %s %d", what, id) }

// AsInvalid turns another package's complaint about input into a refusal. Nil stays nil.
func AsInvalid(err error) error {
	if err == nil {
		return nil
	}
	return Invalid("%v", err)
}
