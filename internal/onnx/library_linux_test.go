package onnx

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebitengine/purego"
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

func TestWhereTheLibraryIsFound(t *testing.T) {
	library, root := needRuntime(t), t.TempDir()
	self, err := os.ReadFile("/proc/self/exe")
	program := filepath.Join(root, "bin", "program")
	must(t, err, os.Mkdir(filepath.Dir(program), 0o700), os.WriteFile(program, self, 0o700))
	for name, c := range map[string]struct {
		at, target, env, complaint string
	}{
		"beside the program": {at: "bin/libonnxruntime.so.1.24.2", target: library},
		"as packaged":        {at: "lib/indexd/libonnxruntime.so", target: library},
		"on the system path": {at: "system/libonnxruntime.so.1", target: library, env: "LD_LIBRARY_PATH=" + root + "/system"},
		"a set file":         {at: "runtime", target: library, env: LibraryVariable + "=runtime"},
		"a set folder":       {at: "my folder/libonnxruntime.so", target: library, env: LibraryVariable + "=my folder"},
		"installed later":    {at: "runtime", target: library, env: "LATER=runtime"},
		"a wrong setting":    {at: "bin/libonnxruntime.so", target: library, env: LibraryVariable + "=typo", complaint: "typo (from " + LibraryVariable},
		"a damaged library":  {at: "bin/libonnxruntime.so", target: "/dev/null", complaint: "loading " + root + "/bin/libonnxruntime.so"},
	} {
		t.Run(name, func(t *testing.T) {
			link := filepath.Join(root, c.at)
			must(t, os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(c.target, link))
			defer os.Remove(link)
			command := exec.CommandContext(t.Context(), program)
			command.Dir, command.Env = root, []string{c.env}
			output, err := command.CombinedOutput()
			if err != nil || !strings.Contains(string(output), c.complaint) || (c.complaint == "" && len(output) > 0) {
				t.Errorf("got %q (%v), want %q", output, err, c.complaint)
			}
		})
	}
}

func TestMissingRuntimeSaysWhatToDo(t *testing.T) {
	_, err := find("")
	if err == nil {
		t.Skip("this system has ONNX Runtime")
	}
	if !strings.Contains(err.Error(), "put libonnxruntime.so") || !strings.Contains(err.Error(), LibraryVariable) {
		t.Error(err)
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
