package subtitles

import (
	"math"
	"sort"

	"indexd/internal/span"
	"indexd/internal/transcript"
)

const (
	// fastest is the least number of milliseconds that a letter takes to say.
	fastest = 30
	// The time of a word, as the lengths of the words give it, is off by about leastError milliseconds, and by
	// errorGrowth of the way to the nearer edge of the cue.
	leastError, errorGrowth = 300, 0.15
)

// Words gives each word of the cues a time, such that it lies in the turn of the person who says it. The turns are in
// order of start, and so is the result. Cues that are late or early are moved. The others keep their start and end,
// except that a cue which overlaps the next one gives way to it.
func Words(cues []Cue, turns []transcript.Turn) []transcript.Word {
	cues = shifted(cues, turns)
	speech := oneAtATime(turns)
	var words []transcript.Word
	// free is where the cue before ended.
	var free int64
	for i, cue := range cues {
		tokens := split(cue.Lines)
		if len(tokens) == 0 {
			continue
		}
		over := span.Span{Start: max(cue.Start, free), End: cue.End}
		if i+1 < len(cues) {
			// Cues that are shown together are read one after the other.
			over.End = min(over.End, max(cues[i+1].Start, over.Start+min(over.Length()/2, fastest*totalWeight(tokens))))
		}
		over.End = max(over.End, over.Start+1)
		place(tokens, over, within(speech, over))
		words, free = appendWords(words, tokens), over.End
	}
	return words
}

// Spread divides some time among the words of a text, by their lengths. Only the last word has Last set.
func Spread(text string, over span.Span) []transcript.Word {
	tokens := split([]string{text})
	spread(tokens, over)
	return appendWords(nil, tokens)
}

func appendWords(words []transcript.Word, tokens []token) []transcript.Word {
	for _, t := range tokens {
		words = append(words, t.Word)
	}
	return words
}

func spread(tokens []token, over span.Span) {
	total, length, before := totalWeight(tokens), max(0, over.Length()), int64(0)
	for i := range tokens {
		t := &tokens[i]
		t.Start = over.Start + length*before/total
		before += t.weight
		t.End = max(t.Start+1, over.Start+length*before/total)
	}
}

// oneAtATime gives spans that do not overlap, each with one speaker and no pause. Where two people talk, the one who
// started first counts, since subtitles mostly leave out what is thrown in.
func oneAtATime(turns []transcript.Turn) (speech []span.Span) {
	var who int64
	for _, turn := range turns {
		if n := len(speech); n > 0 {
			last := &speech[n-1]
			if turn.Who == who && turn.Start <= last.End {
				last.End = max(last.End, turn.End)
			}
			turn.Start = max(turn.Start, last.End)
		}
		if turn.Length() > 0 {
			speech, who = append(speech, turn.Span), turn.Who
		}
	}
	return speech
}

// within cuts speech to a span. Unlike a span.Set, it keeps apart the pieces that touch.
func within(speech []span.Span, over span.Span) (pieces []span.Span) {
	first := sort.Search(len(speech), func(i int) bool { return speech[i].End > over.Start })
	for i := first; i < len(speech) && speech[i].Start < over.End; i++ {
		pieces = append(pieces, speech[i].Intersect(over))
	}
	return pieces
}

// place times the words of a cue, given the pieces of speech in it.
func place(tokens []token, cue span.Span, pieces []span.Span) {
	// With too little speech for the words, some of it was missed, as in a song.
	if speech := span.Set(pieces).Length(); speech == 0 || speech < min(cue.Length()/2, fastest*totalWeight(tokens)) {
		spread(tokens, cue)
		return
	}
	bounds := divide(tokens, pieces)
	for i, piece := range pieces {
		own := tokens[bounds[i]:bounds[i+1]]
		if len(own) == 0 {
			continue
		}
		// The first and the last word reach the edges of the cue, over any pieces that got no word. Each then needs
		// more time than those in its own piece, to stay with its speaker.
		outer, inner := piece, piece
		if bounds[i] == 0 {
			outer.Start, inner.Start = cue.Start, piece.Start+span.Set(pieces[:i]).Length()
		}
		if bounds[i+1] == len(tokens) {
			outer.End, inner.End = cue.End, piece.End-span.Set(pieces[i+1:]).Length()
		}
		if inner.Length() < int64(len(own)) {
			outer, inner = piece, piece
		}
		spread(own, inner)
		own[0].Start, own[len(own)-1].End = outer.Start, outer.End
	}
}

// divide shares the words out: piece i gets those from bounds[i] up to bounds[i+1]. Each bound is the likeliest place
// in the text near where the lengths of the words put it.
func divide(tokens []token, pieces []span.Span) (bounds []int) {
	// Times here count speech only. at[j] is when word j would start at an even pace.
	speech, total := float64(span.Set(pieces).Length()), float64(totalWeight(tokens))
	at := make([]float64, len(tokens)+1)
	for j, t := range tokens {
		at[j+1] = at[j] + speech*float64(t.weight)/total
	}
	bounds = []int{0}
	change, next := 0.0, 1
	for i, piece := range pieces[:len(pieces)-1] {
		change += float64(piece.Length())
		best, bestScore := 0, math.Inf(-1)
		try := func(j int, likelihood float64) {
			off := (at[j] - change) / (leastError + errorGrowth*min(at[j], speech-at[j]))
			if score := likelihood - off*off/2; score > bestScore && j >= bounds[i] {
				best, bestScore = j, score
			}
		}
		try(0, atEdge)
		try(len(tokens), atEdge)
		try(bounds[i], 0)
		// A place in the text is left for the next change if that is nearer to it.
		for ; next < len(tokens) && (i == len(pieces)-2 || at[next] < change+float64(pieces[i+1].Length())/2); next++ {
			try(next, tokens[next].change)
		}
		try(min(next, len(tokens)), 0)
		bounds = append(bounds, best)
	}
	return append(bounds, len(tokens))
}
