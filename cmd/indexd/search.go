package main

import (
	"indexd/internal/contract"
	"indexd/internal/export"
	"indexd/webui/api"
)

type searchCommand struct {
	api.Search `embed:""`
	JSON       bool `help:"Print JSON, with all results unless there is a --limit."`
}

func (c *searchCommand) Run(s *session) error {
	if c.JSON {
		return s.exportSearch("", c.Search, "json")
	}
	return list(s, jsonFlag{}, "/search", c.Search, func(results contract.Results) {
		if results.Words != nil {
			passageTable(s, results.Hits)
		} else {
			hitTable(s, results.Hits)
		}
		s.noteNextPage(c.Paging, len(results.Hits), results.Total)
		sayCaveats(s.note, results.Caveats)
	})
}

func hitTable(s *session, hits []contract.Hit) {
	table(s, "SPEAKER AIRED STATION TALK SURE RECORDING TURNS FILE", hits, "No appearances.", func(hit contract.Hit) []any {
		return []any{
			hit.Speaker, aired(hit.Airing), hit.Station, clock(hit.Seconds), describeConfidence(hit.Confidence, hit.Confirmed, hit.OlderModel),
			hit.RecordingID, firstSpans(hit.Turns, spanOf), fileOf(hit.Airing),
		}
	})
}

// passageTable has a row for each passage of a search for words.
func passageTable(s *session, hits []contract.Hit) {
	var rows [][]any
	for _, hit := range hits {
		for _, turn := range hit.Turns {
			rows = append(rows, []any{export.SpeakerOf(hit), aired(hit.Airing), hit.RecordingID, fileOf(hit.Airing), spanOf(turn), turn.Text})
		}
	}
	table(s, "SPEAKER AIRED RECORDING FILE SPAN SAID", rows, "No passages.", func(row []any) []any { return row })
}

// exportSearch also says what the search left out, for which a CSV file has no place.
func (s *session) exportSearch(file string, search api.Search, format string) error {
	if err := s.download(file, "/search", api.SearchRequest{Search: search, Format: format}); err != nil {
		return err
	}
	var results contract.Results
	err := s.get("/search", api.Search{Filters: search.Filters, Said: search.Said, Paging: api.Paging{Limit: 1}}, &results)
	sayCaveats(s.note, results.Caveats)
	return err
}

func sayCaveats(say func(format string, args ...any), caveats contract.Caveats) {
	if caveats.Unknown != "" {
		say("indexd: %s", caveats.Unknown)
	}
	if note := export.GuessedNote(caveats); note != "" && caveats.GuessedIncluded {
		say("%s To leave that out, use --guessed exclude.", note)
	} else if note != "" {
		say("%s To count that, use --guessed include.", note)
	}
	for _, note := range []string{export.ImpreciseNote(caveats), export.WordsNote(caveats, clock)} {
		if note != "" {
			say("%s", note)
		}
	}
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
