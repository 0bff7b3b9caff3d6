package remote

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"indexd/internal/testkit"
)

func TestLocateMapsPathsAndStaysInTheFolders(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	at := func(path string) string { return filepath.Join(top, path) }
	for _, path := range []string{"radio/a.wav", "radio/p1/a.wav", "radio2/a.wav", "tv/a.wav", "year=1984/a.wav", "secret/a.wav"} {
		testkit.Write(t, at(path), nil)
	}
	if err := errors.Join(
		os.Symlink("../secret", at("radio/out")), os.Symlink(at("secret/a.wav"), at("radio/out.wav")),
		os.Symlink("../tv/a.wav", at("radio/tv.wav")), os.Symlink("radio", at("mount")),
	); err != nil {
		t.Skip(err)
	}
	folders, err := NewFolders(
		[]string{at("mount"), at("tv"), at("year=1984")},
		[]string{"/srv/radio/=" + at("mount"), "/srv/radio/tv=" + at("tv"), `D:\Logger=` + at("mount/p1")})
	if err != nil {
		t.Fatal(err)
	}
	own := filepath.ToSlash(top)
	for path, want := range map[string]string{
		"/srv/radio/a.wav":       "radio/a.wav",
		"/srv/radio/tv/a.wav":    "tv/a.wav",
		"/srv/radio/tv.wav":      "tv/a.wav",
		"D:/Logger/a.wav":        "radio/p1/a.wav",
		own + "/year=1984/a.wav": "year=1984/a.wav",

		"/srv/radio/out/a.wav":             "",
		"/srv/radio/out.wav":               "",
		"/srv/radio/../secret/a.wav":       "",
		"/srv/radio/" + own + "/tv/a.wav":  "",
		"/srv/radio2/a.wav":                "",
		own + "/secret/a.wav":              "",
		own + "/tv/a.wav":                  "",
		own + "/year=1984/../secret/a.wav": "",
	} {
		got, err := folders.locate(path)
		if want == "" && err == nil || want != "" && got != at(want) {
			t.Errorf("%s gave %q, %v; want %q", path, got, err, want)
		}
	}
}

func TestAMappingMustLeadIntoTheFolders(t *testing.T) {
	root := t.TempDir()
	for _, pair := range []string{"/srv", "=" + root, "/srv=", "/srv=" + root + "2", "/srv=" + root + "/.."} {
		if _, err := NewFolders([]string{root}, []string{pair}); err == nil || !strings.Contains(err.Error(), "--map "+pair) {
			t.Errorf("%s gave %v", pair, err)
		}
	}
}

func TestAFolderThatCannotBeReadIsNotOffered(t *testing.T) {
	present, absent := t.TempDir(), filepath.Join(t.TempDir(), "unmounted")
	paths, problem := Folders{"/a": present, "/b": absent}.online()
	if len(paths) != 1 || paths[0] != "/a" || !strings.Contains(problem, absent) {
		t.Errorf("got %q and %q", paths, problem)
	}
}
