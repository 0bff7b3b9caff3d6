package api

import (
	"io"
	"path/filepath"
	"strings"

	"indexd/internal/contract"
	"indexd/internal/export"
)

var recordingRoutes = []route{
	{"GET /recordings", handle(inQuery, listRecordings), "List airings", nil},
	{"GET /recordings/lookup", handle(inQuery, findRecording), "Find the recording in an indexed file", nil},
	{"GET /recordings/{id}", handle(inQuery, showRecording), "Show or export a recording", []string{textType, vttType, srtType}},
	{"DELETE /recordings/{id}", handle(inQuery, purgeRecording), "Purge a recording's airings whose files are gone, excluded or no longer watched", nil},
	{"POST /purge", handle(inJSON, purgeGone), "Purge every airing whose file is gone, or a folder", nil},
	{"PATCH /airings/{id}", handle(inJSON, editAiring), "Correct an airing's date or title", nil},
	{"POST /dates", handle(inForm, importDates), "Correct dates and titles from a CSV of path, date and title", nil},
	{"GET /dates", handle(inQuery, listDateImports), "List the imports of dates that can be undone", nil},
	{"DELETE /dates/{id}", handle(inQuery, undoDateImport), "Undo an import of dates", nil},
}

// RecordingListing is the parameters of the list of airings.
type RecordingListing struct {
	AiringFilters `embed:""`
	Gone          bool   `json:"gone,omitempty" help:"Only those whose audio is gone."`
	Sort          string `json:"sort,omitempty" placeholder:"ORDER" help:"newest (the default), oldest or added."`
	Paging        `embed:""`
}

func listRecordings(c *call, in RecordingListing) (*contract.RecordingList, error) {
	search := Search{Filters: Filters{AiringFilters: in.AiringFilters}, Sort: in.Sort, Paging: in.Paging}
	return c.archive.Search.Recordings(c.ctx, search.query(), in.Gone)
}

type recordingLookup struct {
	Path string `json:"path" help:"The absolute path of an indexed file. Only the catalog is consulted."`
}

// RecordingRef names a recording.
type RecordingRef struct {
	ID int64 `json:"id"`
}

func findRecording(c *call, in recordingLookup) (RecordingRef, error) {
	id, err := c.archive.Recordings.Find(c.ctx, in.Path)
	return RecordingRef{id}, err
}

type recordingFormat struct {
	Format string `json:"format,omitempty" help:"json (the default), rttm, vtt, srt, txt or audacity."`
}

func showRecording(c *call, in recordingFormat) (*contract.Recording, error) {
	format, known := LaneFormats[in.Format]
	if !known && in.Format != "" && in.Format != "json" {
		return nil, BadRequest("format must be json, rttm, vtt, srt, txt or audacity, not %q", in.Format)
	}
	recording, err := c.archive.Recordings.Show(c.ctx, c.id)
	if err != nil || !known {
		return recording, err
	}
	stem := Stem(recording.Airings[0].Path)
	return nil, c.download(format.contentType, stem+format.extension, func(w io.Writer) error {
		return format.Write(w, stem, recording.Lanes, recording.Transcript)
	})
}

// LaneFormat is a way to write down who speaks when in one recording, and in some formats what they say.
type LaneFormat struct {
	contentType, extension string
	Write                  func(w io.Writer, stem string, lanes []contract.Lane, words *contract.Transcript) error
}

// LaneFormats are keyed by the value of the format parameter or flag.
var LaneFormats = map[string]LaneFormat{
	"rttm": {textType, ".rttm", func(w io.Writer, stem string, lanes []contract.Lane, _ *contract.Transcript) error {
		return export.RTTM(w, stem, lanes)
	}},
	"audacity": {textType, ".txt", func(w io.Writer, _ string, lanes []contract.Lane, _ *contract.Transcript) error {
		return export.Audacity(w, lanes)
	}},
	"vtt": {vttType, ".vtt", withWords(export.WebVTT)},
	"srt": {srtType, ".srt", withWords(export.SRT)},
	"txt": {textType, ".txt", withWords(export.Text)},
}

func withWords(write func(io.Writer, []contract.Lane, *contract.Transcript) error) func(io.Writer, string, []contract.Lane, *contract.Transcript) error {
	return func(w io.Writer, _ string, lanes []contract.Lane, words *contract.Transcript) error {
		return write(w, lanes, words)
	}
}

// Stem is a file's name without its folder and extension.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func editAiring(c *call, edit contract.AiringEdit) (*contract.Airing, error) {
	return c.archive.Recordings.EditAiring(c.ctx, c.id, edit)
}

// DateImportOptions are the fields that go with a CSV of dates.
type DateImportOptions struct {
	DryRun bool `json:"dry_run,omitempty" help:"Only show what would change."`
}

func importDates(c *call, in DateImportOptions) (*contract.DatesImported, error) {
	file, err := c.upload.openOnly()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if in.DryRun {
		return c.archive.Recordings.PreviewDates(c.ctx, file)
	}
	return c.archive.Recordings.ImportDates(c.ctx, file)
}

// DateImports are in order of time, the latest first.
type DateImports struct {
	Imports []contract.DateImport `json:"imports"`
}

func listDateImports(c *call, _ none) (DateImports, error) {
	imports, err := c.archive.Recordings.DateImports(c.ctx)
	return DateImports{imports}, err
}

func undoDateImport(c *call, _ none) (*contract.DatesUndone, error) {
	return c.archive.Recordings.UndoDates(c.ctx, c.id)
}
