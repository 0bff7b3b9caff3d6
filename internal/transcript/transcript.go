// Package transcript holds what is said in a recording, against time. It works out from the turns who said
// each word, groups the words into passages, and finds a query in them. It stores nothing.
package transcript

import (
	"cmp"
	"slices"
	"strings"

	"indexd/internal/span"
)

// Word is one word with its punctuation, or a few letters of a script that has no spaces.
type Word struct {
	span.Span
	// Text starts with a space if one parts it from the word before. So the texts of words join as they are.
	Text string
	// Last is set if a passage must end with this word, as at the end of a subtitle.
	Last bool
	// Correction is the ID of the Correction that the word comes from, or 0.
	Correction int64
}

// Middle decides in which span of time a word counts. It always lies in the word's passage.
func (w Word) Middle() int64 { return w.Start + min(w.Length(), MaxPassage)/2 }

// Text joins words.
func Text(words []Word) string {
	var text strings.Builder
	for _, word := range words {
		text.WriteString(word.Text)
	}
	return strings.TrimPrefix(text.String(), " ")
}

// Replace puts other words in the place of those that lie in some time. All are in order. It changes words.
func Replace(words []Word, in span.Set, with []Word) []Word {
	words = slices.DeleteFunc(words, func(word Word) bool { return in.Contains(word.Middle()) })
	words = append(words, with...)
	slices.SortStableFunc(words, func(a, b Word) int { return cmp.Compare(a.Start, b.Start) })
	return words
}

// Turn is some time in which one person talks. Who is any number that tells the people apart.
type Turn struct {
	span.Span
	Who int64
	// Exact is set if a person has confirmed the turn, so that its edges are not in doubt.
	Exact bool
}

// SortTurns puts turns in the order of their starts.
func SortTurns(turns []Turn) {
	slices.SortFunc(turns, func(a, b Turn) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Who, b.Who)) })
}
