package whisper

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"indexd/internal/names"
	"indexd/internal/span"
	"indexd/internal/vec"
)

// alignTokens gives each token its frames, from the attention that the decoder paid as it chose them. A token that
// has no frames of its own gets an empty span.
func alignTokens(choices []choice, length int) []span.Span {
	const longestGap = 10
	match := matches(choices, length)
	spans, weights := make([]span.Span, len(choices)), make([]float32, len(choices))
	// Over a pause, or speech that was skipped, a token's frames lie apart. The run with most attention is its own.
	var run span.Span
	var weight float32
	last := -1
	for frame, token := range bestPath(match) {
		if match.Row(frame)[token] < 1 {
			continue
		}
		if token != last || int64(frame)-run.End > longestGap {
			run.Start, last, weight = int64(frame), token, 0
		}
		if run.End, weight = int64(frame+1), weight+choices[token].focus[frame]; weight > weights[token] {
			spans[token], weights[token] = run, weight
		}
	}
	for i := 1; i < len(spans); i++ {
		if weights[i] == 0 {
			spans[i] = span.Span{Start: spans[i-1].End, End: spans[i-1].End}
		}
	}
	return spans
}

// matches has a row for each frame, with the attention of each token. Some frames draw attention from every token, so
// it is measured in standard deviations from that frame's mean.
func matches(choices []choice, length int) vec.Matrix {
	const leastDeviation = 1e-3
	match, n := vec.NewMatrix(length, len(choices)), float32(len(choices))
	for frame := range length {
		row, mean := match.Row(frame), float32(0)
		for _, c := range choices {
			mean += c.focus[frame] / n
		}
		for i, c := range choices {
			row[i] = c.focus[frame] - mean
		}
		vec.Scale(row, 1/(float32(math.Sqrt(float64(vec.Dot(row, row)/n)))+leastDeviation))
	}
	return match
}

// bestPath gives each frame a token, such that the tokens are in order and match best: dynamic time warping.
func bestPath(match vec.Matrix) []int {
	totals, before := vec.NewMatrix(match.Rows, match.Cols), make([]float32, match.Cols)
	for frame := range match.Rows {
		best, row := before[0], totals.Row(frame)
		for token, value := range match.Row(frame) {
			best = max(best, before[token])
			row[token] = best + value
		}
		before = row
	}
	path, token := make([]int, match.Rows), match.Cols-1
	for frame := range slices.Backward(path) {
		possible := totals.Row(frame)[:token+1]
		token = max(0, slices.Index(possible, vec.Max(possible)))
		path[frame] = token
	}
	return path
}

// words joins tokens. Punctuation stays with the word before it, and does not lengthen it.
func (v *vocabulary) words(choices []choice, times []span.Span) (words []Word) {
	tokens := 0
	for i, c := range choices {
		if c.token == v.End {
			break
		}
		piece, at := v.pieces[c.token], span.Span{Start: times[i].Start * frameMillis, End: times[i].End * frameMillis}
		if len(words) == 0 || startsWord(words[len(words)-1].Text, piece) {
			words, tokens = append(words, Word{Span: at}), 0
		}
		word := &words[len(words)-1]
		if first, _ := utf8.DecodeRuneInString(piece); !unicode.IsPunct(first) && at.Length() > 0 {
			if word.Length() == 0 {
				word.Start = at.Start
			}
			word.End = at.End
		}
		tokens++
		word.Text += piece
		word.LogProbability += (c.logProbability - word.LogProbability) / float64(tokens)
	}
	for i := range words {
		words[i].Text = strings.ToValidUTF8(words[i].Text, "")
	}
	return words
}

// startsWord tells whether a token's bytes begin a new word. A token may hold only part of a character.
func startsWord(before, piece string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(piece)
	return first == ' ' || (names.Unspaced(last) || unicode.IsPunct(last) && last >= 0x3000) && !unicode.In(first, unicode.P, unicode.M)
}
