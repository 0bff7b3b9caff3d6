package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"indexd/internal/config"
	"indexd/internal/network"
)

type modelsCommand struct {
	Get modelsGetCommand `cmd:"" help:"Download the speaker network (28 MB) into the data folder."`
}

type modelsGetCommand struct {
	From string `type:"path" placeholder:"PATH" help:"Copy the network from this file or folder instead."`
	Hub  string `placeholder:"URL" env:"HF_ENDPOINT" help:"Download from this mirror of Hugging Face."`
}

func (c *modelsGetCommand) Run(ctx context.Context, settings *config.Config) error {
	// The data folder will hold people's voices, so it is private even if this command makes it.
	if err := os.MkdirAll(settings.Data, 0o700); err != nil {
		return err
	}
	dir, off := settings.NetworkFolder()
	fmt.Fprintln(os.Stderr, network.Credit)
	if err := c.install(ctx, dir); err != nil {
		return err
	}
	installed, err := network.Open(dir)
	if err != nil {
		return fmt.Errorf("the speaker network is in %s, but cannot run yet: %w", dir, err)
	}
	installed.Close()
	fmt.Println("The speaker network is ready:", filepath.Join(dir, network.FileName))
	if off {
		fmt.Fprintln(os.Stderr, "It is not used while the settings say \"network: off\".")
	}
	return nil
}

func (c *modelsGetCommand) install(ctx context.Context, dir string) error {
	if c.From != "" {
		return network.Copy(c.From, dir)
	}
	progress := newProgress()
	defer progress.clear()
	return network.Download(ctx, cmp.Or(c.Hub, network.Hub), dir, func(done, total int) {
		progress.show("Megabytes downloaded", done/1e6, total/1e6)
	})
}
