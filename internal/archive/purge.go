package archive

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"indexd/internal/contract"
)

// Purge purges what is gone, excluded or no longer watched below a folder. With no folder, it purges
// all that is gone.
func (a *Archive) Purge(ctx context.Context, folder string) (purged contract.Purged, err error) {
	scan := func(ctx context.Context) (complete bool, err error) {
		err = a.scanFolders(ctx)
		return a.watch.SeesAll(), err
	}
	if folder == "" {
		purged, err = a.Recordings.PurgeGone(ctx, scan)
	} else {
		purged, err = a.Recordings.PurgeFolder(ctx, filepath.Clean(folder), scan)
	}
	return purged, cmp.Or(err, a.eraseWords(ctx))
}

// PurgeRecording purges what is gone, excluded or no longer watched of one recording, and returns the number of airings.
func (a *Archive) PurgeRecording(ctx context.Context, id int64) (int, error) {
	airings, err := a.Recordings.Purge(ctx, id)
	if err != nil {
		return 0, err
	}
	return airings, a.eraseWords(ctx)
}

// eraseWords stays owed if it fails.
func (a *Archive) eraseWords(ctx context.Context) error {
	if err := a.index.Scrub(ctx); err != nil {
		return fmt.Errorf("the purged words are still in the files of the search index, until the next purge or re-index: %w", err)
	}
	return nil
}
