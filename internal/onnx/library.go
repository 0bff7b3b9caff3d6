package onnx

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// LibraryVariable is the environment variable that names the runtime's library, or its folder.
// When it is set, no other place is tried.
const LibraryVariable = "INDEXD_ONNXRUNTIME"

// ErrNoRuntime is wrapped when ONNX Runtime is missing or cannot be loaded.
var ErrNoRuntime = errors.New("ONNX Runtime is not available")

// loaded is the runtime of this process. A library cannot be safely unloaded, so it stays.
var loaded struct {
	sync.Mutex
	api *api
}

// load caches only success, so a daemon finds a runtime that is installed while it runs.
func load() (*api, error) {
	loaded.Lock()
	defer loaded.Unlock()
	if loaded.api == nil {
		a, err := find(os.Getenv(LibraryVariable))
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrNoRuntime, err)
		}
		loaded.api = a
	}
	return loaded.api, nil
}

// Available returns the reason why Open would fail for any model, if there is one.
func Available() error {
	_, err := load()
	return err
}

func find(setting string) (*api, error) {
	system := thisPlatform()
	if setting != "" {
		return system.startSetting(setting)
	}
	folder, err := programFolder()
	if err != nil {
		return nil, err
	}
	return system.startFirst(system.libraries(folder))
}

func (p platform) startSetting(setting string) (*api, error) {
	path, err := filepath.Abs(setting)
	if err != nil {
		return nil, err
	}
	if inside := matches(path, p.pattern); len(inside) > 0 {
		path = inside[0]
	}
	a, err := start(path)
	if err != nil {
		return nil, fmt.Errorf("loading %s (from %s): %w", path, LibraryVariable, err)
	}
	return a, nil
}

// startFirst skips the libraries that are too old or do not load. If none is left, it names the first of those.
func (p platform) startFirst(libraries []string) (*api, error) {
	var skipped string
	for _, path := range libraries {
		a, err := start(path)
		if err == nil {
			return a, nil
		}
		if skipped == "" && filepath.IsAbs(path) {
			skipped = fmt.Sprintf(" (%s was skipped: %v)", path, err)
		}
	}
	return nil, fmt.Errorf("install it with `%s`%s", p.command, skipped)
}

func programFolder() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	path, err = filepath.EvalSymlinks(path)
	return filepath.Dir(path), err
}
