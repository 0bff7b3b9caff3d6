package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"indexd/internal/contract"
	"indexd/internal/testkit"
)

func runScripts(t *testing.T, folder string, setup func(env *testscript.Env, s *site)) {
	t.Helper()
	path := filepath.Dir(testkit.Binary(t)) + string(os.PathListSeparator)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", folder),
		Setup: func(env *testscript.Env) error {
			s := siteIn(t, env.WorkDir)
			env.Setenv("PATH", path+env.Getenv("PATH"))
			env.Setenv("INDEXD_DATA", s.data)
			env.Setenv("INDEXD_CONFIG", s.config)
			setup(env, s)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"capture": capture},
	})
}

// capture NAME PATTERN sets a variable to the pattern's group in the last standard output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

func TestCommandsThatNeedNoSpeech(t *testing.T) {
	runScripts(t, "plain", func(*testscript.Env, *site) {})
}

// Each script starts with the small scene's programmes indexed, and its voices not yet enrolled.
func TestCommandsWithAndWithoutADaemon(t *testing.T) {
	scene := t.TempDir()
	writeProgrammes(t, filepath.Join(scene, "archive"))
	writeVoices(t, filepath.Join(scene, "voices"))
	for _, mode := range []string{"alone", "daemon"} {
		t.Run(mode, func(t *testing.T) {
			runScripts(t, "scene", func(env *testscript.Env, s *site) {
				if err := os.CopyFS(env.WorkDir, os.DirFS(scene)); err != nil {
					env.T().Fatal(err)
				}
				if mode == "alone" {
					s.run("reindex")
				} else {
					d := s.serve()
					env.Defer(d.kill)
					d.awaitFiles(contract.Counts{Indexed: 3})
				}
				for day, file := range map[string]string{"tuesday": tuesday, "wednesday": wednesday, "thursday": thursday} {
					env.Setenv(strings.ToUpper(day), filepath.Join(s.watched, file))
				}
			})
		})
	}
}
