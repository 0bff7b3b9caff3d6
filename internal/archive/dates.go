package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	namespkg "indexd/internal/names"

	"indexd/internal/airdate"
	"indexd/internal/catalog"
)

// EditAiring corrects an airing's date or title, and returns the airing that its files now belong to.
func (a *Archive) EditAiring(ctx context.Context, airingID int64, edit AiringEdit) (*Airing, error) {
	return change(ctx, a, func(tx *catalog.Tx) (*Airing, error) {
		row, found := tx.Airing(airingID)
		if !found {
			return nil, notFound("airing", airingID)
		}
		for _, file := range tx.Files(row.Recording) {
			if file.Airing == airingID {
				if err := correctFile(tx, file, edit); err != nil {
					return nil, err
				}
			}
		}
		regroup(tx, row.Recording)
		for _, now := range tx.Airings(row.Recording) {
			if slices.Contains(now.Paths, row.Paths[0]) {
				airingID = now.ID
			}
		}
		if airing, found := airingWithID(tx, airingID); found {
			return &airing, nil
		}
		// Its audio was gone, and it has joined an airing whose audio is there.
		airing, _ := firstAiring(tx, row.Recording)
		return &airing, nil
	})
}

func firstAiring(tx *catalog.Tx, recording int64) (Airing, bool) {
	airings := tx.Airings(recording)
	if len(airings) == 0 {
		return Airing{}, false
	}
	return airingWithID(tx, airings[0].ID)
}

func correctFile(tx *catalog.Tx, file catalog.File, edit AiringEdit) (err error) {
	if edit.Aired != nil {
		var date airdate.Date
		if strings.TrimSpace(*edit.Aired) != "" {
			if date, err = airdate.Parse(*edit.Aired, zoneNamed(file.Zone)); err != nil {
				return invalid(err)
			}
		}
		file.FixedAired = date.String()
	}
	if edit.Title != nil {
		if file.FixedTitle, err = cleanText("title", *edit.Title, MaxTextLength); err != nil {
			return err
		}
	}
	tx.PutFile(file)
	return nil
}

// ImportDates corrects dates and titles from a CSV with the columns path, date and title. A path
// may be only the end of one, such as a file's name, if no other recording's ends so.
func (a *Archive) ImportDates(ctx context.Context, csv io.Reader) (*DatesImported, error) {
	text, err := readAnnotation(csv)
	if err != nil {
		return nil, invalid(err)
	}
	rows, err := airdate.ReadCSV(text)
	if err != nil {
		return nil, invalid(err)
	}
	report, named := &DatesImported{Refused: []string{}}, map[int64]bool{}
	for chunk := range slices.Chunk(rows, 500) {
		if _, err := change(ctx, a, func(tx *catalog.Tx) (any, error) {
			for _, row := range chunk {
				if err := a.applyRow(tx, row, named); err != nil {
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
func (a *Archive) applyRow(tx *catalog.Tx, row airdate.Row, named map[int64]bool) error {
	if row.Err != nil {
		return row.Err
	}
	file, err := a.fileNamed(tx, row.Path)
	if err != nil {
		return err
	}
	date, err := row.Date(zoneNamed(file.Zone))
	if err != nil {
		return err
	}
	var edit AiringEdit
	if date.Precision != airdate.Unknown {
		edit.Aired = new(date.String())
	}
	if row.Title != "" {
		edit.Title = &row.Title
	}
	if edit == (AiringEdit{}) {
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
	regroup(tx, file.Recording)
	return nil
}

// fileNamed finds the file that a person means by a path, which may be spelled as on Windows.
func (a *Archive) fileNamed(tx *catalog.Tx, typed string) (catalog.File, error) {
	if file, found := fileAt(tx, typed); found {
		return file, nil
	}
	path := filepath.Clean(filepath.FromSlash(strings.ReplaceAll(typed, `\`, "/")))
	var files []catalog.File
	for _, f := range a.folders {
		if file, found := fileAt(tx, filepath.Join(f.Path, path)); found {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		ending := namespkg.Spelling(filepath.Join(string(filepath.Separator), path))
		files = slices.DeleteFunc(tx.FilesWithStem(path), func(f catalog.File) bool {
			return f.State == catalog.Excluded || !strings.HasSuffix(namespkg.Spelling(f.Path), ending)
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
