package airdate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// The parts of a date, as regular expressions for text in lower case.
const (
	yearPart  = `(?P<year>\d{4})`
	monthName = `(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|` +
		`sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
	dayPart = `(?P<day>\d\d?)(?:st|nd|rd|th)?`
	gap     = `[-_., /]{0,2}`
)

// dateFormat is one way to write a date. Its groups are named after the fields.
type dateFormat struct{ *regexp.Regexp }

func newFormat(expression string) dateFormat { return dateFormat{regexp.MustCompile(expression)} }

// These formats match at the start of the text. Longer ones come first.
var (
	yearFirst = []dateFormat{
		newFormat(`^` + yearPart + `(?P<month>\d\d)(?P<day>\d\d)`),
		newFormat(`^` + yearPart + `(?:[-_./]|\.? )(?P<month>\d\d?)(?:[-_./]|\.? )(?P<day>\d\d?)`),
		newFormat(`^` + yearPart + `[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]`),
	}
	withMonthName = []dateFormat{
		newFormat(`^` + yearPart + gap + monthName + gap + dayPart),
		newFormat(`^` + dayPart + `(?: of )?` + gap + monthName + gap + yearPart),
		newFormat(`^` + monthName + gap + dayPart + `[-_., /]{1,2}` + yearPart),
	}
	// In yearLast, "day" and "month" may be the other way round.
	yearLast   = newFormat(`^(?P<day>\d\d?)(?:[-_./]|\.? )(?P<month>\d\d?)(?:[-_./]|\.? )` + yearPart)
	monthsOnly = []dateFormat{
		newFormat(`^` + yearPart + `[-_./](?P<month>\d\d)`),
		newFormat(`^` + yearPart + gap + monthName),
		newFormat(`^` + monthName + gap + yearPart),
		newFormat(`^` + yearPart + `[年년] ?(?P<month>\d\d?)[月월]`),
	}
	yearOnly = newFormat(`^` + yearPart)

	clocks = []dateFormat{
		newFormat(`^(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?`),
		newFormat(`^(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)(?:\.\d{3,9}|\d{3})?`),
		newFormat(`^(?P<hour>\d\d)(?P<minute>\d\d)h?`),
		newFormat(`^(?P<hour>\d\d?)h(?:(?P<minute>\d\d)(?:m(?:(?P<second>\d\d)s?)?)?)?`),
		newFormat(`^(?P<hour>\d\d?)\.(?P<minute>\d\d)(?:\.(?P<second>\d\d))?`),
		newFormat(`^(?P<hour>\d\d)-(?P<minute>\d\d)(?:-(?P<second>\d\d))?`),
		newFormat(`^(?P<hour>\d\d)_(?P<minute>\d\d)(?:_(?P<second>\d\d))?`),
		newFormat(`^(?P<hour>\d\d) (?P<minute>\d\d) (?P<second>\d\d)`),
	}
	bareHour    = newFormat(`^(?P<hour>\d\d?)`)
	beforeClock = regexp.MustCompile(`^(?:\.?[ _]at[ _]|[-_.,t ]{0,3})`)
	halfOfDay   = regexp.MustCompile(`^[ _]?([ap])\.?m\.?`)
	// fraction is a part of a second. In file names it may follow a dash, but four digits there would be an offset.
	fraction = regexp.MustCompile(`^(?:[.,]\d+|[-_ ](?:\d{5,9}|\d{3}))(\D|$)`)
	// zoneName and zoneOffset may each follow a time, or both.
	zoneName   = regexp.MustCompile(`^(?:[ _]?z|[-_ (]{0,2}(?:utc|gmt))`)
	zoneOffset = regexp.MustCompile(`^[-_ ]?([-+])([01]?\d)(?:[-_.](00|30|45)|:?([0-5]\d))?`)
)

// read sets the fields from the start of the text, and returns the rest.
func (s dateFormat) read(text string, f *fields) (rest string, ok bool) {
	match := s.FindStringSubmatch(text)
	if match == nil {
		return text, false
	}
	for i, name := range s.SubexpNames() {
		if name != "" && match[i] != "" {
			f.set(name, match[i])
		}
	}
	return text[len(match[0]):], true
}

func (f *fields) set(name, text string) {
	value, err := strconv.Atoi(text)
	if err != nil {
		value = strings.Index("janfebmaraprmayjunjulaugsepoctnovdec", text[:min(3, len(text))])/3 + 1
	}
	precision := Time
	switch name {
	case "year":
		f.year, precision = value, Year
	case "month":
		f.month, precision = value, Month
	case "day":
		f.day, precision = value, Day
	case "hour":
		f.hour = value
	case "minute":
		f.minute = value
	case "second":
		f.second = value
	}
	f.precision = max(f.precision, precision)
}

// readClock adds the time of day at the start of the text, and returns the rest. It accepts a negative UTC offset only
// if signed is set, because 0700-0800 in a file name is a time slot.
func readClock(text string, f fields, signed bool) (_ fields, rest string, ok bool) {
	for _, clock := range slices.Concat(clocks, []dateFormat{bareHour}) {
		timed := f
		rest, ok := clock.read(text, &timed)
		if !ok {
			continue
		}
		if half := halfOfDay.FindStringSubmatch(rest); half != nil && timed.hour <= 12 && endsWord(rest[len(half[0]):]) {
			rest, timed.hour = rest[len(half[0]):], timed.hour%12
			if half[1] == "p" {
				timed.hour += 12
			}
		} else if clock == bareHour {
			continue
		}
		timed.offset, rest = readZone(rest, signed)
		if endsWord(rest) {
			return timed, rest, true
		}
	}
	return f, text, false
}

// readZone reads the zone that follows a time, if there is one, and returns the rest.
func readZone(text string, signed bool) (zone *time.Location, rest string) {
	// Digits are skipped as a fraction only if a zone follows. Otherwise they may be the time at which the file ends.
	rest, text = text, fraction.ReplaceAllString(text, "$1")
	name := zoneName.FindString(text)
	if text = text[len(name):]; name != "" && endsWord(text) {
		zone, rest = time.UTC, text
	}
	m := zoneOffset.FindStringSubmatch(text)
	if m == nil || !endsWord(text[len(m[0]):]) {
		return zone, rest
	}
	// After UTC or GMT, a number is surely an offset. After Z it is not: it may be the end of a time slot.
	named := name != "" && !strings.HasSuffix(name, "z")
	if named || name == "" && len(m[2]) == 2 && (signed || m[1] == "+") {
		offset, _ := time.ParseDuration(m[1] + m[2] + "h0" + m[3] + m[4] + "m") // The pattern has checked it.
		return time.FixedZone("", int(offset.Seconds())), text[len(m[0]):]
	}
	return zone, rest
}

func isDigit(b byte) bool  { return b >= '0' && b <= '9' }
func isLetter(b byte) bool { return b >= 'a' && b <= 'z' }

func endsWord(rest string) bool { return rest == "" || !isDigit(rest[0]) && !isLetter(rest[0]) }

// normalize removes differences in letter case, spaces, dashes and full-width digits.
func normalize(text string) string {
	text = strings.NewReplacer("–", "-", "—", "-", "‐", "-", "−", "-").Replace(norm.NFKC.String(text))
	return strings.ToLower(strings.Join(strings.Fields(text), " "))
}
