package main

import "indexd/webui/api"

type pauseCommand struct{}

func (*pauseCommand) Run(s *session) error {
	return s.post("/pause", api.Pause{Paused: new(true)}, nil)
}

type resumeCommand struct{}

func (*resumeCommand) Run(s *session) error {
	return s.post("/pause", api.Pause{Paused: new(false)}, nil)
}
