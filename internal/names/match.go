// Package names compares names, titles and paths as people type them: in any letter case, with or
// without accents, and with a typo.
package names

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// closeness says how well a query fits a name. Less is better.
type closeness int

const (
	sameText closeness = iota
	sameSpelling
	sameAlias
	sameLetters
	sameWords
	someWords
	wordStarts
	typoInName
	typoInSomeWords
	noFit
)

// shortestWithTypo is the fewest letters in which a typo can be told from another name.
const shortestWithTypo = 4

type name struct {
	speaker                 int64
	alias                   bool
	text, spelling, letters string
	words                   []string
}

func newName(text string) name {
	words := nameWords(text)
	return name{text: Tidy(text), spelling: Spelling(text), letters: strings.Join(words, ""), words: words}
}

// Matcher finds speakers by what people type. The zero value is empty.
type Matcher struct{ names []name }

// Add enters a speaker. Ties are listed in the order of entry.
func (n *Matcher) Add(speaker int64, text string, aliases []string) {
	for i, text := range append([]string{text}, aliases...) {
		entry := newName(text)
		entry.speaker, entry.alias = speaker, i > 0
		n.names = append(n.names, entry)
	}
}

// Match gives the speakers who fit best, and none who fit worse.
func (n *Matcher) Match(query string) []int64 {
	fits := n.fits(query, false)
	return speakersOf(slices.DeleteFunc(slices.Clone(fits), func(f fit) bool { return f.closeness != fits[0].closeness }))
}

// Complete gives all who may be meant by a name that is being typed, the best first.
func (n *Matcher) Complete(typed string) []int64 { return speakersOf(n.fits(typed, true)) }

type fit struct {
	speaker   int64
	closeness closeness
}

func (n *Matcher) fits(text string, typing bool) []fit {
	query := newName(text)
	var fits []fit
	for i := range n.names {
		if closeness := query.fit(&n.names[i], typing); closeness != noFit {
			fits = append(fits, fit{n.names[i].speaker, closeness})
		}
	}
	slices.SortStableFunc(fits, func(a, b fit) int { return cmp.Compare(a.closeness, b.closeness) })
	return fits
}

func speakersOf(fits []fit) []int64 {
	var speakers []int64
	seen := map[int64]bool{}
	for _, f := range fits {
		if !seen[f.speaker] {
			speakers, seen[f.speaker] = append(speakers, f.speaker), true
		}
	}
	return speakers
}

func (q *name) fit(n *name, typing bool) closeness {
	switch {
	case q.spelling == n.spelling && n.alias:
		return sameAlias
	case q.text == n.text:
		return sameText
	case q.spelling == n.spelling:
		return sameSpelling
	case len(q.words) == 0:
		return noFit
	case q.letters == n.letters:
		return sameLetters
	}
	var queryRoom, nameRoom [8]string
	strange, unused := unmatched(queryRoom[:0], q.words, append(nameRoom[:0], n.words...), func(a, b string) bool { return a == b })
	switch {
	case len(strange) == 0 && len(unused) == 0:
		return sameWords
	case len(strange) == 0:
		return someWords
	}
	// A number is whole once typing is over: Caller 1 is not Caller 12.
	starts := func(word, typed string) bool {
		return strings.HasPrefix(word, typed) && (typing || !strings.ContainsFunc(typed, unicode.IsDigit))
	}
	var restRoom, unusedRoom [8]string
	if rest, _ := unmatched(restRoom[:0], strange, append(unusedRoom[:0], unused...), starts); len(rest) == 0 {
		return wordStarts
	}
	if utf8.RuneCountInString(q.letters) < shortestWithTypo {
		return noFit
	}
	typo := len(strange) == 1 && slices.ContainsFunc(unused, func(word string) bool { return oneTypo(strange[0], word) })
	switch {
	case typo && len(unused) == 1, oneTypo(q.letters, n.letters):
		return typoInName
	case typo:
		return typoInSomeWords
	}
	return noFit
}

// unmatched pairs each typed word with a word of the name. It appends to strange those that found
// none, and gives what is left of the name's words.
func unmatched(strange, typed, words []string, fits func(word, typed string) bool) (_, unused []string) {
	for _, t := range typed {
		if i := slices.IndexFunc(words, func(word string) bool { return fits(word, t) }); i >= 0 {
			words = slices.Delete(words, i, i+1)
		} else {
			strange = append(strange, t)
		}
	}
	return strange, words
}
