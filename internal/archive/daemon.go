package archive

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"indexd/internal/catalog"
	"indexd/pipeline/audio"
	"indexd/watcher"
)

// upkeepEvery is how often the daemon looks for what sends no event: ffmpeg, the speaker
// network, a folder that is back, a run that the clock jumped over.
const upkeepEvery = 2 * time.Second

// Run watches, analyses, relabels and keeps the schedule until ctx ends, and then returns nil.
func (a *Archive) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var loops sync.WaitGroup
	loops.Go(func() { a.serve(ctx, "relabelling", a.relabelDue, a.Settle) })
	loops.Go(func() { a.serve(ctx, taskLinking, a.linkDue, a.link) })
	loops.Go(func() { a.upkeep(ctx) })
	loops.Go(func() { a.runRemote(ctx) })
	loops.Go(func() { a.serveDownloads(ctx) })
	loops.Go(func() {
		// New recordings are labelled only once every speaker has a voiceprint under the current model.
		_ = a.followNetwork(ctx) // It notes its own trouble.
		a.note(ctx, taskSamples, a.completeSamples(ctx))
		if a.persist(ctx, "starting", a.start) {
			_ = a.work(ctx, true) // It ends only with ctx.
		}
	})
	loops.Go(func() { a.keepSchedule(ctx) })
	err := a.watcher.Run(ctx)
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

// persist does some work until it succeeds, and reports false if ctx ends first.
func (a *Archive) persist(ctx context.Context, what string, work func(context.Context) error) bool {
	for {
		err := work(ctx)
		if a.note(ctx, what, err); err == nil {
			return true
		}
		if !sleep(ctx, troubleDelay) {
			return false
		}
	}
}

// serve does some work now, and whenever it falls due.
func (a *Archive) serve(ctx context.Context, what string, due signal, work func(context.Context) error) {
	for a.persist(ctx, what, work) {
		select {
		case <-ctx.Done():
			return
		case <-due:
		}
	}
}

// start takes up what the last process left, and what has changed since.
func (a *Archive) start(ctx context.Context) error {
	if err := a.applyFolders(ctx); err != nil {
		return err
	}
	return a.catalog.Write(ctx, func(tx *catalog.Tx) error {
		model, err := a.models.current()
		if err != nil {
			return err
		}
		now := time.Now().UnixMilli()
		tx.ResumeJobs(now)
		if catalog.ScheduleKept.Get(tx) == 0 {
			catalog.ScheduleKept.Set(tx, now)
		}
		inUse, runs := tx.Tallies().Models, tx.Runs(0, 1)
		delete(inUse, model.ID())
		switch {
		case len(inUse) > 0 && catalog.QueuedModel.Get(tx) != model.ID():
			a.requestReindex(triggerModel)
		case len(runs) > 0 && runs[0].Outcome == runInterrupted:
			a.requestReindex(triggerResumed)
		}
		return nil
	})
}

// keepSchedule runs the re-index job when it is asked for, one run at a time.
func (a *Archive) keepSchedule(ctx context.Context) {
	if a.schedule != nil {
		scheduler := cron.New()
		scheduler.Schedule(a.schedule, cron.FuncJob(func() {
			if !a.reindexing.Load() {
				a.requestReindex(triggerSchedule)
			}
		}))
		scheduler.Start()
		defer scheduler.Stop()
	}
	for {
		select {
		case <-ctx.Done():
			return
		case trigger := <-a.reindexDue:
			_, err := a.reindex(ctx, trigger)
			if !errors.Is(err, ErrConflict) {
				a.note(ctx, "re-indexing", err)
			} else if trigger == triggerModel && sleep(ctx, time.Second) {
				a.requestReindex(trigger)
			}
		}
	}
}

func (a *Archive) upkeep(ctx context.Context) {
	started, hadFFmpeg, online := time.Now(), audio.HaveFFmpeg(), map[string]bool{}
	for ctx.Err() == nil {
		haveFFmpeg := audio.HaveFFmpeg()
		networkWasMissing := a.board.has(topicNetwork)
		networkIsBack := a.followNetwork(ctx) == nil && networkWasMissing
		if cameBack(online, a.watcher.Status()) || networkIsBack || haveFFmpeg && !hadFFmpeg {
			a.note(ctx, "resuming files", a.write(ctx, func(tx *catalog.Tx) { tx.ResumeJobs(time.Now().UnixMilli()) }))
			a.queue.due.raise()
			a.note(ctx, taskSamples, a.completeSamples(ctx))
			// A sample that has just been fetched may be what some recordings were waiting for.
			if a.board.has(topicUpgrade) {
				a.requestReindex(triggerModel)
			}
		}
		hadFFmpeg = haveFFmpeg
		a.note(ctx, "keeping the schedule", a.look(ctx, func(tx *catalog.Tx) {
			kept := catalog.ScheduleKept.Get(tx)
			if a.schedule == nil || kept == 0 || a.reindexing.Load() {
				return
			}
			if due := a.schedule.Next(time.UnixMilli(kept)); due.Before(started) || time.Since(due) > time.Minute {
				a.requestReindex(triggerMissed)
			}
		}))
		sleep(ctx, upkeepEvery)
	}
}

// cameBack reports that a folder is online which was not at the last look.
func cameBack(online map[string]bool, folders []watcher.Status) (back bool) {
	for _, folder := range folders {
		if folder.LastScan.IsZero() {
			continue
		}
		was, seen := online[folder.Path]
		back, online[folder.Path] = back || seen && !was && folder.Online, folder.Online
	}
	return back
}
