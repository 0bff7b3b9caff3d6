package export

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"time"

	"indexd/internal/contract"
	"indexd/internal/lists"
)

// GuessedNote says how guessed dates affect an answer. It is empty if they do not.
func GuessedNote(c contract.Caveats) string {
	if c.GuessedIncluded {
		return describe("Included", c.Guessed, "is only a guess")
	}
	return describe("Left out", c.Guessed, "is only a guess")
}

// ImpreciseNote says what was left out for want of a precise date. It is empty if nothing was.
func ImpreciseNote(c contract.Caveats) string {
	return describe("Left out", c.Imprecise, "is unknown or not precise enough")
}

// WordsNote says how much talk a search for words has gone through. It is empty for any other search. length
// formats seconds.
func WordsNote(c contract.Caveats, length func(float64) string) string {
	switch w := c.Words; {
	case w == nil || w.Seconds == 0:
		return ""
	case w.TranscribedSeconds == 0:
		return fmt.Sprintf("This search covers %s of talk, and none of it has words yet.", length(w.Seconds))
	case w.TranscribedSeconds < w.Seconds:
		return fmt.Sprintf("This search covers %s of talk, and only %s of it (%.0f%%) has words.",
			length(w.Seconds), length(w.TranscribedSeconds), math.Floor(100*w.TranscribedSeconds/w.Seconds))
	}
	return fmt.Sprintf("This search covers %s of talk, and all of it has words.", length(c.Words.Seconds))
}

func describe(outcome string, a contract.Affected, date string) string {
	if a.Airings == 0 {
		return ""
	}
	text := fmt.Sprintf("%d airings", a.Airings)
	if a.Airings == 1 {
		text = "1 airing"
	}
	if a.Seconds > 0 {
		text = fmt.Sprintf("%s of talk in %s", talkTime(a.Seconds), text)
	}
	examples := lists.Map(a.Examples, filepath.Base)
	if a.Airings > len(examples) {
		examples = append(examples, "…")
	}
	return fmt.Sprintf("%s: %s whose date %s (%s).", outcome, text, date, strings.Join(examples, ", "))
}

func talkTime(seconds float64) time.Duration { return time.Duration(seconds+0.5) * time.Second }
