package models

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/job"
	"indexd/internal/network"
	"indexd/internal/onnx"
	"indexd/internal/whisper"
)

// whisperIdle is how long Whisper stays in memory with no work.
const whisperIdle = 30 * time.Second

// WhisperOff is the setting that switches speech recognition off.
const WhisperOff = "off"

// Whisper loads the model for speech recognition while there is work for it. It implements job.Whisper.
type Whisper struct {
	dir string
	// published is set for one of OpenAI's sizes, and off if there is no model.
	published, off bool

	// loading is held to load the model, so that mu is never held for long.
	loading sync.Mutex
	mu      sync.Mutex
	// name and failure are of this version of the weights.
	version catalog.Stamp
	name    string
	failure error
	failed  time.Time
	current *loadedWhisper
}

type loadedWhisper struct {
	*whisper.Model
	users int
	idle  *time.Timer
}

// NewWhisper takes the setting: a size, an absolute path, WhisperOff, or nothing for the default size.
func NewWhisper(networkDir, setting string) *Whisper {
	if size, published := network.WhisperSize(setting); published {
		return &Whisper{dir: size.Dir(networkDir), published: true, name: size.Name()}
	}
	return &Whisper{dir: setting, off: setting == WhisperOff}
}

// Name is that of a published size even where it is not installed, so that a daemon can leave the work to its
// workers. A model in a folder is named after its weights.
func (w *Whisper) Name() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.look() // Usable tells.
	return w.name
}

// look notices other weights.
func (w *Whisper) look() error {
	if w.off {
		return fmt.Errorf("the settings say \"whisper: off\", so Whisper counts as %w", job.ErrNoWhisper)
	}
	path := filepath.Join(w.dir, whisper.WeightsFile)
	version, err := catalog.StampOf(path)
	if errors.Is(err, os.ErrNotExist) && w.published {
		return fmt.Errorf("%s is %w in %s: run `indexd models get --words`", w.name, job.ErrNoWhisper, filepath.Dir(w.dir))
	} else if err != nil {
		return fmt.Errorf("the setting whisper: %w", err)
	}
	if version != w.version {
		if w.version, w.failure, w.current = version, nil, nil; !w.published {
			w.name = "whisper-" + string(catalog.DigestOf(path, version.Size))
		}
	}
	return nil
}

// Usable does not load the model.
func (w *Whisper) Usable() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.look(); err != nil {
		return err
	}
	if w.failure != nil && time.Since(w.failed) < networkRetry {
		return w.failure
	}
	return onnx.Available()
}

// Use loads the model if need be. It stays loaded until release is called, and for a while after.
func (w *Whisper) Use() (model *whisper.Model, release func(), err error) {
	w.loading.Lock()
	defer w.loading.Unlock()
	if err := w.Usable(); err != nil {
		return nil, nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.current == nil {
		w.mu.Unlock()
		model, err = whisper.Open(w.dir)
		w.mu.Lock()
		if err != nil && w.published {
			err = fmt.Errorf("%w; if a file is damaged, `indexd models get --words` replaces it", err)
		}
		if w.failure, w.failed = err, time.Now(); err != nil {
			return nil, nil, err
		}
		w.current = &loadedWhisper{Model: model}
	}
	loaded := w.current
	if loaded.users++; loaded.idle != nil {
		loaded.idle.Stop()
	}
	return loaded.Model, func() { w.release(loaded) }, nil
}

func (w *Whisper) release(loaded *loadedWhisper) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if loaded.users--; loaded.users > 0 {
		return
	}
	loaded.idle = time.AfterFunc(whisperIdle, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if loaded.users > 0 {
			return
		}
		if loaded.Close(); w.current == loaded {
			w.current = nil
		}
	})
}
