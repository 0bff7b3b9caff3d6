// Package archive opens a data folder, connects the use cases to it, and runs the daemon's loops. It
// also does the few things that need all of them: the status, a check, a backup and a re-index.
package archive

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"indexd/internal/catalog"
	"indexd/internal/folders"
	"indexd/internal/ingest"
	"indexd/internal/job"
	"indexd/internal/label"
	"indexd/internal/library"
	"indexd/internal/models"
	"indexd/internal/parallel"
	"indexd/internal/progress"
	"indexd/internal/recordings"
	"indexd/internal/refusal"
	"indexd/internal/reindex"
	"indexd/internal/review"
	"indexd/internal/roster"
	"indexd/internal/schedule"
	"indexd/internal/search"
	"indexd/internal/words"
	"indexd/watcher"
)

// Archive is an open data folder. It and its use cases are safe for concurrent use.
type Archive struct {
	Search     *search.Searcher
	Recordings *recordings.Recordings
	Labels     *label.Labeller
	Library    *library.Library
	Enroller   *library.Enroller
	Review     *review.Review
	Store      *ingest.Store
	Queue      *ingest.Queue
	Reindex    *reindex.Runner
	Words      *words.Queue

	options    Options
	lock       *flock.Flock
	catalog    *catalog.Catalog
	progress   *progress.Tracker
	index      *search.Index
	models     *models.Store
	switcher   *models.Switcher
	downloader *models.Downloader
	watch      *ingest.Watch
	sampler    *library.Sampler
	linker     *review.Linker
	subtitles  *words.Subtitles
}

// Open opens the data folder, or refuses at once with refusal.ErrLocked if another process has it.
func Open(ctx context.Context, options Options) (_ *Archive, err error) {
	if options.Data == "" {
		return nil, refusal.Invalid("no data folder is given")
	}
	if options.Data, err = filepath.Abs(options.Data); err != nil {
		return nil, err
	}
	when, err := schedule.Parse(options.Schedule, options.ScheduleZone)
	if err != nil {
		return nil, err
	}
	watched, err := folders.New(options.Folders, options.Data)
	if err != nil {
		return nil, err
	}
	a := &Archive{options: options, progress: progress.NewTracker(options.Log, options.Progress)}
	defer func() {
		if err != nil {
			err = errors.Join(err, a.Close())
		}
	}()
	if err := a.openStorage(ctx); err != nil {
		return nil, err
	}
	if len(watched) == 0 && !options.Daemon {
		if watched, err = catalog.Query(ctx, a.catalog, folders.Last); err != nil {
			return nil, err
		}
	}
	if err := a.connect(ctx, watched, when); err != nil {
		return nil, err
	}
	// Reading must still work where writing does not, as on a full disk. The status shows the failure.
	if options.Daemon {
		_ = a.publish(ctx)
	} else {
		a.progress.Report(ctx, taskRelabelling, a.Settle(ctx))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return a, nil
}

// openStorage locks the data folder, and opens the catalog, the models and the index.
func (a *Archive) openStorage(ctx context.Context) (err error) {
	if a.lock, err = lockFolder(a.options.Data); err != nil {
		return err
	}
	if a.catalog, err = catalog.Open(ctx, a.path(catalog.FileName)); err != nil {
		return err
	}
	if err := os.RemoveAll(a.path(scratchDir)); err != nil {
		return err
	}
	a.models = models.NewStore(a.options.Data, a.options.Models)
	if a.switcher, err = models.OpenSwitcher(ctx, a.models, a.catalog, a.progress, a.options.Models.Model, a.options.Daemon); err != nil {
		return err
	}
	a.downloader = models.NewDownloader(a.models, a.options.Hub, a.progress.Log)
	a.catalog.SetPublisher(a.publish)
	a.index, err = search.OpenIndex(ctx, a.catalog, a.progress, a.path(indexDir), a.path(scratchDir, indexDir))
	return err
}

// connect makes the use cases, and gives each what it needs.
func (a *Archive) connect(ctx context.Context, watched folders.List, when schedule.Schedule) (err error) {
	c, o, speakers := a.catalog, a.options, roster.New(a.models)

	a.Labels = label.New(c, a.models, speakers, a.progress)
	a.Recordings = recordings.New(c, a.models, speakers, a.progress, watched)

	a.Library = library.New(c, speakers, a.Labels)
	a.sampler = library.NewSampler(c, a.models, a.switcher, speakers, a.progress, a.Recordings.MediaToSample)
	a.Enroller = library.NewEnroller(c, speakers, a.Labels, a.sampler, a.progress)

	a.linker = review.NewLinker(c, a.models, a.progress)
	catchUp := a.linker.Link
	if o.Daemon {
		catchUp = a.linker.Count
	}
	a.Review = review.New(c, a.models, speakers, a.progress, a.sampler.Voiceprints, catchUp)

	if a.watch, err = ingest.NewWatch(c, watched, watcher.Config{Data: o.Data, Settle: o.Settle, ScanEvery: o.ScanEvery, Log: a.progress.Log}); err != nil {
		return err
	}
	workers := o.Pool
	if workers == nil {
		workers = job.Local{Count: cmp.Or(o.Workers, parallel.Cores), Model: a.models.CurrentWithNetworks, Whisper: a.models.Whisper}
	}
	a.Store = ingest.NewStore(c, a.models, speakers, a.watch)
	a.Queue = ingest.NewQueue(a.Store, workers, a.progress)
	a.subtitles = words.NewSubtitles(c, a.models, workers, watched, a.progress)
	a.Words = words.NewQueue(c, a.models, workers, a.Queue, watched, a.progress)

	a.Search = search.New(c, a.index, a.models, speakers, watched, a.Queue.Counts)
	a.Reindex, err = reindex.Open(ctx, c, a.progress, when, reindex.Steps{Refresh: a.refresh, Finish: a.finishReindex, Analysed: a.Queue.Analysed})
	return err
}

// publish brings the index up to date with the catalog, and wipes erased data from the catalog's log.
func (a *Archive) publish(ctx context.Context) error {
	err := a.index.Sync(ctx)
	a.progress.Report(ctx, "erasing", a.catalog.Scrub(ctx))
	return err
}

// Settle returns when labels and search reflect the library. A command calls it after changing the
// library; a daemon also does the work by itself. Under RelabelOnSchedule it scores nothing.
func (a *Archive) Settle(ctx context.Context) error {
	for {
		// Labelling may cut a sample, whose new voiceprint changes labels in turn.
		if err := a.Labels.Settle(ctx, !a.options.RelabelOnSchedule); err != nil || !a.sampler.Refresh(ctx) {
			return err
		}
	}
}

// Close releases the data folder. Run must have returned.
func (a *Archive) Close() (err error) {
	if a.index != nil {
		err = a.index.Close()
	}
	if a.catalog != nil {
		err = errors.Join(err, a.catalog.Close())
	}
	if a.lock != nil {
		err = errors.Join(err, a.lock.Close())
	}
	return err
}

func (a *Archive) path(names ...string) string {
	return filepath.Join(a.options.Data, filepath.Join(names...))
}
