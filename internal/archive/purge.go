package archive

import (
	"context"
	"path/filepath"

	"indexd/internal/contract"
)

// Purge purges what is gone, excluded or no longer watched below a folder. With no folder, it purges
// all that is gone.
func (a *Archive) Purge(ctx context.Context, folder string) (contract.Purged, error) {
	scan := func(ctx context.Context) (complete bool, err error) {
		err = a.scanFolders(ctx)
		return a.watch.SeesAll(), err
	}
	if folder == "" {
		return a.Recordings.PurgeGone(ctx, scan)
	}
	return a.Recordings.PurgeFolder(ctx, filepath.Clean(folder), scan)
}
