package main

import (
	"strings"

	"indexd/internal/contract"
	"indexd/webui/api"
)

type totalsFlags struct {
	api.Filters `embed:""`
	By          string `enum:"speaker,group,station,month" default:"speaker" help:"What to add up by: ${enum}."`
}

type totalsCommand struct {
	totalsFlags
	jsonFlag
}

func (c *totalsCommand) Run(s *session) error {
	return list(s, c.jsonFlag, "/totals", api.TotalsRequest{Filters: c.Filters, By: c.By}, func(totals contract.Totals) {
		header := strings.ToUpper(c.By) + " APPEARANCES TALK CONFIRMED AUTOMATIC"
		none := "No talk time."
		var named contract.Results
		if len(totals.Rows) == 0 && s.get("/search", api.Search{Filters: c.Filters}, &named) == nil && c.Speaker != "" && len(named.Speakers) == 0 {
			none = unknownSpeaker
		}
		table(s, header, totals.Rows, none, func(row contract.TotalsRow) []any {
			return []any{row.Label, row.Appearances, clock(row.Seconds), clock(row.ConfirmedSeconds), clock(row.AutomaticSeconds)}
		})
		s.say("")
		s.say("Of %s of audio in %s, %s is speech with no name.",
			clock(totals.IndexedSeconds), count(totals.IndexedAirings, "airing"), clock(totals.UnidentifiedSeconds))
		if totals.UndatedAirings > 0 {
			s.say("Left out: %s of talk in %s whose date is a guess, unknown or not precise enough.",
				clock(totals.UndatedSeconds), count(totals.UndatedAirings, "airing"))
		}
		s.say("Files not counted: %d pending, %d failed.", totals.Recordings.Pending, totals.Recordings.Failed)
	})
}
