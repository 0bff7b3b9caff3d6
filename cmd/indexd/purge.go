package main

import (
	"errors"

	"indexd/webui/api"
)

type purgeCommand struct {
	Recording string `arg:"" optional:"" help:"A recording's id, or the path that its file had."`
	All       bool   `help:"Purge everything that \"indexd recordings --gone\" lists, and all excluded recordings."`
	yesFlag
}

func (c *purgeCommand) Validate() error {
	if c.All == (c.Recording != "") {
		return errors.New("give either a recording or --all")
	}
	return nil
}

func (c *purgeCommand) Run(s *session) error {
	if err := c.confirm(s.ctx, "purge recordings whose files are gone or excluded, with their voiceprints, labels and corrections"); err != nil {
		return err
	}
	id, err := s.recording(c.Recording)
	if err != nil {
		return err
	}
	var purged api.Purged
	if c.All {
		err = s.post("/purge", nil, &purged)
	} else {
		err = s.delete(at("recordings", id), &purged)
	}
	if err == nil {
		s.say("Purged %s.", count(purged.Airings, "airing"))
	}
	return err
}
