package airdate

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// order is which of two numbers before a year is the day.
type order int

const (
	eitherOrder order = iota
	dayFirst
	monthFirst
)

const maxDateLength = 100

var (
	weekday       = regexp.MustCompile(`^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? `)
	monthThenYear = newFormat(`^(?P<month>\d\d?)[-./]` + yearPart)
	yearThenMonth = newFormat(`^` + yearPart + `[-./](?P<month>\d)`)
	shortYear     = regexp.MustCompile(`^(?:\d\d?[-./ ])?(?:\d\d?|[a-z]{3,9})[-./ ]\d\d(?: |$)`)
	circaWord     = regexp.MustCompile(`^(?:circa|ca?|about|around|approx|~)\.? ?`)
	decade        = regexp.MustCompile(`^(?:the )?(?:(?:early|mid|late)[- ])?(\d{3})(?:0['’]?s|[-x?u])\.?$`)
	dayNumber     = regexp.MustCompile(`^\d{5}(?:[.,]\d+)?$`)
	typedFormats  = slices.Concat(yearFirst, withMonthName, []dateFormat{yearLast}, monthsOnly, []dateFormat{monthThenYear, yearThenMonth, yearOnly})
)

// Parse reads a date as a person types it, or as Date.String wrote it: a decade, a year, a month, a
// day, or a day and a time. A time without an offset is in the given zone; nil means the machine's.
// It refuses what reads two ways, such as 02/06/1984.
func Parse(text string, zone *time.Location) (Date, error) {
	date, err := parse(text, cmp.Or(zone, time.Local), eitherOrder)
	if err != nil {
		return Date{}, err
	}
	return date, nil
}

// ParseWall is Parse for an end of a period that is searched. That may be in any year, and is on the
// clock of whichever station is searched, so it is returned as if in UTC.
func ParseWall(text string) (Date, error) {
	f, err := readTyped(text, eitherOrder)
	if f.offset != nil {
		err = errors.New("has a time zone; leave that out, and give the time on the station's clock")
	}
	date, dateErr := f.inAnyYear(time.UTC)
	return date, dateError(text, cmp.Or(err, dateErr))
}

// dateError makes a sentence of what is wrong with a date. Nil stays nil.
func dateError(text string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the date %.*q %w", maxDateLength, strings.TrimSpace(text), err)
}

// parse returns, along with an error, as much of the date as is certain.
func parse(text string, zone *time.Location, given order) (Date, error) {
	f, err := readTyped(text, given)
	date, dateErr := f.date(zone)
	return date, dateError(text, cmp.Or(err, dateErr))
}

func readTyped(text string, given order) (fields, error) {
	if len(text) > maxDateLength {
		return fields{}, errors.New("is too long")
	}
	// Catalogues put a date that they inferred in brackets, and a question mark after one that they doubt.
	text = strings.Trim(strings.TrimPrefix(normalize(text), "'"), "[] ")
	bare := circaWord.ReplaceAllString(text, "")
	if match := decade.FindStringSubmatch(bare); match != nil {
		tens, _ := strconv.Atoi(match[1]) // The pattern has checked it.
		return fields{year: 10 * tens, precision: Decade}, nil
	}
	f, err := readExact(weekday.ReplaceAllString(strings.TrimRight(bare, " (?)"), ""), given)
	f.circa = bare != text || strings.Contains(text, "?")
	return f, err
}

func readExact(text string, given order) (fields, error) {
	for _, s := range typedFormats {
		var f fields
		rest, ok := s.read(text, &f)
		// The time may follow without a separator only if the date has no separators either.
		if ok && f.precision == Day && rest != "" && (!isDigit(rest[0]) || s == yearFirst[0]) {
			f, rest, _ = readClock(beforeClock.ReplaceAllString(rest, ""), f, true)
		}
		if !ok || rest != "" && rest != "." {
			continue
		}
		if s != yearLast {
			return f, nil
		}
		// Where dates are written with dots, the day comes first.
		if given == eitherOrder && f.month <= 12 && strings.HasPrefix(strings.TrimLeft(text, "0123456789"), ".") {
			given = dayFirst
		}
		return f.ordered(given)
	}
	switch {
	case shortYear.MatchString(text):
		return fields{}, fmt.Errorf("%w: write the year with four digits, as in 1984-06-02", ErrAmbiguous)
	case dayNumber.MatchString(text):
		return fields{}, errors.New("looks like a spreadsheet's day number; format the column as yyyy-mm-dd")
	}
	return fields{}, errors.New("is not understood; write it like 1970s, c. 1975, 1984, 1984-06, 1984-06-02 or 1984-06-02 07:00")
}

// ordered swaps the day and the month if the month came first. The fields were read as day first.
func (f fields) ordered(given order) (fields, error) {
	switch cmp.Or(given, f.order()) {
	case monthFirst:
		f.day, f.month = f.month, f.day
	case eitherOrder:
		if f.day != f.month {
			return fields{year: f.year, precision: Year},
				fmt.Errorf("%w; write %04d-%02d-%02d or %04[2]d-%02[4]d-%02[3]d", ErrAmbiguous, f.year, f.month, f.day)
		}
	case dayFirst:
	}
	return f, nil
}

// order infers the order from the numbers: one above 12 must be the day.
func (f fields) order() order {
	switch {
	case f.day > 12:
		return dayFirst
	case f.month > 12:
		return monthFirst
	}
	return eitherOrder
}
