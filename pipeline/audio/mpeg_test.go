package audio

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func TestASpanLateInMPEGAudioIsComputedOnlyIfTheRateIsConstant(t *testing.T) {
	const start = shortcutFrom + 5.5
	source := saveWAV(t, 8000, make([]float32, (shortcutFrom+3)*8000))
	source = convert(t, source, "long.wav", "-i", saveWAV(t, 8000, babble(1, 8000, 6)), "-filter_complex", "concat=v=0:a=1")
	encode := func(name, args string) []byte { return load(t, convert(t, source, name, strings.Fields(args)...)) }
	plain := encode("plain.mp2", "-ar 16000 -b:a 48k")
	for name, c := range map[string]struct {
		file     []byte
		constant bool
	}{
		"Layer II":        {plain, true},
		"Layer II in WAV": {encode("a.wav", "-c:a mp2 -ar 44100 -b:a 64k"), true},
		"padded, tagged":  {encode("a.mp3", "-ar 11025 -b:a 32k -compression_level 9 -metadata title=News"), true},
		"variable":        {encode("b.mp3", "-q:a 5 -compression_level 9 -write_xing 0"), false},
		"with zeros":      {slices.Concat(plain[:50000], make([]byte, 9000), plain[59000:]), true},
		"with a hole":     {slices.Concat(plain[:50000], plain[50100:]), false},
	} {
		header, err := readWAVHeader(bytes.NewReader(c.file), int64(len(c.file)))
		if found := findShortcut(bytes.NewReader(c.file), header.offset, int64(len(c.file)), start); err != nil || (found.offset > 0) != c.constant {
			t.Errorf("%s: %+v, %v", name, found, err)
		}
		path := save(t, "log", c.file)
		whole := read(t, path, Options{})
		span := read(t, path, Options{Start: start, Length: whole.seconds()})
		expectAt(t, whole.samples, span.samples, start, 0.03)
	}
}

func FuzzShortcut(f *testing.F) {
	f.Add(bytes.Repeat(append([]byte("\xff\xf3\x14\xc0"), make([]byte, 20)...), 50), uint8(1))
	f.Add([]byte("ID3\x04\x00\x00\x00\x00\x00\x00\xff\xfb\x90\x00Info"), uint8(0))
	f.Fuzz(func(t *testing.T, file []byte, seconds uint8) {
		found := findShortcut(bytes.NewReader(file), 0, int64(len(file)), float64(seconds))
		if found.offset >= max(1, int64(len(file))) || !(found.at <= float64(seconds)+1e-9) {
			t.Errorf("%d s in %d bytes: %+v", seconds, len(file), found)
		}
	})
}
