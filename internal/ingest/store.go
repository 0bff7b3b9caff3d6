package ingest

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/job"
	"indexd/internal/models"
	"indexd/internal/refusal"
	"indexd/internal/roster"
	"indexd/internal/span"
	"indexd/speakers"
)

// errOutdated is a result that no longer fits, because the model changed or the recording was
// purged while the file was read.
var errOutdated = errors.New("the archive changed while the file was read")

// Analysed is a file with the result of its Job.
type Analysed struct {
	Path     string
	Size     int64
	Modified time.Time
	Result   *job.Result
	// Candidates, if not nil, holds each voice's scores, so that a generated archive needs no voiceprints.
	Candidates [][]speakers.Candidate
	// These are the catalog.File's Changed and Digest.
	changed int64
	digest  catalog.Digest
}

// Store writes the results of jobs to the catalog.
type Store struct {
	catalog *catalog.Catalog
	models  *models.Store
	roster  *roster.Roster
	watch   *Watch
}

// NewStore makes a Store.
func NewStore(c *catalog.Catalog, store *models.Store, r *roster.Roster, watch *Watch) *Store {
	return &Store{catalog: c, models: store, roster: r, watch: watch}
}

// Add stores many results in one step, as if the daemon had read the files. Their paths must lie
// in watched folders, and need not exist. The next Publish makes them searchable.
func (s *Store) Add(ctx context.Context, files []Analysed) error {
	return s.store(ctx, files, nil)
}

// arrival is a file on its way into the catalog.
type arrival struct {
	Analysed
	row      catalog.File
	settings string
	// vanished holds the IDs of the files that this one may have been.
	vanished map[int64]bool
	// displaced holds those of them whose path has other bytes now, which have not been read yet.
	displaced map[int64]bool
	versions  versions
}

// store writes some results in one transaction, which also ends their job if they have one. It reads
// the disk, aligns and scores first, so that other writers wait only briefly.
func (s *Store) store(ctx context.Context, files []Analysed, queued *catalog.Job) error {
	model, err := s.models.Current()
	if err != nil {
		return err
	}
	var scoredWith *roster.Voiceprints
	if err := s.catalog.View(ctx, func(tx *catalog.Tx) { scoredWith = s.roster.Voiceprints(tx) }); err != nil {
		return err
	}
	arrivals := make([]*arrival, len(files))
	for i, file := range files {
		if arrivals[i], err = s.newArrival(ctx, file, model, scoredWith); err != nil {
			return err
		}
	}
	return s.catalog.Write(ctx, func(tx *catalog.Tx) error {
		if queued != nil && !finishJob(tx, *queued) {
			return nil
		}
		if s.models.CurrentID() != model.ID() {
			return errOutdated
		}
		if err := s.models.Keep(model); err != nil {
			return err
		}
		current := s.roster.Voiceprints(tx)
		for i, arrival := range arrivals {
			if current.Revision != scoredWith.Revision && files[i].Candidates == nil {
				if arrival.Candidates, err = current.ScoreVoices(model, arrival.Result.Analysis); err != nil {
					return err
				}
			}
			if err := place(tx, arrival, queued != nil && queued.Priority == catalog.Again); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) newArrival(ctx context.Context, file Analysed, model *speakers.Model, library *roster.Voiceprints) (r *arrival, err error) {
	f, watched := s.watch.folders.Of(file.Path)
	if !watched {
		return r, refusal.Invalid("%s is in no watched folder", file.Path)
	}
	if analysis := file.Result.Analysis; analysis != nil && analysis.Model != model.ID() {
		return r, errOutdated
	}
	tags, err := json.Marshal(file.Result.Tags)
	if err != nil {
		return r, err
	}
	stamp := catalog.Stamp{Size: file.Size, Modified: file.Modified.UnixNano()}
	r = &arrival{Analysed: file, settings: f.AnalysisKey(), vanished: map[int64]bool{}, displaced: map[int64]bool{}, row: catalog.File{
		Path: file.Path, Stamp: stamp, Changed: file.changed, Digest: file.digest, State: catalog.Present, Audio: file.Result.Fingerprint.Sum,
		Track: f.Track, Channel: f.Channel, Tags: string(tags), Broadcast: f.Describe(file.Path, stamp, file.Result.Tags),
	}}
	var former []catalog.File
	if err := s.catalog.View(ctx, func(tx *catalog.Tx) { former = r.formerFiles(tx) }); err != nil {
		return nil, err
	}
	for _, old := range former {
		now, err := catalog.StampOf(old.Path)
		rewritten := err == nil && now != old.Stamp && old.Path != r.Path
		// A logger may add to its file, rename it and begin the next under the same name.
		rotated := rewritten && now.Size < old.Size && old.Size < r.Size && old.Audio != r.row.Audio
		if s.watch.vanished(old) || rotated {
			r.vanished[old.ID] = true
		} else if rewritten && old.Audio == r.row.Audio && r.hasBytesOf(old) {
			r.vanished[old.ID], r.displaced[old.ID] = true, true
		}
	}
	if err := r.alignVersions(ctx, s.catalog); err != nil {
		return nil, err
	}
	if r.Candidates == nil {
		r.Candidates, err = library.ScoreVoices(model, file.Result.Analysis)
	}
	return r, err
}

// putAnalysis makes a recording if id is 0, and otherwise replaces its voices. Corrections stay.
func (r *arrival) putAnalysis(tx *catalog.Tx, id int64) int64 {
	analysis := r.Result.Analysis
	duration := span.Millis(analysis.Duration)
	id = tx.PutAnalysis(
		catalog.Recording{ID: id, Model: analysis.Model, Settings: r.settings, Audio: r.row.Audio, Duration: duration, Damage: r.Result.Damage},
		catalog.Outline{Music: span.SetOf(analysis.Music), Loudness: analysis.Loudness})
	for i, voice := range analysis.Voices {
		if turns := catalog.TurnsOf(voice.Turns); len(turns) > 0 {
			voiceID := tx.AddVoice(id, turns, voice.Print)
			for _, candidate := range r.Candidates[i] {
				tx.AddCandidate(voiceID, candidate)
			}
		}
	}
	return id
}
