package whisper

import (
	"math"
	"slices"

	"indexd/internal/span"
	"indexd/internal/vec"
)

// hidden is added to the score of a frame that must get no attention, or of a token that must not be chosen.
const hidden = -1e4

// Window is encoded audio, which can be decoded any number of times. It is valid during Task.Listen, which runs
// as a coroutine of the batch. Its times are milliseconds from its start.
type Window struct {
	*vocabulary
	resume func() (struct{}, bool)
	stop   func()
	wait   func(struct{}) bool

	// These go into the next step of the decoder.
	token, position int
	mask            []float32
	// These came of the last: a score for each token that may follow, and the attention to each frame.
	scores, focus []float32
}

// feed waits for the batch's next step. It reports false if the batch has been stopped.
func (w *Window) feed(token, position int) bool {
	w.token, w.position = token, position
	return w.wait(struct{}{})
}

func (w *Window) hide(parts span.Set) {
	clear(w.mask)
	for _, part := range parts {
		for frame := part.Start / frameMillis; frame < min(frames, part.End/frameMillis); frame++ {
			w.mask[frame] = hidden
		}
	}
}

// Language gives the probability of each language, and that of no speech, with some parts of the window ignored.
func (w *Window) Language(ignored span.Set) (languages map[string]float64, noSpeech float64) {
	if w.hide(ignored); !w.feed(w.Start, 0) {
		return nil, 1
	}
	total := float64(vec.Exp(w.scores, vec.Max(w.scores)))
	languages, sum := map[string]float64{}, 0.0
	for _, token := range w.LanguageTokens {
		sum += float64(w.scores[token])
	}
	for name, token := range w.LanguageTokens {
		languages[languageCode(name)] = float64(w.scores[token]) / sum
	}
	return languages, float64(w.scores[w.noSpeech()]) / total
}

// Knows reports whether the model has a language, given by its code.
func (v *vocabulary) Knows(language string) bool {
	_, known := v.languageToken(language)
	return known
}

// Word is some text and its place in a window. It starts with a space, if one parts it from the word before.
type Word struct {
	span.Span
	Text string
	// LogProbability is the mean over its tokens.
	LogProbability float64
}

// choice is a token that the decoder chose, and where it was listening as it did.
type choice struct {
	token          int
	logProbability float64
	focus          []float32
}

// Transcribe decodes the window greedily, with some parts of it ignored. It stops where the text begins to
// repeat itself. The words lie within the first so many milliseconds.
func (w *Window) Transcribe(language string, ignored span.Set, millis int64) []Word {
	w.hide(ignored)
	languageToken, _ := w.languageToken(language)
	tokens := []int{w.Start, languageToken, w.Tasks.Transcribe, w.NoTimestamps}
	prompt := len(tokens)
	var choices []choice
	for position := 0; position < maxTokens && w.feed(tokens[position], position); position++ {
		if position < prompt-1 {
			continue
		}
		next := w.choose()
		if choices = append(choices, next); next.token == w.End {
			break
		}
		tokens = append(tokens, next.token)
		if repeated := loopLength(tokens[prompt:]); repeated > 0 {
			choices = choices[:len(choices)-repeated]
			break
		}
	}
	if len(choices) == 0 {
		return nil
	}
	return w.words(choices, alignTokens(choices, min(frames, int(millis/frameMillis)+1)))
}

func (w *Window) choose() choice {
	scores := w.scores[:w.End+1]
	for _, token := range w.Suppressed {
		scores[token] = hidden
	}
	best := vec.Max(scores)
	token := max(0, slices.Index(scores, best))
	return choice{token, -math.Log(float64(vec.Exp(scores, best))), slices.Clone(w.focus)}
}

// loopLength is the number of tokens at the end that only repeat those before them, if they are too many for a
// person's own repeats. Otherwise it is 0.
func loopLength(tokens []int) int {
	const fewestRepeats, fewestTokens = 2, 16
	for period := 1; period*(1+fewestRepeats) <= len(tokens); period++ {
		repeated := 0
		for i := len(tokens) - 1; i >= period && tokens[i] == tokens[i-period]; i-- {
			repeated++
		}
		if repeated >= max(fewestRepeats*period, fewestTokens) {
			return repeated
		}
	}
	return 0
}
