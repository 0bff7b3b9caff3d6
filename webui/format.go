package webui

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"indexd/internal/airdate"
	"indexd/internal/lists"
	"indexd/internal/timeline"
)

// length formats a duration in its two largest units. No-break spaces keep it on one line.
func length(seconds float64) string {
	whole := int64(math.Round(seconds))
	var text string
	switch minutes := (whole + 30) / 60; {
	case seconds > 0 && seconds < 0.95:
		text = fmt.Sprintf("%.1f s", seconds)
	case whole < 60:
		text = fmt.Sprintf("%d s", whole)
	case whole < 3600:
		text = strings.TrimSuffix(fmt.Sprintf("%d min %d s", whole/60, whole%60), " 0 s")
	default:
		text = strings.TrimSuffix(fmt.Sprintf("%s h %d min", humanize.Comma(minutes/60), minutes%60), " 0 min")
	}
	return strings.ReplaceAll(text, " ", "\u00a0")
}

func number(n int) string { return humanize.Comma(int64(n)) }

func megabytes(bytes int) int { return (bytes + 500_000) / 1_000_000 }

// count is a number with a noun whose plural takes an s.
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func percent(part, whole float64) string {
	if whole <= 0 {
		return "0%"
	}
	return fmt.Sprintf("%.1f%%", 100*part/whole)
}

// seconds formats a time for a URL or a script.
func seconds(value float64) string {
	return strconv.FormatFloat(math.Round(value*1000)/1000, 'f', -1, 64)
}

// spanList is spans as the player reads them: "1.5-9,20-31".
func spanList(spans ...timeline.Span) string {
	return strings.Join(lists.Map(spans, func(s timeline.Span) string { return seconds(s.Start) + "-" + seconds(s.End) }), ",")
}

func spansOf(turns []timeline.Turn) []timeline.Span {
	return lists.Map(turns, func(turn timeline.Turn) timeline.Span { return turn.Span })
}

// dateLayouts pair the API's layout for each precision of a broadcast date with the layout on the pages.
var dateLayouts = [][2]string{
	{time.RFC3339, "Mon 2 Jan 2006, 15:04"},
	{time.DateOnly, "Mon 2 Jan 2006"},
	{"2006-01", "January 2006"},
}

// date formats a broadcast date as precisely as it is known, in the station's time zone.
func date(aired string) string {
	for _, layout := range dateLayouts {
		if moment, err := time.Parse(layout[0], aired); err == nil {
			return moment.Format(layout[1])
		}
	}
	return aired
}

var dateSources = map[airdate.Source]string{
	airdate.FromCorrection: "corrected by a person",
	airdate.FromPattern:    "from the file's name",
	airdate.FromName:       "from the file's or folder's name",
	airdate.FromTag:        "from the file's tags",
	airdate.FromChunk:      "when the file was made",
	airdate.FromFileTime:   "when the file was last changed",
}

// clock formats the time of an event in the daemon, in the machine's time zone.
func clock(moment time.Time) string { return moment.Local().Format("2 Jan 2006, 15:04") }

// sentence gives an error message a capital letter and a full stop.
func sentence(message string) string {
	first, _, _ := strings.Cut(message, " ")
	if first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" && first != "ffmpeg" && first != "indexd" {
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	return strings.TrimSuffix(message, ".") + "."
}
