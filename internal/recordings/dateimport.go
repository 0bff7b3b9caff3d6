package recordings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"indexd/internal/airdate"
	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/input"
	"indexd/internal/lists"
	"indexd/internal/refusal"
)

// rowsPerStep keeps each transaction short, so that other writers do not wait long.
const rowsPerStep = 500

// ImportDates corrects dates and titles from a CSV with the columns path, date and title. A path
// may be only the end of one, such as a file's name, if no other recording's ends so.
func (r *Recordings) ImportDates(ctx context.Context, csv io.Reader) (*contract.DatesImported, error) {
	return r.readDates(csv, func(step *importStep) error {
		_, err := catalog.Change(ctx, r.catalog, func(tx *catalog.Tx) (any, error) {
			step.apply(tx)
			step.save(tx)
			return nil, nil
		})
		return err
	})
}

// PreviewDates says what ImportDates would do, and changes nothing.
func (r *Recordings) PreviewDates(ctx context.Context, csv io.Reader) (*contract.DatesImported, error) {
	return r.readDates(csv, func(step *importStep) error { return r.catalog.View(ctx, step.apply) })
}

func (r *Recordings) readDates(csv io.Reader, run func(*importStep) error) (*contract.DatesImported, error) {
	text, err := input.ReadAnnotation(csv)
	if err != nil {
		return nil, refusal.AsInvalid(err)
	}
	sheet, err := airdate.ReadCSV(text)
	if err != nil {
		return nil, refusal.AsInvalid(err)
	}
	report := &contract.DatesImported{
		Changes: []contract.DateChange{}, Refused: []string{},
		DateColumn: sheet.DateColumn, TitleColumn: sheet.TitleColumn, UnusedColumns: sheet.Unused,
	}
	named := map[int64]bool{}
	for rows := range slices.Chunk(sheet.Rows, rowsPerStep) {
		if err := run(&importStep{r, report, rows, named, map[int64][]catalog.File{}}); err != nil {
			return nil, err
		}
	}
	return report, nil
}

// importStep applies some rows to copies of the files, and may then save those.
type importStep struct {
	*Recordings
	report *contract.DatesImported
	rows   []airdate.Row
	// named holds the files that any row of the import has named so far.
	named map[int64]bool
	// files holds the corrected copies, by recording and in the order of their IDs.
	files map[int64][]catalog.File
}

func (s *importStep) apply(tx *catalog.Tx) {
	for _, row := range s.rows {
		if err := s.applyRow(tx, row); err != nil {
			s.report.Refused = append(s.report.Refused, fmt.Sprintf("line %d: %v", row.Line, err))
		} else {
			s.report.Corrected++
		}
	}
}

// applyRow corrects a file, and the copies that share an earlier correction with it, or one airing
// would become two. A copy that a row has named keeps what that row says.
func (s *importStep) applyRow(tx *catalog.Tx, row airdate.Row) error {
	if row.Err != nil {
		return row.Err
	}
	file, err := s.fileNamed(tx, row.Path)
	if err != nil {
		return err
	}
	edit, err := editOf(row, file)
	if err != nil {
		return err
	}
	if s.files[file.Recording] == nil {
		s.files[file.Recording] = tx.Files(file.Recording)
	}
	files := s.files[file.Recording]
	i, found := indexOfFile(files, file.ID)
	if !found {
		return tx.Err()
	}
	before, after := files[i], files[i]
	if err := correct(&after, edit); err != nil {
		return err
	}
	files[i], s.named[file.ID] = after, true
	for j := 0; j < len(files) && before.FixedAired != ""; j++ {
		if other := &files[j]; other.Airing == before.Airing && other.FixedAired == before.FixedAired && !s.named[other.ID] {
			_ = correct(other, edit) // The edit has just been checked.
		}
	}
	if after != before {
		airing, _ := tx.Airing(before.Airing)
		change := contract.DateChange{Line: row.Line, Path: file.Path, OldAired: cmp.Or(before.FixedAired, airing.Aired), OldTitle: airing.Title}
		change.Aired, change.Title = cmp.Or(after.FixedAired, change.OldAired), cmp.Or(after.FixedTitle, change.OldTitle)
		change.Overrides = before.FixedAired != "" && before.FixedAired != after.FixedAired || before.FixedTitle != "" && before.FixedTitle != after.FixedTitle
		s.report.Changes = append(s.report.Changes, change)
	}
	return nil
}

func indexOfFile(files []catalog.File, id int64) (int, bool) {
	return slices.BinarySearchFunc(files, id, func(f catalog.File, id int64) int { return cmp.Compare(f.ID, id) })
}

func editOf(row airdate.Row, file catalog.File) (edit contract.AiringEdit, err error) {
	date, err := row.Date(folders.Zone(file.Zone))
	if date.Precision != airdate.Unknown {
		edit.Aired = new(date.String())
	}
	if row.Title != "" {
		edit.Title = &row.Title
	}
	if err == nil && edit == (contract.AiringEdit{}) {
		err = errors.New("it has no date and no title")
	}
	return edit, err
}

// save stores the corrections. It records every file that differs afterwards, since regrouping may change more.
func (s *importStep) save(tx *catalog.Tx) {
	for _, recording := range slices.Sorted(maps.Keys(s.files)) {
		old := tx.Files(recording)
		for i, before := range old {
			if file := s.files[recording][i]; file != before {
				tx.PutFile(file)
			}
		}
		Regroup(tx, recording)
		now := tx.Files(recording)
		for _, before := range old {
			change := catalog.DateChange{Before: before, Dropped: true}
			if i, found := indexOfFile(now, before.ID); found {
				change = catalog.DateChange{Before: before, FixedAired: now[i].FixedAired, FixedTitle: now[i].FixedTitle}
			}
			if change.Dropped || change.FixedAired != before.FixedAired || change.FixedTitle != before.FixedTitle {
				if s.report.ID == 0 {
					s.report.ID = tx.AddDateImport()
				}
				tx.AddDateChange(s.report.ID, change)
			}
		}
	}
}

// DateImports lists the imports that can be undone, the latest first.
func (r *Recordings) DateImports(ctx context.Context) ([]contract.DateImport, error) {
	return catalog.Query(ctx, r.catalog, func(tx *catalog.Tx) ([]contract.DateImport, error) { return tx.DateImports(), nil })
}

// UndoDates gives files the corrections that they had before an import. A date or a title that has been corrected
// again since then stays.
func (r *Recordings) UndoDates(ctx context.Context, id int64) (*contract.DatesUndone, error) {
	return catalog.Change(ctx, r.catalog, func(tx *catalog.Tx) (*contract.DatesUndone, error) {
		changes := tx.DateChanges(id)
		if len(changes) == 0 {
			return nil, refusal.NoSuch("import of dates", id)
		}
		undone, touched := &contract.DatesUndone{Kept: []string{}}, map[int64]bool{}
		for _, change := range changes {
			tx.SkipDateChange(id, change)
			file, found := changedFile(tx, change)
			if !found {
				continue
			}
			dateBack := revert(&file.FixedAired, change.Before.FixedAired, change.FixedAired)
			if titleBack := revert(&file.FixedTitle, change.Before.FixedTitle, change.FixedTitle); dateBack && titleBack {
				undone.Restored++
			} else {
				undone.Kept = append(undone.Kept, file.Path)
			}
			tx.PutFile(file)
			touched[file.Recording] = true
		}
		RegroupEach(tx, touched)
		tx.DeleteDateImport(id)
		return undone, nil
	})
}

// revert sets a field back to what it was before an import, unless it has been given a third value.
func revert(field *string, before, after string) (reverted bool) {
	if *field == after {
		*field = before
	}
	return *field == before || before == after
}

// changedFile finds the file of a change, which may have been moved since. A row that the import dropped is made again.
func changedFile(tx *catalog.Tx, change catalog.DateChange) (catalog.File, bool) {
	old := change.Before
	if change.Dropped {
		old.ID, old.Airing = 0, 0
		return old, true
	}
	if file, found := tx.FileAt(old.Path); found && file.Recording == old.Recording && file.State == catalog.Present {
		return file, true
	}
	// A file that was moved has taken its corrections along.
	files := slices.DeleteFunc(tx.Files(old.Recording), func(f catalog.File) bool {
		return f.Path != old.Path && (f.FixedAired != change.FixedAired || f.FixedTitle != change.FixedTitle)
	})
	if len(files) == 0 {
		return old, false
	}
	return slices.MinFunc(files, func(a, b catalog.File) int {
		return cmp.Or(lists.TrueFirst(a.Path == old.Path, b.Path == old.Path), lists.TrueFirst(a.Stamp == old.Stamp, b.Stamp == old.Stamp))
	}), true
}
