// Package rttm reads and writes who-spoke-when annotations: RTTM and Audacity label files.
package rttm

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"indexd/internal/timeline"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Label converts a name or a file's stem to an RTTM field, which cannot contain spaces.
func Label(name string) string { return strings.Join(strings.Fields(name), "_") }

// Name undoes Label.
func Name(label string) string { return strings.ReplaceAll(label, "_", " ") }

// Write writes the turns of one recording as RTTM.
func Write(w io.Writer, recording string, turns []timeline.Turn) error {
	out := bufio.NewWriter(w)
	for _, turn := range turns {
		// Rounding both ends first keeps neighbouring turns from overlapping.
		start, end := math.Round(turn.Start*1000)/1000, math.Round(turn.End*1000)/1000
		fmt.Fprintf(out, "SPEAKER %s 1 %.3f %.3f <NA> <NA> %s <NA> <NA>\n", Label(recording), start, end-start, Label(turn.Label))
	}
	return out.Flush()
}

// Read reads the RTTM of one recording. Labels are as written.
func Read(r io.Reader) ([]timeline.Turn, error) {
	recordings, err := ReadRecordings(r)
	if len(recordings) > 1 {
		return nil, fmt.Errorf("it describes %d recordings: give each its own file", len(recordings))
	}
	for _, turns := range recordings {
		return turns, nil
	}
	return nil, err
}

// otherRecords are the kinds of line that RTTM has besides SPEAKER.
const otherRecords = " SPKR-INFO SEGMENT NOSCORE NO_RT_METADATA LEXEME NON-LEX NON-SPEECH FILLER EDIT IP SU CB A/P "

// ReadRecordings reads RTTM that may describe several recordings, by their names.
func ReadRecordings(r io.Reader) (map[string][]timeline.Turn, error) {
	recordings := map[string][]timeline.Turn{}
	err := EachLine(r, func(line string) error {
		fields := strings.Fields(line)
		kind := strings.ToUpper(fields[0])
		if strings.HasPrefix(kind, ";") || strings.HasPrefix(kind, "#") || strings.Contains(otherRecords, " "+kind+" ") {
			return nil
		}
		if kind != "SPEAKER" || len(fields) < 8 {
			return fmt.Errorf("expected SPEAKER FILE 1 START DURATION <NA> <NA> NAME, found %.60q", line)
		}
		start, err := Seconds(fields[3])
		if err != nil {
			return err
		}
		duration, err := Seconds(fields[4])
		if err != nil {
			return err
		}
		if label := speakerField(fields[7:]); duration > 0 && label != "" {
			recordings[fields[1]] = append(recordings[fields[1]], timeline.Labelled(start, start+duration, label))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return recordings, nil
}

// speakerField returns the name, even if it was typed with spaces. Up to two more fields follow it.
func speakerField(fields []string) string {
	for i, field := range fields {
		_, err := strconv.ParseFloat(field, 64)
		if strings.EqualFold(field, "<NA>") || err == nil && i > 0 && i >= len(fields)-2 {
			return strings.Join(fields[:i], " ")
		}
	}
	return strings.Join(fields, " ")
}

// ReadAudacity reads an Audacity label file. Point labels and labels with no text are left out.
func ReadAudacity(r io.Reader) ([]timeline.Turn, error) {
	var turns []timeline.Turn
	err := EachLine(r, func(line string) error {
		fields := labelFields(line)
		if fields[0] == `\` { // the frequency range of the label above
			return nil
		}
		if len(fields) < 2 || strings.Contains(fields[0], ";") || strings.Count(fields[0], ",") > 1 {
			return fmt.Errorf("expected START, END and NAME with tabs between, found %.60q", line)
		}
		start, err := Seconds(fields[0])
		if err != nil {
			return err
		}
		end, err := Seconds(fields[1])
		if err != nil {
			return err
		}
		if end < start {
			return fmt.Errorf("the label ends at %s, before its start at %s", fields[1], fields[0])
		}
		if label := strings.TrimSpace(strings.Join(fields[2:], " ")); end > start && label != "" {
			turns = append(turns, timeline.Labelled(start, end, label))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return turns, nil
}

// labelFields splits a line at its tabs, or else at spaces, and removes a spreadsheet's quotes.
func labelFields(line string) []string {
	fields := strings.Split(line, "\t")
	if len(fields) == 1 {
		return strings.Fields(line)
	}
	for i, field := range fields {
		if field = strings.TrimSpace(field); len(field) > 1 && field[0] == '"' && field[len(field)-1] == '"' {
			field = strings.ReplaceAll(field[1:len(field)-1], `""`, `"`)
		}
		fields[i] = field
	}
	return fields
}

// Seconds reads a time. It takes a decimal comma too, which Audacity writes in many locales.
func Seconds(field string) (float64, error) {
	value, err := strconv.ParseFloat(strings.Replace(field, ",", ".", 1), 64)
	if err != nil || !(value >= 0 && value < 1e9) {
		return 0, fmt.Errorf("%.30q is not a time in seconds", field)
	}
	return value, nil
}

// EachLine visits the lines that are not blank, and adds the line's number to an error.
func EachLine(r io.Reader, visit func(line string) error) error {
	text, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return err
	}
	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))) {
		number++
		if strings.ContainsAny(line, "\uFFFD\x00") {
			return fmt.Errorf("line %d is not UTF-8 text: save the file as UTF-8", number)
		}
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if err := visit(line); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return nil
}
