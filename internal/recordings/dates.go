package recordings

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"indexd/internal/airdate"
	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/input"
	"indexd/internal/names"
	"indexd/internal/refusal"
)

// EditAiring corrects an airing's date or title, and returns the airing that its files now belong to.
func (r *Recordings) EditAiring(ctx context.Context, airingID int64, edit contract.AiringEdit) (*contract.Airing, error) {
	return catalog.Change(ctx, r.catalog, func(tx *catalog.Tx) (*contract.Airing, error) {
		row, found := tx.Airing(airingID)
		if !found {
			return nil, refusal.NoSuch("airing", airingID)
		}
		if edit.Version != "" && edit.Version != row.Version() {
			return nil, refusal.Conflict("someone else has changed this airing meanwhile: its date is now %q and its title %q; load it again", row.Aired, row.Title)
		}
		for _, file := range tx.Files(row.Recording) {
			if file.Airing == airingID {
				if err := correctFile(tx, file, edit); err != nil {
					return nil, err
				}
			}
		}
		Regroup(tx, row.Recording)
		recording, airings, err := tx.ShownRecording(row.Recording)
		if err != nil {
			return nil, err
		}
		now := slices.IndexFunc(airings, func(a catalog.Airing) bool { return slices.Contains(a.Paths, row.Paths[0]) })
		if now < 0 {
			// Its audio was gone, and it has joined an airing whose audio is there.
			now = max(0, slices.IndexFunc(airings, func(a catalog.Airing) bool { return a.ID == airingID }))
		}
		return new(airings[now].Show(recording.Duration)), nil
	})
}

func correctFile(tx *catalog.Tx, file catalog.File, edit contract.AiringEdit) (err error) {
	if edit.Aired != nil {
		var date airdate.Date
		if strings.TrimSpace(*edit.Aired) != "" {
			if date, err = airdate.Parse(*edit.Aired, folders.Zone(file.Zone)); err != nil {
				return refusal.AsInvalid(err)
			}
		}
		file.FixedAired = date.String()
	}
	if edit.Title != nil {
		if file.FixedTitle, err = input.CleanLine("title", *edit.Title, contract.MaxTextLength); err != nil {
			return err
		}
	}
	tx.PutFile(file)
	return nil
}

// ImportDates corrects dates and titles from a CSV with the columns path, date and title. A path
// may be only the end of one, such as a file's name, if no other recording's ends so.
func (r *Recordings) ImportDates(ctx context.Context, csv io.Reader) (*contract.DatesImported, error) {
	text, err := input.ReadAnnotation(csv)
	if err != nil {
		return nil, refusal.AsInvalid(err)
	}
	rows, err := airdate.ReadCSV(text)
	if err != nil {
		return nil, refusal.AsInvalid(err)
	}
	report, named := &contract.DatesImported{Refused: []string{}}, map[int64]bool{}
	for chunk := range slices.Chunk(rows, 500) {
		if _, err := catalog.Change(ctx, r.catalog, func(tx *catalog.Tx) (any, error) {
			for _, row := range chunk {
				if err := r.applyRow(tx, row, named); err != nil {
					report.Refused = append(report.Refused, fmt.Sprintf("line %d: %v", row.Line, err))
				} else {
					report.Corrected++
				}
			}
			return nil, nil
		}); err != nil {
			return nil, err
		}
	}
	return report, nil
}

// applyRow corrects a file, and the copies that share an earlier correction with it, or one airing
// would become two. A copy that a row has named keeps what that row says.
func (r *Recordings) applyRow(tx *catalog.Tx, row airdate.Row, named map[int64]bool) error {
	if row.Err != nil {
		return row.Err
	}
	file, err := r.fileNamed(tx, row.Path)
	if err != nil {
		return err
	}
	date, err := row.Date(folders.Zone(file.Zone))
	if err != nil {
		return err
	}
	var edit contract.AiringEdit
	if date.Precision != airdate.Unknown {
		edit.Aired = new(date.String())
	}
	if row.Title != "" {
		edit.Title = &row.Title
	}
	if edit == (contract.AiringEdit{}) {
		return errors.New("it has no date and no title")
	}
	for _, other := range tx.Files(file.Recording) {
		follows := other.Airing == file.Airing && file.FixedAired != "" && other.FixedAired == file.FixedAired && !named[other.ID]
		if other.ID == file.ID || follows {
			if err := correctFile(tx, other, edit); err != nil {
				return err
			}
		}
	}
	named[file.ID] = true
	Regroup(tx, file.Recording)
	return nil
}

// fileNamed finds the file that a person means by a path, which may be spelled as on Windows.
func (r *Recordings) fileNamed(tx *catalog.Tx, typed string) (catalog.File, error) {
	if file, found := fileAt(tx, typed); found {
		return file, nil
	}
	path := filepath.Clean(filepath.FromSlash(strings.ReplaceAll(typed, `\`, "/")))
	var files []catalog.File
	for _, f := range r.folders {
		if file, found := fileAt(tx, filepath.Join(f.Path, path)); found {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		ending := names.Spelling(filepath.Join(string(filepath.Separator), path))
		files = slices.DeleteFunc(tx.FilesWithStem(path), func(f catalog.File) bool {
			return f.State == catalog.Excluded || !strings.HasSuffix(names.Spelling(f.Path), ending)
		})
	}
	if len(files) == 0 {
		return catalog.File{}, fmt.Errorf("%s is not indexed", typed)
	}
	if i := slices.IndexFunc(files, func(f catalog.File) bool { return f.Airing != files[0].Airing }); i >= 0 {
		return catalog.File{}, fmt.Errorf("%s may be %s or %s: give more of the path", typed, files[0].Path, files[i].Path)
	}
	return files[0], nil
}
