package airdate

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// pathDate is a date in a path.
type pathDate struct {
	Date
	// start and end are byte offsets in the path. depth is the number of slashes before end.
	start, end, depth int
}

var (
	nameFormats  = slices.Concat(yearFirst, withMonthName, []dateFormat{yearLast}, monthsOnly, []dateFormat{yearOnly})
	attachedHour = newFormat(`^(?P<hour>\d\d)`)
	// numberLabel matches a final word, such as "tape", after which four digits are a number and not a year.
	numberLabel = regexp.MustCompile(`(?:(?:^|[^a-z])(?:tape|reel|cassette|disc|disk|cd|box|no|nr|ep|episode|track|take|part|file|clip|item|id|ref|rec|cart)|#)[-_. ]*$`)
	// yearRangeEnd matches the rest of a range of years, such as the "-85" of 1984-85.
	yearRangeEnd = regexp.MustCompile(`^ ?- ?\d\d(?:\d\d)?(?:\D|$)`)
	// zoneBefore matches a zone that stands before the date, as in Zoom's GMT20190305-070000.
	zoneBefore = regexp.MustCompile(`(?:^|[^a-z])(?:utc|gmt)[-_ ]?$`)
	extension  = regexp.MustCompile(`\.\d?[a-z][a-z0-9]{0,3}$`)
)

// maxPathLength bounds the search, whose time grows with the square of the length.
const maxPathLength = 1024

func pathTail(file string) string { return file[max(0, len(file)-maxPathLength):] }

// stem normalizes a path and drops its extension.
func stem(file string) string { return extension.ReplaceAllString(normalize(file), "") }

// fromNames finds the date in a path. The innermost name that has one decides, and a year alone counts only if there
// is no more precise date. Such a year is weak unless the name starts with it: "Remembering 1914" was not broadcast in
// 1914.
func fromNames(file string, zone *time.Location) (date Date, weak bool) {
	text := stem(pathTail(file))
	var all []pathDate
	for i := 0; i < len(text); i++ {
		if s, ok := dateAt(text, i, zone); ok {
			all = append(all, s)
			i = s.end - 1
		}
	}
	if slices.ContainsFunc(all, func(s pathDate) bool { return s.Precision > Year }) {
		all = slices.DeleteFunc(all, func(s pathDate) bool { return s.Precision == Year && s.end-s.start == len("1984") })
	}
	if len(all) == 0 {
		return Date{}, false
	}
	innermost := slices.IndexFunc(all, func(s pathDate) bool { return s.depth == all[len(all)-1].depth })
	first := all[innermost]
	date = first.Date
	for _, other := range all[innermost+1:] {
		// A second time soon after the first is when the recording ended.
		if after := other.Start.Sub(first.Start); first.Precision < Time || other.Precision < Time || after < 0 || after > 48*time.Hour {
			date = combine(date, other.Date)
		}
	}
	for _, outer := range all[:innermost] {
		if outer.refines(date) && date.Precision > Unknown {
			date = outer.Date
		}
	}
	if date.Precision == Day && first.depth < strings.Count(text, "/") {
		date = withClockOf(path.Base(text), date, zone)
	}
	return date, date.Precision == Year && first.end-first.start == len("1984") && first.start > 0 && text[first.start-1] != '/'
}

// combine returns the date for a name that contains two dates.
func combine(a, b Date) Date {
	switch {
	case a.refines(b):
		return a
	case a.Precision > Unknown && b.refines(a):
		return b
	}
	return common(a, b)
}

// dateAt reads a date that starts at text[i].
func dateAt(text string, i int, zone *time.Location) (pathDate, bool) {
	if i > 0 && (isDigit(text[i-1]) && isDigit(text[i]) || isLetter(text[i-1]) && isLetter(text[i])) || endsWord(text[i:]) {
		return pathDate{}, false
	}
	for _, s := range nameFormats {
		var f fields
		rest, ok := s.read(text[i:], &f)
		if !ok || !plausible(s, text[:i], text[i:len(text)-len(rest)], rest) {
			continue
		}
		if f.precision == Day {
			if f, rest, ok = withClock(f, rest, s == yearFirst[0]); !ok {
				continue
			}
		}
		if f.offset == nil && zoneBefore.MatchString(text[:i]) {
			f.offset = time.UTC
		}
		if s == yearLast {
			f, _ = f.ordered(eitherOrder) // An ambiguous date still gives the year.
		}
		if date, _ := f.date(zone); date.Precision > Unknown && !inFuture(date) {
			end := len(text) - len(rest)
			return pathDate{Date: inZone(date, zone), start: i, end: end, depth: strings.Count(text[:end], "/")}, true
		}
	}
	return pathDate{}, false
}

// plausible rejects numbers that only look like dates.
func plausible(s dateFormat, before, match, after string) bool {
	switch {
	case s == yearFirst[1]:
		// Within one name, both separators must be the same. Across folders, the month and day must have two digits or
		// be folders too.
		separators := strings.FieldsFunc(match, func(r rune) bool { return r >= '0' && r <= '9' })
		if !strings.Contains(match, "/") {
			return separators[0] == separators[1]
		}
		return len(match) == len("1984/06/02") || strings.HasPrefix(after, "/")
	case s == yearLast:
		return !strings.Contains(match, "/")
	case slices.Contains(monthsOnly, s):
		// In 1984/01.wav, 01 is a track number.
		return endsWord(after) && (!strings.Contains(match, "/") || strings.Contains(after, "/"))
	case s == yearOnly:
		return endsWord(after) && (before == "" || endsWord(before[len(before)-1:])) &&
			!numberLabel.MatchString(before) && !yearRangeEnd.MatchString(after) && !yearBefore.MatchString(before)
	}
	return true
}

var yearBefore = regexp.MustCompile(`(?:19|20)\d\d ?- ?$`)

// withClock adds the time of day that follows a date. It fails if digits follow directly that are not a time.
func withClock(f fields, rest string, compact bool) (fields, string, bool) {
	digitFollows := rest != "" && isDigit(rest[0])
	if digitFollows && !compact {
		return f, rest, false
	}
	clock := beforeClock.ReplaceAllString(rest, "")
	iso := strings.HasPrefix(rest, "t") && len(clock) > 5 && (isDigit(clock[4]) || clock[5] == ':')
	if timed, after, ok := readClock(clock, f, iso); ok && isClock(timed, clock[:len(clock)-len(after)], after) {
		return timed, after, true
	}
	if timed := f; digitFollows || strings.HasPrefix(rest, "t") {
		if after, ok := attachedHour.read(clock, &timed); ok && endsWord(after) && timed.hour < 24 {
			return timed, after, true
		}
	}
	return f, rest, !digitFollows
}

var (
	serialNumber = regexp.MustCompile(`^00\d\d$`)
	withMillis   = regexp.MustCompile(`^\d{9}(?:\D|$)`)
	restOfDay    = regexp.MustCompile(`^[-_.]\d\d[-_.]\d\d(?:\D|$)`)
)

// isClock rejects serial numbers such as 0001, and a year that starts a second date.
func isClock(f fields, match, after string) bool {
	if serialNumber.MatchString(match) && f.minute%15 != 0 || len(match) == 4 && restOfDay.MatchString(after) {
		return false
	}
	var second fields
	if _, ok := yearFirst[0].read(match, &second); ok && !withMillis.MatchString(match) {
		return false
	}
	return f.hour < 24 && f.minute < 60 && f.second < 60
}

// withClockOf adds the time in a file's name to the day that its folder gives.
func withClockOf(name string, day Date, zone *time.Location) Date {
	f := fields{year: day.Start.Year(), month: int(day.Start.Month()), day: day.Start.Day()}
	for i := range len(name) {
		if i > 0 && !endsWord(name[i-1:]) || numberLabel.MatchString(name[:i]) {
			continue
		}
		if timed, after, ok := readClock(name[i:], f, false); ok && isClock(timed, name[i:len(name)-len(after)], after) {
			date, _ := timed.date(zone) // An ambiguous time still gives the day.
			return inZone(date, zone)
		}
	}
	return day
}

// inZone converts a time with its own UTC offset to the station's time zone.
func inZone(date Date, zone *time.Location) Date {
	date.Start = date.Start.In(zone)
	return date
}

// inFuture reports whether a date is more than a year away. Programmes may be made ahead of their broadcast.
func inFuture(date Date) bool { return date.Start.After(time.Now().AddDate(1, 0, 0)) }
