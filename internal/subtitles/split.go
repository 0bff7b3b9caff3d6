package subtitles

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"indexd/internal/names"
	"indexd/internal/transcript"
)

// How much likelier a change of speaker is at some place in a cue than between any two words, as a logarithm.
const (
	atComma     = 1.0
	atLineBreak = 1.5
	atSentence  = 3.5
	atEdge      = 4.5
	atDash      = 8.0
)

const (
	dashes       = "-‐–—"
	sentenceEnds = ".?!…。？！؟।"
	commas       = ",;:、，；：،"
	closingMarks = `"'”’»«)]」』）`
	// unspacedRun is the number of letters that make a word in a script with no spaces.
	unspacedRun = 2
)

// token is a word that has no time yet.
type token struct {
	transcript.Word
	// weight stands for how long the word takes to say: its letters, and one more.
	weight int64
	// change is how likely another speaker is to start with this word; see atComma.
	change float64
}

// split cuts the lines of a cue into words.
func split(lines []string) (tokens []token) {
	for _, line := range lines {
		// Captions mark another speaker with ">>", and subtitles with a dash.
		dashed := strings.HasPrefix(line, ">>") || strings.IndexAny(line, dashes) == 0 && !startsNegativeNumber(line)
		for i, text := range wordsOf(line) {
			next := token{Word: transcript.Word{Text: text}, weight: weightOf(text)}
			if len(tokens) > 0 {
				before := &tokens[len(tokens)-1]
				next.change = changeAfter(before.Text)
				switch {
				case i == 0 && dashed:
					next.change, before.Last = atDash, true
				case strings.HasPrefix(text, " >>") || next.change == atSentence && strings.IndexAny(text, dashes) == 1:
					next.change = atDash
				case i == 0:
					next.change += atLineBreak
					// A line of Chinese or Japanese may break in the middle of a word.
					last, _ := utf8.DecodeLastRuneInString(before.Text)
					if first, _ := utf8.DecodeRuneInString(text[1:]); names.Unspaced(last) && names.Unspaced(first) {
						next.Text = text[1:]
					}
				}
			}
			tokens = append(tokens, next)
		}
	}
	if len(tokens) > 0 {
		tokens[len(tokens)-1].Last = true
	}
	return tokens
}

func startsNegativeNumber(line string) bool {
	return len(line) > 1 && line[0] == '-' && unicode.IsDigit(rune(line[1]))
}

func changeAfter(word string) float64 {
	switch last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(word, closingMarks+" ")); {
	case strings.ContainsRune(sentenceEnds, last):
		return atSentence
	case strings.ContainsRune(commas, last):
		return atComma
	}
	return 0
}

// wordsOf cuts a line at its spaces, and every few letters in a script that has none. Punctuation that stands alone
// joins a word, so that it is never given to a speaker by itself.
func wordsOf(line string) (words []string) {
	text := " " + strings.Join(strings.Fields(line), " ")
	// The word so far is text[start:i]. It may end at cut, which is the space before some opening punctuation, or 0.
	start, cut, letters, unspaced := 0, 0, 0, false
	for i, r := range text {
		switch {
		case r == ' ' && letters > 0:
			if after, _ := utf8.DecodeRuneInString(text[i+1:]); cut == 0 && !strings.ContainsRune(sentenceEnds+commas+"»", after) {
				cut = i
			}
		case unicode.IsLetter(r) || unicode.IsNumber(r):
			if cut == 0 && letters > 0 && (text[i-1] == ' ' || names.Unspaced(r) && (letters >= unspacedRun || changeAfter(text[start:i]) > 0) ||
				unspaced && changeAfter(text[start:i]) > 0) {
				cut = len(strings.TrimSuffix(text[:i], " "))
			}
			if cut > 0 {
				words, start, cut, letters = append(words, text[start:cut]), cut, 0, 0
			}
			letters, unspaced = letters+1, names.Unspaced(r)
		}
	}
	if text != " " {
		words = append(words, text[start:])
	}
	return words
}

func weightOf(word string) int64 {
	weight := int64(1)
	for _, r := range word {
		switch {
		// A digit or a Chinese character takes as long as a few letters.
		case unicode.IsNumber(r) || names.Unspaced(r):
			weight += 3
		case unicode.IsLetter(r):
			weight++
		}
	}
	return weight
}

func totalWeight(tokens []token) (total int64) {
	for _, t := range tokens {
		total += t.weight
	}
	return total
}
