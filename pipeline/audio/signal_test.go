package audio

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"indexd/internal/testkit"
	"indexd/internal/vec"
)

func TestResamplingAgreesWithSox(t *testing.T) {
	for _, rate := range []int{8000, 11025, 22050, 32000, 44056, 44100, 48000, 96000, 192000} {
		// The two filters differ only near the upper edge of the band, so stay below that.
		var sound []float32
		for _, hertz := range []float64{50, 440, 1900, 0.39 * float64(min(rate, Rate))} {
			sound = mixed(scaled(tone(hertz, rate, 1.234), 0.4), sound)
		}
		path := saveWAV(t, rate, sound)
		got, want := read(t, path, Options{}).samples, floats(testkit.Run(t, "sox", path, "-t", "f32", "-", "rate", "-v", "16000"))
		if len(got) != len(want) {
			t.Fatalf("from %d Hz: %d samples, and sox gives %d", rate, len(got), len(want))
		}
		if level := errorLevel(got[800:len(got)-800], want[800:len(got)-800]); level > -60 {
			t.Errorf("from %d Hz: the difference is at %.1f dB", rate, level)
		}
	}
}

func TestResamplingAddsNoAliasOrImage(t *testing.T) {
	for _, c := range [][2]int{{48000, 9300}, {48000, 20000}, {44100, 9300}, {96000, 33000}} {
		got := newResampler(c[0]).append(nil, tone(float64(c[1]), c[0], 1), true)[800 : Rate-800]
		if peak := slices.Max(got); peak > 0.5e-3 {
			t.Errorf("%d Hz at a rate of %d comes through at %g", c[1], c[0], peak)
		}
	}
	got := newResampler(8000).append(nil, tone(3500, 8000, 1), true)
	if level := errorLevel(got[800:Rate-800], tone(3500, Rate, 1)[800:Rate-800]); level > -70 {
		t.Errorf("the top of a telephone's band has an error at %.1f dB", level)
	}
}

func TestResamplingDoesNotDependOnHowTheInputIsCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		rate := minRate + random.IntN(100000)
		sound := tone(300, rate, random.Float64()/4)
		want := newResampler(rate).append(nil, sound, true)
		var got []float32
		pieces := newResampler(rate)
		for rest := sound; len(rest) > 0; {
			n := min(len(rest), random.IntN(300))
			got, rest = pieces.append(got, rest[:n], n == len(rest)), rest[n:]
		}
		if !slices.Equal(got, want) || len(got) != int(math.Round(float64(len(sound))*Rate/float64(rate))) {
			t.Fatalf("%d samples at %d Hz give %d in pieces and %d at once", len(sound), rate, len(got), len(want))
		}
	}
}

func mixed(a, b []float32) []float32 {
	a = slices.Clone(a)
	vec.AddScaled(a, 1, b)
	return a
}
