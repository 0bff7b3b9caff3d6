package models

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/network"
	"indexd/internal/refusal"
	"indexd/speakers"
)

// networkRetry is how long a network that failed to load is left alone, unless its file changes.
const networkRetry = 20 * time.Second

// networkSource loads a network when it is first needed, and keeps it.
type networkSource[N any] struct {
	dir  string
	file network.File
	load func(dir string) (*N, error)

	mu      sync.Mutex
	network *N
	// err is from the last try, which read this version of the file.
	err     error
	version catalog.Stamp
	tried   time.Time
}

func (s *networkSource[N]) open() (*N, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.network == nil {
		// A file that is missing has the zero stamp.
		if version, _ := catalog.StampOf(s.file.Path(s.dir)); version != s.version || time.Since(s.tried) > networkRetry {
			s.network, s.err = s.load(s.dir)
			s.version, s.tried = version, time.Now()
		}
	}
	return s.network, s.err
}

func (s *networkSource[N]) installed() bool {
	_, err := os.Stat(s.file.Path(s.dir))
	return err == nil
}

// networks returns those that run. The error says why the speaker network does not, or else the other.
func (s *Store) networks() (networks speakers.Networks, err error) {
	embedder, err := s.embedder.open()
	if err != nil {
		return networks, err
	}
	networks.Embedder = embedder
	segmenter, err := s.segmenter.open()
	if err == nil {
		networks.Segmenter = segmenter
	}
	return networks, err
}

// WithNetworks adds to a neural model the networks that it needs to make voiceprints.
func (s *Store) WithNetworks(model *speakers.Model) (*speakers.Model, error) {
	if !model.LacksNetwork() {
		return model, nil
	}
	networks, missing := s.networks()
	model, err := model.WithNetworks(networks)
	if err == nil && model.LacksNetwork() {
		return nil, refusal.Offline("the archive uses a network that cannot run, so work waits for it: %v (or set network: off, to go back to the built-in model)", missing)
	}
	return model, err
}

// CurrentWithNetworks is the current model, ready to analyse.
func (s *Store) CurrentWithNetworks() (*speakers.Model, error) {
	model, err := s.Current()
	if err != nil {
		return nil, err
	}
	return s.WithNetworks(model)
}

// wanted is the model that should be current: the base model's tier for the networks that run.
// An archive that uses a network that does not run gets an error, and never a lower tier instead.
func (s *Store) wanted() (*speakers.Model, error) {
	choice := s.choice.Load()
	base, err := s.Get(choice.base)
	if err != nil || s.noNetwork || base.Neural() {
		return base, err
	}
	networks, missing := s.networks()
	switch {
	case choice.neural != "" && (networks.Embedder == nil || missing != nil && s.usesSegmenter()):
		return s.CurrentWithNetworks()
	case networks.Embedder != nil:
		return base.WithNetworks(networks)
	case errors.Is(missing, network.ErrNotInstalled):
		return base, nil
	}
	return nil, missing
}

func (s *Store) usesSegmenter() bool {
	current, err := s.Current()
	return err == nil && current.UsesSegmenter()
}

// Peek returns the model with which an archive would analyse, with its networks, and the store that it
// came from. It takes no lock and writes nothing, so it works beside a daemon.
func Peek(ctx context.Context, data string, options Options) (*speakers.Model, *Store, error) {
	s := NewStore(data, options)
	chosen := &choice{}
	if err := catalog.Peek(ctx, data, func(tx *catalog.Tx) error { chosen = storedChoice(tx); return nil }); err != nil {
		return nil, nil, err
	}
	if options.Model != nil {
		s.add(options.Model)
		chosen.base = options.Model.ID()
	}
	s.choice.Store(chosen)
	model, err := s.wanted()
	if err != nil {
		return nil, nil, cmp.Or(ctx.Err(), refusal.Offline("%v", err))
	}
	model, err = s.WithNetworks(model)
	return model, s, err
}

// FindTier finds the base model by its ID, alone or with some of the networks. It returns nil unless
// those networks run here, and it sees networks that are installed later.
func (s *Store) FindTier(id string) *speakers.Model {
	base, err := s.Get(s.choice.Load().base)
	if err == nil && base.ID() == id && !base.LacksNetwork() {
		return base
	}
	if err != nil || s.noNetwork {
		return nil
	}
	all, _ := s.networks() // A tier whose network is missing is not found.
	for _, networks := range []speakers.Networks{all, {Embedder: all.Embedder}} {
		if model, err := base.WithNetworks(networks); err == nil && model.ID() == id && !model.LacksNetwork() {
			return model
		}
	}
	return nil
}
