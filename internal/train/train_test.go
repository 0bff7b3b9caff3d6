package train

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"indexd/internal/mfcc"
	"indexd/internal/testkit"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

func silently(string, int, int) {}

// smallCorpus is a few seconds each of the fewest speakers, with a jingle and a noise.
func smallCorpus(t *testing.T) *Corpus {
	dir := testkit.Corpus(t, "train")
	testkit.Need(t, "ffmpeg")
	rows, err := readList(filepath.Join(dir, ListName))
	if err != nil {
		t.Fatal(err)
	}
	c := &Corpus{}
	room := map[string]int{"speech": LeastSpeakers, "music": 1, "noise": 1}
	for _, row := range rows {
		if room[row.class]--; room[row.class] >= 0 {
			if row.Samples, err = audio.ReadAll(t.Context(), filepath.Join(dir, row.file), audio.Options{End: 4}); err != nil {
				t.Fatal(err)
			}
			c.add(row)
		}
	}
	return c
}

func TestTrainingIsRepeatableAndTellsVoicesApart(t *testing.T) {
	c := smallCorpus(t)
	train := func(cores int) *speakers.Model {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		model, err := Train(t.Context(), c, Options{Seed: 7, Effort: 0.001, Progress: silently})
		if err != nil {
			t.Fatal(err)
		}
		return model
	}
	model := train(1)
	if !bytes.Equal(model.Bytes(), train(3).Bytes()) {
		t.Error("the same seed gives another model on more cores")
	}

	// The halves of a clip of someone whom it has not heard should find each other.
	var halves [2][]speakers.Voiceprint
	paths, _ := filepath.Glob(filepath.Join(testkit.WAV(t, "newsroom", "enrol"), "*", "*.wav"))
	for _, path := range paths {
		samples, err := audio.ReadAll(t.Context(), path, audio.Options{End: 20})
		if err != nil {
			t.Fatal(err)
		}
		for i, x := range slices.Collect(slices.Chunk(samples, (len(samples)+1)/2)) {
			bands, energy := mfcc.NewBank(mfcc.Standard()).Compute(x)
			halves[i] = append(halves[i], printOf(model, speakers.Stretch{Bands: bands, Energy: energy}))
		}
	}
	// The calibration would hold it against the halves that they share a channel.
	score := func(a, b speakers.Voiceprint) float64 {
		_, terms := model.Terms(a, b)
		return terms[speakers.WideView]
	}
	ahead, pairs := 0, 0
	for i, first := range halves[0] {
		own := score(first, halves[1][i])
		for _, second := range halves[1] {
			if own > score(first, second) {
				ahead++
			}
			pairs++
		}
	}
	if pairs == 0 || 100*ahead < 85*pairs {
		t.Errorf("a speaker's own half is ahead of another's in %d of %d pairs", ahead, pairs)
	}
}

func TestTheListIsReadAsPeopleSaveIt(t *testing.T) {
	const clean = "file\tclass\tspeaker\tsex\na.wav\tspeech\tÅsa\tF\nb.wav\tmusic\t-\t-\n"
	read := func(text string) ([]listRow, error) {
		path := filepath.Join(t.TempDir(), ListName)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return readList(path)
	}
	for _, text := range []string{
		clean,
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n\t\t\r\n"),
		"Sex\tSpeaker\tClass \tFILE\nfemale\t\"Åsa\"\tSpeech\ta.wav\n\t\tMUSIC\tb.wav",
	} {
		rows, err := read(text)
		if err != nil || len(rows) != 2 || rows[0].Speaker != "Åsa" || rows[0].Sex != 'F' || rows[1].file != "b.wav" || rows[1].class != "music" {
			t.Errorf("%q gives %v, %v", text, rows, err)
		}
	}
	for text, want := range map[string]string{
		strings.ReplaceAll(clean, "\t", ","):          "tabs",
		strings.Replace(clean, "music", "song", 1):    "line 3: the class",
		strings.Replace(clean, "Åsa", "-", 1):         "line 2: speech needs a speaker",
		strings.Replace(clean, "\tF\n", "\tyes\n", 1): "line 2: the sex",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
