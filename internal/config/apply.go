package config

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"

	"indexd/internal/archive"
	"indexd/speakers"
)

// Watch adds folders with default settings, unless they are listed already.
func (c *Config) Watch(paths ...string) {
	for _, path := range paths {
		if !slices.ContainsFunc(c.Folders, func(f Folder) bool { return f.Path == path }) {
			c.Folders = append(c.Folders, Folder{Path: path})
		}
	}
}

// LoadModel gives the model that the archive analyses with, and the networks that it uses.
func (c *Config) LoadModel(ctx context.Context) (*speakers.Model, error) {
	options, err := c.Archive()
	if err != nil {
		return nil, err
	}
	return archive.CurrentModel(ctx, options)
}

// CheckOutput refuses a path to write to that lies in a watched folder.
func (c *Config) CheckOutput(ctx context.Context, path string) error {
	options, err := c.Archive()
	if err != nil {
		return err
	}
	return archive.CheckOutput(ctx, options, path)
}

// NetworkFolder is where the networks are looked for, unless they are switched off.
func (c *Config) NetworkFolder() (folder string, off bool) {
	if c.Network == "" || c.Network == networkOff {
		return archive.NetworkFolder(c.Data), c.Network == networkOff
	}
	return c.Network, false
}

func (c *Config) readModel() (*speakers.Model, error) {
	content, err := os.ReadFile(c.Model)
	if err != nil {
		return nil, fmt.Errorf("the setting model: %w", err)
	}
	model, err := speakers.Load(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Model, err)
	}
	return model, nil
}

// Archive gives the options to open the archive with.
func (c *Config) Archive() (options archive.Options, err error) {
	options = archive.Options{
		Data: c.Data, Workers: c.Workers, Settle: c.Settle, ScanEvery: c.ScanEvery,
		Schedule: c.Reindex.Schedule, RelabelOnSchedule: c.Reindex.RelabelOnSchedule,
		Folders: make([]archive.Folder, len(c.Folders)),
	}
	options.NetworkDir, options.NoNetwork = c.NetworkFolder()
	for i, folder := range c.Folders {
		for _, setting := range folder.settings(&options.Folders[i]) {
			setting.apply()
		}
	}
	if options.ScheduleZone, err = c.Reindex.zone(); err != nil {
		return options, err
	}
	if c.Model != "" {
		options.Model, err = c.readModel()
	}
	return options, err
}

// Logger writes the daemon's log.
func (l Log) Logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: l.Level}
	if l.Format == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
