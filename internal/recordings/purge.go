package recordings

import (
	"context"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/refusal"
)

// Purge takes away the airings of a recording whose files are gone, excluded or in no watched folder and,
// if none is left, the recording with its voiceprints, words and corrections. It returns the number of airings.
func (r *Recordings) Purge(ctx context.Context, recordingID int64) (int, error) {
	return catalog.Change(ctx, r.catalog, func(tx *catalog.Tx) (int, error) {
		if _, found := tx.Recording(recordingID); !found {
			return 0, refusal.NoSuch("recording", recordingID)
		}
		files := slices.DeleteFunc(tx.Files(recordingID), r.inUse)
		if len(files) == 0 {
			return 0, refusal.Conflict("the audio of recording %d is still there, so there is nothing to purge", recordingID)
		}
		if path, found := tx.Unread().Like(files); found {
			return 0, refusal.Conflict("%s waits to be indexed, and may be recording %d: purge it once that is done", path, recordingID)
		}
		return r.purge(tx, recordingID, files)
	})
}

// inUse reports that a file is part of the archive, even if it is offline.
func (r *Recordings) inUse(file catalog.File) bool {
	_, watched := r.folders.Of(file.Path)
	return watched && file.State == catalog.Present
}

// Scan queues the new files of every watched folder, and reports whether it could look everywhere.
type Scan func(context.Context) (complete bool, err error)

// PurgeGone purges every airing whose audio is gone.
func (r *Recordings) PurgeGone(ctx context.Context, scan Scan) (contract.Purged, error) {
	return r.purgeMany(ctx, scan, func(tx *catalog.Tx) ([]catalog.File, error) { return tx.GoneFiles(), nil })
}

// PurgeFolder purges the files below an absolute path that are gone, excluded or in no watched folder.
func (r *Recordings) PurgeFolder(ctx context.Context, dir string, scan Scan) (contract.Purged, error) {
	return r.purgeMany(ctx, scan, func(tx *catalog.Tx) ([]catalog.File, error) {
		files := tx.FilesBelow(dir)
		if len(files) == 0 {
			return nil, refusal.NotFound("nothing is indexed at or below %s", dir)
		}
		if files = slices.DeleteFunc(files, r.inUse); len(files) == 0 {
			return nil, refusal.Conflict("%s is watched and its files are still there: first exclude it, or take it out of the settings", dir)
		}
		return files, nil
	})
}

// purgeMany passes over what may only have been moved. It lists the files before it scans, so that the
// scan is sure to find where each of them went.
func (r *Recordings) purgeMany(ctx context.Context, scan Scan, list func(*catalog.Tx) ([]catalog.File, error)) (total contract.Purged, err error) {
	files, err := catalog.Query(ctx, r.catalog, list)
	if err != nil || len(files) == 0 {
		return total, err
	}
	listed, recordings := map[catalog.File]bool{}, make([]int64, len(files))
	for i, file := range files {
		listed[file], recordings[i] = true, file.Recording
	}
	slices.Sort(recordings)
	complete, err := scan(ctx)
	if err != nil {
		return total, err
	}
	var unread catalog.Unread
	if err := r.catalog.View(ctx, func(tx *catalog.Tx) { unread = tx.Unread() }); err != nil {
		return total, err
	}
	for chunk := range slices.Chunk(slices.Compact(recordings), catalog.RecordingsPerStep) {
		step, err := catalog.Change(ctx, r.catalog, func(tx *catalog.Tx) (step contract.Purged, err error) {
			for _, id := range chunk {
				files := slices.DeleteFunc(tx.Files(id), func(file catalog.File) bool { return !listed[file] })
				// A file that was also renamed and retagged looks like any other, so a person's work waits for them all.
				if _, alike := unread.Like(files); alike || (!complete || unread.Any()) && wouldLoseWork(tx, id, files) {
					step.Kept++
				} else if len(files) > 0 {
					n, err := r.purge(tx, id, files)
					if step.Airings += n; err != nil {
						return contract.Purged{}, err
					}
				}
			}
			return step, nil
		})
		if total.Airings, total.Kept = total.Airings+step.Airings, total.Kept+step.Kept; err != nil {
			return total, err
		}
	}
	return total, nil
}

// wouldLoseWork reports that some of a recording's files have gone, and that a person's work would go with them.
func wouldLoseWork(tx *catalog.Tx, id int64, files []catalog.File) bool {
	corrected := len(files) == len(tx.Files(id)) && len(tx.Corrections(id))+len(tx.TextCorrections(id))+len(tx.SamplesFrom(id)) > 0
	return slices.ContainsFunc(files, func(file catalog.File) bool {
		return file.State == catalog.Gone && (corrected || file.FixedAired+file.FixedTitle != "")
	})
}

// purge takes away some of a recording's files.
func (r *Recordings) purge(tx *catalog.Tx, id int64, files []catalog.File) (airings int, err error) {
	before, chosen := len(tx.Airings(id)), map[int64]bool{}
	// As files that have gone, they pass their corrected dates and titles to the copies that remain.
	for _, file := range files {
		file.State, chosen[file.ID] = catalog.Gone, true
		tx.PutFile(file)
	}
	Regroup(tx, id)
	for _, file := range tx.Files(id) {
		// A copy that has gone may be all that dates an airing whose audio is there.
		if airing, _ := tx.Airing(file.Airing); chosen[file.ID] && airing.Gone {
			tx.DeleteFile(file.ID)
		}
	}
	tx.MarkErased()
	if tx.HasFiles(id) {
		Regroup(tx, id)
		return before - len(tx.Airings(id)), nil
	}
	// A sample whose audio was never fetched is only a copy of one of the recording's voiceprints, so it goes too.
	for _, sample := range tx.SamplesFrom(id) {
		if sample.Digest == "" {
			if err := r.roster.RemoveSample(tx, sample); err != nil {
				return 0, err
			}
		}
	}
	tx.DeleteRecording(id)
	tx.MarkWordsErased()
	return max(1, before), nil
}
