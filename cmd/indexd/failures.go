package main

import (
	"indexd/internal/archive"
	"indexd/webui/api"
)

type failuresCommand struct {
	api.Paging `embed:""`
	jsonFlag
}

func (c *failuresCommand) Run(s *session) error {
	return list(s, c.jsonFlag, "/failures", c.Paging, func(page archive.FailureList) {
		table(s, "ID STATE ATTEMPTS FILE REASON", page.Failures, "No failures.", func(f archive.Failure) []any {
			return []any{f.FileID, f.State, f.Attempts, f.Path, f.Reason}
		})
		s.noteRest(c.Paging, len(page.Failures), page.Total)
	})
}
