package archive

import (
	"context"
	"fmt"
	"reflect"

	"indexd/internal/catalog"
	"indexd/internal/contract"
)

// Check looks for damage, and repairs what can be derived again. Searches go on meanwhile.
func (a *Archive) Check(ctx context.Context) (*contract.CheckReport, error) {
	report := &contract.CheckReport{Repaired: []string{}, Problems: []string{}}
	var faults []string
	if err := a.catalog.View(ctx, func(tx *catalog.Tx) { faults = tx.Faults() }); ctx.Err() != nil {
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
	if err := a.repair(ctx, report); err != nil {
		return nil, err
	}
	return report, nil
}

// repair goes in the order in which things are derived: models, speakers, labels, counts, the index.
func (a *Archive) repair(ctx context.Context, report *contract.CheckReport) error {
	repaired := func(needed bool, format string, args ...any) {
		if needed {
			report.Repaired = append(report.Repaired, fmt.Sprintf(format, args...))
		}
	}
	copies, err := a.repairModels(ctx)
	if err != nil {
		return err
	}
	repaired(copies > 0, "kept models that were missing or damaged: %d", copies)

	speakers, problems, err := a.sampler.Check(ctx)
	if err == nil {
		err = a.Settle(ctx)
	}
	if err != nil {
		return err
	}
	report.Problems = append(report.Problems, problems...)
	repaired(speakers > 0, "speakers rebuilt from their samples: %d", speakers)

	wrong, err := a.Recordings.Repair(ctx)
	if err != nil {
		return err
	}
	repaired(wrong > 0, "recordings whose labels or airings were out of date: %d", wrong)

	if err := a.catalog.Update(ctx, func(tx *catalog.Tx) {
		before := tx.Counts()
		tx.Recount()
		repaired(!reflect.DeepEqual(before, tx.Counts()), "the counts of files and recordings")
	}); err != nil {
		return err
	}

	rebuilt, err := a.index.Check(ctx)
	repaired(rebuilt, "the search index, which was rebuilt")
	return err
}

// repairModels holds the writer, so that no model is dropped meanwhile.
func (a *Archive) repairModels(ctx context.Context) (written int, err error) {
	err = a.catalog.Write(ctx, func(tx *catalog.Tx) (err error) {
		written, err = a.models.Repair(tx)
		return err
	})
	return written, err
}
