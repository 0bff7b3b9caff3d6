package main

import (
	"indexd/internal/contract"
	"indexd/internal/export"
	"indexd/webui/api"
)

const unknownSpeaker = "Nobody has that name; `indexd speakers` lists who is known."

type searchCommand struct {
	api.Search `embed:""`
	JSON       bool `help:"Print JSON, with all results unless there is a --limit."`
}

func (c *searchCommand) Run(s *session) error {
	if c.JSON {
		return s.download("", "/search", api.SearchRequest{Search: c.Search, Format: "json"})
	}
	return list(s, jsonFlag{}, "/search", c.Search, func(results contract.Results) {
		none := "No appearances."
		if c.Speaker != "" && len(results.Speakers) == 0 {
			none = unknownSpeaker
		}
		table(s, "SPEAKER AIRED STATION TALK SURE RECORDING TURNS FILE", results.Hits, none, func(hit contract.Hit) []any {
			return []any{
				hit.Speaker, aired(hit.Airing), hit.Station, clock(hit.Seconds), describeConfidence(hit.Confidence, hit.Confirmed, hit.OlderModel),
				hit.RecordingID, firstSpans(hit.Turns, spanOf), fileOf(hit.Airing),
			}
		})
		s.noteNextPage(c.Paging, len(results.Hits), results.Total)
	})
}

func describeConfidence(confidence float64, confirmed, olderModel bool) string {
	switch {
	case confirmed:
		return "confirmed"
	case olderModel:
		return export.Sureness(confidence) + " (older model)"
	}
	return export.Sureness(confidence)
}
