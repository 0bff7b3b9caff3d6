package audio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func expectCleanTags(t *testing.T, tags Tags) {
	t.Helper()
	for _, text := range []string{tags.Title, tags.Date, tags.Origination} {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\n") || utf8.RuneCountInString(text) > maxTagLength {
			t.Errorf("a tag reads %q", text)
		}
	}
}

func FuzzWAV(f *testing.F) {
	data := chunk("data", interleave(babble(1, 8000, 0.01)))
	f.Add(riff(formatChunk(formatInteger, 2, 44100, 24), chunk("LIST", []byte("INFO"), chunk("INAM", []byte("a"))), data))
	f.Add(riff(chunk("JUNK", []byte("odd")), formatChunk(formatInteger, 1, 8000, 8), chunk("LIST", []byte("INFO"), chunk("INAM", []byte("ab"))), data))
	f.Add(riff(chunk("bext", make([]byte, 320), []byte("2018-12-3112:40:06")), formatChunk(formatFloat, 1, 8000, 32), data, chunk("cart", make([]byte, 470))))
	f.Add(riff(formatChunk(formatMuLaw, 3, 16000, 8), data, chunk("id3 ", []byte("ID3\x03\x00\x00\x00\x00\x00\x00TIT2\x00\x00\x00\x02\x00\x00\x01a"))))
	f.Add(slices.Concat([]byte("RF64\xff\xff\xff\xffWAVE"), chunk("ds64", make([]byte, 28)), formatChunk(formatExtensible, 1, 48000, 16), data))
	f.Fuzz(func(t *testing.T, file []byte) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		header, err := readWAVHeader(bytes.NewReader(file), int64(len(file)))
		expectCleanTags(t, header.tags)
		if err != nil || header.layout.decode == nil {
			return
		}
		opened, err := header.open(bytes.NewReader(file), 0, 0)
		if errors.Is(err, ErrTooLong) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		// The library must find the same audio as our own parser did.
		if got, err := io.ReadAll(opened); err != nil || !bytes.Equal(got, file[header.offset:][:header.dataSize]) {
			t.Fatalf("read %d bytes, and the audio has %d: %v", len(got), header.dataSize, err)
		}
		opened, _ = header.open(bytes.NewReader(file), 0, 0)
		stream := newStream(t.Context(), opened, Options{}, 0)
		for stream.err == nil {
			stream.advance(true)
		}
		if slices.ContainsFunc(stream.ready, func(x float32) bool { return !(x >= -1 && x <= 1) }) {
			t.Error("a sample is out of range")
		}
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > uint64(8<<20+500*len(file)) {
			t.Errorf("%d bytes made it allocate %d", len(file), allocated)
		}
	})
}

func FuzzMatroska(f *testing.F) {
	f.Add([]byte("\xe1\x8d\x9f\x81\x01\xb5\x88\x40\xbf\x40\x00\x00\x00\x00\x00\xe7\x81\x64\xa3\x88\x81\x00\x00\x80abcd\xa3\x88\x81\x01\x00\x80abcd"), true)
	f.Fuzz(func(t *testing.T, output []byte, afterSeek bool) {
		packets := &matroskaReader{input: bufio.NewReader(bytes.NewReader(output))}
		if layout, err := packets.readHeader(afterSeek); err != nil || layout.check() != nil {
			return
		}
		laidOut := newTimeline(packets, 0, 0, afterSeek)
		if n, _ := io.CopyN(io.Discard, laidOut, 1<<20); laidOut.silence < 0 {
			t.Errorf("after %d bytes: %+v", n, laidOut)
		}
	})
}

func FuzzFFmpegLog(f *testing.F) {
	f.Add("[info] Input #0, ogg, from 'a':\n[info]   Duration: 01:02:03.04, start: -0.5, bitrate: 1\n" +
		"[info]   Stream #0:0(eng): Audio: pcm_s16le, 8000 Hz, mono\n[info]       TITLE           : a\n[info] Stream mapping:\n[mp3 @ 0x1] [error] b\n")
	f.Fuzz(func(t *testing.T, text string) {
		log := newFFmpegLog("a")
		log.read(strings.NewReader(text))
		expectCleanTags(t, log.input.tags)
	})
}
