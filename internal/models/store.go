// Package models knows which models an archive uses. It loads them, keeps a copy of each one that
// stored voiceprints need, and switches to the networks when they are installed.
package models

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"indexd/internal/atomicfile"
	"indexd/internal/catalog"
	"indexd/internal/network"
	"indexd/internal/refusal"
	"indexd/speakers"
)

// KeptDir is the folder, in the data folder, with the copies.
const KeptDir = "kept-models"

// NetworkFolder is where a data folder keeps the networks.
func NetworkFolder(data string) string { return filepath.Join(data, "models") }

// Options say where the models are.
type Options struct {
	// Model is the base model. Nil means the built-in one for a daemon, and otherwise the one that
	// the data folder last used.
	Model *speakers.Model
	// NetworkDir holds the networks; empty means NetworkFolder. They are used as soon as they
	// appear. From then on work waits if they go missing, unless NoNetwork goes back on purpose.
	NetworkDir string
	NoNetwork  bool
	// Whisper is as NewWhisper takes it.
	Whisper string
}

// Store loads models by their IDs. It reads one only when it is needed, so a search pays for none.
type Store struct {
	Whisper *Whisper

	dir       string
	embedder  networkSource[network.Embedder]
	segmenter networkSource[network.Segmenter]
	noNetwork bool
	choice    atomic.Pointer[choice]
	// checked holds, by ID, the stamp that a model's copy had when it was last found whole.
	checked sync.Map

	mu     sync.Mutex
	loaded map[string]*speakers.Model
}

// choice holds IDs. An empty base is the built-in model. The neural tier, if there is one, is current.
type choice struct{ base, neural string }

func storedChoice(tx *catalog.Tx) *choice {
	return &choice{catalog.BaseModel.Get(tx), catalog.NeuralModel.Get(tx)}
}

// NewStore makes a store whose current model is the built-in one, until a Switcher is opened on it.
func NewStore(data string, options Options) *Store {
	networkDir := cmp.Or(options.NetworkDir, NetworkFolder(data))
	s := &Store{
		Whisper: NewWhisper(networkDir, options.Whisper),
		dir:     filepath.Join(data, KeptDir), loaded: map[string]*speakers.Model{},
		embedder:  networkSource[network.Embedder]{dir: networkDir, file: network.Speaker, load: network.OpenEmbedder},
		segmenter: networkSource[network.Segmenter]{dir: networkDir, file: network.Segmentation, load: network.OpenSegmenter},
		noNetwork: options.NoNetwork,
	}
	s.choice.Store(&choice{})
	return s
}

func (s *Store) path(id string) string { return filepath.Join(s.dir, url.QueryEscape(id)) }

// CurrentID does not load the model, and never waits.
func (s *Store) CurrentID() string {
	chosen := s.choice.Load()
	return cmp.Or(chosen.neural, chosen.base, speakers.DefaultID())
}

// Current is the model that analyses new recordings.
func (s *Store) Current() (*speakers.Model, error) { return s.Get(s.CurrentID()) }

func (s *Store) add(model *speakers.Model) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loaded[model.ID()] = model
}

// Get loads a model, which can then compare voiceprints. To make them it may need WithNetworks.
// An empty ID is the built-in model.
func (s *Store) Get(id string) (*speakers.Model, error) {
	if id == "" || id == speakers.DefaultID() {
		return speakers.Default(), nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if model := s.loaded[id]; model != nil {
		return model, nil
	}
	data, err := os.ReadFile(s.path(id))
	var model *speakers.Model
	if err == nil {
		model, err = speakers.Load(data)
	}
	if err == nil && model.ID() != id {
		err = errors.New("its file has changed")
	}
	if err != nil {
		return nil, refusal.Offline("the model %s cannot be used: %v", id, err)
	}
	s.loaded[id] = model
	return model, nil
}

// InUse returns the current model first, and then the others that made voiceprints of recordings.
// If some of those cannot be loaded, it returns the rest with the error.
func (s *Store) InUse(tx *catalog.Tx) (list []*speakers.Model, err error) {
	current, err := s.Current()
	if err != nil {
		return nil, err
	}
	list = append(list, current)
	for _, id := range slices.Sorted(maps.Keys(tx.Counts().Models)) {
		if model, problem := s.Get(id); problem != nil {
			err = errors.Join(err, problem)
		} else if id != current.ID() {
			list = append(list, model)
		}
	}
	return list, err
}

// Keep writes a copy of a model, unless there is a whole one. Call it in the write transaction that stores
// the first voiceprint under the model, so that the copy is on the disk first.
func (s *Store) Keep(model *speakers.Model) error {
	if checked, found := s.checked.Load(model.ID()); found {
		if stamp, _ := catalog.StampOf(s.path(model.ID())); stamp == checked {
			return nil
		}
	}
	_, err := s.repair(model)
	return err
}

// repair compares every byte of a model's copy, and reports whether it had to write a new one.
func (s *Store) repair(model *speakers.Model) (written bool, err error) {
	path, content := s.path(model.ID()), model.Bytes()
	if kept, _ := os.ReadFile(path); !bytes.Equal(kept, content) {
		if err := os.MkdirAll(s.dir, 0o700); err != nil {
			return false, err
		}
		if err := atomicfile.WriteBytes(path, 0o600, content); err != nil {
			return false, err
		}
		written = true
	}
	stamp, err := catalog.StampOf(path)
	s.checked.Store(model.ID(), stamp)
	return written, err
}

// Repair writes again the copies, of the models of stored recordings, that are missing or damaged. It
// skips a model that cannot be loaded.
func (s *Store) Repair(tx *catalog.Tx) (written int, err error) {
	for id := range tx.Counts().Models {
		if model, err := s.Get(id); err == nil {
			if repaired, err := s.repair(model); err != nil {
				return written, err
			} else if repaired {
				written++
			}
		}
	}
	return written, nil
}
