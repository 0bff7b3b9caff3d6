package testkit

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Streams makes the awkward files that loggers, receivers and screen recorders write. Each holds the sound of Source
// at its own time, so what is read from it can be compared with Source.
type Streams struct {
	T testing.TB
	// Source is an audio file, and Change is the second at which a file's coding, track or header changes.
	Source string
	Change int
}

// Encode runs ffmpeg and returns the path of the new file. In the arguments, which are split at spaces, ALL stands for
// the source as an input, BEFORE for its part before the change, and AFTER for the rest. CHANGE is the change's second.
func (s Streams) Encode(name, arguments string) string {
	s.T.Helper()
	change := fmt.Sprint(s.Change)
	inputs := map[string][]string{"ALL": {"-i", s.Source}, "BEFORE": {"-t", change, "-i", s.Source}, "AFTER": {"-ss", change, "-i", s.Source}}
	var args []string
	for word := range strings.FieldsSeq(arguments) {
		if input, ok := inputs[word]; ok {
			args = append(args, input...)
		} else {
			args = append(args, strings.ReplaceAll(word, "CHANGE", change))
		}
	}
	path := filepath.Join(s.T.TempDir(), name)
	FFmpeg(s.T, append(args, path)...)
	return path
}

// Join encodes a file for each list of arguments, and puts them end to end.
func (s Streams) Join(name string, arguments ...string) string {
	s.T.Helper()
	var data []byte
	for _, part := range arguments {
		data = append(data, s.load(s.Encode(name, part))...)
	}
	return s.save(name, data)
}

// LateClock is a capture of a live stream whose clock has run for days. The name's extension chooses the container.
func (s Streams) LateClock(name string) string {
	return s.Encode(name, "ALL -output_ts_offset 400000")
}

// RateChange is an MP3 or raw AAC file, by the name's extension, whose sample rate changes.
func (s Streams) RateChange(name string, before, after int) string {
	return s.Join(name, fmt.Sprint("BEFORE -b:a 64k -ar ", before), fmt.Sprint("AFTER -b:a 64k -ar ", after))
}

// PIDChange is a transport stream whose audio moves to another PID.
func (s Streams) PIDChange() string {
	return s.Join("pid.ts", "BEFORE -ar 48000 -streamid 0:256", "AFTER -ar 48000 -streamid 0:300 -tables_version 1 -output_ts_offset CHANGE")
}

// CodecChange is a transport stream that goes from MP2 to AAC on one PID.
func (s Streams) CodecChange() string {
	return s.Join("codec.ts", "BEFORE -ar 48000", "AFTER -c:a aac -aac_coder fast -ac 2 -tables_version 1 -output_ts_offset CHANGE")
}

// ClockWrap is a transport stream whose clock wraps around at about the change.
func (s Streams) ClockWrap() string {
	return s.Encode("wrap.ts", fmt.Sprint("ALL -ar 48000 -output_ts_offset ", 95442-s.Change))
}

// SilentFirstTrack has the sound on its second track.
func (s Streams) SilentFirstTrack() string {
	return s.Encode("silent-first.mkv", "ALL -map 0 -map 0 -filter:a:0 volume=0 -c:a flac")
}

// TwoTracks has the sound before the change on its first track, and the rest on its second. The name's extension and
// more arguments choose the container and the codec.
func (s Streams) TwoTracks(name, arguments string) string {
	return s.Encode(name, "ALL -map 0 -map 0 -filter:a:0 volume=0:enable='gte(t,CHANGE)' -filter:a:1 volume=0:enable='lt(t,CHANGE)' "+arguments)
}

// StaleWAV is a compressed WAV file whose header was last written at the change.
func (s Streams) StaleWAV(codec string) string {
	start, whole := s.load(s.Encode("a.wav", "BEFORE -ar 48000 -c:a "+codec)), s.load(s.Encode("a.wav", "ALL -ar 48000 -c:a "+codec))
	return s.save("stale.wav", slices.Concat(start, whole[len(start):]))
}

func (s Streams) load(path string) []byte {
	s.T.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		s.T.Fatal(err)
	}
	return data
}

func (s Streams) save(name string, data []byte) string {
	s.T.Helper()
	path := filepath.Join(s.T.TempDir(), name)
	Write(s.T, path, data)
	return path
}
