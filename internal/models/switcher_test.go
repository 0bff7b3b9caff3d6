package models_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/models"
	"indexd/internal/refusal"
	"indexd/internal/roster"
	"indexd/internal/testkit"
	"indexd/speakers"
)

// failCommits lets every statement succeed, and fails the commit of any transaction that changes a
// setting. It does so with a foreign key that is only checked at the commit.
func failCommits(b *Base) (mend func()) {
	b.Tamper(`CREATE TABLE doomed (recording INTEGER REFERENCES recordings DEFERRABLE INITIALLY DEFERRED);
		CREATE TRIGGER doom AFTER INSERT ON meta BEGIN INSERT INTO doomed (recording) VALUES (-1); END`)
	return func() { b.Tamper("DROP TRIGGER doom") }
}

func commitFailed(t *testing.T, err error) {
	t.Helper()
	Mentions(t, []string{fmt.Sprint(err)}, "FOREIGN KEY constraint failed")
}

func keptFiles(b *Base) int { return len(Must(os.ReadDir(filepath.Join(b.Data, models.KeptDir)))) }

func TestANewBaseModelIsUsedOnlyOnceThatIsCommitted(t *testing.T) {
	b, other := NewBase(t), AnotherModel(1)
	mend := failCommits(b)
	_, err := models.OpenSwitcher(b.Ctx, b.Models, b.Catalog, b.Progress, other, false)
	commitFailed(t, err)
	Equal(t, "the model after the failure", b.Models.CurrentID(), speakers.DefaultID())

	mend()
	Must(models.OpenSwitcher(b.Ctx, b.Models, b.Catalog, b.Progress, other, false))
	Equal(t, "the model", b.Models.CurrentID(), other.ID())
	for daemon, want := range []string{other.ID(), speakers.DefaultID()} {
		next := models.NewStore(b.Data, models.Options{})
		Must(models.OpenSwitcher(b.Ctx, next, b.Catalog, b.Progress, nil, daemon == 1))
		Equal(t, "the model of the next command, and then of a daemon", Must(next.Current()).ID(), want)
	}
}

func TestTheNetworksAreGivenUpOnlyOnceThatIsCommitted(t *testing.T) {
	const neural = "a neural model"
	b := NewBase(t)
	b.Update(func(tx *catalog.Tx) { catalog.NeuralModel.Set(tx, neural) })
	store := models.NewStore(b.Data, models.Options{NoNetwork: true})
	switcher := Must(models.OpenSwitcher(b.Ctx, store, b.Catalog, b.Progress, nil, true))
	follow := func(preparing error) error {
		return switcher.FollowNetworks(b.Ctx, func(context.Context, *speakers.Model) error { return preparing })
	}
	state := func() []any {
		return []any{store.CurrentID(), len(b.Catalog.Due(catalog.Reanalysing)) > 0, switcher.NetworkFailing()}
	}

	Equal(t, "the error of preparing", follow(os.ErrClosed), os.ErrClosed)
	Equal(t, "model, run and problem after that", state(), []any{neural, false, true})
	mend := failCommits(b)
	commitFailed(t, follow(nil))
	Equal(t, "model, run and problem after a failed commit", state(), []any{neural, false, true})
	mend()
	Check(follow(nil))
	Equal(t, "model, run and problem after the commit", state(), []any{speakers.DefaultID(), true, false})
}

func TestAnUnusedModelIsDeletedOnlyOnceThatIsCommitted(t *testing.T) {
	b, used, unused := NewBase(t), AnotherModel(1), AnotherModel(2)
	switcher := Must(models.OpenSwitcher(b.Ctx, b.Models, b.Catalog, b.Progress, nil, false))
	b.Update(func(tx *catalog.Tx) {
		tx.PutAnalysis(catalog.Recording{Model: used.ID()}, catalog.Outline{})
		sample := tx.PutSample(catalog.Sample{Speaker: roster.Put(tx, catalog.Speaker{Name: "Ada"})})
		for _, model := range []*speakers.Model{used, unused} {
			Check(b.Models.Keep(model))
			tx.PutSamplePrint(sample, model.ID(), speakers.Voiceprint("a voiceprint"))
		}
	})
	left := func() (counts []int) {
		b.View(func(tx *catalog.Tx) { counts = []int{keptFiles(b), len(tx.SampleModels())} })
		return counts
	}
	mend := failCommits(b)
	commitFailed(t, switcher.DropUnused(b.Ctx))
	Equal(t, "files and voiceprints after the failure", left(), []int{2, 2})

	mend()
	release := switcher.HoldFiles()
	Check(switcher.DropUnused(b.Ctx))
	Equal(t, "files and voiceprints during a backup", left(), []int{2, 2})
	release()
	Check(switcher.DropUnused(b.Ctx))
	Equal(t, "files and voiceprints", left(), []int{1, 1})
	Equal(t, "the model that is left", Must(models.NewStore(b.Data, models.Options{}).Get(used.ID())).ID(), used.ID())
}

func TestAKeptModelThatHasChangedIsRefused(t *testing.T) {
	b, model := NewBase(t), AnotherModel(1)
	testkit.Write(t, filepath.Join(b.Data, models.KeptDir, model.ID()), AnotherModel(2).Bytes())
	_, err := b.Models.Get(model.ID())
	Equal(t, "refused", errors.Is(err, refusal.ErrOffline), true)
	Mentions(t, []string{err.Error()}, "its file has changed")
}
