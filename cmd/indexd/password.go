package main

import (
	"context"
	"fmt"
	"os"

	"indexd/internal/config"
	"indexd/internal/daemon"
)

type passwordCommand struct {
	Token bool `help:"Print the bearer token for scripts instead."`
}

func (c *passwordCommand) Run(ctx context.Context, settings *config.Config) error {
	secrets, running, err := daemon.FindSecrets(ctx, settings)
	if err != nil {
		return err
	}
	name, secret := "password", secrets.Password
	if c.Token {
		name, secret = "token", secrets.Token
	}
	if secret == "" {
		return fmt.Errorf("no daemon is running on %s, and no %s is set or stored there; start `indexd serve`, "+
			"or give this command the daemon's --data or --config", settings.Data, name)
	}
	fmt.Println(secret)
	if !running {
		fmt.Fprintf(os.Stderr, "No daemon is running on %s. This is the %s that one would have with these settings.\n", settings.Data, name)
	}
	return nil
}
