package archive

import (
	"context"
	"fmt"
	"reflect"

	"indexd/index"
	"indexd/internal/catalog"
)

const taskChecking = "checking recordings"

// Check looks for damage, and repairs what can be derived again.
func (a *Archive) Check(ctx context.Context) (*CheckReport, error) {
	report := &CheckReport{Repaired: []string{}, Problems: []string{}}
	var faults []string
	if err := a.look(ctx, func(tx *catalog.Tx) { faults = tx.Faults() }); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		faults = append(faults, err.Error())
	}
	for _, fault := range faults {
		report.Problems = append(report.Problems, "the catalog is damaged, so restore a backup: "+fault)
	}
	// Writing to a damaged catalog could make it worse.
	if len(faults) > 0 {
		return report, nil
	}
	for _, step := range []func(context.Context, *CheckReport) error{a.checkLibrary, a.checkLabels, a.checkIndex} {
		if err := step(ctx, report); err != nil {
			return nil, err
		}
	}
	return report, nil
}

func (r *CheckReport) repaired(n int, what string) {
	if n > 0 {
		r.Repaired = append(r.Repaired, fmt.Sprintf("%s: %d", what, n))
	}
}

func (a *Archive) checkLibrary(ctx context.Context, report *CheckReport) error {
	if err := a.completeSamples(ctx); err != nil {
		report.Problems = append(report.Problems, err.Error())
	}
	var samples []catalog.Sample
	if err := a.catalog.Write(ctx, func(tx *catalog.Tx) error {
		models, _ := a.models.inUse(tx) // completeSamples has reported those that are missing.
		for _, model := range models {
			if tx.Tallies().Models[model.ID()] > 0 {
				if err := a.models.keep(model); err != nil {
					return err
				}
			}
		}
		for _, speaker := range tx.Speakers() {
			samples = append(samples, usableSamples(tx, speaker.ID)...)
		}
		rebuilt, err := a.rebuildSpeakers(tx)
		report.repaired(rebuilt, "speakers rebuilt from their samples")
		countEnrolled(tx)
		return err
	}); err != nil {
		return err
	}
	for _, sample := range samples {
		if err := a.look(ctx, func(tx *catalog.Tx) {
			if _, found := tx.Sample(sample.ID); found && digestOf(tx.SampleAudio(sample.ID)) != sample.Digest {
				report.Problems = append(report.Problems, fmt.Sprintf("the audio of sample %d (%s) is damaged: remove it and enrol it again", sample.ID, sample.Source))
			}
		}); err != nil {
			return err
		}
	}
	return a.Settle(ctx)
}

// eachBatch visits all recordings, some at a time, in transactions of one kind.
func (a *Archive) eachBatch(ctx context.Context, run func(context.Context, func(*catalog.Tx) error) error, visit func(*catalog.Tx, []catalog.Recording) error) error {
	for last, more := int64(0), true; more; {
		if err := run(ctx, func(tx *catalog.Tx) error {
			recordings := tx.RecordingsAfter(last, recordingsPerStep)
			if more = len(recordings) > 0; !more {
				return nil
			}
			last = recordings[len(recordings)-1].ID
			return visit(tx, recordings)
		}); err != nil {
			return err
		}
	}
	return nil
}

func (a *Archive) checkLabels(ctx context.Context, report *CheckReport) error {
	defer a.board.finish(taskChecking)
	var done, wrong int
	if err := a.eachBatch(ctx, a.catalog.Write, func(tx *catalog.Tx, recordings []catalog.Recording) error {
		total := 0
		for _, n := range tx.Tallies().Models {
			total += n
		}
		a.board.show(taskChecking, done, total)
		for _, recording := range recordings {
			airings := tx.Airings(recording.ID)
			regroup(tx, recording.ID)
			if done++; relabel(tx, recording.ID) || !reflect.DeepEqual(airings, tx.Airings(recording.ID)) {
				wrong++
			}
		}
		return nil
	}); err != nil {
		return err
	}
	report.repaired(wrong, "recordings whose labels or airings were out of date")
	return a.write(ctx, func(tx *catalog.Tx) {
		before := tx.Tallies()
		if tx.Recount(); !reflect.DeepEqual(before, tx.Tallies()) {
			report.Repaired = append(report.Repaired, "the counts of files and recordings")
		}
	})
}

// checkIndex compares every entry with the catalog, and rebuilds the index if any differs.
func (a *Archive) checkIndex(ctx context.Context, report *CheckReport) error {
	if err := a.syncEntries(ctx); err != nil {
		return err
	}
	// While the index is not written, a recording that has changed keeps its mark, and is passed over.
	a.entries.writing.Lock()
	x := a.entries.index
	sound, err := a.indexIsSound(ctx, x)
	a.entries.writing.Unlock()
	if err != nil || sound {
		return err
	}
	report.Repaired = append(report.Repaired, "the search index, which was rebuilt")
	return a.rebuildIndex(ctx, x)
}

func (a *Archive) indexIsSound(ctx context.Context, x *index.Index) (bool, error) {
	if x == nil || x.Verify() != nil {
		return false, nil
	}
	sound, expected, changed := true, 0, false
	if err := a.eachBatch(ctx, a.catalog.Read, func(tx *catalog.Tx, recordings []catalog.Recording) error {
		documents := map[int64][]index.Document{}
		for _, recording := range recordings {
			if !tx.EntriesStale(recording.ID) {
				documents[recording.ID] = documentsOf(tx, recording.ID)
				expected += len(documents[recording.ID])
			}
		}
		differing, err := x.Differing(ctx, documents)
		sound = sound && differing == 0 && err == nil
		return ctx.Err()
	}); err != nil {
		return false, err
	}
	if err := a.look(ctx, func(tx *catalog.Tx) { _, last := tx.StaleEntriesRange(); changed = last > 0 }); err != nil {
		return false, err
	}
	size, err := x.Size()
	return sound && err == nil && (changed || size == expected), nil
}
