package airdate

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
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

// Sheet is a CSV file of corrections.
type Sheet struct {
	Rows []Row
	// DateColumn and TitleColumn are the headings that were read, and Unused the others. A file with
	// no header has none.
	DateColumn, TitleColumn string
	Unused                  []string
}

// ReadCSV reads corrections as a spreadsheet saves them: columns headed path, date and title in any
// order, or those three without a header. A row that cannot be used is returned with its Err.
func ReadCSV(input io.Reader) (*Sheet, error) {
	data, err := io.ReadAll(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return nil, fmt.Errorf(`line %d is not UTF-8 text; save the sheet as "CSV UTF-8"`, i+1)
		}
	}
	layout, err := findColumns(text)
	if err != nil {
		return nil, err
	}
	var rows []Row
	for record := range records(text, layout.comma) {
		if record.line <= layout.header.line {
			continue
		}
		if err := layout.checkUnused(record); err != nil {
			return nil, err
		}
		rows = append(rows, layout.row(record))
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
	return &Sheet{Rows: rows, DateColumn: layout.header.cell(layout.date), TitleColumn: layout.header.cell(layout.title), Unused: layout.unused()}, nil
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

func (r record) cell(i int) string {
	if i < 0 || i >= len(r.cells) {
		return ""
	}
	return r.cells[i]
}

func (c columns) row(r record) Row {
	row := Row{Line: r.line, Path: r.cell(c.path), Title: strings.Join(strings.Fields(r.cell(c.title)), " "), date: r.cell(c.date), Err: r.err}
	if timed := row.date + " " + r.cell(c.time); c.time >= 0 && isDate(timed) {
		row.date = strings.TrimSpace(timed)
	}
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
