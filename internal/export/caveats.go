package export

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"indexd/internal/contract"
	"indexd/internal/lists"
)

// GuessedNote says how guessed dates affect an answer. It is empty if they do not.
func GuessedNote(c contract.Caveats) string {
	switch {
	case c.Guessed.Airings == 0:
		return ""
	case c.GuessedIncluded:
		return "Included: " + describe(c.Guessed, "is only a guess")
	}
	return "Left out: " + describe(c.Guessed, "is only a guess")
}

// ImpreciseNote says what was left out for want of a precise date. It is empty if nothing was.
func ImpreciseNote(c contract.Caveats) string {
	if c.Imprecise.Airings == 0 {
		return ""
	}
	return "Left out: " + describe(c.Imprecise, "is unknown or not precise enough")
}

func describe(a contract.Affected, date string) string {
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
	return fmt.Sprintf("%s whose date %s (%s).", text, date, strings.Join(examples, ", "))
}

func talkTime(seconds float64) time.Duration { return time.Duration(seconds+0.5) * time.Second }
