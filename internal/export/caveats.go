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

// WordsNote says how much talk a search for words has gone through. It is empty for any other search.
func WordsNote(c contract.Caveats) string {
	switch w := c.Words; {
	case w == nil || w.Seconds == 0:
		return ""
	case w.TranscribedSeconds == 0:
		return fmt.Sprintf("None of the %s of talk that this search covers has words yet.", talkTime(w.Seconds))
	case w.TranscribedSeconds < w.Seconds:
		return fmt.Sprintf("Only %s of the %s of talk that this search covers has words (%.0f%%).",
			talkTime(w.TranscribedSeconds), talkTime(w.Seconds), math.Floor(100*w.TranscribedSeconds/w.Seconds))
	}
	return fmt.Sprintf("All %s of talk that this search covers has words.", talkTime(c.Words.Seconds))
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
