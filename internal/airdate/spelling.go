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

// spelling is one way to write a date. Its groups are named after the fields.
type spelling struct{ *regexp.Regexp }

func spell(expression string) spelling { return spelling{regexp.MustCompile(expression)} }

// Spellings that open at the start of the text. The longer come first.
var (
	yearFirst = []spelling{
		spell(`^` + yearPart + `(?P<month>\d\d)(?P<day>\d\d)`),
		spell(`^` + yearPart + `(?:[-_./]|\.? )(?P<month>\d\d?)(?:[-_./]|\.? )(?P<day>\d\d?)`),
		spell(`^` + yearPart + `[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]`),
	}
	withMonthName = []spelling{
		spell(`^` + yearPart + gap + monthName + gap + dayPart),
		spell(`^` + dayPart + `(?: of )?` + gap + monthName + gap + yearPart),
		spell(`^` + monthName + gap + dayPart + `[-_., /]{1,2}` + yearPart),
	}
	// In yearLast, "day" and "month" may be the other way round.
	yearLast   = spell(`^(?P<day>\d\d?)(?:[-_./]|\.? )(?P<month>\d\d?)(?:[-_./]|\.? )` + yearPart)
	monthsOnly = []spelling{
		spell(`^` + yearPart + `[-_./](?P<month>\d\d)`),
		spell(`^` + yearPart + gap + monthName),
		spell(`^` + monthName + gap + yearPart),
		spell(`^` + yearPart + `[年년] ?(?P<month>\d\d?)[月월]`),
	}
	yearOnly = spell(`^` + yearPart)

	clocks = []spelling{
		spell(`^(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?`),
		spell(`^(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)(?:\.?\d{3})?`),
		spell(`^(?P<hour>\d\d)(?P<minute>\d\d)h?`),
		spell(`^(?P<hour>\d\d?)h(?:(?P<minute>\d\d)(?:m(?:(?P<second>\d\d)s?)?)?)?`),
		spell(`^(?P<hour>\d\d?)\.(?P<minute>\d\d)(?:\.(?P<second>\d\d))?`),
		spell(`^(?P<hour>\d\d)-(?P<minute>\d\d)(?:-(?P<second>\d\d))?`),
		spell(`^(?P<hour>\d\d)_(?P<minute>\d\d)(?:_(?P<second>\d\d))?`),
		spell(`^(?P<hour>\d\d) (?P<minute>\d\d) (?P<second>\d\d)`),
	}
	bareHour    = spell(`^(?P<hour>\d\d?)`)
	beforeClock = regexp.MustCompile(`^(?:\.?[ _]at[ _]|[-_.,t ]{0,3})`)
	halfOfDay   = regexp.MustCompile(`^[ _]?([ap])\.?m\.?`)
	offsetPart  = regexp.MustCompile(`^(?:[ _]?(?:z|utc|gmt))?(?: ?([-+])([01]\d)(:?[0-5]\d)?)?`)
)

// read fills in the fields that the text opens with, and returns the rest.
func (s spelling) read(text string, f *fields) (rest string, ok bool) {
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

// readClock adds the time of day that the text opens with, and returns the rest. A negative offset
// is taken only if signed is set, since 0700-0800 in a name is a slot.
func readClock(text string, f fields, signed bool) (_ fields, rest string, ok bool) {
	for _, clock := range slices.Concat(clocks, []spelling{bareHour}) {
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
		if m := offsetPart.FindStringSubmatch(rest); m[0] != "" && (signed || m[1] != "-") && endsWord(rest[len(m[0]):]) {
			rest, timed.offset = rest[len(m[0]):], offsetOf(m[1], m[2], m[3])
		}
		if endsWord(rest) {
			return timed, rest, true
		}
	}
	return f, text, false
}

func offsetOf(sign, hours, minutes string) *time.Location {
	if sign == "" {
		return time.UTC
	}
	offset, _ := time.ParseDuration(sign + hours + "h0" + strings.TrimPrefix(minutes, ":") + "m") // The pattern has checked it.
	return time.FixedZone("", int(offset.Seconds()))
}

func isDigit(b byte) bool  { return b >= '0' && b <= '9' }
func isLetter(b byte) bool { return b >= 'a' && b <= 'z' }

func endsWord(rest string) bool { return rest == "" || !isDigit(rest[0]) && !isLetter(rest[0]) }

// fold evens out letter case, spaces, dashes and full-width digits.
func fold(text string) string {
	text = strings.NewReplacer("–", "-", "—", "-", "‐", "-", "−", "-").Replace(norm.NFKC.String(text))
	return strings.ToLower(strings.Join(strings.Fields(text), " "))
}
