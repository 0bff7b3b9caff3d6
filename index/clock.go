package index

import (
	"fmt"
	"math"
	"strings"
	"time"

	"indexd/internal/airdate"
	"indexd/internal/span"
)

const day = 24 * 60 * 60 * 1000

// Clock ties a recording's time to the station's wall clock. A wall time is the milliseconds
// since 1970 that a clock on the station's wall shows, whatever its zone.
type Clock struct {
	Dated, Guessed bool
	// Start is the wall time at which the recording starts.
	Start int64
	// Days is 0 if the time of day is known. If only a decade, year, month or day is known, it is the length of that.
	Days int16
	// The wall clock jumps by ShiftMinutes at ShiftAt in the recording, for daylight saving.
	ShiftMinutes int16
	ShiftAt      int32
}

// NewClock reads a date as the catalog keeps it.
func NewClock(aired string, guessed bool, zone *time.Location, duration int64) Clock {
	date := airdate.Stored(aired)
	if date.Precision == airdate.Unknown {
		return Clock{}
	}
	if date.Precision < airdate.Time {
		period := periodOf(date)
		return Clock{Dated: true, Guessed: guessed, Start: period.Start, Days: int16(period.Length() / day)}
	}
	start := airdate.OnClock(date.Start, zone)
	_, offset := start.Zone()
	clock := Clock{Dated: true, Guessed: guessed, Start: start.UnixMilli() + int64(offset)*1000}
	_, change := start.ZoneBounds()
	if at := change.Sub(start).Milliseconds(); at > 0 && at < duration {
		_, next := change.Zone()
		clock.ShiftAt, clock.ShiftMinutes = int32(at), int16((next-offset)/60)
	}
	return clock
}

// Vague reports that the clock cannot place a turn in time for certain.
func (c Clock) Vague() bool { return !c.Dated || c.Guessed || c.Days > 0 }

// Period is the decade, year, month or day in which a recording with no time of day aired.
func (c Clock) Period() span.Span { return span.Span{Start: c.Start, End: c.Start + int64(c.Days)*day} }

// Wall is the wall time of a moment of the recording.
func (c Clock) Wall(moment int64) int64 {
	switch {
	case c.Days > 0:
		return c.Start
	case moment >= int64(c.ShiftAt):
		moment += int64(c.ShiftMinutes) * 60_000
	}
	return c.Start + moment
}

// Month is the calendar month around a wall time.
func Month(wall int64) span.Span {
	t := time.UnixMilli(wall).UTC()
	start := time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC)
	return span.Span{Start: start.UnixMilli(), End: start.AddDate(0, 1, 0).UnixMilli()}
}

// MonthName formats the month of a wall time as 2019-03.
func MonthName(wall int64) string { return time.UnixMilli(wall).UTC().Format("2006-01") }

// periodOf gives the wall times of a date in UTC. A time of day is an instant.
func periodOf(date airdate.Date) span.Span {
	return span.Span{Start: date.Start.UnixMilli(), End: date.End().UnixMilli()}
}

func parsePeriod(text string) (span.Span, error) {
	date, err := airdate.ParseWall(text)
	return periodOf(date), err
}

func parseTimeOfDay(text string) (int64, error) {
	normalized := strings.ReplaceAll(strings.TrimSpace(text), ".", ":")
	if normalized == "24:00" {
		return day, nil
	}
	for _, layout := range []string{"15", "15:04", "15:04:05"} {
		if t, err := time.Parse(layout, normalized); err == nil {
			return int64(t.Hour()*3600+t.Minute()*60+t.Second()) * 1000, nil
		}
	}
	return 0, fmt.Errorf("%.40q is not a time of day such as 07:30", text)
}

// Window is the wall times that a search covers.
type Window struct {
	Period span.Span
	// Hours is the part of each day that is covered. It ends after 24:00 if it crosses midnight.
	Hours span.Span
}

// Always is the window that filters nothing.
var Always = Window{span.Span{Start: math.MinInt64 / 4, End: math.MaxInt64 / 4}, span.Span{End: day}}

// ParseWindow reads a search's dates, which are inclusive, and times of day. Any may be empty.
func ParseWindow(from, to, timeFrom, timeTo string) (w Window, err error) {
	w = Always
	var period span.Span
	if from != "" {
		if period, err = parsePeriod(from); err != nil {
			return w, err
		}
		w.Period.Start = period.Start
	}
	if to != "" {
		if period, err = parsePeriod(to); err != nil {
			return w, err
		}
		w.Period.End = period.End
	}
	if w.Period.Length() <= 0 {
		return w, fmt.Errorf("the period ends (%s) before it starts (%s)", to, from)
	}
	if timeFrom != "" {
		if w.Hours.Start, err = parseTimeOfDay(timeFrom); err != nil {
			return w, err
		}
	}
	if timeTo != "" {
		if w.Hours.End, err = parseTimeOfDay(timeTo); err != nil {
			return w, err
		}
	}
	if w.Hours.Length() <= 0 {
		w.Hours.End += day
	}
	if w.Hours.Length() >= day {
		w.Hours = Always.Hours
	}
	return w, nil
}

// Undecided reports that a clock is too coarse to tell whether its recording lies in the window.
func (w Window) Undecided(c Clock) bool {
	if w == Always || c.Dated && c.Days == 0 {
		return false
	}
	if !c.Dated {
		return true
	}
	period := c.Period()
	shared := period.Intersect(w.Period)
	return shared.Length() > 0 && (shared != period || w.Hours != Always.Hours)
}

// Cut appends to kept those parts of a stretch of a recording that are certain to lie in the window.
func (w Window) Cut(kept span.Set, c Clock, stretch span.Span) span.Set {
	switch {
	case w == Always:
		return kept.Append(stretch)
	case w.Undecided(c):
		return kept
	case c.Days > 0:
		if c.Start < w.Period.Start || c.Start >= w.Period.End {
			return kept
		}
		return kept.Append(stretch)
	}
	shiftAt := int64(c.ShiftAt)
	for _, part := range [2]span.Span{{Start: stretch.Start, End: min(stretch.End, shiftAt)}, {Start: max(stretch.Start, shiftAt), End: stretch.End}} {
		origin := c.Wall(part.Start) - part.Start
		wall := w.Period.Intersect(span.Span{Start: origin + part.Start, End: origin + part.End})
		if wall.Length() <= 0 {
			continue
		}
		for midnight := (wall.Start/day - 2) * day; midnight < wall.End; midnight += day {
			hours := wall.Intersect(span.Span{Start: midnight + w.Hours.Start, End: midnight + w.Hours.End})
			kept = kept.Append(span.Span{Start: hours.Start - origin, End: hours.End - origin})
		}
	}
	return kept
}
