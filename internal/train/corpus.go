// Package train makes a model from labelled audio.
package train

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"indexd/internal/parallel"
	"indexd/pipeline/audio"
)

// ListName is the file that describes a training folder.
const ListName = "files.tsv"

// Clip is one file of a Corpus, at 16 kHz.
type Clip struct {
	Samples []float32
	// Speaker is set for speech.
	Speaker string
	// Sex is 'F', 'M', or 0 if it is not known.
	Sex byte
}

// Corpus is the training audio, by class.
type Corpus struct {
	Speech, Music, Noise []Clip
	// These are synthetic.
	songs, hisses, rumbles []Clip
}

// Progress is called with the current stage, and how much of it is done.
type Progress func(what string, done, total int)

// leastSamples is the shortest clip that is of use: a quarter of a second.
const leastSamples = audio.Rate / 4

// Load reads the files that a folder's list names.
func Load(ctx context.Context, dir string, progress Progress) (*Corpus, error) {
	rows, err := readList(filepath.Join(dir, ListName))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, ListName), err)
	}
	done := 0
	for samples, err := range parallel.InOrder(ctx, len(rows), 0, func(ctx context.Context, i int) ([]float32, error) {
		return audio.ReadAll(ctx, filepath.Join(dir, rows[i].file), audio.Options{})
	}) {
		if err != nil {
			return nil, err
		}
		progress("Reading audio", done, len(rows))
		rows[done].Samples = samples
		done++
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c := &Corpus{}
	for _, row := range rows {
		c.add(row)
	}
	if len(c.Speech) == 0 || len(c.Music) == 0 || len(c.Noise) == 0 {
		return nil, fmt.Errorf("%s: training needs speech, music and noise; there are %d, %d and %d files", dir, len(c.Speech), len(c.Music), len(c.Noise))
	}
	return c, nil
}

func (c *Corpus) add(row listRow) {
	if len(row.Samples) >= leastSamples {
		clips := map[string]*[]Clip{"speech": &c.Speech, "music": &c.Music, "noise": &c.Noise}[row.class]
		*clips = append(*clips, row.Clip)
	}
}

type listRow struct {
	Clip
	file, class string
}

func readList(path string) ([]listRow, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	reader := csv.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = '\t', true, -1
	var header []string
	var rows []listRow
	for {
		cells, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF):
			return rows, nil
		case err != nil:
			return nil, err
		case strings.TrimSpace(strings.Join(cells, "")) == "":
		case header == nil:
			for _, name := range cells {
				header = append(header, strings.ToLower(strings.TrimSpace(name)))
			}
			if !slices.Contains(header, "file") || !slices.Contains(header, "class") || !slices.Contains(header, "speaker") {
				return nil, errors.New("the first row must name the columns file, class and speaker, with tabs between them")
			}
		default:
			row, err := parseRow(header, cells)
			if err != nil {
				line, _ := reader.FieldPos(0)
				return nil, fmt.Errorf("line %d: %w", line, err)
			}
			rows = append(rows, row)
		}
	}
}

func parseRow(header, cells []string) (listRow, error) {
	cell := func(name string) string {
		if i := slices.Index(header, name); i >= 0 && i < len(cells) && strings.TrimSpace(cells[i]) != "-" {
			return strings.TrimSpace(cells[i])
		}
		return ""
	}
	row := listRow{Clip{Speaker: cell("speaker")}, cell("file"), strings.ToLower(cell("class"))}
	switch sex := strings.ToUpper(cell("sex")); sex {
	case "F", "FEMALE", "M", "MALE":
		row.Sex = sex[0]
	case "":
	default:
		return row, fmt.Errorf("the sex is %q, not F, M or -", cell("sex"))
	}
	if !slices.Contains([]string{"speech", "music", "noise"}, row.class) {
		return row, fmt.Errorf("the class is %q, not speech, music or noise", cell("class"))
	}
	if row.class == "speech" && row.Speaker == "" {
		return row, errors.New("speech needs a speaker")
	}
	return row, nil
}

// bySpeaker groups the speech, in the order of the list.
func (c *Corpus) bySpeaker() [][]Clip {
	var groups [][]Clip
	place := map[string]int{}
	for _, clip := range c.Speech {
		if _, ok := place[clip.Speaker]; !ok {
			place[clip.Speaker] = len(groups)
			groups = append(groups, nil)
		}
		groups[place[clip.Speaker]] = append(groups[place[clip.Speaker]], clip)
	}
	return groups
}
