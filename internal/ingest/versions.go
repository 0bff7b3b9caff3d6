package ingest

import (
	"context"
	"errors"

	"indexd/internal/align"
	"indexd/internal/catalog"
	"indexd/internal/span"
	"indexd/pipeline/audio"
)

// versions holds where the earlier versions that a file may have lie in its audio. Finding that decodes
// the file again, so it is done before the write transaction, which only looks the answers up.
type versions struct {
	// loudness and duration are the file's own. They are set only if there is something to align.
	loudness []byte
	duration int64
	found    map[question]alignment
	// missed is errOutdated if the catalog has changed since the aligning, so that an answer is missing.
	missed error
}

// question identifies an earlier version. reread is set if the file is unchanged, and no fewer tracks of it are read.
type question struct {
	loudness string
	duration int64
	reread   bool
}

type alignment struct {
	align.Map
	// mostly is set if the two versions have more in common than a jingle or an item.
	mostly bool
}

func (v *versions) find(earlier align.Earlier, reread bool) alignment {
	found, asked := v.found[question{string(earlier.Loudness), earlier.Duration, reread}]
	if !asked && len(earlier.Loudness) > 0 {
		v.missed = errOutdated
	}
	return found
}

func earlierAudio(tx *catalog.Tx, id int64) align.Earlier {
	recording, _ := tx.Recording(id)
	return align.Earlier{Loudness: tx.Outline(id).Loudness, Duration: recording.Duration}
}

// unreadableError is the file's fault, unlike the other errors of storing.
type unreadableError struct{ error }

// alignVersions fills in r.versions. For a file that is new, moved, retagged or grown it reads nothing.
func (r *arrival) alignVersions(ctx context.Context, c *catalog.Catalog) error {
	v := &r.versions
	v.found = map[question]alignment{}
	ask := func(loudness []byte, duration int64, reread bool) {
		if len(loudness) > 0 {
			v.found[question{string(loudness), duration, reread}] = alignment{}
		}
	}
	var boundaries []int64
	if err := c.View(ctx, func(tx *catalog.Tx) {
		known, _ := tx.Audio(r.row.Audio)
		for _, old := range r.formerRows(tx) {
			if old.Recording == known.Recording {
				break
			}
			if earlier := earlierAudio(tx, old.Recording); !r.extends(tx, old) {
				ask(earlier.Loudness, earlier.Duration, r.readsMoreOf(old))
			}
			for _, lost := range tx.LostParts(old.Recording) {
				ask(lost.Loudness, lost.Duration, false)
			}
		}
		if len(v.found) > 0 {
			v.loudness, v.duration, boundaries = r.outline(tx, known.Recording)
		}
	}); err != nil || len(v.found) == 0 {
		return err
	}
	levels, err := r.measure(ctx)
	if err != nil {
		return unreadableError{err}
	}
	if catalog.DigestOf(r.Path, r.Size) != r.digest {
		return errOutdated
	}
	levels.Boundaries = boundaries
	for q := range v.found {
		earlier, find := align.Earlier{Loudness: []byte(q.loudness), Duration: q.duration}, align.Find
		if q.reread {
			find = align.FindReread
		}
		found := find(earlier, levels)
		v.found[q] = alignment{found, found.Mostly(earlier, levels)}
	}
	return nil
}

// outline describes the file's audio. If that was known, and so not analysed, it comes from its recording.
func (r *arrival) outline(tx *catalog.Tx, known int64) (loudness []byte, duration int64, boundaries []int64) {
	add := func(turns catalog.Turns) {
		for _, turn := range turns {
			boundaries = append(boundaries, turn.Start, turn.End)
		}
	}
	if analysis := r.Result.Analysis; analysis != nil {
		for _, voice := range analysis.Voices {
			add(catalog.TurnsOf(voice.Turns))
		}
		return analysis.Loudness, span.Millis(analysis.Duration), boundaries
	}
	for _, voice := range tx.Voices(known) {
		add(voice.Turns)
	}
	stored := earlierAudio(tx, known)
	return stored.Loudness, stored.Duration, boundaries
}

func (r *arrival) measure(ctx context.Context) (align.Levels, error) {
	stream, err := audio.Open(ctx, r.Path, audio.Options{Track: r.row.Track, Channel: r.row.Channel})
	if errors.Is(err, audio.ErrNeedsFFmpeg) {
		// Only the workers have ffmpeg.
		return align.Rough(r.versions.loudness, r.versions.duration), nil
	} else if err != nil {
		return align.Levels{}, err
	}
	defer stream.Close()
	return align.Measure(stream)
}
