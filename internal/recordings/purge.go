package recordings

import (
	"context"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/refusal"
)

// Purge takes away the airings of a recording whose audio is gone and, if none is left, the recording
// with its voiceprints and corrections. It returns the number of airings.
func (r *Recordings) Purge(ctx context.Context, recordingID int64) (int, error) {
	return catalog.Change(ctx, r.catalog, func(tx *catalog.Tx) (int, error) {
		if _, found := tx.Recording(recordingID); !found {
			return 0, refusal.NoSuch("recording", recordingID)
		}
		if !slices.ContainsFunc(tx.Files(recordingID), func(f catalog.File) bool { return f.State != catalog.Present }) {
			return 0, refusal.Conflict("the audio of recording %d is still there, so there is nothing to purge", recordingID)
		}
		return r.purge(tx, recordingID)
	})
}

// PurgeGone purges every airing whose audio is gone, and every recording that is excluded.
func (r *Recordings) PurgeGone(ctx context.Context) (total int, err error) {
	var recordings []int64
	if err := r.catalog.View(ctx, func(tx *catalog.Tx) { recordings = tx.RecordingsToPurge() }); err != nil {
		return 0, err
	}
	for chunk := range slices.Chunk(recordings, catalog.RecordingsPerStep) {
		purged, err := catalog.Change(ctx, r.catalog, func(tx *catalog.Tx) (sum int, err error) {
			for _, id := range chunk {
				n, err := r.purge(tx, id)
				if sum += n; err != nil {
					return 0, err
				}
			}
			return sum, nil
		})
		if total += purged; err != nil {
			return total, err
		}
	}
	return total, nil
}

func (r *Recordings) purge(tx *catalog.Tx, id int64) (airings int, err error) {
	before := len(tx.Airings(id))
	for _, file := range tx.Files(id) {
		// A copy that has gone may be all that dates an airing whose audio is there.
		if airing, _ := tx.Airing(file.Airing); file.State == catalog.Excluded || airing.Gone {
			tx.DeleteFile(file.ID)
		}
	}
	tx.MarkErased()
	if len(tx.Files(id)) > 0 {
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
	return max(1, before), nil
}
