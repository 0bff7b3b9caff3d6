package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"indexd/internal/config"
	"indexd/internal/network"
	"indexd/internal/train"
)

type trainCommand struct {
	Corpus string  `arg:"" type:"existingdir" placeholder:"DIR" help:"Folder of audio, with a files.tsv that gives each file's class and speaker."`
	Out    string  `type:"path" placeholder:"FILE" default:"indexd.model" help:"Where to write the model (default indexd.model)."`
	Seed   uint64  `placeholder:"N" default:"1" help:"The same audio and seed give the same model (default 1)."`
	Effort float64 `placeholder:"X" default:"1" help:"How long the small networks learn, up to 100 (default 1)."`
}

func (c *trainCommand) Validate() error {
	if !(c.Effort > 0 && c.Effort <= 100) {
		return errors.New("--effort must be above 0 and at most 100")
	}
	return nil
}

func (c *trainCommand) Run(ctx context.Context, settings *config.Config) error {
	if err := settings.CheckOutput(ctx, c.Out); err != nil {
		return err
	}
	progress := newProgress()
	defer progress.clear()
	options := train.Options{Seed: c.Seed, Effort: c.Effort, Progress: progress.show}
	if dir, off := settings.NetworkFolder(); !off {
		switch installed, err := network.OpenEmbedder(dir); {
		case errors.Is(err, network.ErrNotInstalled):
			fmt.Fprintln(os.Stderr, "The speaker network is not installed, so the model will have no neural tier.")
		case err != nil:
			return err
		default:
			defer installed.Close()
			options.Network = installed
		}
	}
	// The file is opened first, so that a wrong path fails before the long training.
	return writeOutput(c.Out, 0o644, func(file io.Writer) error {
		corpus, err := train.Load(ctx, c.Corpus, progress.show)
		if err != nil {
			return err
		}
		model, err := train.Train(ctx, corpus, options)
		if err != nil {
			return err
		}
		if _, err := file.Write(model.Bytes()); err != nil {
			return err
		}
		progress.clear()
		fmt.Printf("Model %s is in %s. To use it, put its path in the setting \"model\".\n", model.ID(), c.Out)
		return nil
	})
}
