package audio

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"indexd/internal/span"
	"indexd/internal/subtitles"
	"indexd/internal/testkit"
)

const twoCues = "1\n00:00:00,500 --> 00:00:01,500\nGrüße & <i>more</i>\n\n2\n00:00:05,000 --> 00:00:06,000\nThe beep\n1984\n"

func mux(t *testing.T, name string, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testkit.FFmpeg(t, append(args, "file:"+path)...)
	return path
}

func TestSubtitlesAreOnTheClockOfTheSamples(t *testing.T) {
	srt := save(t, "a.srt", []byte(twoCues))
	beepAt := func(second int) string {
		return saveWAV(t, Rate, append(make([]float32, second*Rate), tone(440, Rate, 2)...))
	}
	picture := []string{"-f", "lavfi", "-i", "color=s=16x16:r=5:d=7"}
	for _, format := range []struct{ extension, sound, picture, text string }{
		{"mkv", "flac", "mpeg4", "srt"}, {"mkv", "aac", "mpeg4", "ass"}, {"mp4", "aac", "mpeg4", "mov_text"}, {"webm", "libopus", "libvpx", "webvtt"},
	} {
		for name, inputs := range map[string][]string{
			"plain":                       {"-i", beepAt(5)},
			"late sound":                  {"-itsoffset", "3", "-i", beepAt(2)},
			"late sound beside a picture": slices.Concat([]string{"-itsoffset", "3", "-i", beepAt(2)}, picture),
			"late clock":                  {"-i", beepAt(5), "-output_ts_offset", "100"},
		} {
			t.Run(format.text+" "+name, func(t *testing.T) {
				t.Parallel()
				path := mux(t, "-a: 100%."+format.extension,
					slices.Concat([]string{"-i", srt}, inputs, []string{"-c:a", format.sound, "-c:v", format.picture, "-c:s", format.text})...)
				sound := read(t, path, Options{})
				tracks, err := ReadSubtitles(t.Context(), path)
				if err != nil || len(tracks) != 1 || sound.tags.Subtitles != 1 {
					t.Fatal(tracks, sound.tags, err)
				}
				cues, err := subtitles.Read(bytes.NewReader(tracks[0].Text))
				if err != nil || len(cues) != 2 || cues[0].Lines[0] != "Grüße & more" || strings.Join(cues[1].Lines, "|") != "The beep|1984" {
					t.Fatalf("%v, %v from %s", cues, err, tracks[0].Text)
				}
				beep := float64(slices.IndexFunc(sound.samples, func(s float32) bool { return s > 0.2 })) / Rate
				if math.Abs(span.Seconds(cues[1].Start)-beep) > 0.05 {
					t.Errorf("the beep is at %.3f s, and its cue at %v", beep, cues[1].Span)
				}
			})
		}
	}
}

func TestTheDefaultSubtitlesComeFirstAndForcedOnesLast(t *testing.T) {
	inputs := []string{"-i", saveWAV(t, Rate, tone(440, Rate, 1)), "-i", save(t, "a.srt", []byte(twoCues)), "-map", "0", "-map", "1", "-map", "1", "-map", "1"}
	marks := strings.Fields("-c:a flac -metadata:s:s:0 language=fre -disposition:s:0 forced -metadata:s:s:2 language=ger -disposition:s:2 default")
	for more, want := range map[int]string{0: "ger,,fre", 7: "ger,,,,,,,"} {
		path := mux(t, "a.mkv", slices.Concat(inputs, slices.Repeat([]string{"-map", "1"}, more), marks)...)
		tracks, err := ReadSubtitles(t.Context(), path)
		var languages []string
		for _, track := range tracks {
			languages = append(languages, track.Language)
		}
		if got, count := strings.Join(languages, ","), read(t, path, Options{}).tags.Subtitles; err != nil || got != want || count != 3+more {
			t.Errorf("%d tracks, read as %q, %v", count, got, err)
		}
	}
}

func TestSubtitlesThatArePicturesAreNotCounted(t *testing.T) {
	log := newFFmpegLog("")
	log.parseLine("  Stream #0:2(eng): Subtitle: hdmv_pgs_subtitle, 1920x1080 (default)")
	log.parseLine("  Stream #0:3[0x103](ger): Subtitle: dvb_subtitle ([6][0][0][0] / 0x0006)")
	if log.input.tags.Subtitles != 0 || len(log.input.subtitles) != 0 {
		t.Errorf("%+v", log.input)
	}
}

func TestReadingSubtitlesWhereThereAreNone(t *testing.T) {
	wav := saveWAV(t, Rate, tone(440, Rate, 1))
	flac := convert(t, wav, "a.flac")
	for _, path := range []string{wav, flac} {
		if tracks, err := ReadSubtitles(t.Context(), path); tracks != nil || err != nil {
			t.Error(path, tracks, err)
		}
	}
	if _, err := ReadSubtitles(t.Context(), wav+".gone"); !errors.Is(err, ErrUnavailable) || !errors.Is(err, os.ErrNotExist) {
		t.Error(err)
	}
	if _, err := ReadSubtitles(t.Context(), save(t, "a.mkv", []byte(twoCues))); !errors.Is(err, ErrNotAudio) {
		t.Error(err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := ReadSubtitles(cancelled, flac); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
