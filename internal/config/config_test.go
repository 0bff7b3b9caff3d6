package config

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"indexd/internal/folders"
	"indexd/internal/testkit"
	"indexd/pipeline"
)

func load(t *testing.T, folder, content string) (*Config, error) {
	t.Helper()
	path := filepath.Join(folder, "settings.yaml")
	testkit.Write(t, path, []byte(content))
	return Load(path, "")
}

func mustLoad(t *testing.T, folder, content string) *Config {
	t.Helper()
	c, err := load(t, folder, content)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func printed(t *testing.T, c *Config) string {
	t.Helper()
	var text strings.Builder
	if err := c.Print(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func example(t *testing.T) (shipped, uncommented string) {
	t.Helper()
	content, err := os.ReadFile("../../configs/indexd.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(content), regexp.MustCompile(`(?m)^#([a-z]|  )`).ReplaceAllString(string(content), "$1")
}

func TestTheExampleChangesNothingAsShipped(t *testing.T) {
	shipped, _ := example(t)
	got := mustLoad(t, t.TempDir(), shipped)
	want := Default()
	want.Data = got.Data
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestTheExampleAndTheManualShowEverySetting(t *testing.T) {
	_, uncommented := example(t)
	mustLoad(t, t.TempDir(), uncommented)
	manual, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range []any{Config{}, Reindex{}, Log{}, NATS{}, Folder{}} {
		for field := range reflect.TypeOf(section).Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			if !strings.Contains(uncommented, key+":") || !regexp.MustCompile("[`.]"+key+"[`.]").Match(manual) {
				t.Errorf("%s is missing from the example or the manual", key)
			}
		}
	}
}

func TestEveryFolderSettingReachesTheArchive(t *testing.T) {
	_, uncommented := example(t)
	c := mustLoad(t, t.TempDir(), uncommented)
	c.Model = ""
	c.Watch(c.Folders[1].Path, "/another")
	zone, err := c.Reindex.Location()
	if err != nil {
		t.Fatal(err)
	}
	want := []folders.Settings{{Path: c.Folders[0].Path}, {
		Path: c.Folders[1].Path, Station: "P1", Zone: "Europe/Oslo", DatePattern: "%d.%m.%Y", TrustChunkDate: true,
		Track: 1, Channel: 1, Analysis: pipeline.Settings{Segmenter: "auto", Speakers: 2}, Exclude: []string{"jingles", "*_proxy.mp4"},
		Transcribe: folders.TranscribeNamed, Language: "de",
	}, {Path: "/another"}}
	if !reflect.DeepEqual(c.Watched(), want) || zone.String() != "Europe/Oslo" || c.Settle != 5*time.Second {
		t.Errorf("got %+v in %s, settling for %s", c.Watched(), zone, c.Settle)
	}
}

func TestWhatIsPrintedLoadsTheSameButHidesSecrets(t *testing.T) {
	_, uncommented := example(t)
	c := mustLoad(t, t.TempDir(), uncommented)
	text := printed(t, c)
	if strings.Contains(text, c.Password) || strings.Contains(text, c.Token) || !strings.Contains(text, "# token is set") {
		t.Errorf("printed:\n%s", text)
	}
	c.Password, c.Token, c.NATS.Password, c.NATS.Token = "", "", "", ""
	if again := mustLoad(t, t.TempDir(), text); !reflect.DeepEqual(again, c) {
		t.Errorf("got %+v, want %+v", again, c)
	}
}

func TestErrorsNameTheLineAndTheSetting(t *testing.T) {
	for content, want := range map[string]string{
		"\nlisen: x":                          ":2: lisen: no such setting; here there are data, listen,",
		"workers: many":                       `:1: workers: "many": not a whole number`,
		"workers: -1":                         `:1: workers: "-1"`,
		"workers: 1\nworkers: 2":              ":2: workers: already set on line 1",
		"settle: 5":                           `:1: settle: "5": not a length of time`,
		"settle: -5s":                         ":1: settle: -5s is negative",
		"listen: 8080":                        `:1: listen: "8080" is not an address and a port`,
		"password: short":                     ":1: password: it needs at least 8",
		"hosts: ['http://nas']":               `:1: hosts: "http://nas" is not one host name`,
		"public_url: https://a.example/b":     ":1: public_url: indexd needs a host name or a port of its own",
		"log:\n  level: loud":                 `:2: log.level: "loud"`,
		"log: json":                           ":1: log: expected lines of the form",
		"reindex:\n\n  schedule: 0 0 30 2 *":  ":3: reindex.schedule: ",
		"reindex:\n  time_zone: Mars/Olympus": `:2: reindex.time_zone: "Mars/Olympus"`,
		"a: b\n\tc: d":                        ":2: not valid YAML",
		"just words":                          ":1: expected lines of the form",

		"folders:\n- /a\n- station: P1":               ":3: folders[2].path: a folder needs a path",
		"folders:\n- /a\n- /a/":                       ":3: folders[2].path: ",
		"folders:\n- path: /a\n  staton: P1":          ":3: folders[1].staton: no such setting",
		"folders:\n- path: /a\n  trust_bext: maybe":   `:3: folders[1].trust_bext: "maybe": neither true nor false`,
		"folders:\n- path: /a\n  time_zone: Nowhere":  ":3: folders[1].time_zone: ",
		"folders:\n- path: /a\n  segmenter: magic":    ":3: folders[1].segmenter: ",
		"folders:\n- path: /a\n  date_pattern: words": ":3: folders[1].date_pattern: ",
		"folders:\n- path: /a\n  exclude: '['":        ":3: folders[1].exclude: ",
		"folders:\n- path: /a\n  station: [P1]":       ":3: folders[1].station: expected one value",
	} {
		if _, err := load(t, t.TempDir(), content); err == nil || !strings.Contains(err.Error(), "settings.yaml"+want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "folders:\n  - path: tapes\n    station: '007'\n    trust_bext: true\n    exclude: [é]\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	want := mustLoad(t, folder, clean)
	if want.Folders[0].Path != filepath.Join(folder, "tapes") {
		t.Errorf("the path %s is not relative to the file", want.Folders[0].Path)
	}
	for _, content := range []string{
		strings.ReplaceAll(clean, "\n", "\r\n"), "\uFEFF" + clean, wide, "---\n" + clean + "\n\nlog:\n",
		strings.NewReplacer("'007'", "007", "true", "Yes", "[é]", "é", "tapes", "./tapes/").Replace(clean),
	} {
		if got := mustLoad(t, folder, content); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v", content, got)
		}
	}
}

func TestTheCommandLineBeatsTheEnvironmentBeatsTheFile(t *testing.T) {
	data := t.TempDir()
	testkit.Write(t, filepath.Join(data, "indexd.yaml"), []byte("data: /elsewhere\nlisten: ':1'\nworkers: 7"))
	t.Setenv("INDEXD_LISTEN", ":2")
	t.Setenv("INDEXD_HOSTS", "a.example, b.example")
	c, err := Load("", data)
	if err != nil || c.Data != data || c.Listen != ":2" || c.Workers != 7 || len(c.Hosts) != 2 {
		t.Errorf("got %+v, %v", c, err)
	}
	t.Setenv("INDEXD_TOKEN", "short")
	if _, err := Load("", data); err == nil || !strings.HasPrefix(err.Error(), "INDEXD_TOKEN: ") {
		t.Errorf("a short token gave %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("folders:\n- &a {path: /a, exclude: [x]}\n- *a\nlog: {level: debug}\nsettle: 1s\n---\nhosts: a")
	f.Add("folders: &a [*a]")
	f.Fuzz(func(t *testing.T, content string) {
		c, d := Default(), &decoder{lines: map[string]int{}}
		if err := c.parse(d, []byte(content), "/"); err != nil {
			if message := d.locate("file", err).Error(); !strings.HasPrefix(message, "file:") {
				t.Errorf("%s does not name the file", message)
			}
		} else {
			printed(t, c)
		}
	})
}
