package recognition

import (
	"maps"
	"math"
	"slices"

	"indexd/internal/span"
	"indexd/internal/whisper"
)

const (
	// newLanguage is how likely a language is held to be that has not been heard yet, against about 1 for the usual
	// one. So an accent or a few unclear words do not change the language, and a guest who speaks another does.
	newLanguage = 0.02
	// fullEvidence is how much speech Whisper needs for its guess to count fully.
	fullEvidence = 4000
)

// tally holds the milliseconds that were heard of each language.
type tally map[string]float64

func (t tally) add(probabilities map[string]float64, millis int64) {
	for language, p := range probabilities {
		t[language] += p * float64(millis)
	}
}

// shares sum to 1, or nearly so once there is a fair amount of speech.
func (t tally) shares() map[string]float64 {
	total := float64(fullEvidence)
	for _, millis := range t {
		total += millis
	}
	shares := map[string]float64{}
	for language, millis := range t {
		shares[language] = millis / total
	}
	return shares
}

// detector follows the languages of a recording and of each voice in it.
type detector struct {
	recording tally
	voices    map[int64]tally
}

// divide groups a window's clips by their language. Told one language, Whisper would skip or translate another.
func (d *detector) divide(w window, heard *whisper.Window) map[string]window {
	timeOf, whole := map[int64]span.Set{}, span.Set{{End: w.length()}}
	for i, place := range w.places() {
		timeOf[w[i].Who] = timeOf[w[i].Who].Append(place)
	}
	voices, guesses := slices.Sorted(maps.Keys(timeOf)), map[int64]map[string]float64{}
	for _, voice := range voices {
		guesses[voice], _ = heard.Language(whole.Subtract(timeOf[voice]))
	}
	languageOf := map[int64]string{}
	for _, voice := range voices {
		// The other voices of this window count as heard already, which matters in the first.
		others := maps.Clone(d.recording)
		for _, other := range voices {
			if other != voice {
				others.add(guesses[other], timeOf[other].Length())
			}
		}
		languageOf[voice] = likeliest(guesses[voice], timeOf[voice].Length(), others.shares(), d.voices[voice].shares())
	}
	for _, voice := range voices {
		if d.voices[voice] == nil {
			d.voices[voice] = tally{}
		}
		d.voices[voice].add(guesses[voice], timeOf[voice].Length())
		d.recording.add(guesses[voice], timeOf[voice].Length())
	}
	groups := map[string]window{}
	for _, c := range w {
		groups[languageOf[c.Who]] = append(groups[languageOf[c.Who]], c)
	}
	return groups
}

// likeliest weighs Whisper's guess about some speech against what the recording and the voice were in before.
func likeliest(guess map[string]float64, millis int64, recording, voice map[string]float64) (best string) {
	most := math.Inf(-1)
	for _, language := range slices.Sorted(maps.Keys(guess)) {
		evidence := min(1, float64(millis)/fullEvidence) * math.Log(guess[language])
		if score := evidence + math.Log(newLanguage+recording[language]+voice[language]); score > most {
			best, most = language, score
		}
	}
	return best
}
