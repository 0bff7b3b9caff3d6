package audio

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"indexd/internal/testkit"
)

// streams has 20 s of sound, with the change after 9, and returns that sound too.
func streams(t *testing.T) (testkit.Streams, []float32) {
	t.Helper()
	source := saveWAV(t, 48000, babble(1, 48000, 20))
	return testkit.Streams{T: t, Source: source, Change: 9}, read(t, source, Options{}).samples
}

// expectTrueTimes checks that a file has the original at its time, and that its spans have what the whole has.
func expectTrueTimes(t *testing.T, original []float32, path string, tolerance float64, damage string) {
	t.Helper()
	whole := read(t, path, Options{})
	if whole.damage != damage || math.Abs(whole.seconds()-20) > 0.1+tolerance {
		t.Fatalf("read %.2f s of 20, with damage %q", whole.seconds(), whole.damage)
	}
	for _, seconds := range []float64{1, 7.5, 10, 18.5} {
		expectAt(t, original, whole.samples[int(seconds*Rate):], seconds, tolerance)
	}
	for _, options := range []Options{{Start: 5.5, End: 12, Length: whole.seconds()}, {Start: 16.5, End: 19, Length: whole.seconds()}, {Start: 14, End: 15}} {
		span := read(t, path, options).samples
		if want := int((options.End - options.Start) * Rate); len(span) != want {
			t.Fatalf("%+v has %d samples of %d", options, len(span), want)
		}
		expectAt(t, whole.samples, span, options.Start, 0.05)
		expectAt(t, whole.samples, span[len(span)-Rate/2:], options.End-0.5, 0.05)
	}
}

func TestAllTheSoundOfAnAwkwardFileIsAtItsTrueTime(t *testing.T) {
	type maker = testkit.Streams
	encode := func(name, arguments string) func(maker) string {
		return func(s maker) string { return s.Encode(name, arguments) }
	}
	join := func(name string, arguments ...string) func(maker) string {
		return func(s maker) string { return s.Join(name, arguments...) }
	}
	const (
		shifted = "-output_ts_offset CHANGE "
		second  = "-program st=0 -program st=1 "
	)
	s, original := streams(t)
	for name, c := range map[string]struct {
		make func(maker) string
		// tolerance allows for the padding that an encoder adds to each part.
		tolerance float64
		damage    string
	}{
		"late Opus":     {make: func(s maker) string { return s.LateClock("a.opus") }},
		"late Matroska": {make: func(s maker) string { return s.LateClock("a.mkv") }},
		"late FLV":      {make: func(s maker) string { return s.LateClock("a.flv") }},

		"MP3 rate rises":   {make: func(s maker) string { return s.RateChange("a.mp3", 22050, 44100) }, tolerance: 0.12},
		"MP3 rate falls":   {make: func(s maker) string { return s.RateChange("a.mp3", 48000, 32000) }, tolerance: 0.12},
		"AAC rate rises":   {make: func(s maker) string { return s.RateChange("a.aac", 32000, 48000) }, tolerance: 0.1},
		"AAC rate falls":   {make: func(s maker) string { return s.RateChange("a.aac", 48000, 44100) }, tolerance: 0.1},
		"LATM rate rises":  {make: func(s maker) string { return s.RateChange("a.latm", 32000, 48000) }, tolerance: 0.1},
		"rate rises in TS": {make: join("a.ts", "BEFORE -ar 32000 -output_ts_offset 100", "AFTER -output_ts_offset 109")},

		"joined MP3":           {make: join("a.mp3", "BEFORE -write_id3v1 1 -metadata title=a", "AFTER"), tolerance: 0.08},
		"chained Vorbis":       {make: join("a.ogg", "BEFORE", "AFTER")},
		"chained Opus":         {make: join("a.opus", "BEFORE", "AFTER")},
		"Ogg changes rate":     {make: join("a.ogg", "BEFORE -ar 32000", "AFTER")},
		"Ogg changes channels": {make: join("a.ogg", "BEFORE", "AFTER -ac 2")},
		"Ogg changes codec":    {make: join("a.ogg", "BEFORE", "AFTER -c:a libopus")},

		"PID changes":            {make: maker.PIDChange},
		"codec changes":          {make: maker.CodecChange},
		"PID and table change":   {make: join("a.ts", "BEFORE", "AFTER "+shifted+"-streamid 0:300 -mpegts_pmt_start_pid 99 -mpegts_service_id 7")},
		"PID changes on Blu-ray": {make: join("a.m2ts", "BEFORE -c:a ac3", "AFTER -c:a eac3 "+shifted)},
		"PID and clock change":   {make: join("a.ts", "BEFORE -output_ts_offset 900", "AFTER -streamid 0:300"), damage: damageGaps},
		"PID changes and returns": {make: join("a.ts",
			"BEFORE", "AFTER -t 4 -streamid 0:300 "+shifted, "-ss 13 ALL -output_ts_offset 13")},
		"PID changes at the wrap": {make: join("a.ts", "BEFORE -output_ts_offset 95438", "AFTER -streamid 0:300 -output_ts_offset 95447")},
		"listed PID takes over":   {make: encode("a.ts", "BEFORE -itsoffset CHANGE AFTER -map 0 -map 1")},
		"empty first PID":         {make: encode("a.ts", "ALL -map 0 -map 0 -filter:a:0 atrim=end=0")},
		"clock wraps":             {make: maker.ClockWrap},
		"clock is about to wrap":  {make: encode("a.ts", "ALL -output_ts_offset 95400")},

		"silent first programme": {make: encode("a.ts", "ALL -map 0 -map 0 -filter:a:0 volume=0 "+second)},
		"programmes take turns":  {make: func(s maker) string { return s.TwoTracks("a.ts", second) }},
		"programmes' own clocks": {make: encode("a.ts", "ALL -map 0 -map 0 -filter:a:0 asetpts=PTS+3/TB -filter:a:1 volume=0 "+second)},
		"programmes talk at once": {
			make: encode("a.ts", "ALL -map 0 -map 0 -filter:a:1 areverse "+second), damage: damageRival},
		"dubbed": {
			make:   encode("a.mka", "ALL -map 0 -map 0 -filter:a:1 areverse -c:a flac -metadata:s:0 language=nor -metadata:s:1 language=eng"),
			damage: damageRival},

		"silent first track":       {make: maker.SilentFirstTrack},
		"a track for each speaker": {make: func(s maker) string { return s.TwoTracks("a.mp4", "-ac 2 -aac_coder fast") }},
		"tracks of unlike rates":   {make: func(s maker) string { return s.TwoTracks("a.mka", "-c:a flac -ar:a:0 22050 -ac:a:1 2") }},
		"speakers' languages": {
			make: func(s maker) string {
				return s.TwoTracks("a.mka", "-c:a flac -metadata:s:0 language=nor -metadata:s:1 language=eng")
			}},
		"short first mono track":  {make: encode("a.mov", "BEFORE ALL -map 0 -map 1 -c:a pcm_s16le")},
		"short second mono track": {make: encode("a.mka", "ALL BEFORE -map 0 -map 1 -c:a pcm_s24le")},
		"late second mono track":  {make: encode("a.mka", "BEFORE -itsoffset CHANGE AFTER -map 0 -map 1 -c:a pcm_s16le")},

		"stale ADPCM": {make: func(s maker) string { return s.StaleWAV("adpcm_ms") }, damage: damageUnfinished},
		"stale MP2":   {make: func(s maker) string { return s.StaleWAV("mp2") }, damage: damageUnfinished},
	} {
		t.Run(name, func(t *testing.T) {
			s.T = t
			expectTrueTimes(t, original, c.make(s), max(0.05, c.tolerance), c.damage)
		})
	}
}

func TestAClockThatJumpsByDaysDoesNotMakeAFileTooLong(t *testing.T) {
	s, original := streams(t)
	path := s.Encode("a.mka", "ALL -af asetpts=PTS+gte(T\\,CHANGE)*400000/TB -c:a pcm_s16le")
	whole := read(t, path, Options{})
	expectAt(t, original, whole.samples[15*Rate:], 15, 0.01)
	expectAt(t, original, read(t, path, Options{Start: 15, Length: whole.seconds()}).samples, 15, 0.01)
}

func TestEachProgrammeIsReadByItsOwnClock(t *testing.T) {
	s, original := streams(t)
	together := load(t, s.TwoTracks("a.ts", "-program st=0 -program st=1"))
	for _, c := range []struct{ pid, seconds int }{{256, 500}, {257, 40000}, {256, 95435}} {
		data := slices.Clone(together)
		for p := range slices.Chunk(data, packetSize) {
			// The time stamp of a piece of audio has 33 bits in five bytes, with marker bits between them.
			if at := bytes.Index(p, []byte("\x00\x00\x01\xc0")); int(p[1])<<8|int(p[2]) == 0x4000|c.pid {
				b := p[at+9:]
				stamp := int(b[0]&14)<<29 | int(b[1])<<22 | int(b[2]>>1)<<15 | int(b[3])<<7 | int(b[4]>>1) + 90000*c.seconds
				copy(b, []byte{0x21 | byte(stamp>>29&14), byte(stamp >> 22), byte(stamp>>14) | 1, byte(stamp >> 7), byte(stamp<<1) | 1})
			}
		}
		expectTrueTimes(t, original, save(t, "a.ts", data), 0.05, "")
	}
}

func TestATrackThatAddsNothingChangesNeitherSamplesNorFingerprint(t *testing.T) {
	s, _ := streams(t)
	for name, arguments := range map[string]string{
		"silent.mkv":    "-filter:a:1 volume=0 -c:a flac",
		"two-codes.mp4": "-c:a:0 aac -aac_coder fast -c:a:1 ac3 -ac:a:1 6",
		"two-codes.ts":  "-c:a:0 mp2 -c:a:1 ac3 -ac 2",
	} {
		path := s.Encode(name, "ALL -map 0 -map 0 "+arguments)
		got, want := read(t, path, Options{}), read(t, path, Options{Track: 1})
		if !slices.Equal(got.samples, want.samples) || got.fingerprint.Sum != want.fingerprint.Sum || got.damage != "" {
			t.Errorf("%s differs from its first track, with damage %q", name, got.damage)
		}
	}
}

func TestSpeechOnASecondTrackIsHeardUnderALouderFirst(t *testing.T) {
	speech := scaled(babble(1, Rate, 8), 0.3)
	path := convert(t, saveWAV(t, Rate, tone(1000, Rate, 8)), "a.mka", "-i", saveWAV(t, Rate, speech), "-map", "0", "-map", "1", "-c:a", "flac")
	expectAt(t, speech, read(t, path, Options{}).samples[5*Rate:], 5, 0.001)
}

func TestAChosenTrackOrChannelIsReadAlone(t *testing.T) {
	s, original := streams(t)
	path := s.TwoTracks("a.mka", "-c:a flac -ac 2")
	for _, options := range []Options{{Track: 1}, {Channel: 2}} {
		if got := read(t, path, options).samples; slices.Max(got[10*Rate:]) != 0 {
			t.Errorf("%+v has the second track's sound", options)
		}
	}
	if _, err := ReadAll(t.Context(), path, Options{Channel: 3}); !errors.Is(err, ErrNoTrack) {
		t.Errorf("got %v for a third channel", err)
	}
	// Only the second part of this stream has a second channel.
	got := read(t, s.CodecChange(), Options{Channel: 2}).samples
	expectAt(t, original, got[15*Rate:], 15, 0.05)
	if slices.Max(got[:8*Rate]) != 0 {
		t.Error("a part without the channel is not silent")
	}
	if _, err := ReadAll(t.Context(), s.PIDChange(), Options{Track: 3}); !errors.Is(err, ErrNoTrack) {
		t.Errorf("got %v for a third track", err)
	}
}

func TestGarbageBetweenMP3FramesIsStillDamage(t *testing.T) {
	s, _ := streams(t)
	data := load(t, s.Join("a.mp3", "BEFORE", "AFTER"))
	clear(data[len(data)/4:][:3000])
	if got := read(t, save(t, "a.mp3", data), Options{}); got.damage == "" {
		t.Error("the hole went unnoticed")
	}
}

func TestALinkOfAChainThatCannotBeDecodedIsDamage(t *testing.T) {
	s, _ := streams(t)
	opusHeaderAlone := "OggS\x00\x02" + strings.Repeat("\x01", 21) + "\x13OpusHead\x01\x01" + strings.Repeat("\x00", 9000)
	chain := append(load(t, s.Encode("a.ogg", "ALL -c:a libvorbis")), opusHeaderAlone...)
	if got := read(t, save(t, "chain.ogg", chain), Options{}); got.damage != damageUndecodable || math.Abs(got.seconds()-20) > 0.1 {
		t.Errorf("read %.2f s, with damage %q", got.seconds(), got.damage)
	}
}

func TestFloatsAboveFullScaleAreLoweredAndNotClipped(t *testing.T) {
	sound := babble(1, Rate, 12)
	for _, gain := range []float32{8, 1 << 15, 1 << 31} {
		path := save(t, "a.wav", riff(formatChunk(formatFloat, 1, Rate, 32), chunk("data", asBytes(scaled(sound, gain)))))
		whole := read(t, path, Options{}).samples
		if like := likeness(whole, sound); like < 0.9999 || slices.Max(whole) < 0.25 {
			t.Errorf("at %g times, the likeness is %g and the peak %g", gain, like, slices.Max(whole))
		}
		if !slices.Equal(read(t, path, Options{Start: 7}).samples, whole[7*Rate:]) {
			t.Errorf("at %g times, a span differs", gain)
		}
	}
	// Here the level cannot be known in advance.
	shout := slices.Concat(sound[:6*Rate], scaled(sound[6*Rate:7*Rate], 100))
	path := convert(t, save(t, "a.wav", riff(formatChunk(formatFloat, 1, Rate, 32), chunk("data", asBytes(shout)))), "a.caf", "-c:a", "pcm_f32le")
	got := read(t, path, Options{}).samples
	for at := 0; at < len(got); at += Rate / blocksPerSecond {
		if like := likeness(got[at:][:Rate/blocksPerSecond], sound[at:]); like < 0.999 {
			t.Errorf("at sample %d, the likeness is %g", at, like)
		}
	}
}

func FuzzParts(f *testing.F) {
	f.Add(bytes.Repeat([]byte("\x47\x50\x00\x10\x00\x02\xb0\x12\x00\x01\xc1\x00\x00\xe1\x00\xf0\x00\x03\xe1\x00\xf0\x00\xd7\x86\x44\x5c"+strings.Repeat("\xff", 162)), 12))
	f.Add(bytes.Repeat([]byte("\xff\xf1\x4c\x40\x01\x1f\xfc\x00"), 300))
	f.Add([]byte("OggS\x00\x02" + strings.Repeat("\x00", 22) + "OpusHead\x01\x01" + strings.Repeat("\x00", 300) + "OggS\x00\x02" + strings.Repeat("\x01", 22) + "\x01vorbis" + strings.Repeat("\x00", 30)))
	f.Fuzz(func(t *testing.T, data []byte) {
		file := bytes.NewReader(data)
		cuts, _ := findCuts(io.NewSectionReader(file, 0, file.Size()))
		if !slices.IsSorted(cuts) || slices.ContainsFunc(cuts, func(cut int64) bool { return cut <= 0 || cut >= file.Size() }) {
			t.Errorf("%d bytes are cut at %v", len(data), cuts)
		}
		cleanlyJoined(file)
		audioOfProgramme(append(data, make([]byte, 16)...))
	})
}
