package main

import (
	"context"
	"fmt"

	"indexd/internal/archive"
	"indexd/internal/config"
)

type restoreCommand struct {
	File string `arg:"" type:"path" help:"A file that \"indexd backup\" wrote."`
}

func (c *restoreCommand) Run(ctx context.Context, settings *config.Config) error {
	if err := settings.CheckOutput(ctx, settings.Data); err != nil {
		return err
	}
	if err := archive.Restore(ctx, c.File, settings.Data); err != nil {
		return err
	}
	fmt.Println("Restored into", settings.Data)
	return nil
}
