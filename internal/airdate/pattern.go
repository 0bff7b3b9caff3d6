package airdate

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// patternParts are the directives of strftime that a folder's pattern may use.
var patternParts = map[string]string{
	"%Y": yearPart, "%y": `(?P<shortYear>\d\d)`,
	"%m": `(?P<month>\d\d)`, "%-m": `(?P<month>\d\d?)`, "%b": monthName, "%B": monthName,
	"%d": `(?P<day>\d\d)`, "%-d": `(?P<day>\d\d?)`, "%j": `(?P<dayOfYear>\d{3})`,
	"%H": `(?P<hour>\d\d)`, "%-H": `(?P<hour>\d\d?)`, "%M": `(?P<minute>\d\d)`, "%S": `(?P<second>\d\d)`,
	"%s": `(?P<unix>\d{9,10})`, "%%": "%", "*": `[^/]*?`, "?": `[^/]`,
}

const maxPatternLength = 200

var patternToken = regexp.MustCompile(`(?s)%-?.?|[*?]|[^%*?]+`)

// pattern is a folder's own date format, such as %d%m%y_%H%M.
type pattern struct{ *regexp.Regexp }

func compilePattern(text string) (pattern, error) {
	if len(text) > maxPatternLength {
		return pattern{}, fmt.Errorf("the date pattern is longer than %d characters", maxPatternLength)
	}
	var expression strings.Builder
	for _, token := range patternToken.FindAllString(text, -1) {
		part, known := patternParts[token]
		switch {
		case known:
		case token[0] == '%':
			return pattern{}, fmt.Errorf("the date pattern %q has %s, and only %%Y %%y %%m %%b %%d %%j %%H %%M %%S and %%s are known", text, token)
		default:
			part = regexp.QuoteMeta(strings.ToLower(norm.NFKC.String(token)))
		}
		expression.WriteString(part)
	}
	// The date may not be part of a longer number.
	compiled, err := regexp.Compile(`(?:^|\D)` + expression.String() + `(?:\D|$)`)
	if err != nil {
		return pattern{}, fmt.Errorf("the date pattern %q: %w", text, err)
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return compiled.SubexpIndex(name) >= 0 })
	}
	given := []bool{has("year", "shortYear", "unix"), has("month", "dayOfYear"), has("day", "dayOfYear"), has("hour"), has("minute"), has("second")}
	if first := slices.Index(given, false); first == 0 || first > 0 && slices.Contains(given[first:], true) {
		return pattern{}, fmt.Errorf("the date pattern %q needs the year and every part down to its smallest, as in %%d.%%m.%%Y_%%H%%M", text)
	}
	return pattern{compiled}, nil
}

// find gives the date of the last match in a path that is a real date.
func (p pattern) find(file string, zone *time.Location) Date {
	if p.Regexp == nil {
		return Date{}
	}
	for _, match := range slices.Backward(p.FindAllStringSubmatch(strings.ToLower(norm.NFKC.String(pathTail(file))), -1)) {
		if date := p.read(match, zone); date.Precision > Unknown {
			return date
		}
	}
	return Date{}
}

func (p pattern) read(match []string, zone *time.Location) Date {
	var f fields
	dayOfYear := -1
	for i, name := range p.SubexpNames() {
		value, _ := strconv.Atoi(match[i]) // Only the groups of digits are used below.
		switch name {
		case "":
		case "unix":
			return Date{Start: time.Unix(int64(value), 0).In(zone), Precision: Time}
		case "shortYear":
			// Choose the century that gives the latest year up to next year.
			latest := time.Now().Year() + 1
			f.set("year", strconv.Itoa(latest-(latest-value)%100))
		case "dayOfYear":
			dayOfYear = value
		default:
			f.set(name, match[i])
		}
	}
	if dayOfYear >= 0 {
		day := time.Date(f.year, 1, dayOfYear, 0, 0, 0, 0, time.UTC)
		if day.Year() != f.year {
			return Date{}
		}
		f.month, f.day, f.precision = int(day.Month()), day.Day(), max(f.precision, Day)
	}
	date, _ := f.date(zone) // An ambiguous time still gives the day.
	return date
}
