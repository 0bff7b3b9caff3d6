package export_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"indexd/internal/contract"
	"indexd/internal/export"
	"indexd/internal/refusal"
	"indexd/internal/testkit"
	"indexd/pipeline/audio"
)

func openClip(t *testing.T, media contract.Media, start, end float64) *export.Clip {
	t.Helper()
	clip, err := export.OpenClip(t.Context(), media, start, end)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { clip.Close() })
	return clip
}

// beepAt reads on from a second of a clip, as after a player's seek, and says when it gets loud.
func beepAt(t *testing.T, clip *export.Clip, from float64) float64 {
	t.Helper()
	if _, err := clip.Seek(audio.WAVHeaderSize+int64(from*audio.Rate)*audio.WAVSampleSize, io.SeekStart); err != nil {
		t.Fatal(err)
	}
	samples := make([]int16, 2*audio.Rate)
	if err := binary.Read(clip, binary.LittleEndian, samples); err != nil {
		t.Fatal(err)
	}
	loud := slices.IndexFunc(samples, func(x int16) bool { return x > 1<<13 })
	if loud < 0 {
		t.Fatalf("no beep in the two seconds from %g s", from)
	}
	return from + float64(loud)/audio.Rate
}

func TestPlaybackStartsAtTheTrueTimeInEveryFormat(t *testing.T) {
	// Noise and then silence make a variable bit rate vary, which is what misleads a browser's seek.
	const sound = "aevalsrc='if(lt(t,20),0.1*random(0),0.8*between(t,41.3,41.8)*sin(2*PI*700*t))':s=32000:d=45"
	dir := t.TempDir()
	formats := map[string]string{
		"variable.mp3":  "-q:a 5 -write_xing 0 -compression_level 9",
		"layer2.mp2":    "",
		"layer2.wav":    "-c:a mp2",
		"rf64.wav":      "-rf64 always -c:a pcm_s24le",
		"lossless.flac": "",
		"stream.ts":     "-c:a mp2",
		"aac.m4a":       "-aac_coder fast",
		"voice.opus":    "-compression_level 0",
	}
	args := []string{"-f", "lavfi", "-i", sound}
	for name, options := range formats {
		args = append(append(args, strings.Fields(options)...), filepath.Join(dir, name))
	}
	testkit.FFmpeg(t, args...)
	for name := range formats {
		t.Run(name, func(t *testing.T) {
			media := contract.Media{Path: filepath.Join(dir, name), Duration: 45}
			direct, sought := 40.55+beepAt(t, openClip(t, media, 40.55, 44), 0), 3+beepAt(t, openClip(t, media, 3, 0), 37.7)
			if math.Abs(direct-41.3) > 0.1 || math.Abs(sought-41.3) > 0.1 {
				t.Errorf("the beep at 41.3 s is heard at %.3f s, and after a seek at %.3f s", direct, sought)
			}
		})
	}
}

func TestPlaybackAtTheEndOfADay(t *testing.T) {
	const day, beep = 24 * 3600, 24*3600 - 5
	path := filepath.Join(t.TempDir(), "log.wav")
	testkit.Write(t, path, audio.WAVHeader(day*audio.Rate))
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	// The rest of the file is a hole, which takes no room.
	_, err = file.WriteAt(audio.AppendPCM(nil, []float32{0.9}), audio.WAVHeaderSize+beep*audio.Rate*audio.WAVSampleSize)
	if err := errors.Join(err, file.Truncate(audio.WAVHeaderSize+day*audio.Rate*audio.WAVSampleSize), file.Close()); err != nil {
		t.Fatal(err)
	}
	if got := beepAt(t, openClip(t, contract.Media{Path: path, Duration: day}, 0, 0), beep-1); got != beep {
		t.Errorf("the beep at %d s is heard at %f s", beep, got)
	}
}

func ramp(t *testing.T) (contract.Media, []float32) {
	t.Helper()
	samples := make([]float32, 3*audio.Rate)
	for i := range samples {
		samples[i] = float32(i%30011) / (1 << 15)
	}
	media := contract.Media{Path: filepath.Join(t.TempDir(), "ramp.wav"), Duration: 3}
	if err := audio.WriteFile(media.Path, samples); err != nil {
		t.Fatal(err)
	}
	return media, samples
}

func TestAnyRangeOfAClipIsThatOfTheWAVFile(t *testing.T) {
	media, samples := ramp(t)
	var want bytes.Buffer
	if _, err := want.Write(audio.EncodeWAV(samples[audio.Rate/2:])); err != nil {
		t.Fatal(err)
	}
	clip := openClip(t, media, 0.5, 99)
	if whole, err := io.ReadAll(clip); err != nil || !bytes.Equal(whole, want.Bytes()) {
		t.Fatalf("the whole clip has %d bytes, want %d: %v", len(whole), want.Len(), err)
	}
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, want.Len()-1).Draw(t, "from")
		got := make([]byte, rapid.IntRange(1, want.Len()-from).Draw(t, "length"))
		if _, err := clip.ReadAt(got, int64(from)); err != nil || !bytes.Equal(got, want.Bytes()[from:from+len(got)]) {
			t.Fatalf("the bytes differ: %v", err)
		}
	})
}

func TestClipsThatCannotBePlayedAreRefused(t *testing.T) {
	media, _ := ramp(t)
	for _, span := range [][2]float64{{-1, 2}, {2, 1}, {3, 0}, {1, 1.00001}, {math.NaN(), 2}, {0, math.NaN()}} {
		if _, err := export.OpenClip(t.Context(), media, span[0], span[1]); !errors.Is(err, refusal.ErrInvalid) {
			t.Errorf("%v: %v", span, err)
		}
	}
	media.Path += ".gone"
	if _, err := export.OpenClip(t.Context(), media, 0, 0); !errors.Is(err, refusal.ErrOffline) {
		t.Errorf("a file that is gone: %v", err)
	}
}
