package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"indexd/internal/config"
	"indexd/internal/daemon"
	"indexd/internal/demo"
	"indexd/webui/api"
)

type demoCommand struct {
	listenFlag
}

func (*demoCommand) Help() string {
	return "It works in a temporary folder, which it removes when it stops, and does not use --data."
}

func (c *demoCommand) Run(ctx context.Context, usual *config.Config) error {
	folder, err := os.MkdirTemp("", "indexd-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	programmes := filepath.Join(folder, demo.Programmes)
	settings := config.Default()
	settings.Listen, settings.Hosts, settings.PublicURL = usual.Listen, usual.Hosts, usual.PublicURL
	settings.Password, settings.Token = usual.Password, usual.Token
	settings.Data, settings.Settle = filepath.Join(folder, "data"), 200*time.Millisecond
	settings.Folders = []config.Folder{{Path: programmes, Station: "Demo Radio"}}
	settings.Log.Level = slog.LevelWarn
	slog.SetDefault(settings.Log.Logger(os.Stderr))
	if err := c.apply(settings); err != nil {
		return err
	}

	fmt.Fprintln(os.Stderr, "Indexing the demo's programmes. Their voices are synthetic.")
	if err := demo.Write(folder); err != nil {
		return err
	}
	s := newSession(ctx, settings)
	err = s.post("/enroll/local", api.LocalEnrolment{Tree: filepath.Join(folder, demo.Speakers)}, nil)
	if err == nil {
		err = s.post("/reindex", api.Reindex{Wait: true}, nil)
	}
	if err := errors.Join(err, s.finish()); err != nil {
		return err
	}
	return daemon.Serve(ctx, settings, nil, func(ready daemon.Ready) {
		announce(ready, `indexd password --data "`+settings.Data+`"`)
		fmt.Printf("Search for Ada Okafor or for the word ferry, name the forecaster under Review, or copy a recording into\n%s\nCtrl-C stops the demo and removes that folder.\n", programmes)
	})
}
