package audio

import (
	"context"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"indexd/internal/parallel"
	"indexd/internal/testkit"
)

const picture = "-f lavfi -i color=size=64x48:rate=25 -shortest "

func TestEveryFormatKeepsTrueTimeInFullAndInSpans(t *testing.T) {
	sound := babble(1, 48000, 40)
	source := saveWAV(t, 48000, sound, scaled(sound, 0.5))
	original := read(t, source, Options{}).samples
	for name, args := range map[string]string{
		"layer2.mp2":    "",
		"layer2.wav":    "-c:a mp2",
		"adpcm.wav":     "-c:a adpcm_ima_wav",
		"variable.mp3":  "-q:a 5 -compression_level 9",
		"no-header.mp3": "-q:a 5 -compression_level 9 -write_xing 0",
		"adts.aac":      "-aac_coder fast",
		"aac.m4a":       "-aac_coder fast",
		"lossless.flac": "",
		"vorbis.ogg":    "-ar 22050",
		"opus.opus":     "-compression_level 0",
		"apple.aiff":    "",
		"windows.wma":   "",
		"video.mp4":     picture + "-c:v mpeg4 -g 250 -aac_coder fast",
		"video.mkv":     picture + "-c:v mpeg4 -c:a ac3",
		"video.mxf":     picture + "-c:v mpeg2video",
		"video.ts":      picture + "-c:v mpeg2video",
	} {
		t.Run(name, func(t *testing.T) {
			// The name says nothing of the content.
			path := save(t, "-Recording 1: 100%d.TXT", load(t, convert(t, source, name, strings.Fields(args)...)))
			whole := read(t, path, Options{})
			if whole.damage != "" || math.Abs(whole.seconds()-40) > 0.1 {
				t.Fatalf("read %.3f s of 40, with damage %q", whole.seconds(), whole.damage)
			}
			expectAt(t, original, whole.samples[39*Rate:], 39, 0.05)
			span := read(t, path, Options{Start: 31.27, End: 33})
			if len(span.samples) != 1.73*Rate {
				t.Errorf("the span has %.3f s", span.seconds())
			}
			expectAt(t, whole.samples, span.samples, 31.27, 0.05)
		})
	}
}

func TestLosslessConversionChangesNoSample(t *testing.T) {
	for _, rate := range []int{8000, 44100} {
		source := saveWAV(t, rate, babble(1, rate, 3.33), babble(2, rate, 3.33))
		want := read(t, source, Options{})
		for name, codec := range map[string]string{"a.flac": "flac", "a.wav": "pcm_s24le", "a.m4a": "alac"} {
			got := read(t, convert(t, source, name, "-c:a", codec), Options{})
			if !slices.Equal(got.samples, want.samples) || got.fingerprint.Sum != want.fingerprint.Sum {
				t.Errorf("%s at %d Hz differs from its source", codec, rate)
			}
		}
	}
}

func TestLosslessConversionKeepsEveryBitOfAMaster(t *testing.T) {
	source := convert(t, saveWAV(t, 48000, babble(1, 48000, 1)), "master.wav", "-af", "volume=0.77", "-c:a", "pcm_s24le")
	want := read(t, source, Options{}).fingerprint.Sum
	for name, codec := range map[string]string{"a.flac": "flac", "a.mka": "flac", "a.aiff": "pcm_s24be", "a.caf": "pcm_f32le"} {
		if read(t, convert(t, source, name, "-c:a", codec), Options{}).fingerprint.Sum != want {
			t.Errorf("%s in %s differs from its source", codec, name)
		}
	}
}

// transportStream encodes a part of a file, stamped from the given time on.
func transportStream(t *testing.T, source, from, to, stamp string, args ...string) []byte {
	t.Helper()
	args = append([]string{"-af", "atrim=" + from + ":" + to + ",asetpts=PTS-STARTPTS", "-output_ts_offset", stamp}, args...)
	return load(t, convert(t, source, "part.ts", args...))
}

func TestTimesStayTrueAcrossAGapInATransportStream(t *testing.T) {
	source := saveWAV(t, 48000, babble(1, 48000, 60))
	original := read(t, source, Options{}).samples
	// One gap is short, and one is past the 10 s that ffmpeg would close by itself.
	path := save(t, "gaps.ts", slices.Concat(
		transportStream(t, source, "0", "10", "500"),
		transportStream(t, source, "11", "20", "511"),
		transportStream(t, source, "45", "60", "545"),
	))
	whole := read(t, path, Options{})
	if whole.damage != "it has gaps" {
		t.Errorf("the damage is %q", whole.damage)
	}
	for _, seconds := range []float64{5, 15, 55} {
		expectAt(t, original, whole.samples[int(seconds*Rate):], seconds, 0.05)
		expectAt(t, original, read(t, path, Options{Start: seconds, Length: whole.seconds()}).samples, seconds, 0.05)
	}
	inGap := read(t, path, Options{Start: 40, End: 47}).samples
	if slices.Max(inGap[:4*Rate]) != 0 {
		t.Error("the gap is not silent")
	}
	expectAt(t, original, inGap[6*Rate:], 46, 0.05)
}

func TestPartsWithClocksOfTheirOwnFollowEachOther(t *testing.T) {
	source := saveWAV(t, 48000, babble(1, 48000, 36))
	original := read(t, source, Options{}).samples
	for name, stamps := range map[string][3]string{"back": {"500", "100", "100"}, "forward": {"100", "20000", "50000"}} {
		t.Run(name, func(t *testing.T) {
			path := save(t, "joined.ts", slices.Concat(
				transportStream(t, source, "0", "12", stamps[0]),
				transportStream(t, source, "12", "24", stamps[1]),
				transportStream(t, source, "24", "36", stamps[2]),
			))
			whole := read(t, path, Options{})
			expectAt(t, original, whole.samples[30*Rate:], 30, 0.1)
			expectAt(t, whole.samples, read(t, path, Options{Start: 30, Length: whole.seconds()}).samples, 30, 0.05)
		})
	}
}

func TestABroadcastMayChangeItsChannelLayout(t *testing.T) {
	source := saveWAV(t, 48000, babble(1, 48000, 16))
	whole := read(t, save(t, "switch.ts", slices.Concat(
		transportStream(t, source, "0", "8", "100", "-c:a", "ac3", "-ac", "2"),
		transportStream(t, source, "8", "16", "108", "-c:a", "ac3", "-ac", "6"),
	)), Options{})
	if math.Abs(whole.seconds()-16) > 0.1 {
		t.Fatalf("read %.2f s of 16", whole.seconds())
	}
	expectAt(t, read(t, source, Options{}).samples, whole.samples[12*Rate:], 12, 0.05)
}

func TestSoundThatStartsAfterThePictureKeepsItsPlace(t *testing.T) {
	source := saveWAV(t, 48000, babble(1, 48000, 12))
	path := filepath.Join(t.TempDir(), "late.ts")
	testkit.FFmpeg(t, "-itsoffset", "1", "-i", source, "-f", "lavfi", "-i", "color=size=64x48:duration=13", path)
	original := read(t, source, Options{}).samples
	expectAt(t, original, read(t, path, Options{}).samples[9*Rate:], 8, 0.05)
	expectAt(t, original, read(t, path, Options{Start: 9}).samples, 8, 0.05)
}

func TestADamagedFileIsReadAsFarAsItGoesAndFlagged(t *testing.T) {
	source := saveWAV(t, Rate, babble(1, Rate, 20))
	original := read(t, source, Options{}).samples
	for _, name := range []string{"a.mp3", "a.flac", "a.mka"} {
		data := load(t, convert(t, source, name))
		if got := read(t, save(t, name, data[:len(data)/2]), Options{}); got.damage != "it is cut short" || math.Abs(got.seconds()-10) > 1.5 {
			t.Errorf("half of %s: read %.1f s, with damage %q", name, got.seconds(), got.damage)
		}
	}
	data := load(t, convert(t, source, "a.flac"))
	clear(data[len(data)/2:][:len(data)/20])
	got := read(t, save(t, "a.flac", data), Options{})
	if got.damage == "" {
		t.Error("a hole went unnoticed")
	}
	expectAt(t, original, got.samples[18*Rate:], 18, 0.001)
}

func TestTracksAndChannelsCanBeChosen(t *testing.T) {
	voices := [][]float32{babble(1, Rate, 2), babble(2, Rate, 2), babble(3, Rate, 2)}
	stereo := saveWAV(t, Rate, voices[1], voices[2])
	path := convert(t, saveWAV(t, Rate, voices[0]), "two.mka", "-i", stereo, "-map", "0", "-map", "1", "-c:a", "flac")
	for i, options := range []Options{{Track: 1}, {Track: 2, Channel: 1}, {Track: 2, Channel: 2}} {
		if !slices.Equal(read(t, path, options).samples, voices[i]) {
			t.Errorf("%+v gave other audio", options)
		}
	}
	if !slices.Equal(read(t, stereo, Options{Track: 1, Channel: 2}).samples, voices[2]) {
		t.Error("a WAV's second channel gave other audio")
	}
	for _, file := range []string{path, stereo} {
		for _, options := range []Options{{Track: 3}, {Channel: 3}, {Channel: -1}} {
			if _, err := ReadAll(t.Context(), file, options); !errors.Is(err, ErrNoTrack) {
				t.Errorf("%s, %+v: %v", filepath.Base(file), options, err)
			}
		}
	}
}

func TestMonoTracksOfBroadcastVideoAreAllHeard(t *testing.T) {
	speech := saveWAV(t, 48000, babble(1, 48000, 8))
	path := convert(t, saveWAV(t, 48000, make([]float32, 8*48000)), "split.mxf",
		slices.Concat([]string{"-i", speech}, strings.Fields(picture+"-map 2 -map 0 -map 1 -map 0"))...)
	want := read(t, speech, Options{}).samples
	expectAt(t, want, read(t, path, Options{}).samples[Rate:], 1, 0.001)
	expectAt(t, want, read(t, path, Options{Start: 6}).samples, 6, 0.01)
}

func TestAPlaylistNeverMakesFFmpegOpenAnotherFile(t *testing.T) {
	other := convert(t, saveWAV(t, Rate, babble(1, Rate, 2)), "other.mp3")
	for name, script := range map[string]string{
		"concat.mp3": "ffconcat version 1.0\nfile other.mp3\n",
		"list.m3u8":  "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:2,\nother.mp3\n#EXT-X-ENDLIST\n",
	} {
		path := filepath.Join(filepath.Dir(other), name)
		testkit.Write(t, path, []byte(script))
		if len(testkit.FFmpeg(t, "-i", path, "-f", "s16le", "-")) == 0 {
			t.Fatalf("%s does not lead a plain ffmpeg to the other file", name)
		}
		if _, err := ReadAll(t.Context(), path, Options{}); !errors.Is(err, ErrNotAudio) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWhatIsNotAudioIsRefusedWithTheReason(t *testing.T) {
	silentFilm := filepath.Join(t.TempDir(), "film.mp4")
	testkit.FFmpeg(t, "-f", "lavfi", "-i", "color=size=64x48:duration=1", "-c:v", "mpeg4", silentFilm)
	for path, reason := range map[string]string{
		silentFilm: "no sound track",
		save(t, "notes.mp3", []byte("Running order")):  "not a recording",
		save(t, "empty.wav", nil):                      "empty",
		save(t, "cut.wav", []byte("RIFF0000WAVEfmt ")): "header",
		t.TempDir(): "not a regular file",
	} {
		_, err := ReadAll(t.Context(), path, Options{})
		if !errors.Is(err, ErrNotAudio) || !strings.Contains(err.Error(), reason) || !strings.HasPrefix(err.Error(), path+": ") {
			t.Errorf("want %q, got %v", reason, err)
		}
	}
}

func TestWithoutFFmpegTheMessageSaysHowToGetIt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := Open(t.Context(), save(t, "news.mp3", []byte("ID3 and so on")), Options{})
	if HaveFFmpeg() || !errors.Is(err, ErrNeedsFFmpeg) || !strings.Contains(err.Error(), "apt install ffmpeg") {
		t.Errorf("got %v", err)
	}
	if got := read(t, saveWAV(t, 44100, babble(1, 44100, 1)), Options{}); got.seconds() != 1 {
		t.Errorf("read %g s of a WAV", got.seconds())
	}
}

func TestTagsComeFromEveryContainer(t *testing.T) {
	source := saveWAV(t, Rate, babble(1, Rate, 1))
	want := Tags{Title: "Frühstück: 朝", Date: "1984-06-02"}
	for _, name := range []string{"a.wav", "a.mp3", "a.flac", "a.ogg", "a.m4a", "a.mka"} {
		path := convert(t, source, name, "-metadata", "title="+want.Title, "-metadata", "date="+want.Date)
		if got := read(t, path, Options{}).tags; got != want {
			t.Errorf("%s has %+v", name, got)
		}
	}
	path := convert(t, source, "a.mka", "-metadata", "creation_time=2019-03-05T07:00:00Z", "-metadata:s:a", "title=Stereo")
	if got := read(t, path, Options{}).tags; got != (Tags{Origination: "2019-03-05T07:00:00.000000Z"}) {
		t.Errorf("got %+v", got)
	}
}

func TestASpanPastTheEndIsEmpty(t *testing.T) {
	source := saveWAV(t, 44100, babble(1, 44100, 2))
	for _, path := range []string{source, convert(t, source, "a.mp3"), convert(t, source, "a.flac"), convert(t, source, "a.ts")} {
		if got := read(t, path, Options{Start: 100, End: 101}); len(got.samples) > 0 {
			t.Errorf("%s gave %g s", filepath.Base(path), got.seconds())
		}
	}
}

func TestAnInterruptedReadIsNeverTakenForTheEnd(t *testing.T) {
	source := saveWAV(t, 48000, babble(1, 48000, 60))
	for name, c := range map[string]struct {
		interrupt func(path string, cancel func()) error
		want      error
	}{
		"cancelled": {func(_ string, cancel func()) error { cancel(); return nil }, context.Canceled},
		"shortened": {func(path string, _ func()) error { return os.Truncate(path, 1000) }, ErrUnavailable},
	} {
		for _, path := range []string{convert(t, source, "a.wav"), convert(t, source, "a.flac")} {
			ctx, cancel := context.WithCancel(t.Context())
			stream, err := Open(ctx, path, Options{})
			if err != nil {
				t.Fatal(err)
			}
			if err := c.interrupt(path, cancel); err != nil {
				t.Fatal(err)
			}
			if _, err := stream.Fingerprint(); !errors.Is(err, c.want) {
				t.Errorf("%s %s: %v", name, filepath.Base(path), err)
			}
			cancel()
			stream.Close()
		}
	}
}

func TestAPanicInTheLogReaderStopsFFmpegAndFailsTheRead(t *testing.T) {
	// The output is larger than a pipe holds, so ffmpeg cannot end by itself.
	path := convert(t, saveWAV(t, 48000, babble(1, 48000, 20)), "a.flac")
	log := newFFmpegLog(path)
	// The log reader panics when it closes this channel a second time.
	close(log.described)
	d, err := startProcess(t.Context(), decoding{track: 1}.arguments(source{path: path}), log)
	if err != nil {
		t.Fatal(err)
	}
	if exit, ok := errors.AsType[*exec.ExitError](d.wait()); !ok || exit.Success() {
		t.Error("ffmpeg was not stopped")
	}
	if err := d.finish(); !errors.As(err, new(*parallel.Panic)) {
		t.Errorf("got %v", err)
	}
}
