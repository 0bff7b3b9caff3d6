package pipeline_test

import (
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"indexd/internal/testkit"
	"indexd/internal/timeline"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// sound gives out samples in reads of at most step, and then an error.
type sound struct {
	samples []float32
	step    int
	end     error
}

func (s *sound) Read(dst []float32) (int, error) {
	if len(s.samples) == 0 {
		return 0, s.end
	}
	n := copy(dst[:min(len(dst), s.step)], s.samples)
	s.samples = s.samples[n:]
	return n, nil
}

func play(parts ...[]float32) *sound { return &sound{slices.Concat(parts...), math.MaxInt, io.EOF} }

func read(t testing.TB, path string) []float32 {
	samples, err := audio.ReadAll(t.Context(), path, audio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return samples
}

// reader is so many seconds of one person's studio speech, from a time on.
func reader(t testing.TB, name string, from, seconds float64) []float32 {
	clips, _ := filepath.Glob(filepath.Join(testkit.WAV(t, "newsroom", "enrol", name), "*"))
	return read(t, clips[0])[int(from*audio.Rate):][:int(seconds*audio.Rate)]
}

func analyze(t testing.TB, source pipeline.Source, settings pipeline.Settings) *pipeline.Analysis {
	analysis, err := pipeline.Analyze(t.Context(), speakers.Default(), source, settings)
	if err != nil {
		t.Fatal(err)
	}
	return analysis
}

func generate(seconds float64, value func(t float64) float64) []float32 {
	samples := make([]float32, int(seconds*audio.Rate))
	for i := range samples {
		samples[i] = float32(value(float64(i) / audio.Rate))
	}
	return samples
}

func TestSilenceToneAndHissHaveNoVoices(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for name, value := range map[string]func(float64) float64{
		"silence":      func(float64) float64 { return 0 },
		"offset":       func(float64) float64 { return 0.3 },
		"line-up tone": func(t float64) float64 { return 0.125 * math.Sin(2000*math.Pi*t) },
		"pips":         func(t float64) float64 { return 0.2 * math.Sin(2000*math.Pi*t) * math.Floor(math.Mod(t, 1)+0.1) },
		"hum":          func(t float64) float64 { return 0.02 * math.Mod(50*t, 1) },
		"hiss":         func(float64) float64 { return 0.01 * random.NormFloat64() },
	} {
		for _, seconds := range []float64{0, 0.001, 0.35, 20, 60, 60.005} {
			analysis := analyze(t, play(generate(seconds, value)), pipeline.Settings{})
			if len(analysis.Voices) > 0 || math.Abs(analysis.Duration-seconds) > 1e-4 || len(analysis.Loudness) != int(math.Ceil(seconds)) {
				t.Errorf("%g s of %s: %d voices, %g s, %d levels", seconds, name, len(analysis.Voices), analysis.Duration, len(analysis.Loudness))
			}
		}
	}
}

func TestTurnsAreFoundAtTheirTimesWhateverTheGain(t *testing.T) {
	a, b, pause := reader(t, "reader-1272", 0, 30), reader(t, "reader-84", 0, 10), make([]float32, 4*audio.Rate)
	for _, gain := range []float32{1, 0.01} {
		source := play(pause, a[:15*audio.Rate], b, a[15*audio.Rate:], pause)
		for i := range source.samples {
			source.samples[i] *= gain
		}
		var turns []timeline.Turn
		voices := analyze(t, source, pipeline.Settings{}).Voices
		for _, voice := range voices {
			turns = append(turns, voice.Turns[0], voice.Turns[len(voice.Turns)-1])
		}
		if len(voices) != 2 {
			t.Fatalf("gain %g: %d voices: %v", gain, len(voices), turns)
		}
		for got, want := range map[float64]float64{turns[0].Start: 4, turns[2].Start: 19, turns[3].End: 29, turns[1].End: 44} {
			if math.Abs(got-want) > 0.8 {
				t.Errorf("gain %g: an edge at %g s, want %g", gain, got, want)
			}
		}
	}
}

func TestAGivenNumberOfSpeakersIsKept(t *testing.T) {
	three := play(reader(t, "reader-1272", 0, 12), reader(t, "reader-84", 0, 12), reader(t, "reader-652", 0, 12)).samples
	for given, want := range []int{3, 1, 2, 3} {
		if got := len(analyze(t, play(three), pipeline.Settings{Speakers: given}).Voices); got != want {
			t.Errorf("told %d, it finds %d", given, got)
		}
	}
}

func TestInvariant3TheAnalysisDependsOnlyOnTheAudio(t *testing.T) {
	samples := read(t, testkit.WAV(t, "newsroom", "programmes", "news-01.opus"))[:400*audio.Rate]
	whole, dripped := analyze(t, play(samples), pipeline.Settings{}), analyze(t, &sound{samples, 997, io.EOF}, pipeline.Settings{})
	if len(whole.Voices) < 3 || len(whole.Music) == 0 || !reflect.DeepEqual(whole, dripped) {
		t.Errorf("%d voices and %d pieces of music in one read, %d and %d in many", len(whole.Voices), len(whole.Music), len(dripped.Voices), len(dripped.Music))
	}
}

// loop plays samples over and over, and notes the memory in use each time.
type loop struct {
	sound
	all    []float32
	rounds int
	heap   []uint64
}

func (l *loop) Read(dst []float32) (int, error) {
	if len(l.samples) == 0 && len(l.heap) < l.rounds {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		l.samples, l.heap = l.all, append(l.heap, memory.HeapAlloc)
	}
	return l.sound.Read(dst)
}

func TestInvariant10MemoryAndTheNumberOfVoicesStayFlat(t *testing.T) {
	source := &loop{sound: *play(), all: read(t, testkit.WAV(t, "interviews", "interview-01.opus")), rounds: 30}
	analysis := analyze(t, source, pipeline.Settings{})
	if early, late := slices.Max(source.heap[:10]), slices.Min(source.heap[25:]); late > early+5e6 {
		t.Errorf("the heap grew from %d to %d bytes in %.0f s", early, late, analysis.Duration)
	}
	if len(analysis.Voices) != 2 {
		t.Errorf("two people became %d", len(analysis.Voices))
	}
}

func TestASampleIsTheMainVoiceOrIsRefused(t *testing.T) {
	main, other := reader(t, "reader-1272", 0, 25), reader(t, "reader-84", 0, 8)
	sample, err := pipeline.MainVoice(t.Context(), speakers.Default(), play(other, main))
	if err != nil || sample.Turns[0].Start < 7 || sample.OtherSeconds < 6 {
		t.Fatalf("got %+v, %v", sample, err)
	}
	for name, want := range map[string]bool{"reader-1272": true, "reader-84": false, "reader-652": false} {
		later, _ := pipeline.MainVoice(t.Context(), speakers.Default(), play(reader(t, name, 30, 20)))
		if score, _ := speakers.Default().Compare(sample.Print, later.Print); score >= speakers.SamePersonScore != want {
			t.Errorf("%s scores %g", name, score)
		}
	}
	if _, err := pipeline.MainVoice(t.Context(), speakers.Default(), play(main[:2*audio.Rate])); !errors.Is(err, pipeline.ErrTooLittleSpeech) {
		t.Errorf("two seconds give %v", err)
	}
}

func TestFailuresComeBack(t *testing.T) {
	broken, minutes := errors.New("the share went away"), make([]float32, 700*audio.Rate)
	if _, err := pipeline.Analyze(t.Context(), speakers.Default(), &sound{minutes, math.MaxInt, broken}, pipeline.Settings{}); !errors.Is(err, broken) {
		t.Errorf("a failed read gives %v", err)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := pipeline.Analyze(stopped, speakers.Default(), play(minutes), pipeline.Settings{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled analysis gives %v", err)
	}
	bare, _ := speakers.Default().WithNetworks(speakers.Networks{})
	if _, err := pipeline.Analyze(t.Context(), bare, play(), pipeline.Settings{}); !errors.Is(err, speakers.ErrNoNetwork) {
		t.Errorf("a neural model without its network gives %v", err)
	}
}

func BenchmarkAnalyze(b *testing.B) {
	samples := read(b, testkit.WAV(b, "newsroom", "programmes", "news-01.opus"))
	for b.Loop() {
		analyze(b, &sound{samples, math.MaxInt, io.EOF}, pipeline.Settings{})
	}
	b.ReportMetric(float64(b.N*len(samples))/audio.Rate/b.Elapsed().Seconds(), "x-real-time")
}
