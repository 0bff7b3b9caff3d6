// Package config reads and checks the settings.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"indexd/internal/models"
	"indexd/internal/network"
	"indexd/internal/schedule"
	"indexd/watcher"
)

// Config holds every setting. configs/indexd.yaml explains each.
type Config struct {
	Data      string        `yaml:"data"`
	Listen    string        `yaml:"listen"`
	Hosts     []string      `yaml:"hosts"`
	PublicURL string        `yaml:"public_url"`
	Password  string        `yaml:"password"`
	Token     string        `yaml:"token"`
	Model     string        `yaml:"model"`
	Network   string        `yaml:"network"`
	Whisper   string        `yaml:"whisper"`
	Workers   int           `yaml:"workers"`
	Settle    time.Duration `yaml:"settle"`
	ScanEvery time.Duration `yaml:"scan_every"`
	Reindex   Reindex       `yaml:"reindex"`
	Log       Log           `yaml:"log"`
	NATS      NATS          `yaml:"nats"`
	Folders   []Folder      `yaml:"folders"`
}

// Reindex is the scheduled job.
type Reindex struct {
	Schedule          string `yaml:"schedule"`
	TimeZone          string `yaml:"time_zone"`
	RelabelOnSchedule bool   `yaml:"relabel_on_schedule"`
}

// Log says how the daemon reports.
type Log struct {
	Level  slog.Level `yaml:"level"`
	Format string     `yaml:"format"`
}

// Folder is a watched folder. The settings file may give just its path.
type Folder struct {
	Path        string   `yaml:"path"`
	Station     string   `yaml:"station,omitempty"`
	TimeZone    string   `yaml:"time_zone,omitempty"`
	DatePattern string   `yaml:"date_pattern,omitempty"`
	TrustBext   bool     `yaml:"trust_bext,omitempty"`
	Track       int      `yaml:"track,omitempty"`
	Channel     int      `yaml:"channel,omitempty"`
	Segmenter   string   `yaml:"segmenter,omitempty"`
	Speakers    int      `yaml:"speakers,omitempty"`
	Exclude     []string `yaml:"exclude,omitempty"`
	Transcribe  string   `yaml:"transcribe,omitempty"`
	Language    string   `yaml:"language,omitempty"`
}

const (
	// DefaultListen is on loopback, so only this machine can reach it.
	DefaultListen = "127.0.0.1:7433"
	// defaultFile is read from the data folder, if it is there and no other is named.
	defaultFile  = "indexd.yaml"
	maxFileBytes = 1 << 20
	networkOff   = "off"
)

// Default returns the default of every setting except the data folder.
func Default() *Config {
	return &Config{
		Listen:  DefaultListen,
		Whisper: network.DefaultWhisper,
		Workers: runtime.GOMAXPROCS(0),
		Settle:  watcher.DefaultSettle,
		Reindex: Reindex{Schedule: schedule.Default},
		Log:     Log{Level: slog.LevelInfo, Format: "text"},
		NATS:    defaultNATS,
	}
}

// Load applies, in this order: the defaults, the file, the environment, and the data folder from the command line.
// Either argument may be empty. It creates nothing.
func Load(file, data string) (*Config, error) {
	c := Default()
	defaultFolder, noDefault := defaultData()
	if file != "" {
		if err := c.readFile(file); err != nil {
			return nil, err
		}
	} else if folder := cmp.Or(data, defaultFolder); folder != "" {
		err := c.readFile(filepath.Join(folder, defaultFile))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if c.Data = cmp.Or(data, c.Data, defaultFolder); c.Data == "" {
		return nil, fmt.Errorf("name a data folder with --data: %w", noDefault)
	}
	if err := c.readEnvironment(); err != nil {
		return nil, err
	}
	return c, nil
}

func defaultData() (string, error) {
	var base string
	var err error
	switch xdg := os.Getenv("XDG_DATA_HOME"); {
	case runtime.GOOS == "darwin":
		base, err = os.UserConfigDir()
	case runtime.GOOS == "windows":
		base, err = os.UserCacheDir() // %LocalAppData%, which does not roam.
	case filepath.IsAbs(xdg):
		base = xdg
	default:
		base, err = os.UserHomeDir()
		base = filepath.Join(base, ".local", "share")
	}
	if err != nil {
		return "", err
	}
	return filepath.Join(base, "indexd"), nil
}

func (c *Config) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return err
	}
	if len(content) > maxFileBytes {
		return fmt.Errorf("%s is larger than %d MiB, so it cannot be a settings file", path, maxFileBytes>>20)
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return err
	}
	d := &decoder{lines: map[string]int{}}
	if err := c.parse(d, content, folder); err != nil {
		return d.locate(path, err)
	}
	return nil
}

func (c *Config) parse(d *decoder, content []byte, folder string) error {
	var documents []yaml.Node
	if err := yaml.Load(content, &documents, yaml.WithAllDocuments()); err != nil {
		return err
	}
	for _, document := range documents {
		d.noteAliases(document.Content...)
		if err := d.decode(document.Content[0], reflect.ValueOf(c).Elem(), ""); err != nil {
			return err
		}
	}
	c.Log.Format = strings.ToLower(c.Log.Format)
	c.Data, c.Model = resolve(c.Data, folder), resolve(c.Model, folder)
	if isOff(c.Network) {
		c.Network = networkOff
	} else {
		c.Network = resolve(c.Network, folder)
	}
	switch size := strings.ToLower(c.Whisper); {
	case size == "" || slices.Contains(network.WhisperSizes(), size):
		c.Whisper = cmp.Or(size, network.DefaultWhisper)
	case isOff(size):
		c.Whisper = models.WhisperOff
	case strings.ContainsAny(size, `/\`):
		c.Whisper = resolve(c.Whisper, folder)
	default:
		return badSetting("whisper", "%q is not one of %s and off; write a folder as a path, such as ./my-whisper", c.Whisper, strings.Join(network.WhisperSizes(), ", "))
	}
	c.NATS.resolve(folder)
	for i := range c.Folders {
		c.Folders[i].Path = resolve(c.Folders[i].Path, folder)
	}
	return c.check()
}

func isOff(value string) bool {
	return slices.Contains([]string{networkOff, "false", "no"}, strings.ToLower(value))
}

// resolve makes a path relative to the settings file's folder, so that the working directory does not matter.
func resolve(path, folder string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(home, path[1:])
	}
	switch {
	case path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

func (c *Config) readEnvironment() error {
	variable := func(setting string) string { return "INDEXD_" + strings.ToUpper(strings.ReplaceAll(setting, ".", "_")) }
	for setting, value := range map[string]*string{
		"listen": &c.Listen, "public_url": &c.PublicURL, "password": &c.Password, "token": &c.Token,
		"nats.url": &c.NATS.URL, "nats.password": &c.NATS.Password, "nats.token": &c.NATS.Token,
	} {
		*value = cmp.Or(os.Getenv(variable(setting)), *value)
	}
	if hosts := os.Getenv(variable("hosts")); hosts != "" {
		c.Hosts = strings.Fields(strings.ReplaceAll(hosts, ",", " "))
	}
	if invalid, ok := errors.AsType[*settingError](c.checkAccess()); ok {
		return fmt.Errorf("%s: %w", variable(invalid.setting), invalid.err)
	}
	return nil
}

// Print writes the settings as YAML, without the secrets.
func (c *Config) Print(w io.Writer) error {
	shown := *c
	shown.Password, shown.Token, shown.NATS = "", "", c.NATS.withoutSecrets()
	content, err := yaml.Dump(shown, yaml.WithLineWidth(-1), yaml.WithCompactSeqIndent(false))
	if err != nil {
		return err
	}
	text := string(content)
	for setting, secret := range map[string]string{"password": c.Password, "token": c.Token} {
		if secret != "" {
			text = strings.Replace(text, "\n"+setting+": ''", "\n# "+setting+" is set, and not shown", 1)
		}
	}
	_, err = io.WriteString(w, text)
	return err
}
