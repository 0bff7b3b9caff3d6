package airdate

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Row is one correction. An empty date or title leaves that as it is.
type Row struct {
	Line        int
	Path, Title string
	// Err says why the row cannot be used. It does not name the line.
	Err error

	date  string
	order order
}

// Date reads the row's date, in the zone of the folder that holds its file. It is zero for an empty cell.
func (r Row) Date(zone *time.Location) (Date, error) {
	if r.date == "" {
		return Date{}, nil
	}
	date, err := parse(r.date, cmp.Or(zone, time.Local), r.order)
	if err != nil {
		return Date{}, err
	}
	return date, nil
}

// headerRows is how many rows are searched for the header, since a title and notes may come first.
const headerRows = 20

var (
	pathHeading  = regexp.MustCompile(`^(?:file|path|file[ _-]?(?:path|name))$`)
	dateHeading  = regexp.MustCompile(`^(?:(?:broadcast|air)[ _-]?)?(?:date|aired)(?: ?\(.*\))?$`)
	titleHeading = regexp.MustCompile(`^title$`)
	// In a heading such as "date (dd/mm/yyyy)", the first letter gives the order.
	orderInHeading = regexp.MustCompile(`\((?:(d)d?\W?m|mm?\W?d)`)
)

// columns has the index of each column, or -1 if it is absent.
type columns struct {
	comma             rune
	path, date, title int
	count             int
	// line is the header's line number, or 0 if there is no header.
	line  int
	order order
}

// ReadCSV reads corrections as a spreadsheet saves them: columns headed path, date and title in any
// order, or those three without a header. A row that cannot be used is returned with its Err.
func ReadCSV(input io.Reader) ([]Row, error) {
	data, err := io.ReadAll(transform.NewReader(input, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	if bad := strings.IndexAny(text, "\x00"+string(utf8.RuneError)); bad >= 0 {
		return nil, fmt.Errorf(`line %d is not UTF-8 text; save the sheet as "CSV UTF-8"`, 1+strings.Count(text[:bad], "\n"))
	}
	layout, found := findColumns(text)
	if !found {
		return nil, errors.New("there is no header row with the columns path and date or title")
	}
	var rows []Row
	for record := range records(text, layout.comma) {
		if record.line > layout.line {
			rows = append(rows, layout.row(record))
		}
	}
	shared := cmp.Or(layout.order, sharedOrder(rows))
	for i := range rows {
		row := &rows[i]
		row.order = shared
		if _, err := row.Date(time.UTC); row.Err == nil && err != nil {
			row.Err = err
			if errors.Is(err, ErrAmbiguous) && yearLast.MatchString(row.date) {
				row.Err = fmt.Errorf(`%w, or head the column "date (dd/mm/yyyy)" or "date (mm/dd/yyyy)"`, err)
			}
		}
	}
	return rows, nil
}

type record struct {
	line  int
	cells []string
	err   error
}

// records yields the rows that are not empty, with their cells trimmed.
func records(text string, comma rune) iter.Seq[record] {
	return func(yield func(record) bool) {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = comma, -1, comma != '\t'
		for {
			cells, err := reader.Read()
			next := record{cells: cells}
			if failure, ok := errors.AsType[*csv.ParseError](err); ok {
				next = record{line: failure.StartLine, err: fmt.Errorf("its quotes do not pair up by line %d", failure.Line)}
			} else if err != nil {
				return
			} else {
				next.line, _ = reader.FieldPos(0)
			}
			for i, cell := range next.cells {
				next.cells[i] = strings.TrimSpace(cell)
			}
			if (next.err != nil || strings.Join(next.cells, "") != "") && !yield(next) {
				return
			}
		}
	}
}

func findColumns(text string) (columns, bool) {
	var bare columns
	for _, comma := range ",;\t|" {
		seen := 0
		for r := range records(text, comma) {
			find := func(heading *regexp.Regexp) int {
				return slices.IndexFunc(r.cells, func(cell string) bool { return heading.MatchString(normalize(cell)) })
			}
			c := columns{comma: comma, path: find(pathHeading), date: find(dateHeading), title: find(titleHeading), count: len(r.cells), line: r.line}
			if c.path >= 0 && max(c.date, c.title) >= 0 {
				c.order = headingOrder(r.cell(c.date))
				return c, true
			}
			if _, err := parse(r.cell(1), time.UTC, eitherOrder); bare.comma == 0 && (err == nil || errors.Is(err, ErrAmbiguous)) {
				bare = columns{comma: comma, path: 0, date: 1, title: 2, count: 3}
			}
			if seen++; seen == headerRows {
				break
			}
		}
	}
	return bare, bare.comma != 0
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

func (r record) cell(i int) string {
	if i < 0 || i >= len(r.cells) {
		return ""
	}
	return r.cells[i]
}

func (c columns) row(r record) Row {
	row := Row{Line: r.line, Path: r.cell(c.path), Title: strings.Join(strings.Fields(r.cell(c.title)), " "), date: r.cell(c.date), Err: r.err}
	switch {
	case r.err != nil:
	case strings.Join(r.cells[min(c.count, len(r.cells)):], "") != "":
		row.Err = fmt.Errorf("it has more than %d cells; put a cell that holds %q in quotes", c.count, c.comma)
	case row.Path == "":
		row.Err = errors.New("it has no path")
	}
	return row
}

// sharedOrder infers the order of day and month from a column's unambiguous dates, since a spreadsheet writes all
// dates alike. If both orders occur, it returns eitherOrder.
func sharedOrder(rows []Row) order {
	shown := eitherOrder
	for _, row := range rows {
		var f fields
		if _, ok := yearLast.read(row.date, &f); !ok || f.order() == eitherOrder {
			continue
		}
		if shown != eitherOrder && shown != f.order() {
			return eitherOrder
		}
		shown = f.order()
	}
	return shown
}
