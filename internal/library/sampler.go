package library

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/models"
	"indexd/internal/parallel"
	"indexd/internal/progress"
	"indexd/internal/refusal"
	"indexd/internal/roster"
	"indexd/speakers"
)

const taskSamples = "making the samples' voiceprints"

// Sampler turns clips into samples, and keeps the samples' voiceprints complete as models change.
type Sampler struct {
	catalog  *catalog.Catalog
	models   *models.Store
	switcher *models.Switcher
	roster   *roster.Roster
	progress *progress.Tracker
	media    FindMedia
}

// FindMedia finds a readable file of a recording.
type FindMedia func(ctx context.Context, recording int64) (contract.Media, error)

// NewSampler makes a Sampler.
func NewSampler(c *catalog.Catalog, store *models.Store, switcher *models.Switcher, r *roster.Roster, p *progress.Tracker, media FindMedia) *Sampler {
	return &Sampler{catalog: c, models: store, switcher: switcher, roster: r, progress: p, media: media}
}

// FollowNetworks switches to the model for the networks that are installed, once every sample has a
// voiceprint under it.
func (s *Sampler) FollowNetworks(ctx context.Context) error {
	return s.switcher.FollowNetworks(ctx, s.printSamples)
}

// catchUp gives every sample a voiceprint under the current model, which a new version of
// the program may have changed. If that fails, each clip is refused with the reason, or else the
// next re-index tries again.
func (s *Sampler) catchUp(ctx context.Context) {
	_ = s.FollowNetworks(ctx) // The status shows a failure.
	if model, err := s.models.Current(); err == nil {
		_ = s.printSamples(ctx, model)
	}
}

// Complete fetches the audio that was offline, and makes the voiceprints that are missing.
// An error is also listed in the status.
func (s *Sampler) Complete(ctx context.Context) (failure error) {
	defer func() { s.progress.Report(ctx, taskSamples, failure) }()
	var unfetched []catalog.Sample
	var inUse []*speakers.Model
	if err := s.catalog.View(ctx, func(tx *catalog.Tx) {
		unfetched = tx.SamplesWithDigest("")
		inUse, failure = s.models.InUse(tx)
	}); err != nil {
		return err
	}
	for _, sample := range unfetched {
		failure = errors.Join(failure, s.fetchSample(ctx, sample))
	}
	for _, model := range inUse {
		failure = errors.Join(failure, s.printSamples(ctx, model))
	}
	return failure
}

func (s *Sampler) fetchSample(ctx context.Context, sample catalog.Sample) error {
	wav, err := s.fetch(ctx, sample.Recording, sample.Spans)
	if errors.Is(err, refusal.ErrOffline) || errors.Is(err, refusal.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	p, err := s.prepare(ctx, loaded{name: sample.Source, wav: wav})
	if errors.Is(err, refusal.ErrInvalid) {
		// It is too short for a new voiceprint, so the voice's own is kept.
		p = prepared{loaded: loaded{wav: wav}, talk: sample.Talk}
	} else if err != nil {
		return err
	}
	return s.catalog.Write(ctx, func(tx *catalog.Tx) (err error) {
		if current, found := tx.Sample(sample.ID); found {
			_, err = s.putSample(tx, current, p)
			// Now that it has audio, it can lose the parts that corrections gave to others.
			if len(current.LeftOut) > 0 && current.Recording != 0 {
				tx.MarkSamplePrints(current.ID)
				tx.MarkLabels(current.Recording)
			}
		}
		return err
	})
}

// Refresh makes the voiceprints again of the samples that have lost or regained a part, and reports
// whether there were any. If that fails, the status says so, and the old voiceprints serve.
func (s *Sampler) Refresh(ctx context.Context) (refreshed bool) {
	var stale []string
	failure := s.catalog.View(ctx, func(tx *catalog.Tx) { stale = tx.StaleSampleModels() })
	for _, id := range stale {
		model, err := s.models.Get(id)
		if err == nil {
			err = s.printSamples(ctx, model)
		}
		refreshed, failure = refreshed || err == nil, errors.Join(failure, err)
	}
	s.progress.Report(ctx, "updating corrected samples", failure)
	return refreshed
}

// printSamples makes the voiceprints that samples lack under a model, or that are stale.
func (s *Sampler) printSamples(ctx context.Context, model *speakers.Model) error {
	var samples []catalog.Sample
	if err := s.catalog.View(ctx, func(tx *catalog.Tx) { samples = tx.SamplesWithoutPrint(model.ID()) }); err != nil || len(samples) == 0 {
		return err
	}
	model, err := s.models.WithNetworks(model)
	if err != nil {
		return err
	}
	defer s.progress.Finish(taskSamples)
	return parallel.Each(ctx, len(samples), 0, func(ctx context.Context, i int) error {
		s.progress.Show(taskSamples, i, len(samples))
		return s.printSample(ctx, model, samples[i].ID)
	})
}

func (s *Sampler) printSample(ctx context.Context, model *speakers.Model, id int64) error {
	var read catalog.Sample
	var wav []byte
	if err := s.catalog.View(ctx, func(tx *catalog.Tx) { read, _ = tx.Sample(id); wav = usedAudio(tx, read) }); err != nil {
		return err
	}
	print, err := printOf(ctx, model, wav)
	if err != nil {
		return err
	}
	return s.catalog.Write(ctx, func(tx *catalog.Tx) (err error) {
		if sample, found := tx.Sample(id); found {
			tx.PutSamplePrint(id, model.ID(), print)
			// A correction may have come meanwhile.
			if !slices.Equal(sample.LeftOut, read.LeftOut) || sample.Withdrawn != read.Withdrawn {
				tx.MarkSamplePrints(id)
			}
			_, err = s.roster.Rebuild(tx, sample.Speaker)
		}
		return err
	})
}

// Check completes the samples, and rebuilds the speakers from them. It returns the number of
// speakers who changed, and the problems that it cannot repair.
func (s *Sampler) Check(ctx context.Context) (rebuilt int, problems []string, err error) {
	if err := s.Complete(ctx); err != nil {
		problems = append(problems, err.Error())
	}
	var samples []catalog.Sample
	if err := s.catalog.Write(ctx, func(tx *catalog.Tx) (err error) {
		for _, speaker := range tx.Speakers() {
			samples = append(samples, tx.UsableSamples(speaker.ID)...)
		}
		rebuilt, err = s.roster.RebuildAll(tx)
		tx.RecountEnrolled()
		return err
	}); err != nil {
		return 0, nil, err
	}
	for _, sample := range samples {
		if err := s.catalog.View(ctx, func(tx *catalog.Tx) {
			if _, found := tx.Sample(sample.ID); found && digestOf(tx.SampleAudio(sample.ID)) != sample.Digest {
				problems = append(problems, fmt.Sprintf("the audio of sample %d (%s) is damaged: remove it and enrol it again", sample.ID, sample.Source))
			}
		}); err != nil {
			return 0, nil, err
		}
	}
	return rebuilt, problems, nil
}
