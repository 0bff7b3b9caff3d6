package audio

import (
	"slices"
	"testing"
)

func fingerprintOf(t *testing.T, channels ...[]float32) Fingerprint {
	t.Helper()
	return read(t, saveWAV(t, 8000, channels...), Options{}).fingerprint
}

func TestAFingerprintOutlivesNewTagsAndMonoSavedAsStereo(t *testing.T) {
	sound := babble(1, 8000, 3)
	tagged := riff(chunk("LIST", []byte("INFO"), chunk("INAM", []byte("News"))), formatChunk(formatInteger, 1, 8000, 16), chunk("data", interleave(sound)))
	want := fingerprintOf(t, sound).Sum
	if read(t, save(t, "b.wav", tagged), Options{}).fingerprint.Sum != want || fingerprintOf(t, sound, sound).Sum != want {
		t.Error("the same audio has another fingerprint")
	}
}

func TestRecordingsThatOpenAlikeAreNeverTakenForOne(t *testing.T) {
	for name, opening := range map[string][]float32{"silence": make([]float32, 70*8000), "tone": tone(1000, 8000, 70), "jingle": babble(9, 8000, 70)} {
		monday := slices.Concat(opening, babble(1, 8000, 3))
		edited := slices.Clone(monday)
		edited[len(edited)-1] += 1.0 / (1 << 15)
		first, second := fingerprintOf(t, monday), fingerprintOf(t, slices.Concat(opening, babble(2, 8000, 9)))
		if first.Opening != second.Opening || first.Sum == second.Sum || second.Extends(first.Stem) || first.Extends(second.Stem) {
			t.Errorf("after the same %s: %s and %s", name, first.Sum, second.Sum)
		}
		if first.Sum == fingerprintOf(t, edited).Sum || first.Sum == fingerprintOf(t, monday, edited).Sum {
			t.Error("a changed sample went unnoticed")
		}
	}
}

func TestAFileThatWasAppendedToExtendsItsOldSelf(t *testing.T) {
	source := saveWAV(t, 8000, babble(1, 8000, 20))
	for _, path := range []string{source, convert(t, source, "log.mp3"), convert(t, source, "log.aac"), convert(t, source, "log.opus")} {
		data, whole := load(t, path), read(t, path, Options{}).fingerprint
		for _, tenths := range []int{3, 8} {
			part := read(t, save(t, "log", data[:len(data)*tenths/10]), Options{}).fingerprint
			if !whole.Extends(part.Stem) || part.Extends(whole.Stem) {
				t.Errorf("%s does not extend %d tenths of itself", path, tenths)
			}
		}
		if whole.Extends("") || whole.Extends("-1-0") {
			t.Error("it extends nothing at all")
		}
	}
}

func TestLookingAtTheOpeningConsumesNothing(t *testing.T) {
	for _, seconds := range []float64{5, 60, 65} {
		path := saveWAV(t, 8000, babble(1, 8000, seconds))
		want := read(t, path, Options{})
		stream, err := Open(t.Context(), path, Options{})
		if err != nil {
			t.Fatal(err)
		}
		opening, err := stream.Opening()
		if err != nil || opening != want.fingerprint.Opening {
			t.Errorf("the opening of %g s is %s, %v", seconds, opening, err)
		}
		got := make([]float32, 62*Rate)
		if n, _ := stream.Read(got); !slices.Equal(got[:n], want.samples[:min(len(got), len(want.samples))]) {
			t.Errorf("%g s read differently after the opening", seconds)
		}
		if rest, err := stream.Fingerprint(); err != nil || rest.Sum != want.fingerprint.Sum {
			t.Errorf("skipping the rest of %g s gives %s, %v", seconds, rest.Sum, err)
		}
		stream.Close()
	}
}
