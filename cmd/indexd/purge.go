package main

import (
	"errors"
	"net/http"
	"path/filepath"

	"indexd/internal/contract"
	"indexd/webui/api"
)

type purgeCommand struct {
	Recording string `arg:"" optional:"" help:"A recording's id, the path that its file had, or a folder."`
	All       bool   `help:"Purge everything that \"indexd recordings --gone\" lists."`
	yesFlag
}

func (*purgeCommand) Help() string {
	return `Files that are excluded, or whose folder has left the settings, are purged only if you name them or
a folder above them. A recording is kept while its file may only have been moved.`
}

func (c *purgeCommand) Validate() error {
	if c.All == (c.Recording != "") {
		return errors.New("give either a recording, a folder or --all")
	}
	return nil
}

func (c *purgeCommand) Run(s *session) error {
	what := "the recordings whose files are gone"
	if !c.All {
		what = "what is gone, excluded or no longer watched of " + c.Recording
	}
	if err := c.confirm(s.ctx, "purge "+what+", with the voiceprints, labels and corrections"); err != nil {
		return err
	}
	purged, err := c.purge(s)
	if err != nil {
		return err
	}
	s.say("Purged %s.", count(purged.Airings, "airing"))
	if purged.Kept > 0 {
		s.say("Kept %s that may only have moved: files wait to be indexed, or a folder cannot be read. Try again after `indexd reindex`, or purge each by its id.",
			count(purged.Kept, "recording"))
	}
	return nil
}

func (c *purgeCommand) purge(s *session) (purged contract.Purged, err error) {
	var request api.Purge
	if !c.All {
		id, err := s.recording(c.Recording)
		if err == nil {
			err = s.delete(at("recordings", id), &purged)
			return purged, err
		}
		if refused, ok := errors.AsType[*api.Error](err); !ok || refused.Status != http.StatusNotFound {
			return purged, err
		}
		// A folder may be gone from the disk too, so only the catalog can tell one from a file.
		if request.Folder, err = filepath.Abs(c.Recording); err != nil {
			return purged, err
		}
	}
	defer s.showProgress()()
	err = s.post("/purge", request, &purged)
	return purged, err
}
