package audio

import (
	"bufio"
	"cmp"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// description is what ffmpeg prints about its input. Reading it there saves a run of ffprobe,
// which costs as much as decoding a minute.
type description struct {
	// codec is that of the first track.
	container, codec string
	// start is the time stamp at which the file begins.
	start, seconds float64
	// estimated is set if seconds comes from the bit rate.
	estimated bool
	// deep is set if a track is lossless and has more than 16 bits.
	deep            bool
	video           bool
	tracks, monoPCM int
	tags            Tags
}

// splitChannels reports whether the tracks are the channels of one sound, as in broadcast video files.
func (d description) splitChannels() bool {
	return d.tracks > 1 && d.tracks == d.monoPCM && d.tracks <= 64
}

// clockMayRestart is true of the containers that can be joined end to end, each part with its own clock.
func (d description) clockMayRestart() bool {
	return d.container == "mpegts" || d.container == "mpeg" || d.container == "ogg" || d.container == "flv"
}

// seeksByByteRate is true where ffmpeg would seek by the header's byte rate, which is rounded or wrong.
func (d description) seeksByByteRate() bool {
	return (d.container == "wav" || d.container == "w64") && (strings.HasPrefix(d.codec, "adpcm") || d.codec == "gsm_ms")
}

// ffmpegLog parses ffmpeg's standard error. input is complete once described is closed, and the other fields
// once read has returned.
type ffmpegLog struct {
	described    chan struct{}
	path         string
	input        description
	firstError   string
	decodeErrors int
	// ignoreTags is set while the tags belong to a chapter or a picture.
	ignoreTags bool
}

func newFFmpegLog(path string) *ffmpegLog {
	return &ffmpegLog{path: path, described: make(chan struct{})}
}

var (
	logLine     = regexp.MustCompile(`^(?:\[[^]]*\] )*?\[(info|warning|error|fatal|panic)\] (.*)`)
	logInput    = regexp.MustCompile(`^Input #0, ([^, ]+)`)
	logDuration = regexp.MustCompile(`^  Duration: (?:(\d+):(\d\d):(\d\d\.\d+)|N/A)(?:, start: (-?\d{1,10}\.\d+))?`)
	logStream   = regexp.MustCompile(`^ +Stream #0:\d+\S*: (\w+): (.*)`)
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
			l.firstError = cmp.Or(l.firstError, fieldText([]byte(strings.TrimPrefix(text, "file:"+l.path+": "))))
			// Errors while probing are mostly those of a picture that starts between key frames.
			if decoding {
				l.decodeErrors++
			}
		case decoding:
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
	} else if m := logStream.FindStringSubmatch(text); m != nil {
		l.parseStream(m[1], m[2])
	} else if strings.HasPrefix(text, "Estimating duration from bitrate") {
		input.estimated = true
	} else if strings.HasPrefix(text, "  Chapters:") || strings.HasPrefix(text, "    Chapter #") {
		l.ignoreTags = true
	} else if m := logTag.FindStringSubmatch(text); m != nil && !l.ignoreTags {
		input.tags = input.tags.or(namedTag(m[1], fieldText([]byte(m[2]))))
	}
}

func (l *ffmpegLog) parseStream(kind, details string) {
	// Only Ogg keeps a recording's tags with its stream. Elsewhere a stream's title is like "Stereo".
	l.ignoreTags = kind != "Audio" || l.input.container != "ogg"
	switch kind {
	case "Audio":
		l.input.tracks++
		l.input.deep = l.input.deep || logDeep.MatchString(details)
		l.input.codec = cmp.Or(l.input.codec, logCodec.FindString(details))
		if logMonoPCM.MatchString(details) {
			l.input.monoPCM++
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
