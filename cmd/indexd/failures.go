package main

import (
	"indexd/internal/advice"
	"indexd/internal/contract"
	"indexd/webui/api"
)

type failuresCommand struct {
	api.Paging `embed:""`
	jsonFlag
}

func (c *failuresCommand) Run(s *session) error {
	return list(s, c.jsonFlag, "/failures", c.Paging, func(page contract.FailureList) {
		table(s, "ID STATE ATTEMPTS FILE REASON NEXT", page.Failures, "No failures.", func(f contract.Failure) []any {
			var id any = f.FileID
			if f.FileID == 0 {
				id = "-"
			}
			return []any{id, f.State, f.Attempts, f.Path, f.Reason, advice.ForFailure(f)}
		})
		s.noteNextPage(c.Paging, len(page.Failures), page.Total)
	})
}
