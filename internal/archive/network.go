package archive

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/network"
	"indexd/speakers"
)

const (
	topicNetwork   = "the speaker network"
	topicSegmenter = "the segmentation network"
	// networkRetry is how long a network that would not load is left alone, unless its file changes.
	networkRetry = 20 * time.Second
)

// NetworkFolder is where a data folder keeps the networks.
func NetworkFolder(data string) string { return filepath.Join(data, "models") }

// networkSource loads a network when it is first needed, and keeps it.
type networkSource[N any] struct {
	dir  string
	file network.File
	load func(dir string) (*N, error)

	mu      sync.Mutex
	network *N
	// err came of trying this version of the file at that time.
	err     error
	version catalog.Stamp
	tried   time.Time
}

func (s *networkSource[N]) open() (*N, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.network == nil {
		// A file that is missing has the zero stamp.
		if version, _ := stampOf(s.file.Path(s.dir)); version != s.version || time.Since(s.tried) > networkRetry {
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
func (m *models) networks() (networks speakers.Networks, err error) {
	embedder, err := m.embedder.open()
	if err != nil {
		return networks, err
	}
	networks.Embedder = embedder
	segmenter, err := m.segmenter.open()
	if err == nil {
		networks.Segmenter = segmenter
	}
	return networks, err
}

// able gives a model that can make voiceprints, which a neural one does only with its networks.
func (m *models) able(model *speakers.Model) (*speakers.Model, error) {
	if !model.LacksNetwork() {
		return model, nil
	}
	networks, missing := m.networks()
	model, err := model.WithNetworks(networks)
	if err == nil && model.LacksNetwork() {
		return nil, refuse(ErrOffline, "the archive uses a network that cannot run, so work waits for it: %v (or set network: off, to go back to the built-in model)", missing)
	}
	return model, err
}

func (m *models) currentAble() (*speakers.Model, error) {
	model, err := m.current()
	if err != nil {
		return nil, err
	}
	return m.able(model)
}

// wanted is the model that should be current: the base model's tier for the networks that run.
// An archive that uses a network that does not run gets an error, and never a lower tier instead.
func (m *models) wanted() (*speakers.Model, error) {
	choice := m.chosen()
	base, err := m.get(choice.base)
	if err != nil || m.noNetwork || base.Neural() {
		return base, err
	}
	networks, missing := m.networks()
	switch {
	case choice.neural != "" && (networks.Embedder == nil || missing != nil && m.usesSegmenter()):
		return m.currentAble()
	case networks.Embedder != nil:
		return base.WithNetworks(networks)
	case errors.Is(missing, network.ErrNotInstalled):
		return base, nil
	}
	return nil, missing
}

func (m *models) usesSegmenter() bool {
	current, err := m.current()
	return err == nil && current.UsesSegmenter()
}

// segmenterArrived tells whether an archive that uses only the speaker network can now use both.
// It reports a segmentation network that is installed and does not run, which stops no work.
func (a *Archive) segmenterArrived(ctx context.Context) bool {
	if a.models.usesSegmenter() {
		return false
	}
	_, err := a.models.segmenter.open()
	if errors.Is(err, network.ErrNotInstalled) {
		a.note(ctx, topicSegmenter, nil)
	} else {
		a.note(ctx, topicSegmenter, err)
	}
	return err == nil
}

// followNetwork takes each network up once it is there, or gives them up if the options say so.
func (a *Archive) followNetwork(ctx context.Context) (err error) {
	a.switching.Lock()
	defer a.switching.Unlock()
	defer func() { a.note(ctx, topicNetwork, err) }()
	choice := a.models.chosen()
	if choice.neural != "" && choice == a.followed && !a.segmenterArrived(ctx) {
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

// networkState does not load the networks.
func (a *Archive) networkState(model *speakers.Model) string {
	installed := a.models.embedder.installed()
	neural := model != nil && model.Neural()
	lacking := neural && (!installed || model.UsesSegmenter() && !a.models.segmenter.installed())
	switch {
	case a.options.NoNetwork:
		return NetworkOff
	case a.board.has(topicNetwork), lacking && !a.options.Daemon:
		return NetworkUnavailable
	case neural:
		return NetworkActive
	case installed:
		return NetworkReady
	}
	return NetworkAbsent
}

// CurrentModel is the model with which an archive of these options would analyse, with the networks
// that it uses. It takes no lock and makes nothing.
func CurrentModel(ctx context.Context, options Options) (*speakers.Model, error) {
	model, _, err := WorkerModels(ctx, options)
	return model, err
}

// WorkerModels gives CurrentModel, and a function that finds any tier of that model by its ID. The
// function returns nil unless the tier's networks run here, and sees networks that are installed later.
func WorkerModels(ctx context.Context, options Options) (current *speakers.Model, findTier func(id string) *speakers.Model, err error) {
	m := newModels(options)
	if err := peek(ctx, options.Data, func(tx *catalog.Tx) error { m.choice = storedChoice(tx); return nil }); err != nil {
		return nil, nil, err
	}
	if options.Model != nil {
		m.choice.base, m.loaded[options.Model.ID()] = options.Model.ID(), options.Model
	}
	if current, err = m.wanted(); err != nil {
		return nil, nil, cmp.Or[error](ctx.Err(), refuse(ErrOffline, "%v", err))
	}
	current, err = m.able(current)
	return current, m.findTier, err
}

func (m *models) findTier(id string) *speakers.Model {
	base, err := m.get(m.chosen().base)
	if err == nil && base.ID() == id && !base.LacksNetwork() {
		return base
	}
	if err != nil || m.noNetwork {
		return nil
	}
	all, _ := m.networks() // A tier whose network is missing is not found.
	for _, networks := range []speakers.Networks{all, {Embedder: all.Embedder}} {
		if model, err := base.WithNetworks(networks); err == nil && model.ID() == id && !model.LacksNetwork() {
			return model
		}
	}
	return nil
}
