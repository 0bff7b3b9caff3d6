package tracking

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"indexd/internal/parallel"
	"indexd/internal/testkit"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// halves gives the first and the next 25 s of a reader's sample.
func halves(t *testing.T, reader string) (first, second []float32) {
	t.Helper()
	samples, err := audio.ReadAll(t.Context(), testkit.WAV(t, "newsroom", "enrol", reader, "clip"), audio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return samples[:25*audio.Rate], samples[25*audio.Rate : 50*audio.Rate]
}

func TestNamesEnrolledSpeakersAndRejectsAStranger(t *testing.T) {
	adaSample, adaSpeech := halves(t, "reader-1272")
	boSample, boSpeech := halves(t, "reader-1650")
	_, stranger := halves(t, "reader-4572")
	// The silence puts the speech across the end of the first window.
	const start = 265
	recording := slices.Concat(make([]float32, start*audio.Rate), adaSpeech, boSpeech, stranger)
	for _, settings := range []Settings{
		{Classifier: "ml"},
		{Classifier: "loop", Gaussians: 16},
		{Classifier: "hierarchy"},
		{Classifier: "ml", Settings: pipeline.Settings{Segmenter: "auto"}},
	} {
		tracker, err := New(speakers.Default(), settings)
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(tracker.Enrol(t.Context(), "Bo", new(audio.Samples(boSample))), tracker.Enrol(t.Context(), "Ada", new(audio.Samples(adaSample)))); err != nil {
			t.Fatal(err)
		}
		result, err := tracker.Track(t.Context(), new(audio.Samples(recording)))
		if err != nil {
			t.Fatal(err)
		}
		right, total := 0.0, 0.0
		for i, voice := range result.Voices {
			from := float64(start + 25*slices.Index([]string{"Ada", "Bo", ""}, result.Names[i]))
			for _, turn := range voice.Turns {
				right += max(0, math.Min(turn.End, from+25)-math.Max(turn.Start, from))
			}
			total += voice.Seconds()
		}
		if right < 65 || total > 77 {
			t.Errorf("%+v: of 75 s of speech it found %.1f s, and %.1f s have the right name", settings, total, right)
		}
	}
}

func TestSilenceIsNotEnrolledAndNoAudioHasNoVoices(t *testing.T) {
	tracker, err := New(speakers.Default(), Settings{Classifier: "hierarchy"})
	if err != nil {
		t.Fatal(err)
	}
	if err := tracker.Enrol(t.Context(), "Ada", new(make(audio.Samples, 30*audio.Rate))); !errors.Is(err, pipeline.ErrTooLittleSpeech) {
		t.Errorf("enrolling silence gave %v", err)
	}
	for _, length := range []int{0, 100, 2000, 10 * audio.Rate} {
		if result, err := tracker.Track(t.Context(), new(make(audio.Samples, length))); err != nil || len(result.Voices) > 0 {
			t.Errorf("%d samples of silence gave %+v, %v", length, result, err)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for cause, settings := range map[string]Settings{
		`classifier "svm"`: {Classifier: "svm"},
		"gaussians 48":     {Classifier: "ml", Gaussians: 48},
		"guess":            {Classifier: "ml", Settings: pipeline.Settings{Segmenter: "guess"}},
	} {
		if _, err := New(speakers.Default(), settings); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
}

func TestAPanicBecomesAnError(t *testing.T) {
	tracker, err := New(speakers.Default(), Settings{Classifier: "ml", Settings: pipeline.Settings{Segmenter: "auto"}})
	if err != nil {
		t.Fatal(err)
	}
	var broken *audio.Samples // Reading from it panics.
	_, reading := tracker.Track(t.Context(), broken)
	_, linking := tracker.Track(pipeline.WithSetup(t.Context(), func() { panic("bug") }), new(make(audio.Samples, audio.Rate)))
	for i, err := range []error{reading, linking, tracker.Enrol(t.Context(), "Ada", broken)} {
		if !errors.As(err, new(*parallel.Panic)) {
			t.Errorf("case %d gave %v", i, err)
		}
	}
}
