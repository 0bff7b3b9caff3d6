package onnx

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// wheelFolder is where pip's package keeps the library.
const wheelFolder = "onnxruntime/capi"

// platform says what a system calls the library, and where installers put it.
type platform struct {
	// pattern also matches names that hold a version.
	pattern string
	// prefixes are the roots of installations, and layouts are folders below a prefix, as patterns.
	prefixes, layouts []string
	// loaderNames are left to the system's loader to find.
	loaderNames []string
	// command installs the library where it will be found.
	command string
}

func thisPlatform() platform {
	switch runtime.GOOS {
	case "windows":
		return windowsPlatform()
	case "darwin":
		return macPlatform()
	default:
		return linuxPlatform()
	}
}

var unixLayouts = []string{"lib/indexd", "lib/indexd/" + wheelFolder, "lib", "lib64", "lib/*-linux-gnu", "lib*/python*/*-packages/" + wheelFolder}

func linuxPlatform() platform {
	p := platform{
		pattern: "libonnxruntime.so*", layouts: unixLayouts,
		prefixes: installations(inHome(".local"), "/usr/local", "/usr", "/home/linuxbrew/.linuxbrew"),
	}
	// The loader reads an empty or relative entry of its path from the working directory.
	if !slices.ContainsFunc(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), isRelative) {
		p.loaderNames = []string{"libonnxruntime.so.1", "libonnxruntime.so"}
	}
	// With --target, pip also works where the system forbids it to install packages.
	target := "~/.local/lib/indexd"
	if inHome() == "" {
		target = "/usr/local/lib/indexd"
	}
	p.command = "python3 -m pip install --no-deps --upgrade --target " + target + " onnxruntime"
	return p
}

// macPlatform has no loaderNames, since that loader would also try the working directory.
func macPlatform() platform {
	return platform{
		pattern: "libonnxruntime.*dylib", layouts: unixLayouts, command: "brew install onnxruntime",
		prefixes: installations(slices.Concat(
			[]string{"/opt/homebrew", "/usr/local", inHome(".local")},
			matches(inHome("Library"), "Python/3*"),
			matches("/Library/Frameworks", "Python.framework/Versions/3*"),
		)...),
	}
}

func windowsPlatform() platform {
	return platform{
		pattern: "onnxruntime.dll", loaderNames: []string{"onnxruntime.dll"}, command: "py -m pip install onnxruntime",
		layouts: []string{"Library/bin", "Lib/site-packages/" + wheelFolder, "site-packages/" + wheelFolder},
		prefixes: installations(slices.Concat(
			matches(os.Getenv("APPDATA"), "Python/Python3*"),
			matches(os.Getenv("LOCALAPPDATA"), "Programs/Python/Python3*"),
			matches(os.Getenv("LOCALAPPDATA"), "Python/pythoncore-3*"),
			matches(os.Getenv("LOCALAPPDATA"), "Packages/PythonSoftwareFoundation.Python.3*/LocalCache/local-packages/Python3*"),
			matches(os.Getenv("ProgramFiles"), "Python3*"),
		)...),
	}
}

// installations lists the environments that are active, then the platform's usual prefixes, then the
// other installations of Python and conda.
func installations(usual ...string) []string {
	prefixes := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"), os.Getenv("PYTHONUSERBASE"), os.Getenv("HOMEBREW_PREFIX")}
	prefixes = append(prefixes, usual...)
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if name := filepath.Base(folder); name == "bin" || name == "Scripts" {
			prefixes = append(prefixes, filepath.Dir(filepath.Clean(folder)))
		}
	}
	for _, pyenv := range []string{os.Getenv("PYENV_ROOT"), inHome(".pyenv"), inHome(".pyenv", "pyenv-win")} {
		prefixes = append(prefixes, matches(pyenv, "versions/*")...)
	}
	// conda, mamba and micromamba all list their environments in this file.
	environments, _ := os.ReadFile(inHome(".conda", "environments.txt")) // Most people have none.
	for line := range strings.Lines(string(environments)) {
		prefixes = append(prefixes, strings.TrimSpace(line))
	}
	return prefixes
}

// libraries lists what to try, best first: the copy that came with the program, the loader's, and
// those that were installed.
func (p platform) libraries(programFolder string) []string {
	paths := slices.Concat(matches(programFolder, p.pattern), matches(filepath.Dir(programFolder), "lib/indexd/"+p.pattern), p.loaderNames)
	for _, prefix := range p.prefixes {
		for _, layout := range p.layouts {
			paths = append(paths, matches(prefix, layout+"/"+p.pattern)...)
		}
	}
	return paths
}

// matches finds a pattern below a folder. It finds nothing below a relative one, so that no code is
// ever loaded from the working directory.
func matches(folder, pattern string) []string {
	if isRelative(folder) {
		return nil
	}
	paths, _ := fs.Glob(os.DirFS(folder), pattern) // Only a malformed pattern fails.
	for i, name := range paths {
		paths[i] = filepath.Join(folder, name)
	}
	return paths
}

func isRelative(path string) bool { return !filepath.IsAbs(path) }

// inHome is a path in the user's home folder, or empty if there is none.
func inHome(names ...string) string {
	home, err := os.UserHomeDir()
	if err != nil || isRelative(home) {
		return ""
	}
	return filepath.Join(home, filepath.Join(names...))
}
