package transcript

import (
	"slices"
	"unicode"

	"indexd/internal/span"
)

const (
	// MaxPassage is the longest passage, in milliseconds. It fits a subtitle, and a click on it plays little else.
	MaxPassage = 10_000
	// A passage ends at a longPause, and at the end of a sentence once it has minPassage.
	longPause  = 1500
	minPassage = 1500
)

// Passage is words that one person says without a break: a subtitle, or about a sentence.
type Passage struct {
	Turn
	Words []Word
	// First is the place of its first word in the transcript.
	First int
}

// Passages groups words. who comes from Attribute.
func Passages(words []Word, who []int64) (passages []Passage) {
	// A subtitle is kept whole, also if it has two sentences. So is what a person typed.
	cued := slices.ContainsFunc(words, func(word Word) bool { return word.Last && word.Correction == 0 })
	for first, i := 0, 0; i < len(words); i++ {
		word := &words[i]
		if i+1 == len(words) || word.Last || who[i+1] != who[i] || words[i+1].Correction != word.Correction || words[i+1].Start-word.End >= longPause ||
			!cued && word.Correction == 0 && word.End-words[first].Start >= minPassage && word.endsSentence() {
			passages, first = split(passages, Passage{Turn{Who: who[i]}, words[first : i+1], first}), i+1
		}
	}
	return passages
}

// split appends a passage, in parts if it is too long.
func split(passages []Passage, p Passage) []Passage {
	for {
		start, n := p.Words[0].Start, 1
		for n < len(p.Words) && p.Words[n].End-start <= MaxPassage {
			n++
		}
		if n < len(p.Words) {
			n = bestBreak(p.Words, n)
		}
		part := Passage{Turn{Span: span.Span{Start: start, End: min(p.Words[n-1].End, start+MaxPassage)}, Who: p.Who}, p.Words[:n], p.First}
		if passages = append(passages, part); n == len(p.Words) {
			return passages
		}
		p.Words, p.First = p.Words[n:], p.First+n
	}
}

// bestBreak chooses how many words, up to most, go into a part. It prefers punctuation and pauses, and
// leaves no short part.
func bestBreak(words []Word, most int) (n int) {
	const punctuation, ample = 600, 4000
	var best int64
	for i := 1; i <= most; i++ {
		shorter := min(words[i-1].End-words[0].Start, words[len(words)-1].End-words[i].Start)
		merit := words[i].Start - words[i-1].End + min(shorter, ample)/4
		if words[i-1].endsIn(unicode.Terminal_Punctuation) {
			merit += punctuation
		}
		if n == 0 || merit >= best {
			n, best = i, merit
		}
	}
	return n
}
