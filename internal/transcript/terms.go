package transcript

import (
	"slices"
	"strings"
	"unicode/utf8"

	"indexd/internal/names"
)

// apostrophes part words, so that "harbour" finds "harbour's", and "homme" finds "l'homme".
var apostrophes = strings.NewReplacer("'", " ", "’", " ", "ʼ", " ", "`", " ")

// Folder turns text into terms: the words that a search compares, with no case, accents or punctuation. It remembers
// the words that take work. Make one with Folder{}.
type Folder map[string][]string

// Terms appends those of a text.
func (f Folder) Terms(terms []string, text string) []string {
	if word := strings.TrimPrefix(text, " "); isPlain(word) {
		return append(terms, word)
	}
	folded, known := f[text]
	if !known {
		folded = names.Words(apostrophes.Replace(text))
		f[strings.Clone(text)] = folded
	}
	return append(terms, folded...)
}

func isPlain(word string) bool {
	for i := range len(word) {
		if word[i] < 'a' || word[i] > 'z' {
			return false
		}
	}
	return word != ""
}

// Spill is how many terms of a phrase may lie past a change of speaker. The edge of a turn is not exact, so a search
// for anyone's words must not miss a phrase that lies across one.
const Spill = 8

// In Indexed text, Others marks a term that another speaker said, and gap stands where terms are left out.
const (
	Others = "+"
	gap    = "|"
)

// Indexed adds to each speaker's text what they say in a transcript, as terms with a space after each. Up to Spill
// terms of the others follow each of their turns. speakers has the speaker of each word.
func (f Folder) Indexed(texts map[int64][]byte, words []Word, speakers []int64) {
	var all termList
	f.add(&all, words, 0, len(words))
	for first := 0; first < len(all.terms); {
		speaker := speakers[all.word[first]]
		text, i := texts[speaker], first
		for ; i < len(all.terms) && speakers[all.word[i]] == speaker; i++ {
			text = append(append(text, all.terms[i]...), ' ')
		}
		first = i
		for _, term := range all.terms[i:min(i+Spill, len(all.terms))] {
			text = append(append(append(text, Others...), term...), ' ')
		}
		texts[speaker] = append(text, gap+" "...)
	}
}

// termList has the terms of a transcript, and the number of the word that each comes from.
type termList struct {
	terms []string
	word  []int32
}

// add appends the terms of the words from one up to another.
func (f Folder) add(all *termList, words []Word, from, to int) {
	all.terms, all.word = slices.Grow(all.terms, to-from), slices.Grow(all.word, to-from)
	for i := from; i < to; i++ {
		for all.terms = f.Terms(all.terms, words[i].Text); len(all.word) < len(all.terms); {
			all.word = append(all.word, int32(i))
		}
	}
}

func length(text string) int { return utf8.RuneCountInString(text) }
