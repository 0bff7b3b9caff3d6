package archive

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/network"
	"indexd/speakers"
)

const (
	topicNetwork = "the speaker network"
	// networkRetry is how long a network that would not load is left alone, unless its file changes.
	networkRetry = 20 * time.Second
)

// NetworkFolder is where a data folder keeps the speaker network.
func NetworkFolder(data string) string { return filepath.Join(data, "models") }

// networkSource loads the network when it is first needed.
type networkSource struct {
	dir string

	mu      sync.Mutex
	network *network.Network
	// err came of trying this version of the file at that time.
	err     error
	version catalog.Stamp
	tried   time.Time
}

func (s *networkSource) open() (*network.Network, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.network == nil {
		if version, _ := s.stamp(); version != s.version || time.Since(s.tried) > networkRetry {
			s.network, s.err = network.Open(s.dir)
			s.version, s.tried = version, time.Now()
		}
	}
	return s.network, s.err
}

func (s *networkSource) stamp() (catalog.Stamp, error) {
	return stampOf(filepath.Join(s.dir, network.FileName))
}

// able gives a model that can make voiceprints, which a neural one does only with its network.
func (m *models) able(model *speakers.Model) (*speakers.Model, error) {
	if !model.Neural() || model.Network() != nil {
		return model, nil
	}
	loaded, err := m.network.open()
	if err != nil {
		return nil, refuse(ErrOffline, "the archive uses the speaker network, so work waits for it: %v (or set network: off, to go back to the built-in model)", err)
	}
	return model.WithNetwork(loaded)
}

func (m *models) currentAble() (*speakers.Model, error) {
	model, err := m.current()
	if err != nil {
		return nil, err
	}
	return m.able(model)
}

// wanted is the model that should be current: the base model's neural tier if the network runs.
// An archive on that tier gets an error if it does not, and never the base model instead.
func (m *models) wanted() (*speakers.Model, error) {
	choice := m.chosen()
	base, err := m.get(choice.base)
	if err != nil || m.noNetwork || base.Neural() {
		return base, err
	}
	loaded, err := m.network.open()
	switch {
	case err == nil:
		return base.WithNetwork(loaded)
	case choice.neural != "":
		return m.currentAble()
	case errors.Is(err, network.ErrNotInstalled):
		return base, nil
	}
	return nil, err
}

// followNetwork takes the network up once it is there, or gives it up if the options say so.
func (a *Archive) followNetwork(ctx context.Context) (err error) {
	a.switching.Lock()
	defer a.switching.Unlock()
	defer func() { a.note(ctx, topicNetwork, err) }()
	choice := a.models.chosen()
	if choice.neural != "" && choice == a.followed {
		return nil
	}
	model, err := a.models.wanted()
	if err != nil {
		return err
	}
	wanted := modelChoice{base: choice.base}
	if model.Neural() && model.ID() != choice.base {
		wanted.neural = model.ID()
	}
	if wanted != choice {
		if err := a.switchModel(ctx, model, wanted); err != nil {
			return err
		}
	}
	a.followed = wanted
	return nil
}

// networkState does not load the network.
func (a *Archive) networkState(model *speakers.Model) string {
	_, missing := a.models.network.stamp()
	neural := model != nil && model.Neural()
	switch {
	case a.options.NoNetwork:
		return NetworkOff
	case a.board.has(topicNetwork), neural && missing != nil && !a.options.Daemon:
		return NetworkUnavailable
	case neural:
		return NetworkActive
	case missing == nil:
		return NetworkReady
	}
	return NetworkAbsent
}

// CurrentModel is the model with which an archive of these options would analyse, with its network
// if it has one. It takes no lock and makes nothing.
func CurrentModel(ctx context.Context, options Options) (*speakers.Model, error) {
	m := newModels(options)
	if err := peek(ctx, options.Data, func(tx *catalog.Tx) error { m.choice = storedChoice(tx); return nil }); err != nil {
		return nil, err
	}
	if options.Model != nil {
		m.choice.base, m.loaded[options.Model.ID()] = options.Model.ID(), options.Model
	}
	model, err := m.wanted()
	if err != nil {
		return nil, cmp.Or[error](ctx.Err(), refuse(ErrOffline, "%v", err))
	}
	return m.able(model)
}
