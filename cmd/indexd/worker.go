package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"strings"

	"indexd/internal/config"
	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/models"
	"indexd/internal/remote"
)

type natsFlag struct {
	NATS string `name:"nats" placeholder:"URL" help:"The NATS server through which workers on other machines do the daemon's analysis."`
}

// broker returns the NATS settings with the flag applied.
func (f natsFlag) broker(settings *config.Config) (config.NATS, error) {
	broker := settings.NATS
	broker.URL = cmp.Or(f.NATS, broker.URL)
	return broker, broker.Check()
}

// remoteWorkers is nil if no broker is set.
func (f natsFlag) remoteWorkers(settings *config.Config) (job.Remote, error) {
	broker, err := f.broker(settings)
	if err != nil || broker.URL == "" {
		return nil, err
	}
	return remote.NewPool(broker, buildVersion())
}

type workerCommand struct {
	Folders []string `arg:"" name:"folder" type:"path" help:"The folders that the worker may read."`
	natsFlag
	Map []string `placeholder:"THERE=HERE" sep:"none" help:"A folder's path on the daemon's machine and on this machine, if they differ."`
}

func (c *workerCommand) Run(ctx context.Context, settings *config.Config) error {
	broker, err := c.broker(settings)
	if err != nil {
		return err
	}
	if broker.URL == "" {
		return errors.New("name the daemon's NATS server with --nats URL")
	}
	folders, err := remote.NewFolders(c.Folders, c.Map)
	if err != nil {
		return err
	}
	options, err := settings.Models()
	if err != nil {
		return err
	}
	model, store, err := models.Peek(ctx, settings.Data, options)
	if err != nil {
		return err
	}
	slog.SetDefault(settings.Log.Logger(os.Stderr))
	worker := &remote.Worker{
		Folders: folders, Model: model, FindModel: store.FindTier, Whisper: store.Whisper,
		Version: buildVersion(), Slots: cmp.Or(settings.Workers, runtime.GOMAXPROCS(0)),
	}
	return worker.Run(ctx, broker)
}

func describeWorker(w contract.Worker) string {
	text := fmt.Sprintf("%s: %d of %d busy, %s analysed", w.Name, w.Active, w.Slots, count(w.Analysed, "file"))
	if w.Speed > 0 {
		text += fmt.Sprintf(" at %.0f times real time", w.Speed)
	}
	if w.Whisper != "" {
		text += ", with " + w.Whisper
	}
	return strings.TrimSuffix(text+"; "+w.Problem, "; ")
}
