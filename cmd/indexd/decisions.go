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
	return list(s, c.jsonFlag, "/decisions", c.Paging, func(page api.Decisions) { decisionTable(s, page.Decisions...) })
}

func decisionTable(s *session, decisions ...contract.Decision) {
	table(s, "DECISION MADE ACTION SPEAKER RECORDING SPANS", decisions, "No corrections.", func(d contract.Decision) []any {
		spans := someSpans(d.Spans, func(s timeline.Span) span { return span(s) })
		return []any{d.ID, moment(&d.Made), d.Action, nameOf(d.Speaker), d.RecordingID, spans}
	})
}
