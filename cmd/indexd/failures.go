package main

import (
	"indexd/internal/contract"
	"indexd/webui/api"
)

type failuresCommand struct {
	api.Paging `embed:""`
	jsonFlag
}

func (c *failuresCommand) Run(s *session) error {
	return list(s, c.jsonFlag, "/failures", c.Paging, func(page contract.FailureList) {
		table(s, "ID STATE ATTEMPTS FILE REASON", page.Failures, "No failures.", func(f contract.Failure) []any {
			return []any{f.FileID, f.State, f.Attempts, f.Path, f.Reason}
		})
		s.noteNextPage(c.Paging, len(page.Failures), page.Total)
	})
}
