package transcript

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"indexd/internal/span"
)

const (
	maxTerms = 40
	// shortestPrefix keeps a query from standing for most of the dictionary.
	shortestPrefix = 3
)

// Query is phrases that must all be said by one speaker in one recording.
type Query []Phrase

// Phrase is one or more terms in a row. With Prefix there is one, and it is the beginning of a word.
type Phrase struct {
	Terms  []string
	Prefix bool
}

// ParseQuery reads words, "phrases in quotation marks" and beginnings of words, such as harb*.
func ParseQuery(text string) (query Query, err error) {
	folder, count := Folder{}, 0
	// Keyboards and word processors choose the marks by themselves.
	parts := strings.Split(strings.Map(func(r rune) rune {
		if strings.ContainsRune("“”„‟«»＂「」", r) {
			return '"'
		}
		return r
	}, text), `"`)
	for i, part := range parts {
		phrases := []string{part}
		if quoted := i%2 == 1; !quoted {
			phrases = strings.Fields(part)
		}
		for _, typed := range phrases {
			phrase := Phrase{folder.Terms(nil, typed), strings.HasSuffix(typed, "*")}
			if len(phrase.Terms) == 0 {
				continue
			}
			if phrase.Prefix && (len(phrase.Terms) > 1 || length(phrase.Terms[0]) < shortestPrefix) {
				return nil, fmt.Errorf("in %q, the * must follow one word of at least %d letters", typed, shortestPrefix)
			}
			query, count = append(query, phrase), count+len(phrase.Terms)
		}
	}
	switch {
	case count == 0:
		return nil, fmt.Errorf("%q has no word to search for", text)
	case count > maxTerms:
		return nil, fmt.Errorf("a search has at most %d words, and this one has %d", maxTerms, count)
	}
	return query, nil
}

// Match is a passage in which some of a query is said.
type Match struct {
	Passage
	// Marks are the matching parts of its Text, each from one character up to another.
	Marks [][2]int
	// Phrases has a bit for each of the query's phrases that is in it.
	Phrases uint64
}

// All is the Phrases of a Match that holds the whole query.
func (q Query) All() uint64 { return 1<<len(q) - 1 }

// Finder looks for a query in transcripts, as the index does in their Indexed text.
type Finder struct {
	Query Query
	// Spills lets a phrase that one speaker begins end in the words of another.
	Spills bool
	Folder Folder
}

// Find lists a speaker's passages that hold some phrase. who comes from Attribute, and mine tells which of its
// values are the speaker. A phrase must begin within some time.
func (f Finder) Find(words []Word, who []int64, mine func(who int64) bool, within span.Set) (matches []Match) {
	// marked has a bit for each phrase that a word is part of.
	marked := make([]uint64, len(words))
	for first, end := 0, 0; first < len(words); first = end {
		own := mine(who[first])
		for end++; end < len(words) && (who[end] == who[end-1] || mine(who[end]) == own); {
			end++
		}
		if own {
			f.mark(words[first:], end-first, within, marked[first:])
		}
	}
	for _, p := range Passages(words, who) {
		var phrases uint64
		for _, bits := range marked[p.First:][:len(p.Words)] {
			phrases |= bits
		}
		if phrases != 0 {
			matches = append(matches, Match{p, marks(p.Words, marked[p.First:]), phrases})
		}
	}
	return matches
}

// mark finds the phrases that begin in a speaker's turn, which is the first so many of some words.
func (f Finder) mark(words []Word, own int, within span.Set, marked []uint64) {
	var all termList
	f.Folder.add(&all, words, 0, own)
	said := len(all.terms)
	for i := own; f.Spills && i < len(words) && len(all.terms) < said+Spill; i++ {
		f.Folder.add(&all, words, i, i+1)
	}
	terms := all.terms[:min(len(all.terms), said+Spill)]
	for bit, phrase := range f.Query {
		for i := range min(said, len(terms)-len(phrase.Terms)+1) {
			if phrase.starts(terms[i:]) && within.Contains(words[all.word[i]].Middle()) {
				for _, word := range all.word[i:min(said, i+len(phrase.Terms))] {
					marked[word] |= 1 << bit
				}
			}
		}
	}
}

func (p Phrase) starts(terms []string) bool {
	if p.Prefix {
		return strings.HasPrefix(terms[0], p.Terms[0])
	}
	return terms[0] == p.Terms[0] && slices.Equal(terms[:len(p.Terms)], p.Terms)
}

// marks covers the marked words without the punctuation around them. Neighbours get one mark.
func marks(words []Word, marked []uint64) (all [][2]int) {
	around := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }
	at := 0
	if strings.HasPrefix(words[0].Text, " ") {
		at = -1
	}
	for i, word := range words {
		start, end := at+length(word.Text)-length(strings.TrimLeftFunc(word.Text, around)), at+length(strings.TrimRightFunc(word.Text, around))
		switch at += length(word.Text); {
		case marked[i] == 0 || end <= start:
		case i > 0 && marked[i-1] != 0 && len(all) > 0:
			all[len(all)-1][1] = end
		default:
			all = append(all, [2]int{start, end})
		}
	}
	return all
}
