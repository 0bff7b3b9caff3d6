package audio

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"indexd/internal/testkit"
	"indexd/internal/vec"
)

// late delays a sound by any number of samples, with a longer filter than the mixer's.
func late(sound []float32, samples float64) []float32 {
	const taps, margin = 128, 1 << 15
	whole := math.Floor(-samples)
	padded := slices.Concat(make([]float32, margin), sound, make([]float32, margin))
	delayed := make([]float32, len(sound))
	vec.Filter(delayed, 1, padded[margin+int(whole)-(taps/2-1):], 1, appendLowPass(nil, taps, 1, -samples-whole))
	return delayed
}

// mixOf runs the mixer as a Stream does, and does not resample.
func mixOf(rate int, channels ...[]float32) (mix []float32) {
	m, size := newMixer(rate), rate/blocksPerSecond
	for start := 0; start <= len(channels[0]); start += size {
		var planes [][]float32
		for _, channel := range channels {
			planes = append(planes, channel[start:min(start+size, len(channel))])
		}
		mix = append(mix, m.mix(planes, len(planes[0]) < size)...)
	}
	return mix
}

// treble is the first difference, in which a comb filter's notches weigh as much as they do in a voiceprint.
func treble(sound []float32) []float32 { return mixed(sound[1:], scaled(sound[:len(sound)-1], -1)) }

func expectMix(t *testing.T, name string, got, want []float32, limit float64) {
	t.Helper()
	if level := errorLevel(treble(got), treble(want)); !(level <= limit) {
		t.Errorf("%s: the error is at %.1f dB, and the limit is %.0f", name, level, limit)
	}
}

// talk is twenty seconds of a reader. The first reader of the corpus is 0.
func talk(t *testing.T, reader int) []float32 {
	t.Helper()
	folders, err := os.ReadDir(testkit.Corpus(t, "newsroom", "enrol"))
	if err != nil {
		t.Fatal(err)
	}
	return read(t, testkit.WAV(t, "newsroom", "enrol", folders[reader].Name(), "clip"), Options{End: 20}).samples
}

func noise(seed uint64, size int, level float64) []float32 {
	random, samples := rand.New(rand.NewPCG(seed, 2)), make([]float32, size)
	for i := range samples {
		samples[i] = float32(level * random.NormFloat64())
	}
	return samples
}

// mains is a constant offset with 50 Hz hum and its first harmonics, at Rate.
func mains(seconds float64) []float32 {
	hum := slices.Repeat([]float32{0.2}, int(seconds*Rate))
	for harmonic := 1.0; harmonic <= 7; harmonic += 2 {
		hum = mixed(hum, scaled(tone(50*harmonic, Rate, seconds), float32(0.4/harmonic/harmonic)))
	}
	return hum
}

func TestADelayBetweenChannelsIsUndone(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 1))
	for _, rate := range []int{8000, 11025, 16000, 22050, 44100, 48000, 96000} {
		sound := babble(uint64(rate), rate, 2.05)
		for _, longest := range []float64{0.0001, 0.001, 0.01, maxDelay} {
			seconds, sign := longest*(2*random.Float64()-1), float32(1-2*random.IntN(2))
			got := mixOf(rate, sound, scaled(late(sound, seconds*float64(rate)), sign))
			if len(got) != len(sound) {
				t.Fatalf("%d samples became %d", len(sound), len(got))
			}
			heard := func(sound []float32) []float32 {
				return newResampler(rate).append(nil, sound, true)[Rate/10 : 19*Rate/10]
			}
			expectMix(t, fmt.Sprintf("%.3f ms and sign %g at %d Hz", 1000*seconds, sign, rate), heard(got), heard(sound), -20)
		}
	}
}

func TestTheDelayIsFollowedFromSpeakerToSpeaker(t *testing.T) {
	var left, right, want []float32
	for reader, place := range []struct {
		samples float64
		gain    float32
	}{{8, 1}, {-37.4, 0.5}, {0, 1}, {480.5, -1}, {0.5, 2}, {-700, 1}} {
		speech := talk(t, reader)[:8*Rate+777]
		left, right = append(left, speech...), append(right, scaled(late(speech, place.samples), place.gain)...)
		want = append(want, scaled(speech, (1+max(place.gain, -place.gain))/2)...)
	}
	got := read(t, saveWAV(t, Rate, scaled(left, 0.4), scaled(right, 0.4)), Options{}).samples
	for size, start := len(want)/6, 0; start < len(want); start += size {
		from, to := start+Rate/4, start+size-Rate/10
		expectMix(t, fmt.Sprint("speaker ", start/size), got[from:to], scaled(want[from:to], 0.4), -20)
	}
}

func TestADriftingDelayIsFollowed(t *testing.T) {
	speech := talk(t, 0)[:10*Rate]
	var right []float32
	for start := 0; start < len(speech); start += Rate / 4 {
		right = append(right, late(speech, 4+float64(start)/Rate/3)[start:start+Rate/4]...)
	}
	expectMix(t, "a sample in three seconds", mixOf(Rate, speech, right), speech, -20)
}

func TestHumAndHissDoNotMisleadTheMixer(t *testing.T) {
	speech, other, hum := scaled(talk(t, 0), 0.1), scaled(talk(t, 1), 0.1), mains(20)
	offset, silence := slices.Repeat([]float32{0.3}, len(hum)), make([]float32, len(hum))
	for name, c := range map[string]struct{ left, right, want []float32 }{
		"hum in phase, speech inverted": {mixed(speech, hum), mixed(scaled(speech, -1), hum), speech},
		"hum inverted, speech in phase": {mixed(speech, hum), mixed(speech, scaled(hum, -1)), speech},
		"an offset and a delay":         {mixed(speech, offset), mixed(late(speech, 8), scaled(offset, -1)), speech},
		"quiet speech under hum":        {other, mixed(speech, hum), scaled(mixed(mixed(speech, hum), other), 0.5)},
		"an offset on a dead channel":   {offset, speech, speech},
		"hum alone on one side":         {speech, mixed(hum, noise(1, len(hum), 1e-4)), scaled(speech, 0.5)},
		"silence":                       {speech, silence, speech},
	} {
		expectMix(t, name, mixOf(Rate, c.left, c.right)[2*Rate:], c.want[2*Rate:], -25)
	}
	level := math.Sqrt(float64(vec.Dot(speech, speech))/float64(len(speech))) / 3
	left, right := mixed(speech, noise(1, len(speech), level)), mixed(speech, noise(2, len(speech), level))
	expectMix(t, "hiss 10 dB down", mixOf(Rate, left, late(right, 8))[2*Rate:], scaled(mixed(left, right), 0.5)[2*Rate:], -15)
}

func TestInvertedSpeechIsFoundInLoudHiss(t *testing.T) {
	speech := slices.Concat(make([]float32, 2*Rate), talk(t, 1))
	level := math.Sqrt(float64(vec.Dot(speech, speech)) / float64(len(speech)))
	left, right := mixed(speech, noise(1, len(speech), level)), mixed(speech, noise(2, len(speech), level))
	got := mixOf(Rate, left, scaled(late(right, 8), -1))[4*Rate:]
	if kept := vec.Dot(got, speech[4*Rate:]) / vec.Dot(speech[4*Rate:], speech[4*Rate:]); kept < 0.95 {
		t.Errorf("the speech is left at %.2f of its level", kept)
	}
}

func TestChannelsThatNeedNoShiftGetNone(t *testing.T) {
	for reader := range 8 {
		speech, other := talk(t, reader), talk(t, reader+1)
		for name, channels := range map[string][2][]float32{
			"two people":              {speech, other},
			"two people, both panned": {mixed(speech, scaled(other, 0.3)), mixed(other, scaled(speech, 0.3))},
			"one over a wide sound":   {mixed(speech, scaled(other, 0.3)), mixed(speech, scaled(talk(t, reader+2), 0.3))},
		} {
			want := scaled(mixed(channels[0], channels[1]), 0.5)
			expectMix(t, fmt.Sprint(name, ", reader ", reader), mixOf(Rate, channels[:]...)[Rate/2:], want[Rate/2:], -40)
		}
	}
}

func TestCopiesOfOneChannelMixToExactlyThatChannel(t *testing.T) {
	sound := slices.Concat(make([]float32, 5000), babble(1, 44100, 1))
	want := read(t, saveWAV(t, 44100, sound), Options{}).samples
	for _, copies := range []int{2, 3} {
		if got := read(t, saveWAV(t, 44100, slices.Repeat([][]float32{sound}, copies)...), Options{}).samples; !slices.Equal(got, want) {
			t.Errorf("%d copies differ from mono", copies)
		}
	}
}

func TestTheMixIsAsLongAsItsChannels(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 1))
	for seed := range uint64(300) {
		rate := []int{minRate, 1234, 8000, 44100}[seed%4]
		size := random.IntN(1 + rate*3/10>>random.IntN(8))
		left, shared := noise(seed, size, 0.1), random.IntN(size+1)
		got := mixOf(rate, left, slices.Concat(left[:shared], late(left, 3.3)[shared:]))
		if len(got) != size || !(vec.Dot(got, got) <= float32(size)) {
			t.Fatalf("%d samples at %d Hz became %d, with an energy of %g", size, rate, len(got), vec.Dot(got, got))
		}
	}
}

func TestChannelsThatDoNotAddUpLoseNoSpeech(t *testing.T) {
	const seconds = 12
	speech, other, silence := babble(1, Rate, seconds), babble(2, Rate, seconds), make([]float32, seconds*Rate)
	half := len(speech) / 2
	hiss := noise(1, len(speech), 0.1)
	for name, c := range map[string]struct {
		channels [][]float32
		// want is the mix from the given second on.
		want []float32
		from int
	}{
		"alike":                {[][]float32{speech, speech}, speech, 0},
		"inverted":             {[][]float32{speech, scaled(speech, -1)}, speech, 0},
		"inverted half way":    {[][]float32{speech, slices.Concat(speech[:half], scaled(speech[half:], -1))}, speech, 7},
		"left is dead":         {[][]float32{silence, speech}, speech, 0},
		"one of eight":         {append(slices.Repeat([][]float32{silence}, 7), speech), speech, 0},
		"a pair is inverted":   {[][]float32{silence, speech, scaled(speech, -1), silence}, speech, 0},
		"different speech":     {[][]float32{speech, other}, scaled(mixed(speech, other), 0.5), 0},
		"tone on the right":    {[][]float32{speech, tone(1000, Rate, seconds)}, scaled(speech, 0.5), 2},
		"loud hiss at left":    {[][]float32{hiss, speech}, scaled(speech, 0.5), 2},
		"speech after a tone":  {[][]float32{speech, slices.Concat(tone(1000, Rate, seconds/2), other[half:])}, scaled(mixed(speech, other), 0.5), 7},
		"a tone on both sides": {[][]float32{tone(1000, Rate, seconds), tone(1000, Rate, seconds)}, tone(1000, Rate, seconds), 0},
	} {
		got := read(t, saveWAV(t, Rate, c.channels...), Options{}).samples[c.from*Rate:]
		// The sign of the whole is of no account.
		want := c.want[c.from*Rate:]
		if level := min(errorLevel(got, want), errorLevel(scaled(got, -1), want)); level > -30 {
			t.Errorf("%s: the error is at %.1f dB", name, level)
		}
	}
}
