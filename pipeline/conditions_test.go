package pipeline_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"indexd/internal/mfcc"
	"indexd/internal/network"
	"indexd/internal/network/networktest"
	"indexd/internal/vec"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

func withNetworks(t *testing.T) *speakers.Model {
	opened, err := network.Open(networktest.Dir(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(opened.Close)
	model, err := speakers.Default().WithNetworks(opened.Networks)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// inBothTiers runs a test with the built-in model, and with the networks unless tests are short.
func inBothTiers(t *testing.T, test func(t *testing.T, model *speakers.Model)) {
	t.Run("built in", func(t *testing.T) { test(t, speakers.Default()) })
	if !testing.Short() {
		t.Run("networks", func(t *testing.T) { test(t, withNetworks(t)) })
	}
}

func voicesOf(t *testing.T, model *speakers.Model, settings pipeline.Settings, parts ...[]float32) []pipeline.Voice {
	analysis, err := pipeline.Analyze(t.Context(), model, play(parts...), settings)
	if err != nil {
		t.Fatal(err)
	}
	return analysis.Voices
}

// talkWithin is a voice's seconds between two times.
func talkWithin(voice pipeline.Voice, from, to float64) (seconds float64) {
	for _, turn := range voice.Turns {
		seconds += max(0, min(turn.End, to)-max(turn.Start, from))
	}
	return seconds
}

func isNamed(t *testing.T, model *speakers.Model, voice pipeline.Voice, sample []float32) bool {
	enrolled, err := pipeline.MainVoice(t.Context(), model, play(sample))
	if err != nil {
		t.Fatal(err)
	}
	score, _ := model.Compare(voice.Print, enrolled.Print)
	return speakers.Decide([]speakers.Candidate{{Score: score}}, 1).Outcome == speakers.Labelled
}

func TestDistortionChangesNoVoiceAndNoName(t *testing.T) {
	clean := slices.Concat(reader(t, "reader-1272", 0, 20), reader(t, "reader-84", 0, 20))
	level := math.Sqrt(float64(vec.Dot(clean, clean)) / float64(len(clean)))
	adding := func(value func(t float64) float64) func([]float32) {
		return func(x []float32) { vec.AddScaled(x, 1, generate(40, value)) }
	}
	faults := map[string]func([]float32){
		"an offset": adding(func(float64) float64 { return 0.2 }),
		"hum": adding(func(t float64) float64 {
			return level * (2*math.Sin(100*math.Pi*t) + 0.4*math.Sin(300*math.Pi*t))
		}),
		"rumble": func(x []float32) {
			random := rand.New(rand.NewPCG(1, 0))
			noise := generate(40, func(float64) float64 { return 20 * level * random.NormFloat64() })
			mfcc.LowPass(60).Apply(noise)
			vec.AddScaled(x, 1, noise)
		},
		"a low-pass": func(x []float32) {
			for range 8 {
				mfcc.LowPass(5500).Apply(x)
			}
		},
		"clipping": func(x []float32) {
			for i, v := range x {
				x[i] = min(max(v, -float32(2*level)), float32(2*level))
			}
		},
	}
	inBothTiers(t, func(t *testing.T, model *speakers.Model) {
		for name, spoil := range faults {
			spoilt := slices.Clone(clean)
			spoil(spoilt)
			voices := voicesOf(t, model, pipeline.Settings{}, spoilt)
			if len(voices) != 2 || talkWithin(voices[0], 0, 20) < 17 || talkWithin(voices[1], 20, 40) < 17 {
				t.Errorf("%s gives %d voices, or cuts them short", name, len(voices))
			} else if sample := reader(t, "reader-1272", 30, 20); !isNamed(t, model, voices[0], sample) || isNamed(t, model, voices[1], sample) {
				t.Errorf("%s changes a name", name)
			}
		}
	})
}

func TestKeyTonesAndALineUpToneAreNobodysTurn(t *testing.T) {
	keys := generate(5, func(t float64) float64 {
		key := int(4 * t)
		low, high := []float64{697, 941, 770, 852}[key%4], []float64{1209, 1477, 1336}[key%3]
		return 0.1 * (math.Sin(2*math.Pi*low*t) + math.Sin(2*math.Pi*high*t)) * float64(1-int(8*t)%2)
	})
	lineUp := generate(5, func(t float64) float64 { return 0.125 * math.Sin(2000*math.Pi*t) })
	inBothTiers(t, func(t *testing.T, model *speakers.Model) {
		voices := voicesOf(t, model, pipeline.Settings{}, lineUp, reader(t, "reader-1272", 0, 15), keys, reader(t, "reader-1272", 15, 15))
		if len(voices) != 1 || talkWithin(voices[0], 0, 5)+talkWithin(voices[0], 20, 25) > 1 {
			t.Errorf("%d voices, or a turn over the tones", len(voices))
		}
	})
}

func TestAFaintSpeakerIsFound(t *testing.T) {
	faint := reader(t, "reader-84", 0, 10)
	vec.Scale(faint, 0.04)
	inBothTiers(t, func(t *testing.T, model *speakers.Model) {
		voices := voicesOf(t, model, pipeline.Settings{}, reader(t, "reader-1272", 0, 20), faint, reader(t, "reader-1272", 20, 20))
		if len(voices) != 2 || talkWithin(voices[1], 20, 30) < 7.5 {
			t.Errorf("%d voices, and the last has %v", len(voices), voices[len(voices)-1].Turns)
		}
	})
}

func TestAQuoteThatIsPlayedAgainStaysWithItsSpeaker(t *testing.T) {
	quote, host := reader(t, "reader-84", 12, 4), func(from float64) []float32 { return reader(t, "reader-1272", from, 7.03) }
	inBothTiers(t, func(t *testing.T, model *speakers.Model) {
		voices := voicesOf(t, model, pipeline.Settings{}, host(0), quote, host(8), quote, host(16), quote, host(24), reader(t, "reader-84", 0, 30))
		if len(voices) != 2 || talkWithin(voices[1], 0, 34) < 10 {
			t.Errorf("%d voices, or the quotes are not the guest's", len(voices))
		}
	})
}

func TestInvariant11AVoiceOfTwoPeopleGetsNoName(t *testing.T) {
	one, other, sample := reader(t, "reader-1272", 0, 25), reader(t, "reader-652", 0, 10), reader(t, "reader-1272", 30, 20)
	inBothTiers(t, func(t *testing.T, model *speakers.Model) {
		told := pipeline.Settings{Speakers: 1}
		if !isNamed(t, model, voicesOf(t, model, told, one)[0], sample) || isNamed(t, model, voicesOf(t, model, told, one, other)[0], sample) {
			t.Error("want a name for one person, and none for two who were taken for one")
		}
	})
}

func TestPeopleWhoTalkAtOnceBothGetTheirTurn(t *testing.T) {
	model := withNetworks(t)
	// The first speaks until 24 s, and the second from 21 s.
	both := slices.Concat(reader(t, "reader-1272", 1, 24), make([]float32, 12*audio.Rate))
	vec.AddScaled(both[21*audio.Rate:], 1, reader(t, "reader-84", 1, 15))
	voices := voicesOf(t, model, pipeline.Settings{}, both)
	if len(voices) != 2 || talkWithin(voices[0], 21, 24) < 2 || talkWithin(voices[1], 21, 24) < 2 {
		t.Fatalf("%d voices, or not both between 21 and 24 s", len(voices))
	}
	sample, err := pipeline.MainVoice(t.Context(), model, play(both))
	if err != nil || talkWithin(sample.Voice, 21, 36) > 1 {
		t.Errorf("the overlap is in the sample: %v", err)
	}
}

// counting counts the chunks that the segmentation network runs on.
type counting struct {
	speakers.Segmenter
	chunks int
}

func (c *counting) Segment(samples []float32) (vec.Matrix, error) {
	c.chunks++
	return c.Segmenter.Segment(samples)
}

func TestTheSegmentationNetworkSkipsSilenceAndMostOfAMonologue(t *testing.T) {
	networks := withNetworks(t).Networks()
	counter := &counting{Segmenter: networks.Segmenter}
	networks.Segmenter = counter
	model, _ := speakers.Default().WithNetworks(networks)
	voicesOf(t, model, pipeline.Settings{}, reader(t, "reader-1272", 0, 60), make([]float32, 60*audio.Rate))
	if counter.chunks == 0 || counter.chunks > 4 {
		t.Errorf("it ran on %d of 12 chunks", counter.chunks)
	}
}
