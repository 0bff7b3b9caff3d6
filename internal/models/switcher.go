package models

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/network"
	"indexd/internal/progress"
	"indexd/speakers"
)

// The problems that the status may list.
const (
	speakerNetwork      = "the speaker network"
	segmentationNetwork = "the segmentation network"
)

// Switcher changes the current model, and deletes the models that are no longer needed.
type Switcher struct {
	store    *Store
	catalog  *catalog.Catalog
	progress *progress.Tracker

	// switching is held while the model changes. It guards followed, the choice that was last found right.
	switching sync.Mutex
	followed  choice
	// copying is held for reading during a backup, so that no model's file is deleted meanwhile.
	copying sync.RWMutex
}

// OpenSwitcher sets the store's current model. The base model is the given one. If that is nil, it is
// the built-in one for a daemon, and otherwise the one that the catalog names.
func OpenSwitcher(ctx context.Context, store *Store, c *catalog.Catalog, p *progress.Tracker, base *speakers.Model, daemon bool) (*Switcher, error) {
	s := &Switcher{store: store, catalog: c, progress: p}
	if err := c.View(ctx, func(tx *catalog.Tx) { store.choice.Store(storedChoice(tx)) }); err != nil {
		return nil, err
	}
	wanted := *store.choice.Load()
	if base != nil {
		store.add(base)
		wanted.base = base.ID()
	} else if daemon {
		wanted.base = ""
	}
	if wanted == *store.choice.Load() {
		return s, nil
	}
	return s, c.Write(ctx, func(tx *catalog.Tx) error { return s.choose(tx, base, wanted) })
}

// choose stores a choice, and a copy of the model that is new in it. The store changes only after the
// commit, and before the next write, so no recording of the old model can be stored after the change.
func (s *Switcher) choose(tx *catalog.Tx, model *speakers.Model, wanted choice) error {
	catalog.BaseModel.Set(tx, wanted.base)
	catalog.NeuralModel.Set(tx, wanted.neural)
	tx.OnCommit(func() { s.store.choice.Store(&wanted) })
	if model == nil || wanted == (choice{}) {
		return nil
	}
	return s.store.Keep(model)
}

// FollowNetworks starts to use each network once it is installed, or stops if the options say so.
// Before the model changes, prepare must make the speakers' voiceprints under the new one. If that
// fails, the old model stays. An error is also listed in the status.
func (s *Switcher) FollowNetworks(ctx context.Context, prepare func(context.Context, *speakers.Model) error) (err error) {
	s.switching.Lock()
	defer s.switching.Unlock()
	defer func() { s.progress.Report(ctx, speakerNetwork, err) }()
	chosen := *s.store.choice.Load()
	if chosen.neural != "" && chosen == s.followed && !s.segmenterArrived(ctx) {
		return nil
	}
	model, err := s.store.wanted()
	if err != nil {
		return err
	}
	wanted := choice{base: chosen.base}
	if model.Neural() && model.ID() != chosen.base {
		wanted.neural = model.ID()
	}
	if wanted != chosen {
		s.store.add(model)
		if err := prepare(ctx, model); err != nil {
			return err
		}
		if err := s.catalog.Write(ctx, func(tx *catalog.Tx) error {
			tx.CallFor(catalog.Reanalysing)
			return s.choose(tx, model, wanted)
		}); err != nil {
			return err
		}
		s.progress.Log.Info("the model has changed", "model", model.ID(), "neural", model.Neural())
	}
	s.followed = wanted
	return nil
}

// segmenterArrived tells whether an archive that uses only the speaker network can now use both.
// It reports a segmentation network that is installed and does not run, which stops no work.
func (s *Switcher) segmenterArrived(ctx context.Context) bool {
	if s.store.usesSegmenter() {
		return false
	}
	_, err := s.store.segmenter.open()
	if errors.Is(err, network.ErrNotInstalled) {
		s.progress.Report(ctx, segmentationNetwork, nil)
	} else {
		s.progress.Report(ctx, segmentationNetwork, err)
	}
	return err == nil
}

// NetworkFailing reports whether the last FollowNetworks failed.
func (s *Switcher) NetworkFailing() bool { return s.progress.Failing(speakerNetwork) }

// FillStatus sets the fields about the model and the networks, without loading the networks.
func (s *Switcher) FillStatus(status *contract.Status) {
	model, err := s.store.Current()
	if err != nil {
		status.Problems = append(status.Problems, err.Error())
	} else {
		status.Model = model.ID()
	}
	status.SegmentationNetwork = s.store.segmenter.installed()
	installed, neural := s.store.embedder.installed(), err == nil && model.Neural()
	lacking := neural && (!installed || model.UsesSegmenter() && !status.SegmentationNetwork)
	switch {
	case s.store.noNetwork:
		status.Network = contract.NetworkOff
	case s.NetworkFailing(), lacking && !status.Daemon:
		status.Network = contract.NetworkUnavailable
	case neural:
		status.Network = contract.NetworkActive
	case installed:
		status.Network = contract.NetworkReady
	default:
		status.Network = contract.NetworkAbsent
	}
}

// HoldFiles keeps DropUnused from deleting any model's file until release is called.
func (s *Switcher) HoldFiles() (release func()) {
	s.copying.RLock()
	return s.copying.RUnlock
}

// DropUnused deletes the models that no recording needs, and the voiceprints under them.
func (s *Switcher) DropUnused(ctx context.Context) error {
	// During a switch, the new model has voiceprints before it is current.
	if !s.switching.TryLock() {
		return nil
	}
	defer s.switching.Unlock()
	if !s.copying.TryLock() {
		return nil
	}
	defer s.copying.Unlock()
	var removing error
	err := s.catalog.Write(ctx, func(tx *catalog.Tx) error {
		current, err := s.store.Current()
		if err != nil {
			return err
		}
		needed := map[string]bool{s.store.path(current.ID()): true, s.store.path(s.store.choice.Load().base): true}
		for id := range tx.Counts().Models {
			needed[s.store.path(id)] = true
		}
		for _, id := range tx.SampleModels() {
			if !needed[s.store.path(id)] {
				tx.DropModel(id)
			}
		}
		tx.OnCommit(func() {
			files, _ := os.ReadDir(s.store.dir) // There is no folder before the first recording.
			for _, file := range files {
				if path := filepath.Join(s.store.dir, file.Name()); !needed[path] {
					removing = errors.Join(removing, os.Remove(path))
				}
			}
		})
		return nil
	})
	return errors.Join(err, removing)
}
