// Package export writes searches, reports and recordings in the formats of other programs. It keeps
// nothing, so what it writes always has the current names.
package export

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"time"

	"indexd/internal/airdate"
	"indexd/internal/contract"
	"indexd/internal/folders"
)

// Hits yields every hit of a search, so that an export can stream them.
type Hits = iter.Seq2[contract.Hit, error]

// SearchCSV writes a row for each turn, and with withText a last column of its words.
func SearchCSV(w io.Writer, hits Hits, withText bool) error {
	header := []string{"speaker", "group", "station", "aired", "aired_guessed", "title", "path",
		"start", "end", "seconds", "on_air", "confidence", "confirmed", "speaker_id", "recording_id", "older_model", "text"}
	if !withText {
		header = header[:len(header)-1]
	}
	sheet, err := newSheet(w, header...)
	if err != nil {
		return err
	}
	for hit, err := range hits {
		if err != nil {
			return err
		}
		aired := ""
		if hit.Aired != nil {
			aired = *hit.Aired
		}
		shared := []string{
			textCell(hit.Speaker), textCell(hit.Group), textCell(hit.Station),
			aired, yesNo(hit.AiredGuessed), textCell(hit.Title), textCell(hit.Path),
		}
		for _, turn := range hit.Turns {
			onAir := ""
			if moment, known := OnAir(hit.Airing, turn.Start); known {
				onAir = moment.Format(time.DateTime)
			}
			err := sheet.Write(append(shared,
				decimal(turn.Start, 2), decimal(turn.End, 2), decimal(turn.End-turn.Start, 2), onAir,
				decimal(hit.Confidence, 4), yesNo(turn.Confirmed),
				strconv.FormatInt(hit.SpeakerID, 10), strconv.FormatInt(hit.RecordingID, 10),
				yesNo(hit.OlderModel && !turn.Confirmed), textCell(turn.Text))[:len(header)])
			if err != nil {
				return err
			}
		}
	}
	sheet.Flush()
	return sheet.Error()
}

// OnAir returns when a moment of a recording was broadcast, on the station's clock, which may change during the
// recording. It is known only if the airing has a time of day that is not a guess.
func OnAir(airing contract.Airing, seconds float64) (moment time.Time, known bool) {
	if airing.Aired == nil || airing.AiredGuessed {
		return time.Time{}, false
	}
	start, err := time.Parse(time.RFC3339, *airing.Aired)
	if err != nil {
		return time.Time{}, false
	}
	return airdate.OnClock(start, folders.Zone(airing.TimeZone)).Add(time.Duration(seconds * float64(time.Second))), true
}

// SearchJSON writes results, but streams hits instead of results.Hits. After an error the JSON is left unclosed, so
// that a partial export cannot be mistaken for a complete one.
func SearchJSON(w io.Writer, results *contract.Results, hits Hits) error {
	speakers, speakersErr := json.Marshal(results.Speakers)
	caveats, caveatsErr := json.Marshal(results.Caveats)
	if err := errors.Join(speakersErr, caveatsErr); err != nil {
		return err
	}
	// A bufio.Writer keeps its first error for the next Write, and for Flush.
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, `{"total":%d,"speakers":%s,%s,"hits":[`, results.Total, speakers, caveats[1:len(caveats)-1])
	encoder := json.NewEncoder(out)
	separator := ""
	for hit, err := range hits {
		if err != nil {
			return err
		}
		fmt.Fprint(out, separator)
		if err := encoder.Encode(hit); err != nil {
			return err
		}
		separator = ","
	}
	fmt.Fprintln(out, "]}")
	return out.Flush()
}
