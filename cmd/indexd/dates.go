package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"golang.org/x/term"

	"indexd/internal/contract"
	"indexd/webui/api"
)

type datesCommand struct {
	Set     datesSet     `cmd:"" help:"Correct one airing's date or title."`
	Import  datesImport  `cmd:"" help:"Correct many airings from a CSV file with the columns path, date and title."`
	Imports datesImports `cmd:"" help:"List the imports that can be undone."`
	Undo    datesUndo    `cmd:"" help:"Undo an import."`
}

type datesSet struct {
	Airing int64   `arg:"" help:"The airing's id, as \"indexd recordings\" lists it."`
	Date   *string `placeholder:"DATE" help:"Such as 1970s, c. 1975, 1984, 1984-06-02 or 1984-06-02T07:30. \"\" undoes the correction."`
	Title  *string `placeholder:"TEXT" help:"The title. \"\" undoes the correction."`
}

func (c *datesSet) Validate() error {
	if c.Date == nil && c.Title == nil {
		return errors.New("give --date, --title or both")
	}
	return nil
}

func (c *datesSet) Run(s *session) error {
	var airing contract.Airing
	edit := contract.AiringEdit{Aired: c.Date, Title: c.Title}
	if err := s.Send(s.ctx, http.MethodPatch, at("airings", c.Airing), edit, &airing); err != nil {
		return err
	}
	airingTable(s, airing)
	return nil
}

type datesImport struct {
	File   string `arg:"" type:"path" help:"The CSV file."`
	DryRun bool   `help:"Only show what would change."`
	yesFlag
}

func (c *datesImport) Run(s *session) error {
	// A script goes ahead without a question, since the import can be undone.
	if !c.DryRun && !c.Yes && term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) {
		preview, err := c.upload(s, true)
		if err != nil {
			return err
		}
		if len(preview.Changes) > 0 {
			showDateChanges(s, preview)
			// The session holds its output until the end, but this must come before the question.
			fmt.Fprint(os.Stderr, s.out.String(), s.notes.String())
			s.out.Reset()
			s.notes.Reset()
			if err := c.ask(s.ctx, "make "+count(len(preview.Changes), "change")); err != nil {
				return err
			}
		}
	}
	imported, err := c.upload(s, c.DryRun)
	if err != nil {
		return err
	}
	if c.DryRun {
		showDateChanges(s, imported)
		s.note("Nothing was changed.")
	} else {
		s.say("Corrected %s.", count(imported.Corrected, "row"))
		noteSheet(s, imported)
	}
	if imported.ID != 0 {
		s.note("To undo it: indexd dates undo %d", imported.ID)
	}
	if len(imported.Refused) > 0 {
		return fmt.Errorf("%s refused", count(len(imported.Refused), "row"))
	}
	return nil
}

func (c *datesImport) upload(s *session, dryRun bool) (imported contract.DatesImported, err error) {
	defer s.progress.clear()
	defer s.showProgress()()
	err = s.Upload(s.ctx, "/dates", api.Values(api.DateImportOptions{DryRun: dryRun}), []string{c.File}, &imported)
	return imported, err
}

func showDateChanges(s *session, imported contract.DatesImported) {
	change := func(from, to string) string {
		if from == to {
			return ""
		}
		return orDash(from) + " -> " + to
	}
	table(s, "LINE DATE TITLE REPLACES FILE", imported.Changes, "No date or title would change.", func(c contract.DateChange) []any {
		replaces := ""
		if c.Overrides {
			replaces = "a correction"
		}
		return []any{c.Line, change(c.OldAired, c.Aired), change(c.OldTitle, c.Title), replaces, c.Path}
	})
	noteSheet(s, imported)
}

// noteSheet says which parts of the sheet were not used.
func noteSheet(s *session, imported contract.DatesImported) {
	if len(imported.UnusedColumns) > 0 {
		s.note("Dates are from the column: %s. Titles are from: %s. Not used: %s.",
			cmp.Or(imported.DateColumn, "none"), cmp.Or(imported.TitleColumn, "none"), strings.Join(imported.UnusedColumns, ", "))
	}
	s.noteEach("refused", imported.Refused)
}

type datesImports struct{ jsonFlag }

func (c *datesImports) Run(s *session) error {
	return list(s, c.jsonFlag, "/dates", nil, func(all api.DateImports) {
		table(s, "IMPORT MADE FILES", all.Imports, "No imports.", func(i contract.DateImport) []any { return []any{i.ID, moment(&i.Made), i.Files} })
	})
}

type datesUndo struct {
	Import int64 `arg:"" help:"The import's id, as \"indexd dates imports\" lists it."`
}

func (c *datesUndo) Run(s *session) error {
	var undone contract.DatesUndone
	if err := s.delete(at("dates", c.Import), &undone); err != nil {
		return err
	}
	s.say("Restored the dates and titles of %s.", count(undone.Restored, "file"))
	s.noteEach("kept, because it was corrected again later", undone.Kept)
	return nil
}
