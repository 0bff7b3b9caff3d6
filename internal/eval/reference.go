package eval

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"indexd/internal/rttm"
	"indexd/internal/timeline"
)

// Reference is a recording and its ground-truth annotations.
type Reference struct {
	Name  string
	Audio string
	// Turns may overlap.
	Turns   []timeline.Turn
	Regions []Region
}

// Region describes the sound of a span. Words are in lower case, and empty if not known.
type Region struct {
	timeline.Span
	// Class is "speech", "music" or a word for other sound. Sex is "f" or "m", and Band "wide" or "narrow".
	Class, Sex, Band string
	// Condition is "music" for speech over music.
	Condition string
}

// notAudio are the kinds of file that often share a recording's name.
var notAudio = strings.Fields(".rttm .tsv .csv .txt .uem .lab .json .xml .srt .vtt .eaf .textgrid .md5 .pdf .jpg .jpeg .png")

// ReadSet reads each NAME.rttm of a folder, with the audio of that name and NAME.tsv if there is one.
func ReadSet(dir string) ([]*Reference, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var set []*Reference
	annotations, sounds := map[[2]string]string{}, map[string][]string{}
	for _, entry := range entries {
		if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		path, extension := filepath.Join(dir, entry.Name()), filepath.Ext(entry.Name())
		name, extension := strings.TrimSuffix(entry.Name(), extension), strings.ToLower(extension)
		if !slices.Contains(notAudio, extension) {
			sounds[name] = append(sounds[name], path)
		}
		annotations[[2]string{name, extension}] = path
		if extension == ".rttm" {
			set = append(set, &Reference{Name: name})
		}
	}
	turns := 0
	for _, r := range set {
		turnsPath, regionsPath := annotations[[2]string{r.Name, ".rttm"}], annotations[[2]string{r.Name, ".tsv"}]
		switch found := sounds[r.Name]; len(found) {
		case 0:
			return nil, fmt.Errorf("%s: no recording of the same name lies beside it", turnsPath)
		case 1:
			r.Audio = found[0]
		default:
			return nil, fmt.Errorf("%s: its recording may be %s: keep one of them in the folder", turnsPath, strings.Join(found, " or "))
		}
		if err := readFile(turnsPath, r.readTurns); err != nil {
			return nil, err
		}
		if regionsPath != "" {
			if err := readFile(regionsPath, r.readRegions); err != nil {
				return nil, err
			}
		}
		turns += len(r.Turns)
	}
	if turns == 0 {
		return nil, fmt.Errorf("%s holds no reference turns: put NAME.rttm beside each recording", dir)
	}
	return set, nil
}

func readFile(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := read(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (r *Reference) readTurns(text io.Reader) (err error) {
	r.Turns, err = rttm.Read(text)
	return err
}

// readRegions reads a table with tabs, whose first row names the columns.
func (r *Reference) readRegions(text io.Reader) error {
	var header []string
	return rttm.EachLine(text, func(line string) error {
		cells := strings.Split(strings.ToLower(line), "\t")
		for i, cell := range cells {
			cells[i] = strings.Trim(cell, "\" \u00a0")
		}
		if header == nil {
			header = cells
			if !slices.Contains(header, "start") || !slices.Contains(header, "end") || !slices.Contains(header, "class") {
				return fmt.Errorf("expected the column names start, end and class, with tabs between, found %.60q", line)
			}
			return nil
		}
		region, err := parseRegion(func(column string) string {
			if i := slices.Index(header, column); i >= 0 && i < len(cells) && cells[i] != "-" {
				return cells[i]
			}
			return ""
		})
		r.Regions = append(r.Regions, region)
		return err
	})
}

func parseRegion(cell func(column string) string) (Region, error) {
	start, startErr := rttm.Seconds(cell("start"))
	end, endErr := rttm.Seconds(cell("end"))
	sex, knownSex := map[string]string{"": "", "f": "f", "female": "f", "m": "m", "male": "m"}[cell("sex")]
	region := Region{timeline.Span{Start: start, End: end}, cell("class"), sex, cell("band"), cell("condition")}
	switch {
	case startErr != nil || endErr != nil:
		return region, cmp.Or(startErr, endErr)
	case end < start:
		return region, errors.New("the span ends before it starts")
	case !slices.Contains([]string{"speech", "music", "noise", "silence", "other"}, region.Class):
		return region, fmt.Errorf("class %.30q is not speech, music, noise, silence or other", region.Class)
	case !knownSex:
		return region, fmt.Errorf("sex %.30q is not F, M or -", cell("sex"))
	case !slices.Contains([]string{"", "wide", "narrow"}, region.Band):
		return region, fmt.Errorf("band %.30q is not wide, narrow or -", region.Band)
	}
	return region, nil
}

// Segments are the turns in order, each cut to start where those before it end.
func (r *Reference) Segments() []timeline.Span {
	var spans []timeline.Span
	end := 0.0
	for _, turn := range slices.SortedFunc(slices.Values(r.Turns), func(a, b timeline.Turn) int { return cmp.Compare(a.Start, b.Start) }) {
		if turn.End > end {
			spans, end = append(spans, timeline.Span{Start: max(turn.Start, end), End: turn.End}), turn.End
		}
	}
	return spans
}
