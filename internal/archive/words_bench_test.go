package archive

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
)

// interviews gives an archive so many hours in which Ada and a guest take turns. Each has an SRT file of 9,000 words.
func interviews(r *rig, first, hours int) {
	for hour := first; hour < first+hours; hour++ {
		random, script := rand.New(rand.NewPCG(uint64(hour), 1)), Script{Audio: fmt.Sprint(hour), Seconds: 3600, Voices: make([]Voice, 2)}
		var cues []string
		for at := 0; at < 3596; at += 4 {
			if voice := &script.Voices[at/20%2]; at%20 == 0 {
				voice.Turns = append(voice.Turns, Says(nil, float64(at), float64(at+20)).Turns...)
			}
			cue := []string{fmt.Sprint(at, at+4)}
			for range 10 {
				cue = append(cue, wordOfRank(int(math.Pow(100_000, random.Float64()))))
			}
			cues = append(cues, strings.Join(cue, " "))
		}
		r.Put(fmt.Sprint(hour, ".wav"), script)
		r.subtitle(fmt.Sprint(hour, ".srt"), cues...)
	}
}

func wordOfRank(rank int) string {
	return strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, strconv.Itoa(rank))
}

func BenchmarkReadingAHundredHoursOfSubtitles(b *testing.B) {
	r := newRig(b)
	for first := 0; b.Loop(); first += 100 {
		b.StopTimer()
		interviews(r, first, 100)
		b.StartTimer()
		r.scan()
	}
}

// An interviewer who says half of all words is the hardest speaker for a phrase of common words.
func BenchmarkAPhraseByAnInterviewer(b *testing.B) {
	r := newRig(b)
	interviews(r, 0, 100)
	r.scan()
	for hour := range 100 {
		r.Name(fmt.Sprint(hour, ".wav"), 0, "Ada")
	}
	for _, ranks := range [][2]int{{1, 2}, {1, 300}, {40, 300}} {
		b.Run(fmt.Sprint(ranks), func(b *testing.B) {
			for b.Loop() {
				r.search(contract.Query{Speaker: "Ada", Said: `"` + wordOfRank(ranks[0]) + " " + wordOfRank(ranks[1]) + `"`})
			}
		})
	}
}
