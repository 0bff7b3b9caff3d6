package archive

import (
	"cmp"
	"context"
	"errors"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/refusal"
)

const taskScanning = "scanning the folders"

// StartReindex has the daemon run the re-index job in the background.
func (a *Archive) StartReindex() error {
	if !a.options.Daemon {
		return refusal.Conflict("no daemon is running")
	}
	return a.Reindex.Start()
}

// refresh is one run of the re-index job, up to where new analyses are queued.
func (a *Archive) refresh(ctx context.Context) (relabelled, queued int, err error) {
	before := a.Labels.Relabelled()
	defer func() { relabelled = a.Labels.Relabelled() - before }()
	if err := a.scan(ctx); err != nil {
		return 0, 0, err
	}
	// A model that is missing fails the run, but only after all that can be done without it.
	networkFailure := a.sampler.FollowNetworks(ctx)
	sampleFailure := a.sampler.Complete(ctx)
	if err := a.Labels.RelabelAll(ctx, sampleFailure == nil); err != nil {
		return 0, 0, err
	}
	if queued, err = a.Queue.QueueOutdated(ctx); err != nil {
		return 0, queued, err
	}
	return 0, queued, errors.Join(cmp.Or(networkFailure, sampleFailure), a.switcher.DropUnused(ctx))
}

func (a *Archive) scan(ctx context.Context) error {
	if err := a.catalog.Update(ctx, func(tx *catalog.Tx) {
		tx.ResumeJobs(time.Now().UnixMilli())
		tx.MarkLargeGroups()
	}); err != nil {
		return err
	}
	if err := a.watch.ApplySettings(ctx); err != nil {
		return err
	}
	return a.scanFolders(ctx)
}

func (a *Archive) scanFolders(ctx context.Context) error {
	a.progress.Show(taskScanning, 0, 0)
	defer a.progress.Finish(taskScanning)
	return a.watch.Scan(ctx)
}

// finishReindex waits for the files that a run has queued, and for all that follows from them.
func (a *Archive) finishReindex(ctx context.Context) error {
	analyse, recognise := a.Queue.Drain, a.Words.Drain
	if a.options.Daemon {
		// Recognition may take weeks, and the daemon goes on with it.
		analyse, recognise = a.Queue.AwaitIdle, func(context.Context) error { return nil }
	}
	for _, step := range []func(context.Context) error{analyse, a.switcher.DropUnused, a.Settle, a.linker.Link, a.subtitles.Read, a.index.Scrub, recognise} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}
