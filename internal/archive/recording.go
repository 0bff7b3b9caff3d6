package archive

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	namespkg "indexd/internal/names"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/span"
	"indexd/speakers"
)

// listedRecording finds a recording that has an airing.
func listedRecording(tx *catalog.Tx, id int64) (catalog.Recording, error) {
	recording, found := tx.Recording(id)
	if !found || len(tx.Airings(id)) == 0 {
		return recording, notFound("recording", id)
	}
	return recording, nil
}

// Recording shows a recording.
func (a *Archive) Recording(ctx context.Context, id int64) (*Recording, error) {
	return read(ctx, a, func(tx *catalog.Tx) (*Recording, error) {
		row, err := listedRecording(tx, id)
		if err != nil {
			return nil, err
		}
		outline, refs := tx.Outline(id), a.namesAt(tx).refs
		recording := &Recording{
			ID: id, Duration: span.Seconds(row.Duration), Damage: row.Damage, OlderModel: row.Model != a.models.currentID(),
			Airings:   mapped(tx.Airings(id), func(airing catalog.Airing) Airing { return showAiring(airing, row.Duration) }),
			Lanes:     lanes(tx.Voices(id), sharesOf(tx, id), refs),
			Music:     spanList(outline.Music),
			Loudness:  append([]byte{}, outline.Loudness...),
			Decisions: showDecisions(tx.Decisions(id), refs),
		}
		slices.Reverse(recording.Decisions)
		recording.AudioGone = !slices.ContainsFunc(recording.Airings, func(airing Airing) bool { return !airing.AudioGone })
		return recording, nil
	})
}

func sharesOf(tx *catalog.Tx, recording int64) map[int64]catalog.Turns {
	shares := map[int64]catalog.Turns{}
	for _, appearance := range tx.Appearances(recording) {
		shares[appearance.Speaker] = appearance.Turns
	}
	return shares
}

// lanes splits each speaker's share by voice.
func lanes(voices []catalog.Voice, shares map[int64]catalog.Turns, refs map[int64]SpeakerRef) []Lane {
	list, parts, standing := []Lane{}, map[int64]int{}, map[int64]catalog.Standing{}
	for _, voice := range voices {
		standing[voice.ID] = voice.Standing
	}
	for speaker, share := range shares {
		byVoice := map[int64]catalog.Turns{}
		for _, turn := range share {
			byVoice[turn.Voice] = append(byVoice[turn.Voice], turn)
		}
		for voice, turns := range byVoice {
			sum, s := summed(index.Entry{}, turns), standing[voice]
			lane := Lane{
				VoiceID: voice, Speaker: refTo(refs, speaker), Confidence: float64(sum.Confidence) / certain,
				Confirmed: sum.Confirmed == sum.Talk, Ignored: s.Ignored, Seconds: span.Seconds(int64(sum.Talk)), Turns: showTurns(turns),
			}
			if lane.Speaker == nil && s.Outcome == speakers.Suggested {
				lane.Suggested, lane.Confidence = refTo(refs, s.Speaker), s.Confidence
			}
			list = append(list, lane)
			parts[voice]++
		}
	}
	slices.SortFunc(list, func(a, b Lane) int {
		return cmp.Or(cmp.Compare(a.Turns[0].Start, b.Turns[0].Start), cmp.Compare(a.VoiceID, b.VoiceID))
	})
	unknown := 0
	for i := range list {
		lane := &list[i]
		if lane.Part = parts[lane.VoiceID] > 1 || lane.VoiceID == noVoice; lane.Speaker != nil {
			lane.Label = lane.Speaker.Name
		} else {
			unknown++
			lane.Label = fmt.Sprintf("unknown-%d", unknown)
		}
	}
	return list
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

// FindRecording gives the ID of the recording in the file at an absolute path.
func (a *Archive) FindRecording(ctx context.Context, path string) (int64, error) {
	return read(ctx, a, func(tx *catalog.Tx) (int64, error) {
		file, found := fileAt(tx, filepath.Clean(path))
		for _, other := range tx.FilesWithStem(path) {
			if !found && namespkg.PathKey(other.Path) == namespkg.PathKey(path) {
				file, found = fileAt(tx, other.Path)
			}
		}
		if !found {
			return 0, refuse(ErrNotFound, "%s is not indexed", path)
		}
		return file.Recording, nil
	})
}

// presentFiles lists the files that should hold a recording, the best first.
func presentFiles(tx *catalog.Tx, recording catalog.Recording) []catalog.File {
	files := slices.DeleteFunc(tx.Files(recording.ID), func(f catalog.File) bool { return f.State != catalog.Present })
	slices.SortFunc(files, bestFirst(recording))
	return files
}

// Media finds a readable file of a recording, or refuses with ErrOffline.
func (a *Archive) Media(ctx context.Context, recordingID int64) (Media, error) {
	var recording catalog.Recording
	files, err := read(ctx, a, func(tx *catalog.Tx) (_ []catalog.File, err error) {
		recording, err = listedRecording(tx, recordingID)
		return presentFiles(tx, recording), err
	})
	if err != nil {
		return Media{}, err
	}
	err = refuse(ErrOffline, "the audio of recording %d is gone", recordingID)
	for _, file := range files {
		if _, cause := os.Stat(file.Path); cause == nil {
			return Media{file.Path, file.Track, file.Channel, span.Seconds(recording.Duration)}, nil
		}
		err = refuse(ErrOffline, "%s cannot be read just now: is its folder offline?", file.Path)
	}
	return Media{}, err
}

// Purge erases the airings of a recording whose audio is gone and, if none is left, the recording
// with its voiceprints and decisions. It returns the number of airings.
func (a *Archive) Purge(ctx context.Context, recordingID int64) (int, error) {
	purged, err := change(ctx, a, func(tx *catalog.Tx) (int, error) {
		if _, found := tx.Recording(recordingID); !found {
			return 0, notFound("recording", recordingID)
		}
		if !slices.ContainsFunc(tx.Files(recordingID), func(f catalog.File) bool { return f.State != catalog.Present }) {
			return 0, refuse(ErrConflict, "the audio of recording %d is still there, so there is nothing to purge", recordingID)
		}
		return a.purge(tx, recordingID)
	})
	if err != nil {
		return 0, err
	}
	return purged, a.scrub(ctx)
}

// PurgeGone purges every airing whose audio is gone, and every recording that is excluded.
func (a *Archive) PurgeGone(ctx context.Context) (total int, err error) {
	var recordings []int64
	if err := a.look(ctx, func(tx *catalog.Tx) { recordings = tx.RecordingsToPurge() }); err != nil {
		return 0, err
	}
	for chunk := range slices.Chunk(recordings, recordingsPerStep) {
		purged, err := change(ctx, a, func(tx *catalog.Tx) (sum int, err error) {
			for _, id := range chunk {
				n, err := a.purge(tx, id)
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
	return total, a.scrub(ctx)
}

func (a *Archive) purge(tx *catalog.Tx, id int64) (airings int, err error) {
	before := len(tx.Airings(id))
	for _, file := range tx.Files(id) {
		// A copy that has gone may be all that dates an airing whose audio is there.
		if airing, _ := tx.Airing(file.Airing); file.State == catalog.Excluded || airing.Gone {
			tx.DeleteFile(file.ID)
		}
	}
	markErased(tx)
	if len(tx.Files(id)) > 0 {
		regroup(tx, id)
		return before - len(tx.Airings(id)), nil
	}
	// A sample whose audio was never fetched is only one of the recording's voiceprints.
	for _, sample := range tx.SamplesFrom(id) {
		if sample.Digest == "" {
			if err := a.deleteSample(tx, sample); err != nil {
				return 0, err
			}
		}
	}
	tx.DeleteRecording(id)
	return max(1, before), nil
}
