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
	Listen string `placeholder:"ADDR" help:"Address and port of the pages and the API (default ${listen}). If other machines can reach it, a login is required."`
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
		slog.Info("started", "version", buildVersion(), "url", ready.URL, "data", settings.Data)
		announce(ready)
	})
	if err == nil {
		slog.Info("stopped")
	}
	return err
}

func announce(ready daemon.Ready) {
	fmt.Println("Open", ready.URL)
	switch {
	case !ready.Access.LoginRequired():
	case ready.Access.AlwaysLogin:
		fmt.Println("Log in with the password that you have set.")
	case term.IsTerminal(int(os.Stdout.Fd())):
		fmt.Println("The password is", ready.Access.Password)
	default:
		// This may be a log, which others can read.
		fmt.Println("A login is required: `indexd password` prints the password.")
	}
}
