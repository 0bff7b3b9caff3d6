package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"indexd/internal/config"
	"indexd/internal/models"
	"indexd/internal/network"
)

type modelsCommand struct {
	Get modelsGetCommand `cmd:"" help:"Download the speaker and segmentation networks (34 MB) into the data folder, and with --words Whisper too."`
}

type modelsGetCommand struct {
	Words bool     `help:"Also download Whisper, for speech recognition: the size that the setting whisper names (base, 291 MB, by default)."`
	From  []string `type:"path" sep:"none" placeholder:"PATH" help:"Copy the networks in this file or folder, and download only what is still missing. May be repeated."`
	Hub   string   `placeholder:"URL" env:"HF_ENDPOINT" help:"Download from this mirror of Hugging Face."`
}

func (c *modelsGetCommand) Run(ctx context.Context, settings *config.Config) error {
	// The data folder will hold people's voices, so it is private even if this command makes it.
	if err := os.MkdirAll(settings.Data, 0o700); err != nil {
		return err
	}
	dir, off := settings.NetworkFolder()
	fmt.Fprintln(os.Stderr, network.Credit)
	var ofWhisper []network.File
	if size, published := network.WhisperSize(settings.Whisper); c.Words && published {
		fmt.Fprintln(os.Stderr, network.WhisperCredit)
		ofWhisper = size.Files()
	}
	for _, from := range c.From {
		found, err := network.CopyPublished(ofWhisper, from, dir)
		if err != nil {
			return err
		}
		// A path that holds Whisper need not hold the other networks, which are checked below in any case.
		if err := network.Copy(from, dir); err != nil && found == 0 {
			if len(ofWhisper) > 0 {
				err = fmt.Errorf("%w, and none of the files that OpenAI publishes for Whisper %s", err, settings.Whisper)
			}
			return err
		}
	}
	// Each is of use without the other, so a failure of one does not stop the other.
	err := c.getNetworks(ctx, dir, off)
	if c.Words && ctx.Err() == nil {
		err = errors.Join(err, c.getWhisper(ctx, ofWhisper, dir, settings.Whisper))
	}
	return err
}

func (c *modelsGetCommand) getWhisper(ctx context.Context, files []network.File, dir, setting string) error {
	if err := c.download(ctx, files, dir); err != nil {
		return err
	}
	whisper := models.NewWhisper(dir, setting)
	_, release, err := whisper.Use()
	if err != nil {
		return fmt.Errorf("speech recognition cannot run yet: %w", err)
	}
	release()
	fmt.Println("Speech recognition is ready:", whisper.Name())
	return nil
}

func (c *modelsGetCommand) getNetworks(ctx context.Context, dir string, off bool) error {
	failed := c.download(ctx, network.Files, dir)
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

func (c *modelsGetCommand) download(ctx context.Context, files []network.File, dir string) error {
	progress := newProgress()
	defer progress.clear()
	return network.Download(ctx, cmp.Or(c.Hub, network.Hub), files, dir, func(done, total int) {
		progress.show("Megabytes downloaded", done/1e6, total/1e6)
	})
}
