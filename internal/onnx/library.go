package onnx

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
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

// load remembers success only, so a daemon finds a runtime that is installed while it runs.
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

// platform says what a system calls the library, and where it keeps it.
type platform struct {
	name string
	// pattern also matches names that hold a version.
	pattern string
	folders []string
	// loaderNames are left to the system's loader to find.
	loaderNames []string
}

func thisPlatform() platform {
	switch runtime.GOOS {
	case "windows":
		return platform{name: "onnxruntime.dll", pattern: "onnxruntime.dll", loaderNames: []string{"onnxruntime.dll"}}
	case "darwin":
		// Given a bare name, this loader would also try the working directory.
		return platform{
			name: "libonnxruntime.dylib", pattern: "libonnxruntime.*dylib",
			folders: []string{"/opt/homebrew/lib", "/usr/local/lib"},
		}
	default:
		return platform{
			name: "libonnxruntime.so", pattern: "libonnxruntime.so*",
			folders: []string{"/usr/lib/indexd"}, loaderNames: []string{"libonnxruntime.so.1", "libonnxruntime.so"},
		}
	}
}

func (p platform) libraryIn(folder string) (path string, found bool) {
	names, _ := fs.Glob(os.DirFS(folder), p.pattern) // only a malformed pattern fails
	if len(names) == 0 {
		return "", false
	}
	return filepath.Join(folder, names[0]), true
}

func find(setting string) (*api, error) {
	system := thisPlatform()
	if setting != "" {
		path, err := filepath.Abs(setting)
		if err != nil {
			return nil, err
		}
		if inside, found := system.libraryIn(path); found {
			path = inside
		}
		return startFrom(path, "from "+LibraryVariable)
	}
	home, err := programFolder()
	if err != nil {
		return nil, err
	}
	for _, folder := range append([]string{home, filepath.Join(home, "..", "lib", "indexd")}, system.folders...) {
		if path, found := system.libraryIn(folder); found {
			return startFrom(path, "the first one found")
		}
	}
	for _, name := range system.loaderNames {
		if a, err := start(name); err == nil {
			return a, nil
		}
	}
	return nil, fmt.Errorf("put %s, version 1.%d or later, in %s, or set %s to its path",
		system.name, apiVersion, home, LibraryVariable)
}

func startFrom(path, why string) (*api, error) {
	a, err := start(path)
	if err != nil {
		return nil, fmt.Errorf("loading %s (%s): %w", path, why, err)
	}
	return a, nil
}

func programFolder() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	path, err = filepath.EvalSymlinks(path)
	return filepath.Dir(path), err
}
