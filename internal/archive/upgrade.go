package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"indexd/internal/catalog"
	"indexd/speakers"
)

const topicUpgrade = "analysing the archive again"

// currentID does not load the model, so a search can afford it.
func (m *models) currentID() string {
	choice := m.chosen()
	return cmp.Or(choice.neural, choice.base, speakers.DefaultID())
}

// prepareLibrary gives every sample a voiceprint under the current model, which a new version of
// the program may have changed. If that fails, each clip is refused with the reason, or else the
// next re-index tries again.
func (a *Archive) prepareLibrary(ctx context.Context) {
	_ = a.followNetwork(ctx) // It notes its own trouble.
	if model, err := a.models.current(); err == nil {
		_ = a.printSamples(ctx, model)
	}
}

// queueOutdated queues the best file of each recording that another model, or other settings,
// analysed. It passes over a recording that would lose a name, because the speaker has no
// voiceprint under the current model.
func (a *Archive) queueOutdated(ctx context.Context) (queued int, err error) {
	model, err := a.models.current()
	if err != nil {
		return 0, err
	}
	held := map[string]int{}
	if err := a.eachBatch(ctx, a.catalog.Write, func(tx *catalog.Tx, recordings []catalog.Recording) error {
		for _, recording := range recordings {
			file, outdated := a.outdatedFile(tx, recording, model.ID())
			if !outdated {
				continue
			}
			if speaker, found := a.namedWithoutPrint(tx, recording, model.ID()); found {
				held[speaker.Name]++
				continue
			}
			tx.AddJob(file.Path, file.Stamp, catalog.Again)
			queued++
		}
		return nil
	}); err != nil {
		return queued, err
	}
	var waiting error
	for _, name := range slices.Sorted(maps.Keys(held)) {
		waiting = errors.Join(waiting, fmt.Errorf(
			"the new model has no usable sample of %s, so recordings with that name keep the older model (%d now): enrol another sample, and re-index", name, held[name]))
	}
	if a.note(ctx, topicUpgrade, waiting); waiting != nil {
		// The next start looks again.
		return queued, nil
	}
	return queued, a.write(ctx, func(tx *catalog.Tx) { catalog.QueuedModel.Set(tx, model.ID()) })
}

// outdatedFile finds the file from which a recording should be analysed again, unless it is queued.
func (a *Archive) outdatedFile(tx *catalog.Tx, recording catalog.Recording, model string) (catalog.File, bool) {
	for _, file := range presentFiles(tx, recording) {
		if f, watched := a.folders.of(file.Path); watched {
			_, queued := tx.JobAt(file.Path)
			return file, !queued && (recording.Model != model || recording.Settings != encode(f.Settings))
		}
	}
	return catalog.File{}, false
}

// namedWithoutPrint finds a speaker whom the recording's model names and the given one cannot.
// Speech that a person confirmed keeps its name under any model.
func (a *Archive) namedWithoutPrint(tx *catalog.Tx, recording catalog.Recording, model string) (catalog.Speaker, bool) {
	library := a.libraryAt(tx)
	for _, appearance := range tx.Appearances(recording.ID) {
		enrolled, found := library.speakers[appearance.Speaker]
		if found && enrolled.prints[model] == nil && slices.ContainsFunc(appearance.Turns, func(turn catalog.Turn) bool { return !turn.Confirmed }) {
			return tx.Speaker(appearance.Speaker)
		}
	}
	return catalog.Speaker{}, false
}
