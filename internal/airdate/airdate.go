// Package airdate works out when a recording was broadcast, and how well that is known.
package airdate

import (
	"errors"
	"fmt"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files.
)

// FirstYear is the earliest year of a date.
const FirstYear = 1900

// Precision is how much of a date is known. A greater value is more precise.
type Precision int

// The precisions.
const (
	Unknown Precision = iota
	Decade
	Year
	Month
	Day
	Time
)

func (p Precision) String() string {
	return [...]string{"unknown", "decade", "year", "month", "day", "time"}[p]
}

// Date is a decade, a year, a month, a day or a moment. The zero value is not known.
type Date struct {
	// Start is when the period begins, in the zone where it was broadcast.
	Start     time.Time
	Precision Precision
	// Circa marks a date that a person gave as approximate.
	Circa bool
}

// CircaPrefix starts the text of an approximate date.
const CircaPrefix = "c. "

// String is 1970s, c. 1975, 1984, 1984-06, 1984-06-02 or 1984-06-02T07:00:00+01:00, and empty if the
// date is not known. Parse reads it back.
func (d Date) String() string {
	text := d.Start.Format(layouts[d.Precision])
	if d.Circa {
		return CircaPrefix + text
	}
	return text
}

var layouts = [...]string{Decade: "2006s", Year: "2006", Month: "2006-01", Day: time.DateOnly, Time: time.RFC3339}

// Stored reads back what String wrote for a date that is not approximate, much faster than Parse. A
// date with no time of day is in UTC.
func Stored(text string) Date {
	precision := PrecisionOf(text)
	start, err := time.Parse(layouts[precision], text)
	if err != nil {
		return Date{}
	}
	return Date{Start: start, Precision: precision}
}

// PrecisionOf tells the precision of a stored date by its length.
func PrecisionOf(stored string) Precision {
	for precision, layout := range layouts[:Time] {
		if len(stored) == len(layout) {
			return Precision(precision)
		}
	}
	return Time
}

// PeriodsAround lists those of the month, the year and the decade of a stored date that are less precise than it.
func PeriodsAround(stored string) (periods []string) {
	date := Stored(stored)
	for precision := min(date.Precision-1, Month); precision > Unknown; precision-- {
		periods = append(periods, date.coarsened(precision).String())
	}
	return periods
}

// End is when the period is over. A time of day is an instant, and ends as it starts.
func (d Date) End() time.Time {
	length := [...]struct{ years, months, days int }{Decade: {years: 10}, Year: {years: 1}, Month: {months: 1}, Day: {days: 1}, Time: {}}[d.Precision]
	return d.Start.AddDate(length.years, length.months, length.days)
}

// OnClock puts a moment in a station's zone, so that later moments follow its changes of clock. One that a person
// wrote with another offset keeps that offset.
func OnClock(moment time.Time, zone *time.Location) time.Time {
	_, written := moment.Zone()
	if _, offset := moment.In(zone).Zone(); offset != written {
		zone = time.FixedZone("", written)
	}
	return moment.In(zone)
}

// startOfDay returns the first moment of a day, also in zones where the clocks go forward at midnight.
func startOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if start.Hour() > 12 {
		_, start = start.ZoneBounds()
	}
	return start
}

// refines reports whether d lies within other and is more precise.
func (d Date) refines(other Date) bool {
	return d.Precision > other.Precision && d.coarsened(other.Precision).String() == other.String()
}

func (d Date) coarsened(precision Precision) Date {
	if precision >= d.Precision {
		return d
	}
	year, month, day := d.Start.Date()
	switch precision {
	case Unknown:
		return Date{}
	case Decade:
		year, month, day = year-year%10, 1, 1
	case Year:
		month, day = 1, 1
	case Month:
		day = 1
	default:
	}
	return Date{Start: startOfDay(year, month, day, d.Start.Location()), Precision: precision}
}

// common returns the most precise date that contains both a and b, if they share a year.
func common(a, b Date) Date {
	for precision := min(a.Precision, b.Precision); precision >= Year; precision-- {
		if a.coarsened(precision).String() == b.coarsened(precision).String() {
			return a.coarsened(precision)
		}
	}
	return Date{}
}

// ErrAmbiguous is wrapped by the error for a date that can be read in two ways.
var ErrAmbiguous = errors.New("reads two ways")

// fields are a date as it was written.
type fields struct {
	year, month, day, hour, minute, second int
	precision                              Precision
	// offset is set if the text gave one.
	offset *time.Location
	circa  bool
}

// date checks the fields against the calendar and the zone. With an error, it still returns as much
// as is certain: the day, for a time that the clocks skipped or passed twice.
func (f fields) date(zone *time.Location) (Date, error) {
	if f.year < FirstYear || f.year > 2199 {
		return Date{}, fmt.Errorf("is not between the years %d and 2199", FirstYear)
	}
	return f.inAnyYear(zone)
}

func (f fields) inAnyYear(zone *time.Location) (Date, error) {
	if f.precision < Day {
		f.day = 1
	}
	if f.precision < Month {
		f.month = 1
	}
	if _, month, day := time.Date(f.year, time.Month(f.month), f.day, 0, 0, 0, 0, time.UTC).Date(); int(month) != f.month || day != f.day {
		return Date{}, errors.New("is not a day of the calendar")
	}
	whole := Date{startOfDay(f.year, time.Month(f.month), f.day, zone), min(f.precision, Day), f.circa}
	if f.precision < Time {
		return whole, nil
	}
	if f.hour > 23 || f.minute > 59 || f.second > 59 {
		return whole, errors.New("has no such time of day")
	}
	if f.offset != nil {
		zone = f.offset
	}
	moment := time.Date(f.year, time.Month(f.month), f.day, f.hour, f.minute, f.second, 0, zone)
	if moment.Hour() != f.hour || moment.Minute() != f.minute {
		return whole, fmt.Errorf("was skipped when the clocks went forward in %s", zone)
	}
	for _, shift := range []time.Duration{-time.Hour, -30 * time.Minute, 30 * time.Minute, time.Hour} {
		if moment.Add(shift).Format(time.DateTime) == moment.Format(time.DateTime) {
			return whole, fmt.Errorf("%w, as the clocks went back in %s; add its offset, as in %s", ErrAmbiguous, zone, moment.Format(time.RFC3339))
		}
	}
	return Date{moment, Time, f.circa}, nil
}
