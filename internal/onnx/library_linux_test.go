package onnx

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebitengine/purego"

	"indexd/internal/testkit"
)

// TestMain lets a copy of this binary stand in for a program that looks for the runtime. Like a
// daemon it tries once more with the setting in $LATER, if there is one.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != "program" {
		os.Exit(m.Run())
	}
	_, err := Open(negation())
	if later := os.Getenv("LATER"); err != nil && later != "" && os.Setenv(LibraryVariable, later) == nil {
		_, err = Open(negation())
	}
	if errors.Is(err, ErrNoRuntime) {
		_, _ = os.Stdout.WriteString(err.Error())
	} else if err != nil {
		panic(err)
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// installProgram puts a copy of this binary at bin/program in a new folder, and returns that folder.
func installProgram(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	self, err := os.ReadFile("/proc/self/exe")
	must(t, err, os.Mkdir(filepath.Join(root, "bin"), 0o700), os.WriteFile(filepath.Join(root, "bin", "program"), self, 0o700))
	return root
}

// runProgram returns the program's complaint. In env, ROOT stands for its folder, which is also the
// working directory.
func runProgram(t *testing.T, root string, env ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), filepath.Join(root, "bin", "program"))
	command.Dir, command.Env = root, []string{"HOME=" + root + "/home"}
	for _, variable := range env {
		command.Env = append(command.Env, strings.ReplaceAll(variable, "ROOT/", root+"/"))
	}
	output, err := command.CombinedOutput()
	must(t, err)
	return string(output)
}

// link makes a link that lasts until the test ends.
func link(t *testing.T, target, path string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700), os.Symlink(target, path))
	t.Cleanup(func() { must(t, os.Remove(path)) })
}

const wheelLibrary = "/lib/python3.12/site-packages/onnxruntime/capi/libonnxruntime.so.1.24.2"

func TestWhereTheLibraryIsFound(t *testing.T) {
	library, root := needRuntime(t), installProgram(t)
	testkit.Write(t, root+"/home/.conda/environments.txt", []byte("/gone\n"+root+"/my envs/[a]\n"))
	for name, c := range map[string]struct{ at, env string }{
		"beside the program":     {at: "bin/libonnxruntime.so.1.24.2"},
		"as packaged":            {at: "lib/indexd/libonnxruntime.so"},
		"on the loader's path":   {"system/libonnxruntime.so.1", "LD_LIBRARY_PATH=ROOT/system"},
		"a set file":             {"runtime", LibraryVariable + "=runtime"},
		"a set folder":           {"my folder/libonnxruntime.so", LibraryVariable + "=my folder"},
		"installed later":        {"runtime", "LATER=runtime"},
		"as the error advises":   {at: "home/.local/lib/indexd/onnxruntime/capi/libonnxruntime.so.1.24.2"},
		"pip, for the user":      {at: "home/.local" + wheelLibrary},
		"pip, in a venv":         {"venv" + wheelLibrary, "VIRTUAL_ENV=ROOT/venv"},
		"pip, under pyenv":       {at: "home/.pyenv/versions/3.12.1" + wheelLibrary},
		"pip, for Debian":        {"usr/lib/python3/dist-packages/onnxruntime/capi/libonnxruntime.so.1.24.2", "PATH=ROOT/usr/bin/"},
		"apt":                    {"usr/lib/x86_64-linux-gnu/libonnxruntime.so.1.21", "PATH=ROOT/usr/bin"},
		"Homebrew":               {"brew/lib/libonnxruntime.so", "HOMEBREW_PREFIX=ROOT/brew"},
		"conda, when active":     {"conda/lib/libonnxruntime.so.1", "CONDA_PREFIX=ROOT/conda"},
		"conda, when not active": {at: "my envs/[a]/lib/libonnxruntime.so.1"},
	} {
		t.Run(name, func(t *testing.T) {
			link(t, library, filepath.Join(root, c.at))
			if complaint := runProgram(t, root, c.env); complaint != "" {
				t.Error(complaint)
			}
		})
	}
}

func TestAWrongSettingIsNotPassedOver(t *testing.T) {
	root := installProgram(t)
	link(t, needRuntime(t), root+"/bin/libonnxruntime.so")
	if complaint := runProgram(t, root, LibraryVariable+"=typo"); !strings.Contains(complaint, "typo (from "+LibraryVariable) {
		t.Errorf("got %q", complaint)
	}
}

func TestNothingIsLoadedFromTheWorkingDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"libonnxruntime.so", "lib/libonnxruntime.so", ".local" + wheelLibrary, "versions/3.12" + wheelLibrary} {
		testkit.Write(t, path, nil)
	}
	for variable, value := range map[string]string{
		"HOME": ".", "PATH": "bin::./bin", "VIRTUAL_ENV": ".", "CONDA_PREFIX": "", "PYENV_ROOT": ".", "LD_LIBRARY_PATH": "/usr/lib:",
	} {
		t.Setenv(variable, value)
	}
	if libraries := thisPlatform().libraries(t.TempDir()); slices.ContainsFunc(libraries, isRelative) {
		t.Errorf("it would try %q", libraries)
	}
}

// oldRelease answers as ONNX Runtime 1.15 does.
const oldRelease = `
static const void *api(unsigned version) { return 0; }
static const char *version(void) { return "1.15.1"; }
static const void *base[] = {api, version};
const void *OrtGetApiBase(void) { return base; }
`

func TestAnOldOrDamagedLibraryIsSkipped(t *testing.T) {
	library, root := needRuntime(t), installProgram(t)
	old, damaged := root+"/bin/libonnxruntime.so.1.15.1", root+"/lib/indexd/libonnxruntime.so"
	testkit.Write(t, root+"/old.c", []byte(oldRelease))
	testkit.Run(t, "gcc", "-shared", "-fPIC", "-o", old, root+"/old.c")
	testkit.Write(t, damaged, []byte("<html>Not found</html>"))
	link(t, library, root+"/home/.local"+wheelLibrary)
	if complaint := runProgram(t, root); complaint != "" {
		t.Error(complaint)
	}
	_, err := thisPlatform().startFirst([]string{old, damaged})
	for _, want := range []string{"`python3 -m pip install", old + " was skipped: version 1.15.1 is older than 1.16"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Without cgo, Go keeps its environment to itself unless purego passes changes on.
func TestTheRuntimeSeesThatTelemetryIsOff(t *testing.T) {
	needRuntime(t)
	openNegation(t)
	var getenv func(string) string
	purego.RegisterLibFunc(&getenv, purego.RTLD_DEFAULT, "getenv")
	if got := getenv("ORT_DISABLE_TELEMETRY"); got != "1" {
		t.Errorf("C sees %q", got)
	}
}

func TestSessionsStartNoThreads(t *testing.T) {
	needRuntime(t)
	threads := func() int {
		tasks, err := os.ReadDir("/proc/self/task")
		must(t, err)
		return len(tasks)
	}
	const sessions = 30
	before := threads()
	for range sessions {
		openNegation(t)
	}
	if grown := threads() - before; grown >= sessions {
		t.Errorf("%d sessions started %d threads", sessions, grown)
	}
}
