package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"indexd/internal/rttm"
	"indexd/internal/testkit"
)

// speakersByFrame reads what analyze wrote as a label for every 10 ms. Unknown voices are numbered
// in the order in which they are heard, so their labels compare too.
func speakersByFrame(t *testing.T, path string, seconds int) []string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	turns, err := rttm.Read(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	frames := make([]string, 100*seconds)
	for _, turn := range turns {
		for i := int(100 * turn.Start); i < min(int(100*turn.End), len(frames)); i++ {
			frames[i] = turn.Label
		}
	}
	return frames
}

func TestEveryFormatGivesTheSameSpeakersAtTheSameTimes(t *testing.T) {
	const seconds, video = 158, "-map 1 "
	formats := map[string]string{
		"float.wav":     "-c:a pcm_f32le -ar 44100",
		"broadcast.wav": "-c:a pcm_s24le -ar 48000 -ac 2 -rf64 always -write_bext 1",
		"a-law.wav":     "-c:a pcm_alaw",
		"mu-law.wav":    "-c:a pcm_mulaw",
		"layer2.wav":    "-c:a mp2 -ar 48000 -b:a 128k",
		"mp2.mp2":       "-ar 48000 -ac 2 -b:a 192k",
		"mp3.mp3":       "-ar 44100 -q:a 4 -compression_level 9",
		"aac.aac":       "-aac_coder fast -b:a 64k",
		"flac.flac":     "",
		"vorbis.ogg":    "",
		"opus.opus":     "-b:a 48k -compression_level 0",
		"aiff.aiff":     "-ar 44100",
		"wma.wma":       "-ar 44100 -b:a 128k",
		"mp4.mp4":       video + "-c:v mpeg4 -aac_coder fast -b:a 64k",
		"matroska.mkv":  video + "-c:v mpeg4 -c:a ac3 -ar 48000",
		"mxf.mxf":       video + "-ar 48000",
		"transport.ts":  video + "-ar 48000",
		"original.wav":  "",
	}
	s := newSite(t)
	names := []string{"reader-3663", "reader-1993", "reader-1988"}
	for _, name := range names {
		clips, err := filepath.Glob(filepath.Join(testkit.WAV(t, "newsroom", "enrol", name), "*.wav"))
		if err != nil {
			t.Fatal(err)
		}
		s.run(append([]string{"enroll", name}, clips...)...)
	}
	out := t.TempDir()
	convert := []string{"-t", strconv.Itoa(seconds), "-i", testkit.WAV(t, "newsroom", "programmes", "news-01"), "-f", "lavfi", "-i", "color=size=32x32:duration=" + strconv.Itoa(seconds)}
	analyze := []string{"analyze", "--out", out}
	for name, args := range formats {
		path := filepath.Join(s.watched, name)
		convert = slices.Concat(convert, strings.Fields(args), []string{"-map", "0", path})
		analyze = append(analyze, path)
	}
	testkit.FFmpeg(t, convert...)
	s.run(analyze...)

	named := func(frames []string) []string {
		return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(frames))), func(label string) bool { return !slices.Contains(names, label) })
	}
	want := speakersByFrame(t, filepath.Join(out, "original.rttm"), seconds)
	if len(named(want)) == 0 {
		t.Fatal("nobody is named in the original")
	}
	for name := range formats {
		got := speakersByFrame(t, filepath.Join(out, strings.TrimSuffix(name, filepath.Ext(name))+".rttm"), seconds)
		speech, wrong := 0, 0
		for i := range want {
			if want[i] != "" {
				speech++
			}
			if got[i] != want[i] {
				wrong++
			}
		}
		// No collar is allowed around the changes, so this is stricter than the usual error rate.
		rate := 100 * float64(wrong) / float64(speech)
		t.Logf("%s: %.1f%%", name, rate)
		if rate > 3 || !slices.Equal(named(got), named(want)) {
			t.Errorf("%s differs in %.1f%% of the speech and names %v, not %v", name, rate, named(got), named(want))
		}
	}
}
