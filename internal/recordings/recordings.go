// Package recordings is what users do with a recording once it is indexed: look at it, correct its
// dates, titles and words, and purge it. It also sorts a recording's files into airings.
package recordings

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/label"
	"indexd/internal/lists"
	"indexd/internal/models"
	"indexd/internal/names"
	"indexd/internal/progress"
	"indexd/internal/refusal"
	"indexd/internal/roster"
	"indexd/internal/span"
)

// Recordings has no state of its own.
type Recordings struct {
	catalog  *catalog.Catalog
	models   *models.Store
	roster   *roster.Roster
	progress *progress.Tracker
	folders  folders.List
}

// New makes a Recordings.
func New(c *catalog.Catalog, store *models.Store, r *roster.Roster, p *progress.Tracker, watched folders.List) *Recordings {
	return &Recordings{catalog: c, models: store, roster: r, progress: p, folders: watched}
}

// Show returns all that is known of a recording.
func (r *Recordings) Show(ctx context.Context, id int64) (*contract.Recording, error) {
	return catalog.Query(ctx, r.catalog, func(tx *catalog.Tx) (*contract.Recording, error) {
		row, airings, err := tx.ShownRecording(id)
		if err != nil {
			return nil, err
		}
		outline, refs := tx.Outline(id), r.roster.Names(tx).Refs
		recording := &contract.Recording{
			ID: id, Duration: span.Seconds(row.Duration), Damage: row.Damage, OlderModel: row.Model != r.models.CurrentID(),
			Airings:   lists.Map(airings, func(airing catalog.Airing) contract.Airing { return airing.Show(row.Duration) }),
			Lanes:     label.Lanes(tx, id, refs),
			Music:     outline.Music.InSeconds(),
			Loudness:  append([]byte{}, outline.Loudness...),
			Decisions: label.Show(tx.Corrections(id), refs),
		}
		slices.Reverse(recording.Decisions)
		recording.Transcript = transcriptOf(tx, id, recording.Lanes, refs)
		recording.AudioGone = !slices.ContainsFunc(recording.Airings, func(airing contract.Airing) bool { return !airing.AudioGone })
		return recording, nil
	})
}

// fileAt finds the file at a path or, failing that, the last that was there.
func fileAt(tx *catalog.Tx, path string) (catalog.File, bool) {
	if file, found := tx.FileAt(path); found {
		return file, file.State == catalog.Present
	}
	if gone := tx.GoneFilesAt(path); len(gone) > 0 {
		return gone[0], true
	}
	return catalog.File{}, false
}

// Find returns the ID of the recording in the file at an absolute path.
func (r *Recordings) Find(ctx context.Context, path string) (int64, error) {
	return catalog.Query(ctx, r.catalog, func(tx *catalog.Tx) (int64, error) {
		file, found := fileAt(tx, filepath.Clean(path))
		for _, other := range tx.FilesWithStem(path) {
			if !found && names.PathKey(other.Path) == names.PathKey(path) {
				file, found = fileAt(tx, other.Path)
			}
		}
		// An excluded recording is shown nowhere, but it has to be named to be purged.
		if excluded, there := tx.FileAt(filepath.Clean(path)); !found && there {
			file, found = excluded, true
		}
		if !found {
			return 0, refusal.NotFound("%s is not indexed", path)
		}
		return file.Recording, nil
	})
}

// PresentFiles lists the files that should hold a recording, the best first.
func PresentFiles(tx *catalog.Tx, recording catalog.Recording) []catalog.File {
	files := slices.DeleteFunc(tx.Files(recording.ID), func(f catalog.File) bool { return f.State != catalog.Present })
	slices.SortFunc(files, bestFirst(recording))
	return files
}

// Media finds a file that still holds a recording, or refuses as offline.
func (r *Recordings) Media(ctx context.Context, recordingID int64) (contract.Media, error) {
	var recording catalog.Recording
	files, err := catalog.Query(ctx, r.catalog, func(tx *catalog.Tx) (_ []catalog.File, err error) {
		recording, _, err = tx.ShownRecording(recordingID)
		return PresentFiles(tx, recording), err
	})
	if err != nil {
		return contract.Media{}, err
	}
	err = refusal.Offline("the audio of recording %d is gone", recordingID)
	for _, file := range files {
		if file.Intact() {
			return contract.Media{Path: file.Path, Track: file.Track, Channel: file.Channel, Duration: span.Seconds(recording.Duration)}, nil
		}
		err = refusal.Offline("%s cannot be read just now: is its folder offline?", file.Path)
		if _, cause := catalog.StampOf(file.Path); cause == nil {
			err = refusal.Offline("%s has changed or cannot be read since it was indexed: wait until it is indexed again, or re-index", file.Path)
		}
	}
	return contract.Media{}, err
}

// MediaToSample is Media for audio that will be kept. Where an older reader met damage, its times may
// not be the present reader's, and a sample that was cut by them could be someone else's speech.
func (r *Recordings) MediaToSample(ctx context.Context, recordingID int64) (contract.Media, error) {
	var recording catalog.Recording
	if err := r.catalog.View(ctx, func(tx *catalog.Tx) { recording, _ = tx.Recording(recordingID) }); err != nil {
		return contract.Media{}, err
	}
	if recording.Damage != "" && folders.OfOlderReader(recording.Settings) {
		return contract.Media{}, refusal.Offline("recording %d must be analysed again before audio can be taken from it: re-index", recordingID)
	}
	return r.Media(ctx, recordingID)
}

const taskChecking = "checking recordings"

// Repair derives every recording's airings and labels again, and counts those that were wrong.
func (r *Recordings) Repair(ctx context.Context) (wrong int, err error) {
	defer r.progress.Finish(taskChecking)
	done := 0
	err = r.catalog.UpdateRecordings(ctx, func(tx *catalog.Tx, recording catalog.Recording) {
		if done%catalog.RecordingsPerStep == 0 {
			r.progress.Show(taskChecking, done, tx.Counts().Recordings())
		}
		done++
		airings := tx.Airings(recording.ID)
		Regroup(tx, recording.ID)
		if label.Relabel(tx, recording.ID) || !reflect.DeepEqual(airings, tx.Airings(recording.ID)) {
			wrong++
		}
	})
	return wrong, err
}
