package main

import (
	"indexd/internal/contract"
	"indexd/internal/export"
	"indexd/webui/api"
)

type reviewCommand struct {
	api.Paging `embed:""`
	jsonFlag
}

func (*reviewCommand) Help() string {
	return `Answer one with "indexd correct confirm --voice ID" or "indexd correct reject --voice ID".`
}

func (c *reviewCommand) Run(s *session) error {
	return list(s, c.jsonFlag, "/review", c.Paging, func(page contract.CloseCalls) {
		table(s, "VOICE MAYBE SURE TALK LISTEN FILE", page.Calls, "No close calls.", func(call contract.CloseCall) []any {
			return []any{call.VoiceID, call.Suggested.Name, export.Sureness(call.Confidence), clock(call.Seconds), spanOf(call.Listen), fileOf(call.Airing)}
		})
		s.noteNextPage(c.Paging, len(page.Calls), page.Total)
	})
}
