// Package archive holds the use cases: ingest, enrol, correct, search and re-index. It is the only
// writer of the catalog and the index. Every method is safe for concurrent use.
//
// A change is one transaction of the catalog, which also notes the work that the change calls for:
// scoring, labelling, linking, indexing. That work is done afterwards in small steps, each of which
// clears its own note. So a process can die at any moment, and the next one carries on.
package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	"github.com/robfig/cron/v3"

	"indexd/internal/catalog"
	"indexd/watcher"
)

// What a data folder holds.
const (
	catalogFile = "catalog.db"
	lockFile    = "lock"
	indexDir    = "index"
	modelsDir   = "kept-models"
	// scratchDir is emptied at each start.
	scratchDir = "scratch"
	// UploadsDir is the daemon's, and is emptied at each start too.
	UploadsDir = "uploads"
)

// Archive is an open data folder.
type Archive struct {
	options  Options
	log      *slog.Logger
	lock     *flock.Flock
	catalog  *catalog.Catalog
	folders  folders
	watcher  *watcher.Watcher
	schedule cron.Schedule
	models   *models

	// switching is held while the model changes. followed is the choice that was last found right.
	switching sync.Mutex
	followed  modelChoice

	entries  entries
	queue    queue
	board    board
	linker   linker
	download download

	names     atomic.Pointer[names]
	libraryMu sync.Mutex
	library   *library

	relabelling sync.Mutex
	relabelled  atomic.Int64
	reindexing  atomic.Bool
	scrubbing   sync.Mutex
	// backingUp is held for reading during a backup, which puts off scrubbing and the dropping of models.
	backingUp sync.RWMutex
	// Signals wake the daemon's loops.
	relabelDue, linkDue signal
	reindexDue          chan string
}

// Open opens the data folder, or refuses at once with ErrLocked if another process has it.
func Open(ctx context.Context, options Options) (_ *Archive, err error) {
	options.Workers = cmp.Or(options.Workers, runtime.GOMAXPROCS(0))
	options.Schedule = cmp.Or(options.Schedule, DefaultSchedule)
	a := &Archive{
		options:    options,
		log:        cmp.Or(options.Log, slog.New(slog.DiscardHandler)),
		relabelDue: newSignal(), linkDue: newSignal(), reindexDue: make(chan string, 1),
	}
	a.queue.due, a.download.due, a.board.listener = newSignal(), newSignal(), options.Progress
	if err := a.checkOptions(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, a.Close())
		}
	}()
	if a.lock, err = lockFolder(a.options.Data); err != nil {
		return nil, err
	}
	if a.catalog, err = catalog.Open(ctx, a.path(catalogFile)); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{a.openFolders, a.openModels, a.openIndex, a.closeOpenRun} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if err := os.RemoveAll(a.path(scratchDir)); err != nil {
		return nil, err
	}
	// Reading must still work where writing does not, as on a full disk.
	if options.Daemon {
		a.publish(ctx)
	} else {
		a.note(ctx, "relabelling", a.Settle(ctx))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return a, nil
}

func (a *Archive) checkOptions() (err error) {
	if a.options.Data == "" {
		return refuse(ErrInvalid, "no data folder is given")
	}
	if a.options.Data, err = filepath.Abs(a.options.Data); err != nil {
		return err
	}
	if a.schedule, err = parseSchedule(a.options.Schedule, a.options.ScheduleZone); err != nil {
		return err
	}
	a.folders, err = newFolders(a.options.Folders, a.options.Data)
	return err
}

// lockFolder makes the data folder private, and takes it for this process.
func lockFolder(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the data folder: %w", err)
	}
	// What is written inside is private in any case, so a folder that serves other ends too, or
	// that belongs to another user as a mounted volume may, keeps its mode.
	entries, _ := os.ReadDir(dir)
	if err := checkUnclaimed(dir, entries); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !strings.HasPrefix(entry.Name(), "indexd") }) {
		if err := os.Chmod(dir, 0o700); err != nil && !errors.Is(err, os.ErrPermission) {
			return nil, fmt.Errorf("making the data folder private: %w", err)
		}
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("locking the data folder: %w", err)
	}
	if !locked {
		return nil, refuse(ErrLocked, "another indexd is using the data folder %s", dir)
	}
	return lock, nil
}

// checkUnclaimed keeps a folder of someone's own from becoming a data folder, if it holds
// something under a name that indexd would empty.
func checkUnclaimed(dir string, entries []os.DirEntry) error {
	for _, own := range []string{lockFile, catalogFile} {
		if _, err := os.Lstat(filepath.Join(dir, own)); err == nil {
			return nil
		}
	}
	for _, entry := range entries {
		if slices.Contains([]string{indexDir, scratchDir, UploadsDir}, strings.ToLower(entry.Name())) {
			return refuse(ErrInvalid, "%s is not a data folder of indexd, and its %q would be erased: choose an empty folder with --data", dir, entry.Name())
		}
	}
	return nil
}

// Close releases the data folder. Run must have returned.
func (a *Archive) Close() (err error) {
	if a.entries.index != nil {
		err = a.entries.index.Close()
	}
	if a.catalog != nil {
		err = errors.Join(err, a.catalog.Close())
	}
	if a.lock != nil {
		err = errors.Join(err, a.lock.Close())
	}
	return err
}

func (a *Archive) path(name string) string { return filepath.Join(a.options.Data, name) }

// read gets a value from one snapshot of the catalog.
func read[T any](ctx context.Context, a *Archive, get func(*catalog.Tx) (T, error)) (T, error) {
	return transact(ctx, a.catalog.Read, get)
}

// change makes a change that a person asked for, and returns once search shows it.
func change[T any](ctx context.Context, a *Archive, apply func(*catalog.Tx) (T, error)) (T, error) {
	value, err := transact(ctx, a.catalog.Write, apply)
	if err == nil {
		a.relabelDue.raise()
		a.linkDue.raise()
		a.publish(ctx)
	}
	return value, err
}

func transact[T any](ctx context.Context, run func(context.Context, func(*catalog.Tx) error) error, use func(*catalog.Tx) (T, error)) (T, error) {
	var value, zero T
	if err := run(ctx, func(tx *catalog.Tx) (err error) { value, err = use(tx); return err }); err != nil {
		return zero, err
	}
	return value, nil
}

// look reads with methods of the catalog alone, which report their errors through the transaction.
func (a *Archive) look(ctx context.Context, use func(*catalog.Tx)) error {
	return a.catalog.Read(ctx, func(tx *catalog.Tx) error { use(tx); return nil })
}

// write is to changes what look is to reading.
func (a *Archive) write(ctx context.Context, use func(*catalog.Tx)) error {
	return a.catalog.Write(ctx, func(tx *catalog.Tx) error { use(tx); return nil })
}

// check gives a page its default size.
func (p *Page) check() error {
	if p.Offset < 0 || p.Offset > 1<<30 || p.Limit < 0 || p.Limit > MaxPageSize {
		return refuse(ErrInvalid, "the limit must be from 1 to %d, and the offset from 0 to %d", MaxPageSize, 1<<30)
	}
	p.Limit = cmp.Or(p.Limit, DefaultPageSize)
	return nil
}

func pageOf[T any](list []T, page Page) []T {
	return list[min(page.Offset, len(list)):min(page.Offset+page.Limit, len(list))]
}

// mapped never gives nil, so that an empty list is [] in JSON.
func mapped[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}
