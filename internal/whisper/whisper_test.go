package whisper

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"indexd/internal/lists"
	"indexd/internal/network/networktest"
	"indexd/internal/span"
	"indexd/internal/testkit"
)

func safetensors(header string, data ...byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), data)
}

func TestWeightsAreReadInEachPrecision(t *testing.T) {
	path := filepath.Join(t.TempDir(), WeightsFile)
	testkit.Write(t, path, safetensors(`{"__metadata__": {"format": "pt"},
		"single": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]},
		"half": {"dtype": "F16", "shape": [2], "data_offsets": [8, 12]},
		"brain": {"dtype": "BF16", "shape": [2], "data_offsets": [12, 16]}}`,
		0, 0, 0x80, 0x3f, 0, 0, 0x20, 0xc0, 0, 0x3c, 0, 0xc1, 0x80, 0x3f, 0x20, 0xc0))
	w, err := openWeights(path)
	if err != nil {
		t.Fatal(err)
	}
	defer w.file.Close()
	for _, name := range []string{"single", "half", "brain"} {
		both, second := make([]float32, 2), make([]float32, 1)
		if w.read(both, name, 0) != nil || w.read(second, name, 1) != nil || !slices.Equal(both, []float32{1, -2.5}) || second[0] != -2.5 {
			t.Errorf("%s: %v, %v", name, both, second)
		}
	}
}

func FuzzReadHeader(f *testing.F) {
	f.Add(safetensors(`{"a": {"dtype": "F16", "shape": [1, 1], "data_offsets": [0, 2]}}`, 0, 0))
	f.Fuzz(func(t *testing.T, file []byte) {
		tensors, _ := readHeader(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
		for name, tensor := range tensors {
			if tensor.Offsets[0] < 8 || tensor.Offsets[0] > int64(len(file)) {
				t.Errorf("%s starts at %d of %d bytes", name, tensor.Offsets[0], len(file))
			}
		}
	})
}

func TestAFolderThatIsNotAWholeWhisperIsRefusedWithTheReason(t *testing.T) {
	published := networktest.Whisper(t)
	for want, replaced := range map[string]map[string][]byte{
		"not a safetensors file": {WeightsFile: []byte("version https://git-lfs.github.com/spec/v1")},
		"cut short":              {WeightsFile: safetensors(`{"a": {"dtype": "F32", "shape": [9], "data_offsets": [0, 36]}}`)},
		"not a Whisper model":    {WeightsFile: safetensors(`{}`)},
		"multilingual":           {SettingsFile: []byte(`{"eos_token_id": 50256}`)},
		VocabularyFile:           {VocabularyFile: []byte(`<html>`)},
	} {
		dir := t.TempDir()
		for _, name := range []string{WeightsFile, SettingsFile, VocabularyFile} {
			if content, given := replaced[name]; given {
				testkit.Write(t, filepath.Join(dir, name), content)
			} else if err := os.Symlink(filepath.Join(published, name), filepath.Join(dir, name)); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestALoopIsCutBackToItsFirstRoundAndAPersonsRepeatsAreNot(t *testing.T) {
	start := []int{90, 91, 92}
	for _, c := range []struct {
		round        []int
		rounds, want int
	}{{[]int{1}, 8, 0}, {[]int{1}, 17, 16}, {[]int{1, 2, 3}, 4, 0}, {[]int{1, 2, 3}, 7, 18}, {[]int{1, 2, 3, 4, 5, 6, 7, 8, 9}, 2, 0}, {[]int{1, 2, 3, 4, 5, 6, 7, 8, 9}, 3, 18}} {
		if got := loopLength(slices.Concat(start, slices.Repeat(c.round, c.rounds))); got != c.want {
			t.Errorf("%d times %v: %d", c.rounds, c.round, got)
		}
	}
}

func TestTokensAreTimedByTheirAttentionAndJoinedIntoWords(t *testing.T) {
	v := &vocabulary{End: 7, pieces: []string{" har", "bour", ",", " \xe6\xb8", "\xaf", "口", "。"}}
	var choices []choice
	for token, heard := range []span.Set{{{Start: 10, End: 20}}, {{Start: 20, End: 30}}, {{Start: 30, End: 90}}, {{Start: 92, End: 93}, {Start: 150, End: 160}}, nil, {{Start: 160, End: 170}}, nil, {{Start: 180, End: 200}}} {
		c := choice{token: token, focus: make([]float32, frames)}
		// Every token attends to the first frame.
		c.focus[0] = 0.5
		for frame := range c.focus {
			if heard.Contains(int64(frame)) {
				c.focus[frame] = 0.1
			}
		}
		choices = append(choices, c)
	}
	got := lists.Map(v.words(choices, alignTokens(choices, 200)), func(w Word) string { return fmt.Sprint(w.Text, w.Span) })
	if want := []string{" harbour,{200 600}", " 港{3000 3200}", "口。{3200 3400}"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestLanguagesAreKnownByTheirUsualCodes(t *testing.T) {
	for text, want := range map[string]string{"de": "de", "DE": "de", "deu": "de", "ger": "de", "de-AT": "de", "pt_BR": "pt", "no": "no", "nb": "no", "tl": "tl", "jv": "jw", "haw": "haw", "se": "", "German": "", "und": ""} {
		if got, err := LanguageCode(text); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
