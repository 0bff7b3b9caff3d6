package search

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"indexd/index"
	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/span"
	"indexd/internal/testkit"
)

func TestInvariant5TheIndexIsRebuiltFromTheCatalog(t *testing.T) {
	r := logs(t)
	dir, old := r.index.dir, filepath.Join(t.TempDir(), "old")
	r.close()
	Check(os.CopyFS(old, os.DirFS(dir)))
	r.restart()
	r.Name("tapes/unmarked.wav", 1, "Cleo")
	want := r.search(contract.Query{})
	spoil := func(pattern string, change func([]byte) []byte) {
		for _, path := range Must(filepath.Glob(filepath.Join(dir, pattern))) {
			testkit.Write(t, path, change(Must(os.ReadFile(path))))
		}
	}
	for name, damage := range map[string]func(){
		"missing":     func() { Check(os.RemoveAll(dir)) },
		"out of date": func() { Check(os.RemoveAll(dir)); Check(os.CopyFS(dir, os.DirFS(old))) },
		"truncated":   func() { spoil("store/*.zap", func(data []byte) []byte { return data[:len(data)/2] }) },
		"a bit off":   func() { spoil("store/*.zap", func(data []byte) []byte { data[10] ^= 1; return data }) },
		"root garbled": func() {
			spoil("store/root.bolt", func(data []byte) []byte { return bytes.Repeat([]byte("x"), len(data)) })
		},
		"root cut":     func() { spoil("store/root.bolt", func(data []byte) []byte { return data[:8192] }) },
		"meta garbled": func() { spoil("index_meta.json", func([]byte) []byte { return nil }) },
	} {
		r.close()
		damage()
		r.restart()
		Equal(t, name, r.search(contract.Query{}), want)
	}
}

// searchBeside searches on another goroutine, so that a search that is blocked fails the test.
func (r *rig) searchBeside() *contract.Results {
	found := make(chan *contract.Results, 1)
	go func() { found <- r.search(contract.Query{Page: contract.Page{Limit: contract.MaxPageSize}}) }()
	testkit.Eventually(r.T, "a search returns", func() bool { return len(found) == 1 })
	return <-found
}

// addSurplus puts an entry in the index for a recording that the catalog does not have. It names no speaker.
func (r *rig) addSurplus() {
	surplus := index.Document{Entry: index.Entry{Airing: 9999, Recording: 9999, Stretch: span.Of(0, 1)}, Place: &index.Place{Paths: []string{r.File("surplus.wav")}}}
	var stamp string
	r.View(func(tx *catalog.Tx) { stamp = catalog.IndexStamp.Get(tx) })
	Check(r.index.current.Replace(r.Ctx, index.Contents{Airings: map[int64][]index.Document{9999: {surplus}}}, stamp, stamp))
}

func TestCheckFindsEntriesThatAreSurplusMissingOrWrong(t *testing.T) {
	r := logs(t)
	Equal(t, "a sound index is rebuilt", Must(r.index.Check(r.Ctx)), false)
	for _, c := range []struct {
		name   string
		damage func()
		query  contract.Query
		want   int
	}{
		{"surplus", r.addSurplus, contract.Query{}, 4},
		{"missing", func() {
			Check(r.index.current.Replace(r.Ctx, index.Contents{Airings: map[int64][]index.Document{1: nil}}, "", ""))
		}, contract.Query{}, 4},
		{"wrong", func() { r.Tamper("UPDATE airings SET title = 'Café'; DELETE FROM stale_airings") }, contract.Query{Text: "cafe"}, 4},
	} {
		listed := func() int { return Must(r.Recordings(r.Ctx, c.query, false)).Total }
		c.damage()
		Equal(t, c.name+": the damage shows", listed() != c.want, true)
		Equal(t, c.name+": rebuilt", Must(r.index.Check(r.Ctx)), true)
		Equal(t, c.name+": listed", listed(), c.want)
		Equal(t, c.name+": rebuilt again", Must(r.index.Check(r.Ctx)), false)
	}
}

func TestSearchesGoOnWhileCheckCompares(t *testing.T) {
	r := logs(t)
	want, comparing := r.searchBeside(), 0
	ctx := Pausing{Context: r.Ctx, Pause: func() {
		if r.index.writing.TryLock() {
			r.index.writing.Unlock()
		} else {
			comparing++
		}
		Equal(t, "hits", r.searchBeside(), want)
	}}
	Equal(t, "rebuilt", Must(r.index.Check(ctx)), false)
	Equal(t, "Check was held while it had the index's lock", comparing > 0, true)
}

// halfWayThroughARebuild damages the index, and has Check call a function once it has rebuilt part of it.
// The first recording, a.wav, is in that part.
func halfWayThroughARebuild(t *testing.T, then func(r *rig, before *contract.Results)) *rig {
	r := newRig(t)
	r.Add("a.wav", Talk("one"))
	r.generate(catalog.RecordingsPerStep+10, 2, 5)
	before := r.searchBeside()
	r.addSurplus()
	r.onProgress = func(task string, done int) {
		if task == taskRebuilding && done == catalog.RecordingsPerStep {
			then(r, before)
		}
	}
	return r
}

func TestSearchesAndCorrectionsGoOnWhileCheckRebuilds(t *testing.T) {
	var correcting sync.WaitGroup
	r := halfWayThroughARebuild(t, func(r *rig, before *contract.Results) {
		Equal(t, "hits meanwhile", r.searchBeside(), before)
		correcting.Go(func() { r.Name("a.wav", 0, "Ada") })
		testkit.Eventually(t, "the correction is stored", func() bool { return r.LaneTexts("a.wav")[0] == "Ada 0-10 30-40" })
	})
	Equal(t, "rebuilt", Must(r.index.Check(r.Ctx)), true)
	correcting.Wait()
	Equal(t, "the correction's hits", r.found(contract.Query{Speaker: "Ada"}), []string{"Ada a.wav 0-10 30-40"})
	Equal(t, "rebuilt again", Must(r.index.Check(r.Ctx)), false)
}

func TestACancelledRebuildLeavesTheOldIndexServing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := halfWayThroughARebuild(t, func(*rig, *contract.Results) { cancel() })
	want, old := r.searchBeside(), r.index.current
	_, err := r.index.Check(ctx)
	Equal(t, "cancelled", errors.Is(err, context.Canceled), true)
	Equal(t, "hits", r.searchBeside(), want)
	Equal(t, "the old index serves", r.index.current == old, true)
	_, err = os.Stat(r.index.draftDir)
	Equal(t, "the draft is deleted", os.IsNotExist(err), true)

	r.Name("a.wav", 0, "Ada")
	Equal(t, "a later correction's hits", r.found(contract.Query{Speaker: "Ada"}), []string{"Ada a.wav 0-10 30-40"})
	Equal(t, "the next check rebuilds", Must(r.index.Check(r.Ctx)), true)
}
