package subtitles

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/asticode/go-astisub"

	"indexd/internal/span"
)

const (
	exampleTimes = "00:01:02,500 --> 00:01:04,000"
	// maxHours is the length of the longest recording.
	maxHours = 72

	// clockTime captures hours, minutes and seconds, and then the fraction in one of its two forms.
	clockTime = `(?:(\d{1,4}):)?([0-5]?\d):([0-5]?\d)(?:[.,] ?(\d{1,3})\d*|:(\d{3}))?`
	// Word processors turn the arrow's hyphens into a dash.
	arrow = `\s*(?:[-–—]+ ?>|→)\s*`
)

var (
	// timesLine allows the cue's number before the times, and its settings after them.
	timesLine = regexp.MustCompile(`^(?:\d+\s+)?` + clockTime + arrow + clockTime + `(?:\s+[\w-]+:\S+)*$`)
	// nearTimes matches a line that is meant to give times, whether or not it is right.
	nearTimes = regexp.MustCompile(`^(?:\d+\s+)?-?\d+:\d\S*` + arrow + `|-->\s*\d+:\d\d[:.,]|^\d+:\d\d:\d\d[,.]\d|^[\d.,]{5,}\s*-->`)
)

func looksLikeTimes(line string) bool {
	return strings.ContainsAny(line, ":>") && (timesLine.MatchString(line) || nearTimes.MatchString(line))
}

func badTimes(line string) error {
	return fmt.Errorf("%.80q is not a start and an end such as %s", line, exampleTimes)
}

// readTimes reads the line that opens a cue. found is false for a line of text.
func readTimes(line string) (times span.Span, found bool, err error) {
	if !looksLikeTimes(line) {
		return times, false, nil
	}
	m := timesLine.FindStringSubmatch(line)
	if m == nil {
		return times, false, badTimes(line)
	}
	// The library gets one spelling, since it accepts 99 seconds and panics if the end is missing.
	tidy := func(t []string) string {
		return fmt.Sprintf("%s:%s:%s,%s", cmp.Or(t[0], "0"), t[1], t[2], cmp.Or(t[3], t[4], "0"))
	}
	read, err := astisub.ReadFromSRT(strings.NewReader(tidy(m[1:6]) + " --> " + tidy(m[6:11])))
	if err != nil {
		return times, false, badTimes(line)
	}
	times = span.Span{Start: read.Items[0].StartAt.Milliseconds(), End: read.Items[0].EndAt.Milliseconds()}
	switch {
	case max(times.Start, times.End) > maxHours*3600_000:
		return times, false, fmt.Errorf("%.80q is past %d hours, which is longer than a recording can be", line, maxHours)
	case times.End < times.Start:
		return times, false, fmt.Errorf("%.80q ends before it starts", line)
	}
	return times, true, nil
}
