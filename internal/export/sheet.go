package export

import (
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// byteOrderMark is what makes Excel read a CSV file as UTF-8.
const byteOrderMark = "\uFEFF"

// formulaStart matches where a spreadsheet would begin a formula: at the start of a cell, and after a semicolon, tab
// or line end, because some spreadsheets split cells there.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([\s\p{Z}"]*[-=+@＝＋－＠])`)

// newSheet starts a CSV file for spreadsheets. Users' text must go through textCell.
func newSheet(w io.Writer, header ...string) (*csv.Writer, error) {
	if _, err := io.WriteString(w, byteOrderMark); err != nil {
		return nil, err
	}
	sheet := csv.NewWriter(w)
	sheet.UseCRLF = true
	return sheet, sheet.Write(header)
}

// textCell also replaces bytes that are not UTF-8, as in a file name from an old disk. One of them would make the
// whole file unreadable.
func textCell(text string) string {
	return formulaStart.ReplaceAllString(validText(text), "$1'$2")
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func decimal(value float64, places int) string { return strconv.FormatFloat(value, 'f', places, 64) }

func yesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
