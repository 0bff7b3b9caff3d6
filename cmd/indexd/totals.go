package main

import (
	"strings"

	"indexd/internal/contract"
	"indexd/internal/lists"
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
		table(s, header, totals.Rows, "No talk time.", func(row contract.TotalsRow) []any {
			return []any{row.Label, row.Appearances, clock(row.Seconds), clock(row.ConfirmedSeconds), clock(row.AutomaticSeconds)}
		})
		s.say("")
		s.say("Of %s of audio in %s, %s is speech with no name.",
			clock(totals.IndexedSeconds), count(totals.IndexedAirings, "airing"), clock(totals.UnidentifiedSeconds))
		if len(totals.Speakers) > 0 && c.By != contract.BySpeaker {
			s.say("Counted: %s.", strings.Join(lists.Map(totals.Speakers, func(s contract.SpeakerRef) string { return s.Name }), ", "))
		}
		sayCaveats(s.say, totals.Caveats)
		if others := totals.UndatedAirings - totals.Imprecise.Airings - totals.Guessed.Airings; others > 0 && !totals.GuessedIncluded {
			s.say("Left out: %s whose date is a guess outside the period.", count(others, "airing"))
		}
		if totals.OverlapSeconds > 0 {
			s.say("Counted once: %s of talk that two files of one station both hold.", clock(totals.OverlapSeconds))
		}
		s.say("Files not counted: %d pending, %d failed.", totals.Recordings.Pending, totals.Recordings.Failed)
	})
}
