package recognition

import (
	"math"
	"slices"

	"indexd/internal/span"
	"indexd/internal/transcript"
	"indexd/internal/vec"
	"indexd/internal/whisper"
)

// step is the resolution, in milliseconds, at which loudness is measured.
const step = 20

// clip is a piece of speech with its audio.
type clip struct {
	transcript.Turn
	samples []float32
}

// window is clips that are played one after the other, with nothing between them.
type window []clip

func (w window) length() (total int64) {
	for _, c := range w {
		total += c.Length()
	}
	return total
}

// places gives each clip's time in the window.
func (w window) places() (places []span.Span) {
	var at int64
	for _, c := range w {
		places, at = append(places, span.Span{Start: at, End: at + c.Length()}), at+c.Length()
	}
	return places
}

// part is the audio at some time of the window.
func (w window) part(s span.Span) (part window) {
	for i, place := range w.places() {
		if shared := place.Intersect(s); shared.Length() > 0 {
			c, from, to := w[i], shared.Start-place.Start, shared.End-place.Start
			c.Span, c.samples = span.Span{Start: c.Start + from, End: c.Start + to}, c.samples[from*samplesPerMilli:to*samplesPerMilli]
			part = append(part, c)
		}
	}
	return part
}

func (w window) samples() []float32 {
	samples := make([]float32, 0, w.length()*samplesPerMilli)
	for _, c := range w {
		samples = append(samples, c.samples...)
	}
	return samples
}

// quietest is the middle of the best pause in some time of the window. An early cut leaves more of a window empty,
// so it must be up to 6 dB quieter than a late one.
func (w window) quietest(within span.Span) (moment int64) {
	const pauseLength = 200
	samples, least := w.part(within).samples(), math.Inf(1)
	for at := int64(0); at+pauseLength <= within.Length(); at += step {
		pause := samples[at*samplesPerMilli:][:pauseLength*samplesPerMilli]
		if cost := float64(vec.Dot(pause, pause)) * math.Pow(4, -float64(at)/float64(within.Length())); !(cost > least) {
			moment, least = within.Start+at+pauseLength/2, cost
		}
	}
	return moment
}

// loudTime is for how long the window is no more than 15 dB under the level of its pieces.
func (w window) loudTime() (millis int64) {
	for block := range slices.Chunk(w.samples(), step*samplesPerMilli) {
		if vec.Dot(block, block) > level*level/32*step*samplesPerMilli {
			millis += step
		}
	}
	return millis
}

// inRecording gives words their times in the recording. Each lies whole in the clip that holds its middle, and no two
// share a moment, so that a span of time picks out any run of them.
func (w window) inRecording(words []whisper.Word) (timed []transcript.Word) {
	for i, place := range w.places() {
		n := 0
		for n < len(words) && (middle(words[n]) < place.End || i == len(w)-1) {
			n++
		}
		free, shift := place.Start, w[i].Start-place.Start
		for j, word := range words[:n] {
			// Each word after it needs a millisecond at least.
			limit := place.End - int64(n-1-j)
			if start := max(free, min(word.Start, limit-1)); start < limit {
				free = min(max(word.End, start+1), limit)
				timed = append(timed, transcript.Word{Span: span.Span{Start: start + shift, End: free + shift}, Text: word.Text})
			}
		}
		words = words[n:]
	}
	return timed
}

func middle(word whisper.Word) int64 { return (word.Start + word.End) / 2 }
