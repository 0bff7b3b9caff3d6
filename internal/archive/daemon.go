package archive

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/refusal"
	"indexd/internal/review"
	"indexd/internal/wait"
	"indexd/internal/words"
	"indexd/pipeline/audio"
)

// upkeepEvery is how often the daemon looks for changes that send no event: ffmpeg or a network was
// installed, or a folder is back.
const upkeepEvery = 2 * time.Second

const (
	taskRelabelling = "relabelling"
	taskErasing     = "erasing words"
	taskResuming    = "resuming files"
)

// Run watches, analyses, relabels and keeps the schedule until ctx ends, and then returns nil.
func (a *Archive) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var loops sync.WaitGroup
	loops.Go(func() { a.analyse(ctx) })
	loops.Go(func() { a.serve(ctx, taskRelabelling, catalog.Labelling, a.Settle, nil) })
	loops.Go(func() { a.serve(ctx, review.TaskLinking, catalog.Linking, a.linker.Link, nil) })
	loops.Go(func() {
		a.serve(ctx, words.TaskSubtitles, catalog.Subtitling, a.subtitles.Read, time.Tick(words.PutOffFor))
	})
	loops.Go(func() { a.retry(ctx, taskErasing, a.index.Scrub) })
	loops.Go(func() { a.Reindex.Serve(ctx) })
	loops.Go(func() { a.downloader.Run(ctx) })
	loops.Go(func() { a.upkeep(ctx) })
	if remote, ok := a.options.Pool.(job.Remote); ok {
		loops.Go(func() {
			remote.Run(ctx, a.models.CurrentID, func() { a.progress.Report(ctx, taskResuming, a.Queue.Resume(ctx)) })
		})
	}
	err := a.watch.Run(ctx)
	if err == nil {
		<-ctx.Done()
	}
	stop()
	loops.Wait()
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

// analyse takes up what the last process left and what has changed since, and then runs the queues.
func (a *Archive) analyse(ctx context.Context) {
	// New recordings are labelled only once every speaker has a voiceprint under the current model.
	// The status shows a failure of either step.
	_ = a.sampler.FollowNetworks(ctx)
	_ = a.sampler.Complete(ctx)
	if a.retry(ctx, "starting", func(ctx context.Context) error {
		if err := a.watch.ApplySettings(ctx); err != nil {
			return err
		}
		readerIsNew, err := a.Queue.ReaderIsNew(ctx)
		if err = cmp.Or(err, a.Queue.Resume(ctx)); err != nil {
			return err
		}
		if readerIsNew {
			a.Reindex.RetryOutdated()
			return nil
		}
		return a.Reindex.Resume(ctx, a.models.CurrentID())
	}) {
		var recognising sync.WaitGroup
		recognising.Go(func() { a.Words.Run(ctx) })
		a.Queue.Run(ctx)
		recognising.Wait()
	}
}

// retry does some work until it succeeds, and reports false if ctx ends first.
func (a *Archive) retry(ctx context.Context, what string, work func(context.Context) error) bool {
	for {
		err := work(ctx)
		if a.progress.Report(ctx, what, err); err == nil {
			return true
		}
		if !wait.For(ctx, wait.AfterFailure) {
			return false
		}
	}
}

// serve does some work now, whenever a change calls for it, and at each tick.
func (a *Archive) serve(ctx context.Context, what string, kind catalog.Work, work func(context.Context) error, ticks <-chan time.Time) {
	for a.retry(ctx, what, work) {
		select {
		case <-ctx.Done():
			return
		case <-a.catalog.Due(kind):
		case <-ticks:
		}
	}
}

func (a *Archive) upkeep(ctx context.Context) {
	hadFFmpeg, online := audio.HaveFFmpeg(), map[string]bool{}
	for live := true; live; live = wait.For(ctx, upkeepEvery) {
		haveFFmpeg := audio.HaveFFmpeg()
		networkWasMissing := a.switcher.NetworkFailing()
		networkIsBack := a.sampler.FollowNetworks(ctx) == nil && networkWasMissing
		if cameBack(online, a.watch.Status(true)) || networkIsBack || haveFFmpeg && !hadFFmpeg {
			a.progress.Report(ctx, taskResuming, a.Queue.Resume(ctx))
			_ = a.sampler.Complete(ctx) // The status shows a failure.
			// A sample that has just been fetched may be what some recordings were waiting for.
			if a.Queue.HoldsOutdated() {
				a.Reindex.RetryOutdated()
			}
		}
		hadFFmpeg = haveFFmpeg
	}
}

// cameBack reports that a folder is online which was not at the last look.
func cameBack(online map[string]bool, watched []contract.FolderStatus) (back bool) {
	for _, folder := range watched {
		if folder.LastScan == nil {
			continue
		}
		was, seen := online[folder.Path]
		back, online[folder.Path] = back || seen && !was && folder.Online, folder.Online
	}
	return back
}

// DownloadNetworks has the daemon download the networks that are missing or damaged. It returns at
// once, and the status shows the progress. The upkeep then starts to use them.
func (a *Archive) DownloadNetworks() error {
	if !a.options.Daemon {
		return refusal.Conflict("no daemon is running: use `indexd models get`")
	}
	return a.downloader.Start()
}
