package archive

import (
	"context"
	"errors"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/span"
	"indexd/internal/timeline"
	"indexd/pipeline"
	"indexd/speakers"
)

// errOvertaken is a result that no longer fits, because the model changed or the recording was
// purged while the file was read.
var errOvertaken = errors.New("the archive changed while the file was read")

// Analysed is a file with the result of its Job.
type Analysed struct {
	Path     string
	Size     int64
	Modified time.Time
	Result   *JobResult
	// Candidates, if not nil, holds each voice's scores, so that a generated archive needs no voiceprints.
	Candidates [][]speakers.Candidate
}

// Add stores many results in one step, as if the daemon had read the files. Their paths must lie
// in watched folders, and need not exist. Settle makes them searchable.
func (a *Archive) Add(ctx context.Context, files []Analysed) error {
	defer a.linkDue.raise()
	defer a.relabelDue.raise()
	return a.store(ctx, files, nil)
}

// arrival is a file on its way into the catalog.
type arrival struct {
	Analysed
	row      catalog.File
	settings string
	// vanished holds the IDs of the files that this one may have been.
	vanished map[int64]bool
}

// store does what needs the disk or much computing first, so that the writer is held briefly.
func (a *Archive) store(ctx context.Context, files []Analysed, job *catalog.Job) error {
	model, err := a.models.current()
	if err != nil {
		return err
	}
	var scoredWith *library
	arrivals, kin := make([]arrival, len(files)), make([][]catalog.File, len(files))
	if err := a.look(ctx, func(tx *catalog.Tx) {
		scoredWith = a.libraryAt(tx)
		for i, file := range files {
			kin[i] = formerFiles(tx, file)
		}
	}); err != nil {
		return err
	}
	for i, file := range files {
		if arrivals[i], err = a.newArrival(file, kin[i], model, scoredWith); err != nil {
			return err
		}
	}
	return a.catalog.Write(ctx, func(tx *catalog.Tx) error {
		if job != nil && !finishJob(tx, *job) {
			return nil
		}
		if now, err := a.models.current(); err != nil || now.ID() != model.ID() {
			return errOvertaken
		}
		if err := a.models.keep(model); err != nil {
			return err
		}
		current := a.libraryAt(tx)
		for i, arrival := range arrivals {
			if current.revision != scoredWith.revision && files[i].Candidates == nil {
				if arrival.Candidates, err = current.scoreAll(model, arrival.Result.Analysis); err != nil {
					return err
				}
			}
			if err := a.place(tx, arrival, job != nil && job.Priority == catalog.Again); err != nil {
				return err
			}
		}
		return nil
	})
}

func (a *Archive) newArrival(file Analysed, kin []catalog.File, model *speakers.Model, library *library) (r arrival, err error) {
	f, watched := a.folders.of(file.Path)
	if !watched {
		return r, refuse(ErrInvalid, "%s is in no watched folder", file.Path)
	}
	if analysis := file.Result.Analysis; analysis != nil && analysis.Model != model.ID() {
		return r, errOvertaken
	}
	stamp := catalog.Stamp{Size: file.Size, Modified: file.Modified.UnixNano()}
	r = arrival{Analysed: file, settings: encode(f.Settings), vanished: map[int64]bool{}, row: catalog.File{
		Path: file.Path, Stamp: stamp, State: catalog.Present, Audio: file.Result.Fingerprint.Sum,
		Track: f.Track, Channel: f.Channel, Tags: encode(file.Result.Tags), Broadcast: f.describe(file.Path, stamp, file.Result.Tags),
	}}
	for _, old := range kin {
		r.vanished[old.ID] = mayHaveBeen(r.row, old) && a.vanished(old)
	}
	if r.Candidates == nil {
		r.Candidates, err = library.scoreAll(model, file.Result.Analysis)
	}
	return r, err
}

// putAnalysis makes a recording if id is 0, and otherwise replaces its voices. Decisions stay.
func (r arrival) putAnalysis(tx *catalog.Tx, id int64) int64 {
	analysis := r.Result.Analysis
	duration := span.Millis(analysis.Duration)
	id = tx.PutAnalysis(
		catalog.Recording{ID: id, Model: analysis.Model, Settings: r.settings, Audio: r.row.Audio, Duration: duration, Damage: r.Result.Damage},
		catalog.Outline{Music: spanSet(analysis.Music), Loudness: analysis.Loudness})
	for i, voice := range analysis.Voices {
		if turns := turnRows(voice); len(turns) > 0 {
			voiceID := tx.AddVoice(id, turns, voice.Print)
			for _, candidate := range r.Candidates[i] {
				tx.AddCandidate(voiceID, candidate)
			}
		}
	}
	return id
}

func turnRows(voice pipeline.Voice) (turns catalog.Turns) {
	for _, turn := range voice.Turns {
		if s := span.Of(turn.Start, turn.End); s.Length() > 0 {
			turns = append(turns, catalog.Turn{Span: s, Narrow: turn.Narrow, MusicBed: turn.MusicBed})
		}
	}
	return turns
}

func spanSet(spans []timeline.Span) span.Set {
	return span.NewSet(mapped(spans, func(s timeline.Span) span.Span { return span.Of(s.Start, s.End) })...)
}

func spanList(set span.Set) []timeline.Span {
	return mapped(set, func(s span.Span) timeline.Span {
		return timeline.Span{Start: span.Seconds(s.Start), End: span.Seconds(s.End)}
	})
}
