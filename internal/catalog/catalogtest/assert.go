package catalogtest

import (
	"fmt"
	"reflect"
	"strings"

	"indexd/internal/timeline"
)

// Failer is what testing.T and rapid.T share.
type Failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Must is Check for a call that also returns a value.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check ends the test binary, with the line that called it, on an error that no test expects.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Equal ends the test unless two values are deeply equal.
func Equal[T any](t Failer, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// Mentions ends the test unless one of the messages holds some text.
func Mentions(t Failer, messages []string, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(messages, "\n"), want) {
		t.Fatalf("%q does not mention %q", messages, want)
	}
}

// Spell writes turns as " 0-10 30-40".
func Spell(turns []timeline.Turn) (text string) {
	for _, turn := range turns {
		text += fmt.Sprintf(" %g-%g", turn.Start, turn.End)
	}
	return text
}
