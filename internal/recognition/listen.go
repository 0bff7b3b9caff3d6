package recognition

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	"indexd/internal/lists"
	"indexd/internal/names"
	"indexd/internal/span"
	"indexd/internal/whisper"
)

const (
	// skippedSound is how much sound with no word in it counts as speech that Whisper has skipped.
	skippedSound = 800
	// retries is how often skipped speech is decoded again, each time in smaller parts.
	retries = 3
	// Words are unsure under this mean log probability, as in OpenAI's own decoder. Nobody talks slower than slowestWord.
	unsure      = -1.0
	slowestWord = 800
	strayWord   = 4000
	// These are for Whisper's own probability that there is no speech. It gives up to 0.5 for a short clip of real talk.
	maybeSilent, likelySilent = 0.3, 0.6
	// noLanguage is under what the likeliest language gets in any real talk.
	noLanguage = 0.45
)

// listener decodes one window.
type listener struct {
	window   window
	heard    *whisper.Window
	language string
}

// transcribe finds the words in some time of the window. Whisper tends to skip a sentence after a change of voice
// or line, and the rest of a window after a loop. So what is left with no words is decoded again by itself.
func (l listener) transcribe(within span.Span, tries int) (words []whisper.Word) {
	words = withoutCrammed(l.heard.Transcribe(l.language, l.allBut(within), l.window.length()))
	if tries > 0 && confidence(words) < unsure {
		return nil
	}
	left := span.Set{within}
	for _, place := range l.clipsIn(within) {
		inClip := slices.DeleteFunc(slices.Clone(words), func(word whisper.Word) bool { return !liesIn(word, place) })
		loud, invented := l.window.part(place).loudTime(), l.invented(inClip, place)
		// A word or two in a long clip have strayed from the next one, or else the retry finds them again.
		if stray := tries == 0 && int64(len(inClip))*strayWord < loud; invented || stray {
			words = slices.DeleteFunc(words, func(word whisper.Word) bool { return liesIn(word, place) })
		}
		if invented && tries > 0 {
			left = left.Subtract(span.Set{place})
		}
	}
	for _, word := range words {
		left = left.Subtract(span.NewSet(word.Span))
	}
	for _, gap := range left {
		for _, part := range l.partsToRetry(gap, within) {
			if tries < retries && l.window.part(part).loudTime() >= skippedSound && !l.silent(part) {
				words = withSkipped(words, l.transcribe(part, tries+1))
			}
		}
	}
	return words
}

// withSkipped puts the words of a retry in their place, unless they are there already. A gap may also come of words
// that were heard, and only timed wrongly.
func withSkipped(words, found []whisper.Word) []whisper.Word {
	if len(found) == 0 {
		return words
	}
	spell := func(words []whisper.Word) string { return " " + strings.Join(termsOf(words), " ") + " " }
	at := sort.Search(len(words), func(i int) bool { return middle(words[i]) > middle(found[0]) })
	if strings.Contains(spell(words[max(0, at-len(found)):min(len(words), at+len(found))]), spell(found)) {
		return words
	}
	words = append(words, found...)
	slices.SortStableFunc(words, func(a, b whisper.Word) int { return cmp.Compare(a.Start, b.Start) })
	return words
}

// allBut leaves the silence that pads a window to be heard, since that tells Whisper where to stop.
func (l listener) allBut(s span.Span) span.Set {
	return span.Set{{End: l.window.length()}}.Subtract(span.Set{s})
}

func (l listener) silent(s span.Span) bool {
	_, noSpeech := l.heard.Language(l.allBut(s))
	return noSpeech > likelySilent
}

// invented tells the words that Whisper gives for music or noise that was taken for speech. They are unsure, and too
// few for talk or doubted by Whisper itself. Or they are one word over and over, as for a dog, in no clear language.
func (l listener) invented(words []whisper.Word, s span.Span) bool {
	doubtful, monotonous := confidence(words) < unsure, len(slices.Compact(termsOf(words))) == 1
	if doubtful && int64(len(words))*slowestWord < l.window.part(s).loudTime() {
		return true
	}
	if !doubtful && !monotonous {
		return false
	}
	languages, noSpeech := l.heard.Language(l.allBut(s))
	return noSpeech > maybeSilent && (doubtful || slices.Max(append(slices.Collect(maps.Values(languages)), 0)) < noLanguage)
}

func termsOf(words []whisper.Word) []string {
	return names.Words(strings.Join(lists.Map(words, func(word whisper.Word) string { return word.Text }), ""))
}

func (l listener) clipsIn(s span.Span) (clips []span.Span) {
	for _, place := range l.window.places() {
		if shared := place.Intersect(s); shared.Length() > 0 {
			clips = append(clips, shared)
		}
	}
	return clips
}

// partsToRetry are a gap's clips. One that is about all that was just tried is halved, or it would fail in the same way.
func (l listener) partsToRetry(gap, tried span.Span) (parts []span.Span) {
	for _, s := range l.clipsIn(gap) {
		if third := s.Length() / 3; s.Length() < tried.Length()*9/10 {
			parts = append(parts, s)
		} else if third >= skippedSound {
			cut := l.window.quietest(span.Span{Start: s.Start + third, End: s.End - third})
			parts = append(parts, span.Span{Start: s.Start, End: cut}, span.Span{Start: cut, End: s.End})
		}
	}
	return parts
}

func liesIn(word whisper.Word, s span.Span) bool {
	return middle(word) >= s.Start && middle(word) < s.End
}

// confidence is the mean log probability of some words, or 0 if there are none.
func confidence(words []whisper.Word) (mean float64) {
	for _, word := range words {
		mean += word.LogProbability / float64(len(words))
	}
	return mean
}

// withoutCrammed drops each run of words that come faster than anyone speaks. Whisper has made those up, or
// has said a sentence twice.
func withoutCrammed(words []whisper.Word) (kept []whisper.Word) {
	const run, shortest = 4, 200
	crammed := make([]bool, len(words))
	for i := run - 1; i < len(words); i++ {
		if words[i].End-words[i-run+1].Start < shortest {
			for j := range run {
				crammed[i-j] = true
			}
		}
	}
	for i, word := range words {
		if !crammed[i] && word.Text != "" {
			kept = append(kept, word)
		}
	}
	return kept
}
