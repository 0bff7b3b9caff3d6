package export

import (
	"io"
	"strconv"

	"indexd/internal/contract"
)

// TotalsCSV writes the airtime report. The figures for the whole report are repeated in each row's last columns,
// because extra rows would be added into a column's sum.
func TotalsCSV(w io.Writer, totals *contract.Totals) error {
	sheet, err := newSheet(w, totals.By, "appearances", "confirmed_seconds", "automatic_seconds", "seconds",
		"report_unidentified_seconds", "report_undated_seconds", "report_indexed_seconds",
		"report_pending_files", "report_failed_files")
	if err != nil {
		return err
	}
	for _, row := range totals.Rows {
		err := sheet.Write([]string{
			textCell(row.Label), strconv.Itoa(row.Appearances),
			decimal(row.ConfirmedSeconds, 2), decimal(row.AutomaticSeconds, 2), decimal(row.Seconds, 2),
			decimal(totals.UnidentifiedSeconds, 2), decimal(totals.UndatedSeconds, 2), decimal(totals.IndexedSeconds, 2),
			strconv.Itoa(totals.Recordings.Pending), strconv.Itoa(totals.Recordings.Failed),
		})
		if err != nil {
			return err
		}
	}
	sheet.Flush()
	return sheet.Error()
}
