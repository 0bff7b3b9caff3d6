package ingest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/recordings"
	"indexd/internal/roster"
	"indexd/pipeline/audio"
)

const taskUpgrading = "analysing the archive again"

// QueueOutdated queues the best file of each recording that another model, reader or settings
// analysed. It passes over a recording that would lose a name, because the speaker has no
// voiceprint under the current model.
func (q *Queue) QueueOutdated(ctx context.Context) (queued int, err error) {
	model, err := q.models.Current()
	if err != nil {
		return 0, err
	}
	held := map[string]int{}
	if err := q.catalog.UpdateRecordings(ctx, func(tx *catalog.Tx, recording catalog.Recording) {
		file, outdated := q.outdatedFile(tx, recording, model.ID())
		if !outdated {
			return
		}
		if speaker, found := namedWithoutPrint(tx, q.store.roster.Voiceprints(tx), recording, model.ID()); found {
			held[speaker.Name]++
			return
		}
		tx.AddJob(file.Path, file.Stamp, catalog.Again)
		queued++
	}); err != nil {
		return queued, err
	}
	var waiting error
	for _, name := range slices.Sorted(maps.Keys(held)) {
		waiting = errors.Join(waiting, fmt.Errorf(
			"the new model has no usable sample of %s, so recordings with that name keep the older model (%d now): enrol another sample, and re-index", name, held[name]))
	}
	if q.progress.Report(ctx, taskUpgrading, waiting); waiting != nil {
		// The next start looks again.
		return queued, nil
	}
	return queued, q.catalog.Update(ctx, func(tx *catalog.Tx) {
		catalog.QueuedModel.Set(tx, model.ID())
		catalog.QueuedReader.Set(tx, audio.ReaderVersion)
	})
}

// ReaderIsNew reports that recordings which an older audio reader read are yet to be queued.
func (q *Queue) ReaderIsNew(ctx context.Context) (isNew bool, err error) {
	err = q.catalog.Update(ctx, func(tx *catalog.Tx) {
		if tx.Counts().Recordings() == 0 {
			catalog.QueuedReader.Set(tx, audio.ReaderVersion)
		}
		isNew = catalog.QueuedReader.Get(tx) != audio.ReaderVersion
	})
	return isNew, err
}

// HoldsOutdated reports whether the last QueueOutdated had to pass over some recording.
func (q *Queue) HoldsOutdated() bool { return q.progress.Failing(taskUpgrading) }

// outdatedFile finds the file from which a recording should be analysed again, unless it is queued.
func (q *Queue) outdatedFile(tx *catalog.Tx, recording catalog.Recording, model string) (catalog.File, bool) {
	for _, file := range recordings.PresentFiles(tx, recording) {
		if f, watched := q.watch.folders.Of(file.Path); watched {
			_, queued := tx.JobAt(file.Path)
			return file, !queued && (recording.Model != model || recording.Settings != f.AnalysisKey())
		}
	}
	return catalog.File{}, false
}

// namedWithoutPrint finds a speaker whom the recording's model names and the given one cannot.
// Speech that a person confirmed keeps its name under any model.
func namedWithoutPrint(tx *catalog.Tx, library *roster.Voiceprints, recording catalog.Recording, model string) (catalog.Speaker, bool) {
	for _, appearance := range tx.Appearances(recording.ID) {
		enrolled, found := library.Speakers[appearance.Speaker]
		if found && enrolled.Prints[model] == nil && slices.ContainsFunc(appearance.Turns, func(turn catalog.Turn) bool { return !turn.Confirmed }) {
			return tx.Speaker(appearance.Speaker)
		}
	}
	return catalog.Speaker{}, false
}
