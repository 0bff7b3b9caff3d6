package schedule

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

var weekdays = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

// withSundayAsZero rewrites the days of the week, which are the last field. In cron, Sunday is both 0 and 7, but the
// parser knows only 0.
func withSundayAsZero(text string) string {
	fields := strings.Fields(text)
	if len(fields) < 5 {
		return text
	}
	var days []string
	for item := range strings.SplitSeq(strings.ToLower(fields[len(fields)-1]), ",") {
		days = append(days, daysOf(item)...)
	}
	fields[len(fields)-1] = strings.Join(days, ",")
	return strings.Join(fields, " ")
}

// daysOf lists the days of an item that ends with Sunday as the seventh day. Any other item is returned as it is.
func daysOf(item string) (days []string) {
	bounds, stepText, _ := strings.Cut(item, "/")
	from, to, isRange := strings.Cut(bounds, "-")
	first, last := dayNumber(from), dayNumber(cmp.Or(to, from))
	if isRange && to == "sun" && first > 0 {
		last = 7
	}
	step, err := strconv.Atoi(cmp.Or(stepText, "1"))
	if last != 7 || first < 0 || first > last || err != nil || step < 1 {
		return []string{item}
	}
	for day := first; day <= last; day += min(step, 8) {
		days = append(days, strconv.Itoa(day%7))
	}
	return days
}

// dayNumber is negative for text that is no day.
func dayNumber(text string) int {
	if number, err := strconv.Atoi(text); err == nil {
		return number
	}
	return slices.Index(weekdays, text)
}
