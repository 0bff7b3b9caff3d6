package audio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"indexd/internal/parallel"
)

const (
	maxSubtitleTracks = 8
	// maxSubtitleBytes is about twice what MaxSeconds of talk take.
	maxSubtitleBytes = 16 << 20
)

// textSubtitles are ffmpeg's names for the subtitle codecs that hold text. The others hold pictures of it.
var textSubtitles = []string{"subrip", "srt", "ass", "ssa", "mov_text", "webvtt", "text", "eia_608"}

type subtitleDescription struct {
	// index counts streams of all kinds.
	index             int
	codec, language   string
	isDefault, forced bool
}

// rank is low for the track that is likeliest to have all the words. A forced one only translates foreign speech.
func (s subtitleDescription) rank() int {
	switch {
	case s.forced:
		return 2
	case s.isDefault:
		return 0
	}
	return 1
}

// SubtitleTrack is the subtitles of one track of a file.
type SubtitleTrack struct {
	// Language is as the container gives it, such as "ger", or empty.
	Language string
	// Text is SRT. Its times count from the first sample that Open delivers.
	Text []byte
}

// ReadSubtitles reads up to eight subtitle tracks that are text: the default one first, and forced ones last. A track
// that is damaged or too large is left out, and gives an error only if no other can be read.
func ReadSubtitles(ctx context.Context, path string) ([]SubtitleTrack, error) {
	// Only opening the audio tells for sure at which time stamp it starts.
	stream, err := Open(ctx, path, Options{})
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	tracks, err := stream.readSubtitles()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return tracks, nil
}

func (s *Stream) readSubtitles() (tracks []SubtitleTrack, err error) {
	info, statErr := s.file.Stat()
	path, pathErr := filepath.Abs(s.path)
	if err := cmp.Or(statErr, pathErr); err != nil {
		return nil, unavailable(err)
	}
	whole := source{file: s.file, path: path, size: info.Size(), end: info.Size()}
	wanted := slices.SortedStableFunc(slices.Values(s.track.subtitles), func(a, b subtitleDescription) int { return a.rank() - b.rank() })
	wanted = wanted[:min(len(wanted), maxSubtitleTracks)]
	// Each run reads the whole file. Side by side, they share one reading of the disk.
	texts, failures := make([][]byte, len(wanted)), make([]error, len(wanted))
	var runs sync.WaitGroup
	for i, track := range wanted {
		runs.Go(func() {
			failures[i] = parallel.Catch(func() (err error) {
				texts[i], err = extractSubtitles(s.ctx, whole, track, s.track.start)
				return err
			})
		})
	}
	runs.Wait()
	for i, failure := range failures {
		if failure == nil {
			tracks = append(tracks, SubtitleTrack{Language: wanted[i].language, Text: texts[i]})
		} else if !errors.Is(failure, ErrNotAudio) {
			return nil, failure
		}
	}
	if len(tracks) == 0 {
		return nil, cmp.Or(failures...)
	}
	return tracks, nil
}

// extractSubtitles gives one track as SRT. start is the time stamp at which the audio begins.
func extractSubtitles(ctx context.Context, from source, track subtitleDescription, start float64) ([]byte, error) {
	// Converting goes through another format, which takes some text for markup.
	codec := "srt"
	if track.codec == "subrip" {
		codec = "copy"
	}
	// SRT cannot hold negative time stamps.
	lift := math.Ceil(max(0, -start)) + farSeek
	p, err := startProcess(ctx, append(inputArguments(), "-i", from.url(), "-map", "0:"+strconv.Itoa(track.index),
		"-output_ts_offset", strconv.Itoa(int(lift)), "-c:s", codec, "-f", "srt", "-flush_packets", "1", "pipe:1"), newFFmpegLog(from.url()))
	if err != nil {
		return nil, err
	}
	defer p.stop()
	text, _ := io.ReadAll(io.LimitReader(p, maxSubtitleBytes+1)) // The process's result tells more than the pipe's.
	if len(text) > maxSubtitleBytes {
		return nil, fmt.Errorf("%w: a subtitle track is larger than %d MB", ErrNotAudio, maxSubtitleBytes>>20)
	}
	if err := cmp.Or(p.finish(), from.check()); err != nil {
		return nil, err
	}
	if p.wait() != nil {
		return nil, fmt.Errorf("%w: of a subtitle track, ffmpeg says: %s", ErrNotAudio, p.log.firstError)
	}
	return moveCues(text, start+lift), nil
}

var cueTimes = regexp.MustCompile(`(?m)^(\d+):(\d\d):(\d\d),(\d{3}) --> (\d+):(\d\d):(\d\d),(\d{3})`)

// moveCues makes the times in ffmpeg's SRT count from zero, which is in seconds. ffmpeg's own options for that would
// drop a cue that starts before the audio, or move all the cues by as much.
func moveCues(srt []byte, zero float64) []byte {
	move := func(t []string) string {
		seconds := 3600*number(t[0]) + 60*number(t[1]) + number(t[2]) + number(t[3])/1000
		ms := int64(math.Round(1000 * min(max(0, seconds-zero), MaxSeconds)))
		return fmt.Sprintf("%02d:%02d:%02d,%03d", ms/3600_000, ms/60_000%60, ms/1000%60, ms%1000)
	}
	return cueTimes.ReplaceAllFunc(srt, func(line []byte) []byte {
		m := cueTimes.FindStringSubmatch(string(line))
		start := move(m[1:5])
		return []byte(start + " --> " + max(start, move(m[5:])))
	})
}
