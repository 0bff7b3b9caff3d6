package audio

import (
	"bufio"
	"cmp"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// description is what ffmpeg prints about its input. Reading it there saves a run of ffprobe,
// which costs as much as decoding a minute.
type description struct {
	container string
	// start is the time stamp at which the file begins.
	start, seconds float64
	// estimated is set if seconds comes from the bit rate.
	estimated bool
	// deep is set if a track is lossless and has more than 16 bits.
	deep  bool
	video bool
	// programmes counts those that have any stream.
	programmes int
	// tracks are in the order in which ffmpeg numbers them.
	tracks []trackDescription
	// subtitles has only the tracks that are text.
	subtitles []subtitleDescription
	tags      Tags
}

type trackDescription struct {
	// index counts streams of all kinds. id is the container's own number, such as a PID.
	index, id, programme int
	codec, language      string
	monoPCM              bool
	// late is set if the start of the file has none of its audio.
	late bool
}

// rivals reports whether two tracks are said to be of different programmes or languages.
func (t trackDescription) rivals(other trackDescription) bool {
	return t.programme != other.programme || t.language != other.language && t.language != "" && other.language != ""
}

// splitChannels reports whether the tracks are the channels of one sound, as in broadcast video files.
func (d description) splitChannels() bool {
	return len(d.tracks) > 1 && !slices.ContainsFunc(d.tracks, func(t trackDescription) bool { return !t.monoPCM })
}

// hasOwnClock reports whether a track starts with the file, but perhaps not at the file's first time stamp.
func (d description) hasOwnClock(track int) bool {
	return d.programmes > 1 && track <= len(d.tracks) && !d.tracks[track-1].late
}

// joinable is true of the formats in which files that were joined end to end make a proper file.
func (d description) joinable() bool {
	return d.container == "ogg" || d.container == "mp3" || d.container == "aac"
}

// stampsDrift is true where ffmpeg makes up the time stamps from the first frame's length, and findParts cannot tell
// where that changes.
func (d description) stampsDrift() bool { return d.container == "loas" }

// clockMayRestart is true of the containers that can be joined end to end, each part with its own clock.
func (d description) clockMayRestart() bool {
	return d.container == "mpegts" || d.container == "mpeg" || d.container == "ogg" || d.container == "flv"
}

// seekable reports whether ffmpeg's seeking leads to the right time. length is Options.Length.
func (d description) seekable(length float64) bool {
	switch {
	case d.container == "wav" || d.container == "w64":
		// ffmpeg would seek by the header's byte rate, which is rounded or wrong.
		return len(d.tracks) > 0 && !strings.HasPrefix(d.tracks[0].codec, "adpcm") && d.tracks[0].codec != "gsm_ms"
	case d.container == "ogg" && (d.estimated || d.seconds == 0 || length == 0):
		// ffmpeg finds no length for a chained file.
		return !d.estimated && d.seconds > 0
	case d.clockMayRestart():
		return length > 0 && math.Abs(d.seconds-length) <= preroll
	case length > 0 && !d.estimated && d.seconds > length+maxGap:
		// The clock jumped, and the timeline left that out.
		return false
	}
	return !d.stampsDrift()
}

// ffmpegLog parses ffmpeg's standard error. input is complete once described is closed, and the other fields
// once read has returned.
type ffmpegLog struct {
	described    chan struct{}
	url          string
	input        description
	firstError   string
	decodeErrors int
	// ignoreTags is set while the tags belong to a chapter or a picture.
	ignoreTags bool
	// programme counts the programmes that have been named, and counted is the last of them that had a stream.
	programme, counted int
	// newTrack is set if audio appeared that the description does not have, and interrupted if ffmpeg got a signal.
	newTrack, interrupted bool
}

func newFFmpegLog(url string) *ffmpegLog {
	return &ffmpegLog{url: url, described: make(chan struct{})}
}

var (
	logLine     = regexp.MustCompile(`^(?:\[[^]]*\] )*?\[(info|warning|error|fatal|panic)\] (.*)`)
	logInput    = regexp.MustCompile(`^Input #0, ([^, ]+)`)
	logDuration = regexp.MustCompile(`^  Duration: (?:(\d+):(\d\d):(\d\d\.\d+)|N/A)(?:, start: (-?\d{1,10}\.\d+))?`)
	logStream   = regexp.MustCompile(`^ +Stream #0:(\d+)(?:\[0x([0-9a-f]+)\])?(?:\(([^)]*)\))?\S*: (\w+): (.*)`)
	logCodec    = regexp.MustCompile(`^\w+`)
	logDeep     = regexp.MustCompile(`, (?:s32|s64|dbl)|^(?:pcm_|wavpack).*, flt`)
	logMonoPCM  = regexp.MustCompile(`^pcm_.*, (mono|1 channels)`)
	logTag      = regexp.MustCompile(`^    +([\w/]+) *: (.*)`)
)

func (l *ffmpegLog) read(stderr io.Reader) {
	decoding := false
	lines := bufio.NewReaderSize(stderr, 16<<10)
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		parts := logLine.FindSubmatch(line)
		if parts == nil {
			continue
		}
		switch level, text := string(parts[1]), string(parts[2]); {
		case level != "info" && level != "warning":
			l.firstError = cmp.Or(l.firstError, fieldText([]byte(strings.TrimPrefix(text, l.url+": "))))
			// Errors while probing are mostly those of a picture that starts between key frames.
			if decoding {
				l.decodeErrors++
			}
		case strings.HasPrefix(text, "Exiting normally, received signal"):
			l.interrupted = true
		case decoding:
			l.newTrack = l.newTrack || strings.HasPrefix(text, "New audio stream")
		case text == "Stream mapping:":
			decoding = true
			close(l.described)
		default:
			l.parseLine(text)
		}
	}
}

// parseLine parses one line of the input's description.
func (l *ffmpegLog) parseLine(text string) {
	input := &l.input
	if m := logInput.FindStringSubmatch(text); m != nil {
		input.container = m[1]
	} else if m := logDuration.FindStringSubmatch(text); m != nil {
		input.seconds, input.start = 3600*number(m[1])+60*number(m[2])+number(m[3]), number(m[4])
		// Outside MPEG streams, what ffmpeg calls the duration is mostly the last time stamp.
		if input.start > 0 && input.seconds > input.start && !strings.HasPrefix(input.container, "mpeg") {
			input.seconds -= input.start
		}
	} else if m := logStream.FindStringSubmatch(text); m != nil {
		id, _ := strconv.ParseInt(m[2], 16, 32)
		l.parseStream(trackDescription{index: int(number(m[1])), id: int(id), language: m[3]}, m[4], m[5])
	} else if strings.HasPrefix(text, "  Program ") {
		l.programme++
	} else if strings.HasPrefix(text, "Estimating duration from bitrate") {
		input.estimated = true
	} else if strings.HasPrefix(text, "  Chapters:") || strings.HasPrefix(text, "    Chapter #") {
		l.ignoreTags = true
	} else if m := logTag.FindStringSubmatch(text); m != nil && !l.ignoreTags {
		input.tags = input.tags.or(namedTag(m[1], fieldText([]byte(m[2]))))
	}
}

func (l *ffmpegLog) parseStream(t trackDescription, kind, details string) {
	// Only Ogg keeps a recording's tags with its stream. Elsewhere a stream's title is like "Stereo".
	l.ignoreTags = kind != "Audio" || l.input.container != "ogg"
	if l.counted != l.programme {
		l.counted = l.programme
		l.input.programmes++
	}
	if t.language == "und" {
		t.language = ""
	}
	switch kind {
	case "Audio":
		t.programme, t.codec, t.monoPCM = l.programme, logCodec.FindString(details), logMonoPCM.MatchString(details)
		t.late = !strings.Contains(details, " Hz")
		l.input.deep = l.input.deep || logDeep.MatchString(details)
		// A stream is listed under each programme that has it.
		at, listed := slices.BinarySearchFunc(l.input.tracks, t, func(a, b trackDescription) int { return a.index - b.index })
		if !listed {
			l.input.tracks = slices.Insert(l.input.tracks, at, t)
		}
	case "Subtitle":
		codec := logCodec.FindString(details)
		listed := slices.ContainsFunc(l.input.subtitles, func(s subtitleDescription) bool { return s.index == t.index })
		if slices.Contains(textSubtitles, codec) && !listed {
			l.input.subtitles = append(l.input.subtitles, subtitleDescription{
				index: t.index, codec: codec, language: t.language,
				isDefault: strings.Contains(details, "(default)"), forced: strings.Contains(details, "(forced)"),
			})
			l.input.tags.Subtitles++
		}
	case "Video":
		l.input.video = l.input.video || !strings.Contains(details, "(attached pic)")
	}
}

func namedTag(name, value string) Tags {
	switch strings.ToLower(name) {
	case "title":
		return Tags{Title: value}
	case "date", "year", "date_recorded", "wm/year":
		return Tags{Date: value}
	case "creation_time", "modification_date":
		// Programs that do not know the date write the first day of their epoch.
		if !strings.HasPrefix(value, "1970-01-01") && !strings.HasPrefix(value, "1904-01-01") && !strings.HasPrefix(value, "0") {
			return Tags{Origination: value}
		}
	}
	return Tags{}
}

// number reads digits that a pattern has matched, and gives 0 for none.
func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}
