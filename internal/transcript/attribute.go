package transcript

import (
	"math"
	"slices"
	"unicode"
	"unicode/utf8"

	"indexd/internal/span"
)

// Nobody is the Who of a word that lies in no turn and near none.
const Nobody = -1

const (
	// TurnReach is how far outside a turn a word may lie and still be that person's.
	TurnReach = 1000
	// slip is by how much a turn's edge may miss the end of a sentence.
	slip = 500
)

// Attribute says who said each word. Words and turns are in the order of their starts.
func Attribute(words []Word, turns []Turn) []int64 {
	who := make([]int64, len(words))
	exact := make([]bool, len(words))
	var near []Turn
	last := Turn{Who: Nobody}
	for i := range words {
		word := words[i].Span
		// Most words lie inside the turn of the word before.
		if word.Start < last.Start || word.End > last.End {
			for ; len(turns) > 0 && turns[0].Start < word.End+TurnReach; turns = turns[1:] {
				near = append(near, turns[0])
			}
			near = slices.DeleteFunc(near, func(turn Turn) bool { return turn.End <= word.Start-TurnReach })
			last = holder(word, near, last.Who)
		}
		who[i], exact[i] = last.Who, last.Exact
	}
	for i := 1; i < len(words); i++ {
		if who[i] != who[i-1] && !exact[i] && !exact[i-1] {
			i = snapToSentence(words, who, i)
		}
	}
	return who
}

// holder is the turn that holds most of a word, or else the nearest. Of two people who talk at once, the one who
// had the word before keeps it, since a transcript follows one voice through an interruption.
func holder(word span.Span, turns []Turn, previous int64) Turn {
	best, most := Turn{Who: Nobody}, int64(-TurnReach)
	for _, turn := range turns {
		// This is negative for a turn that does not touch the word.
		if shared := turn.Intersect(word).Length(); shared > most || shared == most && turn.Who == previous {
			best, most = turn, shared
		}
	}
	return best
}

// snapToSentence moves a change of speaker before word i to the nearest end of a sentence, if that is a word or
// two away. It returns where the change is now, or i if that is later.
func snapToSentence(words []Word, who []int64, i int) int {
	to, least := i, int64(math.MaxInt64)
	for j := i; j > 0 && who[j-1] == who[i-1] && (j == i || words[i-1].End-words[j].Start <= slip); j-- {
		if words[j-1].endsSentence() {
			to, least = j, words[i-1].End-words[j].Start
			break
		}
	}
	for j := i + 1; j < len(words) && who[j] == who[i] && words[j-1].End-words[i].Start <= min(slip, least); j++ {
		if words[j-1].endsSentence() {
			to = j
			break
		}
	}
	before, after := who[i-1], who[i]
	for j := to; j < i; j++ {
		who[j] = after
	}
	for j := i; j < to; j++ {
		who[j] = before
	}
	return max(i, to)
}

func (w Word) endsSentence() bool { return w.endsIn(unicode.Sentence_Terminal) }

// endsIn looks past closing quotation marks and brackets.
func (w Word) endsIn(marks *unicode.RangeTable) bool {
	for text := w.Text; text != ""; {
		last, size := utf8.DecodeLastRuneInString(text)
		if unicode.IsLetter(last) || !unicode.In(last, unicode.Quotation_Mark, unicode.Pe) {
			return !unicode.IsLetter(last) && unicode.Is(marks, last)
		}
		text = text[:len(text)-size]
	}
	return false
}
