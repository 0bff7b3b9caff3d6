package export

import (
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"indexd/internal/contract"
	"indexd/internal/lists"
)

// TotalsCSV writes the airtime report. The figures for the whole report are repeated in each row's last columns,
// because extra rows would be added into a column's sum.
func TotalsCSV(w io.Writer, totals *contract.Totals, filters url.Values) error {
	sheet, err := newSheet(w, totals.By, "appearances", "confirmed_seconds", "automatic_seconds", "seconds",
		"report_unidentified_seconds", "report_undated_seconds", "report_indexed_seconds",
		"report_pending_files", "report_failed_files", "speaker_id", "report_filters", "report_speaker_ids",
		"report_guessed_dates", "report_guessed_seconds", "report_overlap_seconds")
	if err != nil {
		return err
	}
	guessed := "excluded"
	if totals.GuessedIncluded {
		guessed = "included"
	}
	meant := strings.Join(lists.Map(totals.Speakers, func(s contract.SpeakerRef) string { return idCell(s.ID) }), " ")
	for _, row := range totals.Rows {
		err := sheet.Write([]string{
			textCell(row.Label), strconv.Itoa(row.Appearances),
			decimal(row.ConfirmedSeconds, 2), decimal(row.AutomaticSeconds, 2), decimal(row.Seconds, 2),
			decimal(totals.UnidentifiedSeconds, 2), decimal(totals.UndatedSeconds, 2), decimal(totals.IndexedSeconds, 2),
			strconv.Itoa(totals.Recordings.Pending), strconv.Itoa(totals.Recordings.Failed),
			idCell(row.SpeakerID), textCell(describeFilters(filters)), meant,
			guessed, decimal(totals.Guessed.Seconds, 2), decimal(totals.OverlapSeconds, 2),
		})
		if err != nil {
			return err
		}
	}
	sheet.Flush()
	return sheet.Error()
}

func idCell(id int64) string {
	if id == 0 {
		return ""
	}
	return strconv.FormatInt(id, 10)
}

// queryEscaper escapes only what would change the meaning of a URL's query, so that a person can still read it.
var queryEscaper = strings.NewReplacer("%", "%25", "&", "%26", "+", "%2B", "#", "%23", ";", "%3B")

// describeFilters writes the filters as the API takes them: from=2024-03&station=P1.
func describeFilters(filters url.Values) string {
	return strings.Join(lists.Map(slices.Sorted(maps.Keys(filters)), func(name string) string {
		return name + "=" + queryEscaper.Replace(filters.Get(name))
	}), "&")
}
