package main

import (
	"indexd/internal/contract"
	"indexd/internal/timeline"
	"indexd/webui/api"
)

type decisionsCommand struct {
	api.Paging `embed:""`
	jsonFlag
}

func (c *decisionsCommand) Run(s *session) error {
	return list(s, c.jsonFlag, "/decisions", c.Paging, func(page api.Decisions) { correctionTable(s, page.Decisions...) })
}

func correctionTable(s *session, decisions ...contract.Decision) {
	table(s, "CORRECTION MADE ACTION SPEAKER RECORDING SPANS", decisions, "No corrections.", func(d contract.Decision) []any {
		spans := firstSpans(d.Spans, func(s timeline.Span) span { return span(s) })
		return []any{d.ID, moment(&d.Made), d.Action, nameOf(d.Speaker), d.RecordingID, spans}
	})
}
