// Package transcript holds what is said in a recording, against time. It works out from the turns who said
// each word, groups the words into passages, and finds a query in them. It stores nothing.
package transcript

import "indexd/internal/span"

// Word is one word with its punctuation, or a few letters of a script that has no spaces.
type Word struct {
	span.Span
	// Text starts with a space if one parts it from the word before. So the texts of words join as they are.
	Text string
	// Last is set if a passage must end with this word, as at the end of a subtitle.
	Last bool
	// Corrected is set for what a person typed.
	Corrected bool
}

// Turn is some time in which one person talks. Who is any number that tells the people apart.
type Turn struct {
	span.Span
	Who int64
	// Exact is set if a person has confirmed the turn, so that its edges are not in doubt.
	Exact bool
}
