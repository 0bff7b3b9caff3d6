package archive

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/testkit"
)

// rig is a whole archive over one watched folder.
type rig struct {
	*Archive
	*Base
	Workers *Workers
	options Options
	stop    func()
}

// newRig opens an archive whose files are scripts or real audio. With Options.Daemon it runs.
func newRig(t testing.TB, configure ...func(*Options)) *rig {
	t.Helper()
	r := &rig{Base: NewFolders(t)}
	r.Workers = NewWorkers(r.Base)
	r.options = Options{Data: r.Data, Folders: r.Settings, Settle: 5 * time.Millisecond, Schedule: "off", Workers: 2, Pool: r.Workers}
	t.Cleanup(r.close)
	r.restart(configure...)
	return r
}

func asDaemon(o *Options) { o.Daemon = true }

func withRealReader(o *Options) { o.Pool = nil }

func (r *rig) close() {
	if r.stop != nil {
		r.stop()
	}
	if r.Archive != nil {
		Check(r.Close())
	}
	r.Archive, r.stop = nil, nil
}

func (r *rig) restart(configure ...func(*Options)) {
	r.close()
	for _, change := range configure {
		change(&r.options)
	}
	r.Archive = Must(Open(r.Ctx, r.options))
	r.Catalog, r.Models, r.Labeller = r.catalog, r.models, r.Labels
	if r.options.Daemon {
		ctx, cancel := context.WithCancel(r.Ctx)
		ended := make(chan error)
		go func() { ended <- r.Run(ctx) }()
		r.stop = func() { cancel(); Check(<-ended) }
	}
}

// scan brings an archive with no daemon up to date with its folder.
func (r *rig) scan() { Must(r.Reindex.RunNow(r.Ctx)) }

func (r *rig) status() *contract.Status { return Must(r.Status(r.Ctx)) }

func (r *rig) await(counts contract.Counts) {
	r.T.Helper()
	testkit.Eventually(r.T, fmt.Sprintf("counts of %+v", counts), func() bool { return r.status().Recordings == counts })
}

func (r *rig) recording(name string) *contract.Recording {
	return Must(r.Recordings.Show(r.Ctx, Must(r.Recordings.Find(r.Ctx, r.File(name)))))
}

func (r *rig) search(query contract.Query) *contract.Results {
	return Must(r.Search.Page(r.Ctx, query))
}

// found spells a search's hits as "speaker file turns".
func (r *rig) found(query contract.Query) []string { return r.SpellHits(r.search(query).Hits) }

// enrol enrols a person from their first two takes.
func (r *rig) enrol(person int) *contract.Enrolled {
	enrolled := Must(r.Enroller.Enroll(r.Ctx, Enrolment(r.T, person)))
	Check(r.Settle(r.Ctx))
	return enrolled
}

// heardIn lists the files in which a speaker is found.
func (r *rig) heardIn(name string) []string {
	return slices.Sorted(slices.Values(lists.Map(r.search(contract.Query{Speaker: name}).Hits, func(hit contract.Hit) string { return filepath.Base(hit.Path) })))
}

func labelled(t *testing.T) *rig {
	r := newRig(t)
	r.Put("a.wav", Talk("one"))
	r.scan()
	r.ScoreCloseCall()
	return r
}

// talkingAtOnce has Ada and Ben as the automatic labels of two voices that overlap.
func talkingAtOnce(t *testing.T) *rig {
	r := newRig(t)
	r.Put("a.wav", Interrupted())
	r.scan()
	r.ScoreVoices("a.wav", "Ada", "Ben")
	return r
}
