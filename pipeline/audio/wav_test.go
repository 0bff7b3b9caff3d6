package audio

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"indexd/internal/testkit"
)

// native decodes a file at its own rate, with the channels interleaved.
func native(t *testing.T, path string) (samples []float32, l layout) {
	t.Helper()
	stream, err := Open(t.Context(), path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	for err == nil {
		var planes [][]float32
		planes, err = stream.decodeBlock()
		for i := range planes[0] {
			for _, plane := range planes {
				samples = append(samples, plane[i])
			}
		}
	}
	return samples, stream.track.layout
}

// expectedOf asks a reader that is right about the file.
func expectedOf(t *testing.T, path string) (samples []float32, rate int) {
	t.Helper()
	name := filepath.Base(path)
	switch {
	case strings.Contains(name, "24bit-4byte"):
		// Neither reader knows these. The values are their bytes, read as 24 bits at the bottom of 32.
		return scaled([]float32{-96, 23052, 8388607, -8360672}, 1.0/(1<<23)), 48000
	case bytes.HasPrefix(load(t, path), []byte("RIFX")):
		if twin := strings.NewReplacer("-be-1ch", "-le-1ch", "float-be", "float-le").Replace(path); twin != path {
			return expectedOf(t, twin)
		}
		rate, _ = strconv.Atoi(strings.TrimSpace(string(testkit.Run(t, "soxi", "-r", path))))
		return floats(testkit.Run(t, "sox", path, "-t", "f32", "-")), rate
	}
	decoded := testkit.FFmpeg(t, "-i", path, "-c:a", "pcm_f32le", "-f", "wav", "-")
	_, data, _ := bytes.Cut(decoded, []byte("data\xff\xff\xff\xff"))
	return floats(data), int(le.Uint32(decoded[24:]))
}

// agree allows for the rounding of floats, and of lossy formats to 16 bits.
func agree(got, want []float32, l layout) bool {
	return slices.EqualFunc(got, want, func(a, b float32) bool {
		return math.Abs(float64(a-b)) < 1e-6 || l.width == 2 && math.Abs(float64(a-max(-1, min(1, b)))) <= 1.0/(1<<15)
	})
}

func TestEveryOrdinaryFileIsReadWithTheRightLengthAndSamples(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testkit.Shared(t, "formats"), "*", "*"))
	if err != nil || len(paths) < 50 {
		t.Fatalf("found %d files: %v", len(paths), err)
	}
	dates := map[string]string{
		"rect_24bit_bext.wav": "2017-04-13 18:09:42", "32bitIEEE-16kHz-bext-mono.wav": "2017-10-22 18:01:52", "test_bwf.wav": "2013-11-08",
		"A101_3.WAV": "2018-12-31 12:40:06", "umid.wav": "2020-01-05 07:56:18", "wavinfo_Test_Project_-_Audio_-_Mono.wav": "2022-12-02 10:21:06",
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, rate := expectedOf(t, path)
			got, layout := native(t, path)
			if layout.rate != rate || len(got) != len(want) || len(want) == 0 || !agree(got, want, layout) {
				t.Fatalf("got %d samples at %d Hz, want %d at %d Hz", len(got), layout.rate, len(want), rate)
			}
			whole := read(t, path, Options{})
			if seconds := float64(len(want)/layout.channels) / float64(rate); math.Abs(whole.seconds()-seconds) > 1.0/Rate {
				t.Errorf("the stream has %g s of %g", whole.seconds(), seconds)
			}
			if date, known := dates[filepath.Base(path)]; known && whole.tags.Origination != date {
				t.Errorf("its tags are %+v", whole.tags)
			}
			if cut := filepath.Base(path) == "bext_rf64.wav"; cut != (whole.damage != "") {
				t.Errorf("its damage is %q", whole.damage)
			}
			t.Log(whole.tags)
		})
	}
}

func TestAWrongSizeLosesNoAudioAndAddsNone(t *testing.T) {
	sound := babble(1, Rate, 2)
	data, format := interleave(sound), formatChunk(formatInteger, 1, Rate, 16)
	sized := func(size uint32, rest ...[]byte) []byte {
		return slices.Concat(le.AppendUint32(riff(format, []byte("data")), size), slices.Concat(rest...))
	}
	info := chunk("LIST", []byte("INFO"), chunk("INAM", bytes.Repeat([]byte("x"), 5000)))
	ds64 := func(size int) []byte {
		return chunk("ds64", make([]byte, 8), le.AppendUint64(nil, uint64(size)), make([]byte, 12))
	}
	long := func(size int) []byte {
		return slices.Concat([]byte("BW64\xff\xff\xff\xffWAVE"), ds64(size), format, []byte("data\xff\xff\xff\xff"), data)
	}
	for name, c := range map[string]struct {
		file    []byte
		samples int
		damage  string
	}{
		"zero":             {sized(0, data), len(sound), "never finished"},
		"all ones":         {sized(math.MaxUint32, data), len(sound), "never finished"},
		"stale":            {sized(Rate, data), len(sound), "never finished"},
		"cut in a sample":  {sized(uint32(len(data)), data[:Rate+1]), Rate / 2, "cut short"},
		"tags follow":      {sized(uint32(len(data)), data, info), len(sound), ""},
		"tags cut short":   {sized(uint32(len(data)), data, info[:4500]), len(sound), ""},
		"ID3v1 follows":    {sized(uint32(len(data)), data, []byte("TAG"), make([]byte, 125)), len(sound), ""},
		"truly empty":      {sized(0, info), 0, ""},
		"unpadded chunk":   {riff(format, chunk("note", []byte("odd"))[:11], chunk("data", data)), len(sound), ""},
		"format at end":    {riff(chunk("data", data), format), len(sound), ""},
		"BW64":             {long(len(data)), len(sound), ""},
		"BW64 of size 0":   {long(0), len(sound), "never finished"},
		"false size in it": {riff(format, chunk("LIST", []byte("INFOINAM\xff\xff\xff\xffx")), chunk("data", data)), len(sound), ""},
	} {
		got := read(t, save(t, "a.wav", c.file), Options{})
		if !slices.Equal(got.samples, sound[:c.samples]) || !strings.Contains(got.damage, c.damage) || c.damage == "" && got.damage != "" {
			t.Errorf("%s: %d samples, with damage %q", name, len(got.samples), got.damage)
		}
	}
}

func TestTheLibraryReadsOnlyPlainPCMWithACorrectHeader(t *testing.T) {
	format, data := formatChunk(formatInteger, 2, 48000, 24), chunk("data", make([]byte, 600))
	info := func(entry []byte) []byte { return chunk("LIST", []byte("INFO"), entry) }
	for name, c := range map[string]struct {
		file      []byte
		irregular bool
	}{
		"our own":           {EncodeWAV(make([]float32, 100)), false},
		"Broadcast WAV":     {riff(chunk("bext", make([]byte, 603)), format, data), false},
		"tags first":        {riff(format, info(chunk("INAM", []byte("News"))), data), false},
		"any tags last":     {riff(format, data, info([]byte("INAM\xff\xff\xff\xff"))), false},
		"a false tag size":  {riff(format, info([]byte("INAM\xff\xff\xff\xff")), data), true},
		"an odd tag size":   {riff(format, info(chunk("INAM", []byte("odd"))), data), true},
		"an unpadded chunk": {riff(format, chunk("note", []byte("odd"))[:11], data), true},
		"float":             {riff(formatChunk(formatFloat, 1, Rate, 32), data), true},
		"cut short":         {riff(format, data)[:100], true},
	} {
		if header, err := readWAVHeader(bytes.NewReader(c.file), int64(len(c.file))); err != nil || header.irregular != c.irregular {
			t.Errorf("%s: irregular is %t, with error %v", name, header.irregular, err)
		}
	}
}

// sparseWAV is a long file of silence that takes no room, with a sound at its end.
func sparseWAV(t *testing.T, header []byte, size int64, end []byte) string {
	t.Helper()
	path := save(t, "long.wav", header)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		_, err = file.WriteAt(end, int64(len(header))+size-int64(len(end)))
	}
	if err := errors.Join(err, file.Close()); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestASpanAtTheEndOfTwoDaysIsFoundAtOnce(t *testing.T) {
	const seconds, size = 48 * 3600, 48 * 3600 * Rate * 2
	sound, format := babble(1, Rate, 2), formatChunk(formatInteger, 1, Rate, 16)
	ds64 := chunk("ds64", make([]byte, 8), le.AppendUint64(nil, size), make([]byte, 12))
	for name, header := range map[string][]byte{
		"RF64":         slices.Concat([]byte("RF64\xff\xff\xff\xffWAVE"), ds64, format, []byte("data\xff\xff\xff\xff")),
		"wrapped size": le.AppendUint32(riff(format, []byte("data")), size%(1<<32)),
	} {
		got := read(t, sparseWAV(t, header, size, interleave(sound)), Options{Start: seconds - 1.5})
		if !slices.Equal(got.samples, sound[Rate/2:]) || got.expected != 1.5 {
			t.Errorf("%s: read %g s, and expected %g", name, got.seconds(), got.expected)
		}
	}
	tooLong := sparseWAV(t, riff(format, chunk("data")), (MaxSeconds+1)*Rate*2, []byte{0})
	if _, err := Open(t.Context(), tooLong, Options{}); !errors.Is(err, ErrTooLong) {
		t.Errorf("got %v", err)
	}
}

func TestSpansJoinIntoTheWhole(t *testing.T) {
	for _, rate := range []int{8000, Rate, 44100} {
		path := saveWAV(t, rate, babble(1, rate, 5))
		var joined []float32
		for _, span := range [][2]float64{{0, 1}, {1, 2.05}, {2.05, 2.0625}, {2.0625, 3.7}, {3.7, 99}} {
			part, err := ReadAll(t.Context(), path, Options{Start: span[0], End: span[1]})
			if err != nil {
				t.Fatal(err)
			}
			joined = append(joined, part...)
		}
		if !slices.Equal(joined, read(t, path, Options{}).samples) {
			t.Errorf("at %d Hz the spans differ from the whole", rate)
		}
	}
}

func TestFloatsThatAreNoSamplesDoNoHarm(t *testing.T) {
	sound := tone(440, 48000, 1)
	sound[100], sound[200], sound[300], sound[400] = float32(math.NaN()), float32(math.Inf(1)), 1e30, 50
	got := read(t, save(t, "a.wav", riff(formatChunk(formatFloat, 1, 48000, 32), chunk("data", asBytes(sound)))), Options{}).samples
	if slices.ContainsFunc(got, func(x float32) bool { return !(x >= -1 && x <= 1) }) || likeness(got, tone(440, Rate, 1)) < 0.99 {
		t.Error("the tone did not come through")
	}
}

func TestTagsInChunks(t *testing.T) {
	bext := chunk("bext", make([]byte, 320), []byte("2018:12:3112.40.06"), make([]byte, 264))
	cart := func(start string) []byte {
		return chunk("cart", []byte("0101Evening News"), make([]byte, 436), []byte(start), make([]byte, 100))
	}
	frame := func(id, text string) []byte {
		return append([]byte(id+"\x00\x00\x00"), append([]byte{byte(len(text)), 0, 0}, text...)...)
	}
	id3 := func(version byte, frames ...[]byte) []byte {
		return chunk("id3 ", []byte{'I', 'D', '3', version, 0, 0, 0, 0, 0, 0}, slices.Concat(frames...))
	}
	for want, chunks := range map[Tags][][]byte{
		{Origination: "2018-12-31 12:40:06"}:                        {bext},
		{Title: "Evening News", Origination: "2019-03-05 18:00:00"}: {bext, cart("2019/03/0518:00:00")},
		{Title: "Evening News", Origination: "2018-12-31 12:40:06"}: {cart("1900/01/0100:00:00"), bext},
		{Title: "Café", Date: "1984"}:                               {chunk("LIST", []byte("INFO"), chunk("INAM", []byte("Caf\xe9\x00")), chunk("ICRD", []byte("1984")))},
		{Title: "Zoë", Date: "1984-06-02 07:00"}: {
			id3(3, frame("TIT2", "\x01\xff\xfeZ\x00o\x00\xeb\x00"), frame("TYER", "\x001984"), frame("TDAT", "\x000206"), frame("TIME", "\x000700")),
		},
		{Title: "朝", Date: "1984-06"}: {id3(4, frame("TIT2", "\x03朝\x00"), frame("TDRC", "\x031984-06"))},
	} {
		file := riff(formatChunk(formatInteger, 1, Rate, 16), chunk("data", make([]byte, 100)), slices.Concat(chunks...))
		if got := read(t, save(t, "a.wav", file), Options{}).tags; got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestWrittenFilesReadBackExactly(t *testing.T) {
	sound := append(babble(1, Rate, 1), -1)
	path := filepath.Join(t.TempDir(), "a.wav")
	if err := WriteFile(path, sound); err != nil {
		t.Fatal(err)
	}
	for _, samples := range [][]float32{nil, sound[:1], sound} {
		stored := riff(formatChunk(formatInteger, 1, Rate, 16), chunk("data", AppendPCM(nil, samples)))
		if !bytes.Equal(EncodeWAV(samples), stored) || !bytes.Equal(WAVHeader(int64(len(samples))), stored[:WAVHeaderSize]) {
			t.Errorf("%d samples are not written as stored samples are", len(samples))
		}
	}
	if !slices.Equal(read(t, path, Options{}).samples, sound) {
		t.Error("the samples changed")
	}
	if got := AppendPCM(nil, []float32{1, -2}); string(got) != "\xff\x7f\x00\x80" {
		t.Errorf("full scale became %x", got)
	}
}

func TestAMissingFileMayComeBackAndAWrongSpanIsRefused(t *testing.T) {
	_, err := Open(t.Context(), filepath.Join(t.TempDir(), "a.wav"), Options{})
	if !errors.Is(err, ErrUnavailable) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	path := saveWAV(t, Rate, babble(1, Rate, 1))
	for _, options := range []Options{{Start: -1}, {Start: 2, End: 1}, {Start: math.NaN()}, {End: math.NaN()}, {Start: math.Inf(1)}} {
		if _, err := ReadAll(t.Context(), path, options); err == nil {
			t.Errorf("%+v was taken", options)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	const seconds = 60
	source := saveWAV(b, 48000, babble(1, 48000, seconds), babble(2, 48000, seconds))
	for name, args := range map[string]string{
		"16kHz-16bit-mono.wav": "-ar 16000 -ac 1", "44kHz-16bit-stereo.wav": "-ar 44100", "48kHz-24bit-stereo.wav": "-c:a pcm_s24le", "192kbps.mp3": "-b:a 192k",
	} {
		b.Run(name, func(b *testing.B) {
			path, buffer := convert(b, source, name, strings.Fields(args)...), make([]float32, Rate)
			for b.Loop() {
				stream, err := Open(b.Context(), path, Options{})
				if err != nil {
					b.Fatal(err)
				}
				for err == nil {
					_, err = stream.Read(buffer)
				}
				stream.Close()
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N)/seconds, "ms/audio-s")
		})
	}
}
