package main

import (
	"indexd/internal/contract"
	"indexd/internal/export"
	"indexd/webui/api"
)

type recordingsCommand struct {
	List recordingsList `cmd:"" default:"withargs" help:"List the recordings, with one row for each airing."`
	Show recordingsShow `cmd:"" help:"Show a recording's airings and voices."`
}

type recordingArgument struct {
	Recording string `arg:"" help:"A recording's id, or one of its files."`
}

// path returns the API path of this recording.
func (a recordingArgument) path(s *session) (string, error) {
	id, err := s.recording(a.Recording)
	return at("recordings", id), err
}

type recordingsList struct {
	api.RecordingListing `embed:""`
	jsonFlag
}

func (c *recordingsList) Run(s *session) error {
	return list(s, c.jsonFlag, "/recordings", c.RecordingListing, func(page contract.RecordingList) {
		airingTable(s, page.Airings...)
		s.noteNextPage(c.Paging, len(page.Airings), page.Total)
		sayCaveats(s.note, page.Caveats)
	})
}

func airingTable(s *session, airings ...contract.Airing) {
	table(s, "RECORDING AIRING AIRED STATION LENGTH TITLE FILE", airings, "No recordings.", func(a contract.Airing) []any {
		return []any{a.RecordingID, a.AiringID, aired(a), a.Station, clock(a.Duration), a.Title, fileOf(a)}
	})
}

type recordingsShow struct {
	recordingArgument
	jsonFlag
}

func (c *recordingsShow) Run(s *session) error {
	path, err := c.path(s)
	if err != nil {
		return err
	}
	return list(s, c.jsonFlag, path, nil, func(recording contract.Recording) {
		airingTable(s, recording.Airings...)
		if recording.Damage != "" {
			s.say("Damaged: %s", recording.Damage)
		}
		s.say("")
		table(s, "VOICE LABEL SURE TALK TURNS", recording.Lanes, "No speech was found.", func(lane contract.Lane) []any {
			sure := ""
			if lane.Speaker != nil {
				sure = describeConfidence(lane.Confidence, lane.Confirmed, recording.OlderModel)
			} else if lane.Suggested != nil {
				sure = export.Sureness(lane.Confidence) + " " + lane.Suggested.Name + "?"
			}
			return []any{lane.VoiceID, lane.Label, sure, clock(lane.Seconds), firstSpans(lane.Turns, spanOf)}
		})
	})
}
