package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"indexd/internal/config"
	"indexd/internal/network"
)

type modelsCommand struct {
	Get modelsGetCommand `cmd:"" help:"Download the speaker and segmentation networks (34 MB) into the data folder."`
}

type modelsGetCommand struct {
	From []string `type:"path" sep:"none" placeholder:"PATH" help:"Copy the networks in this file or folder, and download only what is still missing. May be repeated."`
	Hub  string   `placeholder:"URL" env:"HF_ENDPOINT" help:"Download from this mirror of Hugging Face."`
}

func (c *modelsGetCommand) Run(ctx context.Context, settings *config.Config) error {
	// The data folder will hold people's voices, so it is private even if this command makes it.
	if err := os.MkdirAll(settings.Data, 0o700); err != nil {
		return err
	}
	dir, off := settings.NetworkFolder()
	fmt.Fprintln(os.Stderr, network.Credit)
	for _, from := range c.From {
		if err := network.Copy(from, dir); err != nil {
			return err
		}
	}
	failed := c.download(ctx, dir)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	embedder, err := network.OpenEmbedder(dir)
	if errors.Is(err, network.ErrNoRuntime) {
		return errors.Join(failed, fmt.Errorf("the speaker network is in %s, but cannot run yet: %w", dir, err))
	}
	if err != nil {
		return cmp.Or(failed, err)
	}
	embedder.Close()
	fmt.Println("The speaker network is ready:", network.Speaker.Path(dir))
	switch segmenter, err := network.OpenSegmenter(dir); {
	case err == nil:
		segmenter.Close()
		fmt.Println("The segmentation network is ready:", network.Segmentation.Path(dir))
	case len(c.From) == 0:
		return cmp.Or(failed, err)
	default:
		// A script on a machine without internet gives the speaker network alone, and expects success.
		fmt.Fprintf(os.Stderr, "Warning: %v\n%s\n", cmp.Or(failed, err), withoutSegmentation)
	}
	if off {
		fmt.Fprintln(os.Stderr, "The networks are not used while the settings say \"network: off\".")
	}
	return nil
}

const withoutSegmentation = "indexd works without the segmentation network. But when two people talk at once, " +
	"only one of them gets the turn, and more short interjections are missed."

func (c *modelsGetCommand) download(ctx context.Context, dir string) error {
	progress := newProgress()
	defer progress.clear()
	return network.Download(ctx, cmp.Or(c.Hub, network.Hub), dir, func(done, total int) {
		progress.show("Megabytes downloaded", done/1e6, total/1e6)
	})
}
