package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"golang.org/x/term"

	"indexd/internal/config"
	"indexd/internal/daemon"
)

type listenFlag struct {
	Listen string `placeholder:"ADDR" help:"Address and port of the pages and the API (default ${listen})."`
}

func (f listenFlag) apply(settings *config.Config) error {
	if f.Listen == "" {
		return nil
	}
	settings.Listen = f.Listen
	return config.CheckListen(f.Listen)
}

type serveCommand struct {
	Folders []string `arg:"" optional:"" name:"folder" type:"path" help:"Folders to watch, besides those in the settings."`
	listenFlag
	natsFlag
}

func (c *serveCommand) Run(ctx context.Context, settings *config.Config) error {
	if err := c.apply(settings); err != nil {
		return err
	}
	settings.Watch(c.Folders...)
	slog.SetDefault(settings.Log.Logger(os.Stderr))
	if len(settings.Folders) == 0 {
		slog.Warn("no folder is watched; name one, as in: indexd serve ~/recordings")
	}
	workers, err := c.remoteWorkers(settings)
	if err != nil {
		return err
	}
	err = daemon.Serve(ctx, settings, workers, func(ready daemon.Ready) {
		slog.Info("started", "version", buildVersion(), "url", ready.URL, "listen", ready.Address, "data", settings.Data)
		announce(ready, "indexd password")
	})
	if err == nil {
		slog.Info("stopped")
	}
	return err
}

// announce shows the login link only on a terminal. Any other output may be a log, which others can read.
func announce(ready daemon.Ready, passwordCommand string) {
	if term.IsTerminal(int(os.Stdout.Fd())) {
		fmt.Printf("Open %s\nThis link logs you in once. After that, `%s` prints the password.\n", ready.Access.LoginLink(ready.URL), passwordCommand)
	} else {
		fmt.Printf("Open %s\nLog in with the password that `%s` prints.\n", ready.URL, passwordCommand)
	}
}
