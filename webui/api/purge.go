package api

import (
	"path/filepath"

	"indexd/internal/contract"
)

// Purge is the parameters of purging many recordings.
type Purge struct {
	Folder string `json:"folder,omitempty" help:"An absolute path. Purge the files below it that are gone, excluded or no longer watched."`
}

func purgeRecording(c *call, _ none) (contract.Purged, error) {
	airings, err := c.archive.PurgeRecording(c.ctx, c.id)
	return contract.Purged{Airings: airings}, err
}

func purgeGone(c *call, in Purge) (contract.Purged, error) {
	if in.Folder != "" && !filepath.IsAbs(in.Folder) {
		return contract.Purged{}, BadRequest("folder must be an absolute path, not %q", in.Folder)
	}
	return c.archive.Purge(c.ctx, in.Folder)
}
