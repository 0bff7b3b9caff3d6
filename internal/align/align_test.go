package align

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"indexd/internal/span"
	"indexd/internal/testkit"
	"indexd/internal/vec"
	"indexd/pipeline/audio"
)

const perMilli = audio.Rate / 1000

func read(t testing.TB, path string, start, end float64) []float32 {
	t.Helper()
	samples, err := audio.ReadAll(t.Context(), path, audio.Options{Start: start, End: end})
	if err != nil {
		t.Fatal(err)
	}
	return samples
}

func news(t testing.TB) []float32 {
	return read(t, testkit.WAV(t, "newsroom", "programmes", "news-01"), 0, 480)
}

func interview(t testing.TB) []float32 {
	return read(t, testkit.WAV(t, "interviews", "interview-07"), 0, 120)
}

// loudnessOf is what an analysis stores.
func loudnessOf(samples []float32) Earlier {
	var loudness []byte
	for second := range slices.Chunk(samples, audio.Rate) {
		loudness = append(loudness, byte(max(0, 96+10*math.Log10(float64(vec.Dot(second, second))/float64(len(second))+1e-12))))
	}
	return Earlier{loudness, int64(len(samples) / perMilli)}
}

func measure(t testing.TB, samples []float32) Levels {
	levels, err := Measure((*audio.Samples)(&samples))
	if err != nil {
		t.Fatal(err)
	}
	return levels
}

// edit joins stretches of some audio, given as pairs of milliseconds. A pair that starts below 0 is
// taken from other audio.
func edit(samples, other []float32, times ...int64) (edited []float32, truth Map) {
	for pair := range slices.Chunk(times, 2) {
		if pair[0] < 0 {
			edited = append(edited, other[:pair[1]*perMilli]...)
			continue
		}
		truth = append(truth, Piece{Span: span.Span{Start: pair[0], End: pair[1]}, Shift: int64(len(edited)/perMilli) - pair[0]})
		edited = append(edited, samples[pair[0]*perMilli:pair[1]*perMilli]...)
	}
	return edited, truth
}

// errorsOf gives the milliseconds that a map misses, and those that it puts over 0.1 s from their place.
func errorsOf(found, truth Map, duration int64) (missed, wrong int64) {
	var right span.Set
	for _, piece := range found {
		for _, want := range truth {
			if max(piece.Shift-want.Shift, want.Shift-piece.Shift) <= 100 {
				right = right.Union(span.NewSet(piece.Intersect(want.Span)))
			}
		}
	}
	return truth.Covered().Subtract(right).Length(), found.Covered().Within(span.Span{End: duration}).Subtract(right).Length()
}

func TestEditsAreFound(t *testing.T) {
	source, other := news(t), interview(t)
	const length, rounds = 60_000, 40
	for name, c := range map[string]struct {
		times func(a, b int64) []int64
		// cuts weighs the places that can be found only to a second or so. These tests have no turns to help.
		cuts int64
	}{
		"tail cut":        {func(a, _ int64) []int64 { return []int64{0, length - a} }, 0},
		"head cut":        {func(a, _ int64) []int64 { return []int64{a, length} }, 0},
		"leader added":    {func(a, _ int64) []int64 { return []int64{-1, a, 0, length} }, 0},
		"excerpt":         {func(a, b int64) []int64 { return []int64{b, b + 15_000 + a} }, 0},
		"middle cut":      {func(a, b int64) []int64 { return []int64{0, b, b + a, length} }, 2},
		"middle added":    {func(a, b int64) []int64 { return []int64{0, b, -1, a, b, length} }, 2},
		"middle replaced": {func(a, b int64) []int64 { return []int64{0, b, -1, a + 4000, b + a + 4000, length} }, 8},
		"halves swapped":  {func(_, b int64) []int64 { return []int64{b, length, 0, b} }, 2},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		var allMissed, allWrong, worstMissed, worstWrong int64
		for range rounds {
			start := random.Int64N(400_000)
			earlier := source[start*perMilli:][:length*perMilli]
			later, truth := edit(earlier, other, c.times(300+random.Int64N(10_000), 18_000+random.Int64N(12_000))...)
			loudness, levels := loudnessOf(earlier), measure(t, later)
			found := Find(loudness, levels)
			missed, wrong := errorsOf(found, truth, length)
			allMissed, allWrong, worstMissed, worstWrong = allMissed+missed, allWrong+wrong, max(worstMissed, missed), max(worstWrong, wrong)
			if !found.Mostly(loudness, levels) {
				t.Errorf("%s at %d ms: found only %v of %v", name, start, found, truth)
			}
		}
		t.Logf("%s: missed %d ms, at worst %d; misplaced %d ms, at worst %d", name, allMissed/rounds, worstMissed, allWrong/rounds, worstWrong)
		if allMissed/rounds > 100+700*c.cuts || allWrong/rounds > 50+150*c.cuts {
			t.Errorf("%s: too much is missed or misplaced", name)
		}
	}
}

func TestAnEditIsFoundThroughACodecAndOtherChanges(t *testing.T) {
	earlier, dir := news(t)[8*audio.Rate:][:90*audio.Rate], t.TempDir()
	later, truth := edit(earlier, nil, 3420, 40_000, 47_777, 90_000)
	source, saved := filepath.Join(dir, "source.wav"), filepath.Join(dir, "saved.mp3")
	if err := audio.WriteFile(source, later); err != nil {
		t.Fatal(err)
	}
	for _, filter := range []string{"volume=-12dB", "highpass=f=200", "dynaudnorm", "afade=d=2"} {
		testkit.FFmpeg(t, "-i", source, "-af", filter, "-b:a", "32k", saved)
		missed, wrong := errorsOf(Find(loudnessOf(earlier), measure(t, read(t, saved, 0, 0))), truth, 90_000)
		if t.Log(filter, missed, wrong); missed > 4000 || wrong > 1000 {
			t.Errorf("%s: %d ms are missed and %d misplaced", filter, missed, wrong)
		}
	}
}

func TestOtherAudioIsNotFound(t *testing.T) {
	source, other := news(t), measure(t, interview(t))
	for start := 0; start < 420; start += 10 {
		for _, seconds := range []int{3, 5, 10, 20, 60} {
			if found := Find(loudnessOf(source[start*audio.Rate:][:seconds*audio.Rate]), other); len(found) > 0 {
				t.Errorf("%d s from %d s were found in other audio: %v", seconds, start, found)
			}
		}
	}
	silence := make([]float32, 30*audio.Rate)
	if found := Find(loudnessOf(silence), measure(t, silence)); len(found) > 0 {
		t.Errorf("one silence was taken for another: %v", found)
	}
}

func TestASharedOpeningIsNotMostOfARecording(t *testing.T) {
	earlier := news(t)[:90*audio.Rate]
	later, _ := edit(earlier, interview(t), 0, 30_000, -1, 60_000)
	loudness, levels := loudnessOf(earlier), measure(t, later)
	if found := Find(loudness, levels); len(found) == 0 || found.Mostly(loudness, levels) {
		t.Errorf("found %v", found)
	}
}

func TestATrackIsFoundInAMixButNotWhereItWasSilent(t *testing.T) {
	earlier, later := news(t)[20*audio.Rate:][:60*audio.Rate], interview(t)[:60*audio.Rate]
	clear(earlier[20*audio.Rate : 30*audio.Rate])
	for i := range later {
		later[i] = (later[i] + earlier[i]) / 2
	}
	moved, _ := FindReread(loudnessOf(earlier), measure(t, later)).Move(span.Set{{Start: 10_000, End: 40_000}})
	if want := (span.Set{{Start: 10_000, End: 20_000}, {Start: 30_000, End: 40_000}}); !slices.Equal(moved, want) {
		t.Errorf("got %v, want %v", moved, want)
	}
}

func TestSetsAreMoved(t *testing.T) {
	set := func(times ...int64) (set span.Set) {
		for pair := range slices.Chunk(times, 2) {
			set = set.Append(span.Span{Start: pair[0] * 1000, End: pair[1] * 1000})
		}
		return set
	}
	// Five seconds were cut near 10 s, and the last piece was put first.
	m := Map{{set(0, 10)[0], 20_000, 0}, {set(16, 30)[0], 15_000, 0}, {set(30, 50)[0], -30_000, 0}}
	for _, c := range []struct {
		set, moved, lost span.Set
		whole            bool
	}{
		{set(2, 4, 20, 22), set(22, 24, 35, 37), nil, true},
		{set(8, 12), set(28, 30), set(10, 12), false},
		{set(8, 18), set(28, 33), set(10, 16), false},
		{set(11, 14), nil, set(11, 14), false},
		{set(28, 32), set(0, 2, 43, 45), nil, false},
	} {
		moved, lost := m.Move(c.set)
		if _, whole := m.MoveWhole(c.set); !slices.Equal(moved, c.moved) || len(c.lost.Subtract(lost)) > 0 || lost.Length() > c.lost.Length()+4*step || whole != c.whole {
			t.Errorf("%v: moved to %v, lost %v, whole %v", c.set, moved, lost, whole)
		}
	}
}
