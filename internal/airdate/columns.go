package airdate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"indexd/internal/lists"
)

// headerRows is how many rows are searched for the header, since a title and notes may come first.
const headerRows = 20

// headings makes a pattern of each expression. A heading is matched in lower case, with a space between its words.
func headings(expressions ...string) []*regexp.Regexp {
	return lists.Map(expressions, regexp.MustCompile)
}

const (
	onAir = `(?:broadcast|air(?:ed|ing)?|tx|transmi(?:ssion|tted))`
	// dateSpelling is the dd mm yyyy of "date (dd/mm/yyyy)".
	dateSpelling = `(?: [dmy]+)*(?: hh mm(?: ss)?)?`
)

// The headings of each column, the best first.
var (
	pathHeadings = headings(`^(?:full |file ?)?path$`, `^(?:(?:audio|sound|media) )?file ?(?:name)?$`)
	dateHeadings = headings(`\b`+onAir+` ?date|\bdate (?:of |first )*`+onAir+`\b|^(?:first |on )?`+onAir+`(?: on)?`+dateSpelling+`$`,
		`^date(?: ?time| and time)?`+dateSpelling+`$`, `\bdate\b|^recorded(?: on)?$`, `\byear\b`)
	// "Time" and "air time" may be a length.
	timeHeadings  = headings(`^(?:(?:broadcast|transmission|tx|start) ?time|time of day)$`)
	titleHeadings = headings(`^title$`, `^(?:programme|program|episode|item|recording) ?title$`, anyTitle.String(), `^(?:programme|program)(?: name)?$`)
	anyTitle      = regexp.MustCompile(`\btitle\b`)

	// otherDate matches the heading of a date that is not that of the broadcast.
	otherDate = regexp.MustCompile(`\b(?:digiti[sz]|transfer|ingest|modif|updat|added|imported|scanned|copied|acqui|accession|catalogu?ed|archived|creat|birth|born|death|expir|entered)`)
	notInWord = regexp.MustCompile(`[^\pL\d]+`)
	// In a heading such as "date (dd/mm/yyyy)", the first letter gives the order.
	orderInHeading = regexp.MustCompile(`[(\[ ](?:(d)d?\W?m|mm?\W?d)`)
)

// columns has the index of each column, or -1 if it is absent.
type columns struct {
	comma                   rune
	path, date, time, title int
	count                   int
	// header is empty if there is none.
	header record
	order  order
}

func findColumns(text string) (columns, error) {
	var bare columns
	headed := false
	for _, comma := range ",;\t|" {
		seen := 0
		for r := range records(text, comma) {
			c, err := readHeader(r, comma)
			if c.path >= 0 && max(c.date, c.title) >= 0 {
				return c, err
			}
			// Under headings that are not understood, the second column need not be the broadcast date.
			if c.path >= 0 && len(r.cells) > 1 {
				headed = true
			}
			if bare.comma == 0 && isDate(r.cell(1)) {
				bare = columns{comma: comma, path: 0, date: 1, time: -1, title: 2, count: 3}
			}
			if seen++; seen == headerRows {
				break
			}
		}
	}
	if bare.comma == 0 || headed {
		return bare, errors.New("there is no header row with the columns path and date or title")
	}
	return bare, nil
}

// readHeader finds each column by its best heading. Two that are equally good are an error.
func readHeader(r record, comma rune) (c columns, err error) {
	words := make([]string, len(r.cells))
	for i, cell := range r.cells {
		words[i] = strings.TrimSpace(notInWord.ReplaceAllString(normalize(cell), " "))
		if otherDate.MatchString(words[i]) && !anyTitle.MatchString(words[i]) {
			words[i] = ""
		}
	}
	find := func(name string, patterns []*regexp.Regexp) int {
		for _, pattern := range patterns {
			first := slices.IndexFunc(words, pattern.MatchString)
			if first < 0 {
				continue
			}
			words[first] = ""
			if second := slices.IndexFunc(words, pattern.MatchString); second >= 0 {
				err = fmt.Errorf("the columns %q and %q may both be the %s; head only the right one %[3]q", r.cells[first], r.cells[second], name)
			}
			return first
		}
		return -1
	}
	c = columns{comma: comma, count: len(r.cells), header: r}
	c.path, c.title = find("path", pathHeadings), find("title", titleHeadings)
	c.time, c.date = find("broadcast time", timeHeadings), find("broadcast date", dateHeadings)
	if c.date < 0 {
		c.time = -1
	}
	c.order = headingOrder(r.cell(c.date))
	return c, err
}

func headingOrder(heading string) order {
	switch match := orderInHeading.FindStringSubmatch(normalize(heading)); {
	case match == nil:
		return eitherOrder
	case match[1] != "":
		return dayFirst
	}
	return monthFirst
}

func isDate(text string) bool {
	_, err := parse(text, time.UTC, eitherOrder)
	return err == nil || errors.Is(err, ErrAmbiguous)
}

func (c columns) uses(i int) bool { return i == c.path || i == c.date || i == c.time || i == c.title }

// unused lists the headings of the columns that are not read.
func (c columns) unused() []string {
	unused := []string{}
	for i, heading := range c.header.cells {
		if heading != "" && !c.uses(i) {
			unused = append(unused, heading)
		}
	}
	return unused
}

// checkUnused refuses a sheet that has dates only under a heading that is not understood. They would be lost.
func (c columns) checkUnused(r record) error {
	for i, heading := range c.header.cells {
		if c.date >= 0 || c.uses(i) || otherDate.MatchString(normalize(heading)) {
			continue
		}
		// Four digits alone may be a tape's number.
		if cell := r.cell(i); len(cell) > len("1984") && isDate(cell) {
			return fmt.Errorf(`the column %q holds dates; head it "date" to import them, or remove it`, heading)
		}
	}
	return nil
}
