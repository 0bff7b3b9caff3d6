package catalogtest

import (
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/testkit"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// The people are readers of the corpus who have a minute and a half of speech each.
const (
	Ada = iota
	Ben
	Cleo
	Dev
)

// Names are the people's.
var Names = []string{"Ada", "Ben", "Cleo", "Dev"}

var (
	readers    = []string{"reader-5338", "reader-1272", "reader-4572", "reader-7601"}
	printCache sync.Map
)

// TakeSeconds is the length of a Take.
const TakeSeconds = 12

// Take is one of five stretches of a person's speech.
func Take(t testing.TB, person, n int) []float32 {
	t.Helper()
	path := testkit.WAV(t, "newsroom", "enrol", readers[person], "clip")
	return Must(audio.ReadAll(t.Context(), path, audio.Options{Start: float64(n * TakeSeconds), End: float64((n + 1) * TakeSeconds)}))
}

// PrintOfTake is made once, so that scripts can have real voiceprints at no cost.
func PrintOfTake(t testing.TB, person, n int) speakers.Voiceprint {
	t.Helper()
	if print, found := printCache.Load([2]int{person, n}); found {
		return print.(speakers.Voiceprint)
	}
	samples := audio.Samples(Take(t, person, n))
	print := Must(pipeline.MainVoice(t.Context(), speakers.Default(), &samples)).Print
	printCache.Store([2]int{person, n}, print)
	return print
}

// ClipOf writes audio to a file, to be enrolled.
func ClipOf(t testing.TB, parts ...[]float32) contract.Clip {
	path := filepath.Join(t.TempDir(), "clip.wav")
	Check(audio.WriteFile(path, slices.Concat(parts...)))
	return contract.Clip{Path: path}
}

// Cast is a script in which each person speaks one take for 20 seconds.
func Cast(t testing.TB, audio string, n int, people ...int) Script {
	s := Script{Audio: audio, Seconds: float64(25 * len(people))}
	for i, person := range people {
		s.Voices = append(s.Voices, Says(PrintOfTake(t, person, n), float64(25*i), float64(25*i+20)))
	}
	return s
}

// AnotherModel has the built-in one's cohort but for n voices, so that it scores otherwise.
func AnotherModel(n int) *speakers.Model {
	parts := speakers.Default().Parts
	parts.Cohort = parts.Cohort[n:]
	return Must(speakers.New(parts))
}

// WAVSamples counts the samples of a WAV file as indexd writes them.
func WAVSamples(wav []byte) int { return (len(wav) - audio.WAVHeaderSize) / audio.WAVSampleSize }

// Enrolment enrols a person from their first two takes.
func Enrolment(t testing.TB, person int) contract.Enrolment {
	return contract.Enrolment{Who: contract.Who{Name: Names[person]}, Clips: []contract.Clip{ClipOf(t, Take(t, person, 0), Take(t, person, 1))}}
}

// ProgrammeFiles are the names for the Programmes, and AdasFiles those in which Ada speaks.
var (
	ProgrammeFiles = []string{"1 2019-03-01.wav", "2 2019-03-02.wav", "3 2019-03-03.wav"}
	AdasFiles      = ProgrammeFiles[:2]
)

// Programmes has Ada in the first and the second, and Ben in the second and the third.
func Programmes(t testing.TB) []Script {
	return []Script{Cast(t, "one", 2, Ada, Cleo), Cast(t, "two", 3, Ben, Ada), Cast(t, "three", 4, Ben, Dev)}
}
