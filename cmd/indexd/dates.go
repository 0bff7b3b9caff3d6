package main

import (
	"errors"
	"fmt"
	"net/http"

	"indexd/internal/contract"
)

type datesCommand struct {
	Set    datesSet    `cmd:"" help:"Correct one airing's date or title."`
	Import datesImport `cmd:"" help:"Correct many airings from a CSV file with the columns path, date and title."`
}

type datesSet struct {
	Airing int64   `arg:"" help:"The airing's id, as \"indexd recordings\" lists it."`
	Date   *string `placeholder:"DATE" help:"Such as 1984, 1984-06-02 or 1984-06-02T07:30. \"\" undoes the correction."`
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
	File string `arg:"" type:"path" help:"The CSV file."`
}

func (c *datesImport) Run(s *session) error {
	defer s.showProgress()()
	var imported contract.DatesImported
	if err := s.Upload(s.ctx, "/dates", nil, []string{c.File}, &imported); err != nil {
		return err
	}
	s.say("Corrected %s.", count(imported.Corrected, "row"))
	s.noteEach("refused", imported.Refused)
	if len(imported.Refused) > 0 {
		return fmt.Errorf("%s refused", count(len(imported.Refused), "row"))
	}
	return nil
}
