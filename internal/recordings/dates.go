package recordings

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"indexd/internal/airdate"
	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/input"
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
				if err := correct(&file, edit); err != nil {
					return nil, err
				}
				tx.PutFile(file)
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

func correct(file *catalog.File, edit contract.AiringEdit) (err error) {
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
		files = tx.FilesEndingIn(path)
	}
	if len(files) == 0 {
		return catalog.File{}, fmt.Errorf("%s is not indexed", typed)
	}
	if i := slices.IndexFunc(files, func(f catalog.File) bool { return f.Airing != files[0].Airing }); i >= 0 {
		return catalog.File{}, fmt.Errorf("%s may be %s or %s: give more of the path", typed, files[0].Path, files[i].Path)
	}
	return files[0], nil
}
