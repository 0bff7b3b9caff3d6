package main

import (
	"os"

	"indexd/internal/config"
)

type configCommand struct{}

func (*configCommand) Run(settings *config.Config) error { return settings.Print(os.Stdout) }
