package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files.

	"indexd/internal/folders"
	"indexd/internal/schedule"
)

const (
	minPasswordLength = 8
	// Attempts with a token are not rate-limited as passwords are, so a token must be too long to guess.
	minTokenLength = 16
	maxWorkers     = 1024
)

func (c *Config) check() error {
	if err := c.checkAccess(); err != nil {
		return err
	}
	if c.Workers > maxWorkers {
		return badSetting("workers", "%d is more than the limit of %d", c.Workers, maxWorkers)
	}
	if c.Settle < 0 {
		return badSetting("settle", "%s is negative", c.Settle)
	}
	if c.ScanEvery < 0 {
		return badSetting("scan_every", "%s is negative", c.ScanEvery)
	}
	if _, err := schedule.Parse(c.Reindex.Schedule, nil); err != nil {
		return &settingError{"reindex.schedule", err}
	}
	if _, err := c.Reindex.Location(); err != nil {
		return &settingError{"reindex.time_zone", err}
	}
	if c.Log.Format != "text" && c.Log.Format != "json" {
		return badSetting("log.format", "%q is neither text nor json", c.Log.Format)
	}
	listed := map[string]bool{}
	for i, folder := range c.Folders {
		name := itemName("folders", i)
		if listed[folder.Path] {
			return badSetting(name+".path", "%s is listed twice", folder.Path)
		}
		listed[folder.Path] = true
		if err := folder.check(name); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) checkAccess() error {
	if err := CheckListen(c.Listen); err != nil {
		return &settingError{"listen", err}
	}
	if _, err := c.Proxy(); err != nil {
		return &settingError{"public_url", err}
	}
	for _, host := range c.Hosts {
		if host == "" || strings.ContainsAny(host, "/*, ") {
			return badSetting("hosts", "%q is not one host name, such as nas.example.org", host)
		}
	}
	if c.Password != "" && len(c.Password) < minPasswordLength {
		return badSetting("password", "it needs at least %d characters", minPasswordLength)
	}
	if c.Token != "" && len(c.Token) < minTokenLength {
		return badSetting("token", "it needs at least %d characters", minTokenLength)
	}
	return c.NATS.Check()
}

// CheckListen reports an address that is not a host and a port.
func CheckListen(address string) error {
	_, port, _ := net.SplitHostPort(address)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf("%q is not an address and a port, such as %s", address, DefaultListen)
	}
	return nil
}

// Proxy is the public URL, or nil if there is none.
func (c *Config) Proxy() (*url.URL, error) {
	if c.PublicURL == "" {
		return nil, nil
	}
	public, err := url.Parse(strings.TrimSuffix(c.PublicURL, "/"))
	if err != nil || public.Host == "" || public.Scheme != "http" && public.Scheme != "https" {
		return nil, fmt.Errorf("%q is not a URL such as https://voices.example.org", c.PublicURL)
	}
	if public.Path != "" || public.RawQuery != "" || public.User != nil {
		return nil, errors.New("indexd needs a host name or a port of its own, so the URL ends after the host")
	}
	return public, nil
}

// Location returns the time zone of the schedule. The default is the machine's.
func (r Reindex) Location() (*time.Location, error) {
	if r.TimeZone == "" {
		return time.Local, nil
	}
	zone, err := time.LoadLocation(r.TimeZone)
	if err != nil {
		return nil, fmt.Errorf("%q is not a time zone such as Europe/Oslo", r.TimeZone)
	}
	return zone, nil
}

// check adds one setting at a time and validates after each, to find which one is wrong.
func (f Folder) check(name string) error {
	if f.Path == "" {
		return badSetting(name+".path", "a folder needs a path")
	}
	var partial folders.Settings
	for _, step := range f.settings(&partial) {
		step.apply()
		if err := partial.Check(); err != nil {
			return &settingError{name + "." + step.key, err}
		}
	}
	return nil
}

type folderSetting struct {
	key   string
	apply func()
}

func (f Folder) settings(to *folders.Settings) []folderSetting {
	return []folderSetting{
		{"path", func() { to.Path = f.Path }},
		{"station", func() { to.Station = f.Station }},
		{"time_zone", func() { to.Zone = f.TimeZone }},
		{"date_pattern", func() { to.DatePattern = f.DatePattern }},
		{"trust_bext", func() { to.TrustChunkDate = f.TrustBext }},
		{"track", func() { to.Track = f.Track }},
		{"channel", func() { to.Channel = f.Channel }},
		{"speakers", func() { to.Analysis.Speakers = f.Speakers }},
		{"segmenter", func() { to.Analysis.Segmenter = f.Segmenter }},
		{"exclude", func() { to.Exclude = f.Exclude }},
		{"transcribe", func() { to.Transcribe = f.Transcribe }},
		{"language", func() { to.Language = f.Language }},
	}
}
