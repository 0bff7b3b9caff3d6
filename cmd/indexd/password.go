package main

import (
	"fmt"

	"indexd/internal/config"
	"indexd/internal/daemon"
)

type passwordCommand struct {
	Token bool `help:"Print the bearer token for scripts instead."`
}

func (c *passwordCommand) Run(settings *config.Config) error {
	file, configured := daemon.PasswordFile, settings.Password
	if c.Token {
		file, configured = daemon.TokenFile, settings.Token
	}
	secret, err := daemon.Secret(settings.Data, file, configured)
	if err == nil {
		fmt.Println(secret)
	}
	return err
}
