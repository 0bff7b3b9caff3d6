package archive

import (
	"errors"
	"fmt"
)

// The kinds of refusal, for errors.Is. Any other error is a fault of the machine or the program.
var (
	ErrNotFound = errors.New("not found")
	ErrInvalid  = errors.New("invalid")
	// ErrConflict is a request that clashes with what is there, such as a name that two speakers share.
	ErrConflict = errors.New("conflict")
	// ErrOffline is audio or a model that cannot be had just now.
	ErrOffline = errors.New("offline")
	// ErrLocked is Open's refusal of a data folder that another process holds.
	ErrLocked = errors.New("locked")
)

// Error is a refusal, with a message for the user.
type Error struct {
	Kind    error
	Message string
	// Offered are the existing speakers whom a name may mean.
	Offered []SpeakerRef
}

func (e *Error) Error() string { return e.Message }

// Unwrap gives the kind.
func (e *Error) Unwrap() error { return e.Kind }

func refuse(kind error, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// invalid makes a refusal of another package's complaint about input.
func invalid(err error) error {
	if err == nil {
		return nil
	}
	return refuse(ErrInvalid, "%v", err)
}

func notFound(what string, id int64) error { return refuse(ErrNotFound, "there is no %s %d", what, id) }
