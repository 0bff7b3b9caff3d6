package main

import "indexd/internal/contract"

type undoCommand struct {
	Decision *int64 `arg:"" optional:"" help:"The correction's id. The default is the latest."`
}

func (c *undoCommand) Run(s *session) error {
	path := "/decisions/latest"
	if c.Decision != nil {
		path = at("decisions", *c.Decision)
	}
	var decision contract.Decision
	if err := s.delete(path, &decision); err != nil {
		return err
	}
	s.say("Undone:")
	correctionTable(s, decision)
	return s.waitForLabels()
}
