package config

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"

	"indexd/internal/folders"
	"indexd/internal/models"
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

// LoadModel returns the model that the archive analyses with, including its networks.
func (c *Config) LoadModel(ctx context.Context) (*speakers.Model, error) {
	options, err := c.Models()
	if err != nil {
		return nil, err
	}
	model, _, err := models.Peek(ctx, c.Data, options)
	return model, err
}

// CheckOutput refuses an output path inside a watched folder.
func (c *Config) CheckOutput(ctx context.Context, path string) error {
	return folders.CheckOutput(ctx, c.Data, c.Watched(), path)
}

// NetworkFolder is where the networks are looked for, unless they are switched off.
func (c *Config) NetworkFolder() (folder string, off bool) {
	if c.Network == "" || c.Network == networkOff {
		return models.NetworkFolder(c.Data), c.Network == networkOff
	}
	return c.Network, false
}

// Models returns where the models are, and loads the file that the setting "model" names.
func (c *Config) Models() (options models.Options, err error) {
	options.Whisper = c.Whisper
	if options.NetworkDir, options.NoNetwork = c.NetworkFolder(); c.Model == "" {
		return options, nil
	}
	content, err := os.ReadFile(c.Model)
	if err != nil {
		return options, fmt.Errorf("the setting model: %w", err)
	}
	if options.Model, err = speakers.Load(content); err != nil {
		return options, fmt.Errorf("%s: %w", c.Model, err)
	}
	return options, nil
}

// Watched gives the settings of the watched folders.
func (c *Config) Watched() []folders.Settings {
	watched := make([]folders.Settings, len(c.Folders))
	for i, folder := range c.Folders {
		for _, setting := range folder.settings(&watched[i]) {
			setting.apply()
		}
	}
	return watched
}

// Logger writes the daemon's log.
func (l Log) Logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: l.Level}
	if l.Format == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
