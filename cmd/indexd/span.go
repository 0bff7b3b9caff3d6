package main

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"indexd/internal/export"
	"indexd/internal/lists"
	"indexd/internal/timeline"
	"indexd/webui/api"
)

// span is a stretch of a recording as people type it: 90-125.5, 1:30-2:05.5 or 1:00:00-1:02:00.
type span timeline.Span

var timePattern = regexp.MustCompile(`^\d{1,6}(:[0-5]\d){0,2}(\.\d+)?$`)

func (s *span) UnmarshalText(text []byte) error {
	start, end, _ := strings.Cut(strings.ReplaceAll(string(text), "–", "-"), "-")
	start, end = strings.TrimSpace(start), strings.TrimSpace(end)
	if !timePattern.MatchString(start) || !timePattern.MatchString(end) {
		return fmt.Errorf("%q is not a span such as 90-125.5 or 1:30-2:05.5", text)
	}
	s.Start, s.End = seconds(start), seconds(end)
	if s.End <= s.Start {
		return fmt.Errorf("the span %q must end after it starts", text)
	}
	return nil
}

func seconds(time string) (total float64) {
	for part := range strings.SplitSeq(time, ":") {
		value, _ := strconv.ParseFloat(part, 64) // timePattern has checked it.
		total = total*60 + value
	}
	return total
}

func (s span) String() string { return timecode(s.Start, 1) + "-" + timecode(s.End, 1) }

func (s span) cut() api.Cut { return api.Cut(s) }

func spanOf(turn timeline.Turn) span { return span(turn.Span) }

// clock formats a duration in whole seconds.
func clock(seconds float64) string { return timecode(seconds, 0) }

func timecode(seconds float64, decimals int) string {
	scale := math.Pow10(decimals)
	whole, fraction := math.Modf(math.Round(seconds*scale) / scale)
	return export.Timecode(whole) + strconv.FormatFloat(fraction, 'f', decimals, 64)[1:]
}

// firstSpans formats only the first few spans, so that they fit in a column.
func firstSpans[T any](items []T, as func(T) span) string {
	const most = 3
	shown := lists.Map(items[:min(most, len(items))], func(item T) string { return as(item).String() })
	if len(items) > most {
		shown = append(shown, fmt.Sprintf("+%d", len(items)-most))
	}
	return strings.Join(shown, " ")
}
