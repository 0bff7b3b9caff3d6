package main

import "indexd/webui/api"

type retryCommand struct {
	ID *int64 `arg:"" optional:"" help:"One file's id, as \"indexd failures\" lists it. The default is all."`
}

func (c *retryCommand) Run(s *session) error {
	var retried api.Retried
	if err := s.post("/retry", api.Retry{FileID: c.ID}, &retried); err != nil {
		return err
	}
	s.say("Queued %s.", count(retried.Queued, "file"))
	if s.Hosting() && retried.Queued > 0 {
		s.note("No daemon is running; `indexd serve` or `indexd reindex` works through the queue.")
	}
	return nil
}
