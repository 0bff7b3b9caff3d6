package main

import (
	"errors"
	"fmt"

	"indexd/internal/contract"
	"indexd/webui/api"
)

type similarCommand struct {
	File      string `arg:"" optional:"" type:"path" help:"A clip of the voice."`
	Voice     int64  `placeholder:"ID" xor:"example" help:"A voice from an indexed recording."`
	Recording string `placeholder:"ID|FILE" xor:"example" help:"An indexed recording. Needs --span."`
	Span      span   `placeholder:"FROM-TO" help:"The part of the clip or the recording in which the person speaks."`
	Limit     int    `default:"20" help:"List at most this many voices."`
	jsonFlag
}

func (c *similarCommand) Validate() error {
	if (c.File != "") == (c.Voice != 0 || c.Recording != "") {
		return errors.New("give either a file, --voice or --recording")
	}
	return nil
}

func (c *similarCommand) Run(s *session) error {
	var result api.Matches
	if err := c.rank(s, &result); err != nil {
		return err
	}
	return s.show(c.jsonFlag, result, func() {
		table(s, "SCORE SAME VOICE SPEAKER AIRED LISTEN FILE", result.Matches, "No similar voices.", func(m contract.Match) []any {
			same := ""
			if m.Likely {
				same = "likely"
			}
			return []any{fmt.Sprintf("%.1f", m.Score), same, m.VoiceID, nameOf(m.Speaker), aired(m.Airing), spanOf(m.Listen), fileOf(m.Airing)}
		})
		if c.Limit > 0 && len(result.Matches) == c.Limit {
			s.note("The list stops at %s. A higher --limit shows any others.", count(c.Limit, "voice"))
		}
	})
}

func (c *similarCommand) rank(s *session, result *api.Matches) error {
	defer s.showProgress()()
	example := api.ClipExample{Cut: c.Span.cut(), Limit: c.Limit}
	if c.File != "" {
		return s.Upload(s.ctx, "/similar", api.Values(example), []string{c.File}, result)
	}
	recording, err := s.recording(c.Recording)
	if err != nil {
		return err
	}
	return s.get("/similar", api.IndexedExample{VoiceID: c.Voice, RecordingID: recording, ClipExample: example}, result)
}
