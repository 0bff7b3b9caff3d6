package ingest

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/testkit"
	"indexd/watcher"
)

// rig is a Watch, a Store and a Queue with scripted workers, on a bare catalog.
type rig struct {
	*Base
	*Queue
	Workers *Workers
	pool    job.Workers
	stop    func()
}

func newRig(t *testing.T) *rig {
	r := &rig{Base: NewBase(t), stop: func() {}}
	r.Workers = NewWorkers(r.Base)
	r.pool = r.Workers
	t.Cleanup(func() { r.stop() })
	r.restart()
	return r
}

func (r *rig) useRealReader() {
	r.pool = job.Local{Count: 2, Model: r.Models.CurrentWithNetworks}
	r.restart()
}

// restart keeps only what is in the catalog, as a new process would.
func (r *rig) restart() {
	r.stop()
	watch := Must(NewWatch(r.Catalog, r.Watched(), watcher.Config{Data: r.Data, Settle: 5 * time.Millisecond, Log: r.Progress.Log}))
	r.Queue = NewQueue(NewStore(r.Catalog, r.Models, r.Roster, watch), r.pool, r.Progress)
}

// run watches and reads in the background, as a daemon does, until the next restart.
func (r *rig) run() {
	Check(r.Resume(r.Ctx))
	ctx, cancel := context.WithCancel(r.Ctx)
	var loops sync.WaitGroup
	loops.Go(func() { r.Run(ctx) })
	loops.Go(func() {
		if err := r.watch.Run(ctx); ctx.Err() == nil {
			Check(err)
		}
	})
	r.stop = func() { cancel(); loops.Wait() }
}

// scan brings the catalog up to date with the folder, as a command does.
func (r *rig) scan() {
	Check(r.Resume(r.Ctx))
	Check(r.watch.Scan(r.Ctx))
	Check(r.Drain(r.Ctx))
}

func (r *rig) counts() (counts contract.Counts) {
	r.View(func(tx *catalog.Tx) { counts = r.Counts(tx) })
	return counts
}

func (r *rig) await(counts contract.Counts) {
	r.T.Helper()
	testkit.Eventually(r.T, fmt.Sprintf("counts of %+v", counts), func() bool { return r.counts() == counts })
}

func (r *rig) stored() (counts catalog.Counts) {
	r.View(func(tx *catalog.Tx) { counts = tx.Counts() })
	return counts
}

func (r *rig) status() (status contract.Queue) {
	r.View(func(tx *catalog.Tx) { status = r.Status(tx) })
	return status
}

func (r *rig) failures() []contract.Failure { return Must(r.Failures(r.Ctx, contract.Page{})).Failures }
