package archive

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"indexd/internal/catalog"
	"indexd/internal/network"
	"indexd/speakers"
)

// models holds the current model, and a file for each one that voiceprints use. They are read only
// when needed, so that a search pays for none.
type models struct {
	dir       string
	load      func([]byte) (*speakers.Model, error)
	embedder  networkSource[network.Embedder]
	segmenter networkSource[network.Segmenter]
	noNetwork bool

	mu     sync.Mutex
	choice modelChoice
	loaded map[string]*speakers.Model
}

// modelChoice holds IDs. An empty base is the built-in model. The neural tier, if there is one, is current.
type modelChoice struct{ base, neural string }

func storedChoice(tx *catalog.Tx) modelChoice {
	return modelChoice{catalog.BaseModel.Get(tx), catalog.NeuralModel.Get(tx)}
}

func newModels(options Options) *models {
	networkDir := cmp.Or(options.NetworkDir, NetworkFolder(options.Data))
	m := &models{
		dir: filepath.Join(options.Data, modelsDir), load: options.LoadModel, loaded: map[string]*speakers.Model{},
		embedder:  networkSource[network.Embedder]{dir: networkDir, file: network.Speaker, load: network.OpenEmbedder},
		segmenter: networkSource[network.Segmenter]{dir: networkDir, file: network.Segmentation, load: network.OpenSegmenter},
		noNetwork: options.NoNetwork,
	}
	if m.load == nil {
		m.load = speakers.Load
	}
	return m
}

func (m *models) path(id string) string { return filepath.Join(m.dir, url.QueryEscape(id)) }

func (m *models) chosen() modelChoice {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.choice
}

func (m *models) current() (*speakers.Model, error) {
	choice := m.chosen()
	return m.get(cmp.Or(choice.neural, choice.base))
}

func (m *models) add(model *speakers.Model) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.loaded[model.ID()] = model
}

func (m *models) get(id string) (*speakers.Model, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if model := m.loaded[id]; model != nil {
		return model, nil
	}
	if m.loaded[""] == nil && (m.choice == modelChoice{} || id == "") {
		builtIn := speakers.Default()
		m.loaded[""], m.loaded[builtIn.ID()] = builtIn, builtIn
		if id == "" || id == builtIn.ID() {
			return builtIn, nil
		}
	}
	data, err := os.ReadFile(m.path(id))
	var model *speakers.Model
	if err == nil {
		model, err = m.load(data)
	}
	if err == nil && model.ID() != id {
		err = errors.New("its file has changed")
	}
	if err != nil {
		return nil, refuse(ErrOffline, "the model %s cannot be used: %v", id, err)
	}
	m.loaded[id] = model
	return model, nil
}

// inUse gives the current model first, and then the others that made voiceprints of recordings.
// With an error about those it still gives the ones that can be had.
func (m *models) inUse(tx *catalog.Tx) (list []*speakers.Model, err error) {
	current, err := m.current()
	if err != nil {
		return nil, err
	}
	list = append(list, current)
	for _, id := range slices.Sorted(maps.Keys(tx.Tallies().Models)) {
		if model, problem := m.get(id); problem != nil {
			err = errors.Join(err, problem)
		} else if id != current.ID() {
			list = append(list, model)
		}
	}
	return list, err
}

// keep writes a model's file. It must be on the disk before any voiceprint that needs it.
func (m *models) keep(model *speakers.Model) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	path := m.path(model.ID())
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return writeWhole(path, func(file *os.File) error {
		_, err := file.Write(model.Bytes())
		return err
	})
}

const draftSuffix = ".part"

// writeWhole makes a private file that is either complete or absent.
func writeWhole(path string, fill func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := path + draftSuffix
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(fill(file), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return os.Rename(draft, path)
}

func (a *Archive) openModels(ctx context.Context) error {
	a.models = newModels(a.options)
	if err := a.look(ctx, func(tx *catalog.Tx) { a.models.choice = storedChoice(tx) }); err != nil {
		return err
	}
	choice := a.models.choice
	if a.options.Model != nil {
		a.models.add(a.options.Model)
		choice.base = a.options.Model.ID()
	} else if a.options.Daemon {
		choice.base = ""
	}
	if choice == a.models.choice {
		return nil
	}
	return a.chooseModel(ctx, a.options.Model, choice)
}

// chooseModel keeps the file of a model that is part of the choice, unless that is the built-in one.
func (a *Archive) chooseModel(ctx context.Context, model *speakers.Model, choice modelChoice) error {
	// Holding the writer keeps a recording of the old model from arriving after the change.
	return a.catalog.Write(ctx, func(tx *catalog.Tx) error {
		if choice != (modelChoice{}) && model != nil {
			if err := a.models.keep(model); err != nil {
				return err
			}
		}
		catalog.BaseModel.Set(tx, choice.base)
		catalog.NeuralModel.Set(tx, choice.neural)
		if tx.Err() == nil {
			a.models.mu.Lock()
			defer a.models.mu.Unlock()
			a.models.choice = choice
		}
		return nil
	})
}

// switchModel makes the speakers' voiceprints first. If that fails, the old model stays.
func (a *Archive) switchModel(ctx context.Context, model *speakers.Model, choice modelChoice) error {
	a.models.add(model)
	if err := a.printSamples(ctx, model); err != nil {
		return err
	}
	if err := a.chooseModel(ctx, model, choice); err != nil {
		return err
	}
	a.log.Info("the model has changed", "model", model.ID(), "neural", model.Neural())
	if a.options.Daemon {
		a.requestReindex(triggerModel)
	}
	return nil
}

// dropUnusedModels erases the models, and the voiceprints under them, that no recording needs.
func (a *Archive) dropUnusedModels(ctx context.Context) error {
	a.scrubbing.Lock()
	defer a.scrubbing.Unlock()
	// A model that is being taken up has voiceprints before it is current.
	if !a.switching.TryLock() {
		return nil
	}
	defer a.switching.Unlock()
	if !a.backingUp.TryLock() {
		return nil
	}
	defer a.backingUp.Unlock()
	// Holding the writer keeps a recording from arriving meanwhile.
	return a.catalog.Write(ctx, func(tx *catalog.Tx) error {
		current, err := a.models.current()
		if err != nil {
			return err
		}
		needed := map[string]bool{a.models.path(current.ID()): true, a.models.path(a.models.chosen().base): true}
		for id := range tx.Tallies().Models {
			needed[a.models.path(id)] = true
		}
		for _, id := range tx.SampleModels() {
			if !needed[a.models.path(id)] {
				tx.DropModel(id)
			}
		}
		countEnrolled(tx)
		files, _ := os.ReadDir(a.models.dir) // There is no folder before the first recording.
		for _, file := range files {
			if path := filepath.Join(a.models.dir, file.Name()); !needed[path] && tx.Err() == nil {
				err = errors.Join(err, os.Remove(path))
			}
		}
		return err
	})
}
